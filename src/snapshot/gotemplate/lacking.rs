//! The functions that Cluster API has and nodecast does not. A template may name them, but gives no
//! result once it calls one.

use gtmpl_ng::Value;

use super::arguments::{Result, failure};

pub const FUNCTIONS: &str = "\
    abbrev abbrevboth add1f adler32sum ago b32dec b32enc bcrypt buildCustomCert camelcase clean \
    decryptAES derivePassword dir duration durationRound encryptAES ext genCA genCAWithKey \
    genPrivateKey genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey \
    hello htpasswd initials isAbs kebabcase mustDateModify mustToDate must_date_modify osBase \
    osClean osDir osExt osIsAbs randInt seq sha1sum sha512sum shuffle snakecase swapcase toDate \
    toDecimal typeIs typeIsLike typeOf unixEpoch untitle urlJoin urlParse wrap wrapWith";

pub const REFUSAL: &str = "nodecast lacks this function";

pub fn refuse(_: &[Value]) -> Result {
    Err(failure(REFUSAL))
}

pub fn named_in(source: &str) -> impl Iterator<Item = String> {
    let words: Vec<_> = source
        .split(|c: char| !c.is_alphanumeric() && !"_.$".contains(c))
        .collect();
    FUNCTIONS
        .split_whitespace()
        .filter(move |name| words.contains(name))
        .map(str::to_owned)
}

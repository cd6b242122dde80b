//! Why a text cannot be read as YAML.

use crate::model::text::{clipped, quoted};

#[derive(Debug, thiserror::Error)]
#[error("line {line}: {fault}")]
pub struct InvalidYaml {
    pub line: usize,
    pub fault: Fault,
}

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("{}", clipped(.0, 300))]
    Syntax(String),
    #[error("the key {} is given twice. Remove one", quoted(.0))]
    RepeatedKey(String),
    #[error(
        "a second object or List starts here, with no --- before it. Put a line with --- between \
         the two, or keep them in separate files"
    )]
    JoinedDocuments,
    #[error("a key is a list or a map. Quote a value that starts with a brace or a bracket")]
    KeyIsNoText,
    #[error("<< takes a map, or a list of maps")]
    MergeOfNoMap,
    #[error("an alias lies within its own anchor")]
    AliasWithoutValue,
    #[error("a !!binary value is not base64")]
    NotBase64,
    #[error("it is nested too deeply, or its aliases make it too large")]
    PastLimit,
}

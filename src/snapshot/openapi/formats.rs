//! The `format`s of a string that Kubernetes checks.
//!
//! Where its rule is intricate, this accepts more than Kubernetes does, and never less.

use std::net::Ipv6Addr;

use base64::Engine;
use k8s_openapi::jiff::civil::Date;

/// An unknown format allows anything, as it does in Kubernetes.
pub fn allows(format: &str, text: &str) -> bool {
    match format.replace('-', "").as_str() {
        "ipv4" => is_ipv4(text) || text.contains('.') && is_ipv6(text),
        "ipv6" => is_ipv6(text),
        "cidr" => text.split_once('/').is_some_and(|(address, bits)| {
            bits.parse::<u8>()
                .is_ok_and(|bits| is_ipv4(address) && bits <= 32 || is_ipv6(address) && bits <= 128)
        }),
        "mac" => matches!(count_hex_digits(text, &[':', '-', '.']), Some(12 | 16 | 40)),
        "uuid" | "uuid3" | "uuid4" | "uuid5" => count_hex_digits(text, &['-']) == Some(32),
        "hostname" => (1..=255).contains(&text.len()) && !text.contains([' ', '_', '/', ':', '@']),
        "uri" => {
            text.starts_with(['/', '*'])
                || text
                    .split_once(':')
                    .is_some_and(|(scheme, _)| scheme.starts_with(char::is_alphabetic))
        }
        "email" => text
            .split_once('@')
            .is_some_and(|(user, host)| !user.is_empty() && !host.is_empty()),
        "byte" => base64::engine::general_purpose::STANDARD
            .decode(text)
            .is_ok(),
        "date" => is_date(text),
        "datetime" => text
            .split_once(['T', 't'])
            .is_some_and(|(date, time)| is_date(date) && time.contains(':')),
        "duration" => {
            text == "0"
                || text.contains(|c: char| c.is_ascii_digit()) && text.contains(char::is_alphabetic)
        }
        _ => true,
    }
}

fn is_date(text: &str) -> bool {
    text.len() == 10 && text.parse::<Date>().is_ok()
}

/// Returns None if the text has anything but such digits and the separators.
fn count_hex_digits(text: &str, separators: &[char]) -> Option<usize> {
    let digits = text.replace(separators, "");
    if digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        Some(digits.len())
    } else {
        None
    }
}

/// Kubernetes takes leading zeros, and Rust's parser does not.
fn is_ipv4(text: &str) -> bool {
    text.split('.').count() == 4 && text.split('.').all(|part| part.parse::<u8>().is_ok())
}

fn is_ipv6(text: &str) -> bool {
    text.parse::<Ipv6Addr>().is_ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_format_takes_its_own_and_refuses_a_near_miss() {
        for (format, right, wrong) in [
            ("ipv4", "10.0.0.01", "10.0.0.256"),
            ("ipv6", "fd00::1", "10.0.0.1"),
            ("cidr", "10.0.0.0/8", "10.0.0.0/33"),
            ("mac", "00:1b:44:11:3a:b7", "00:1b:44"),
            ("uuid", "123e4567-e89b-12d3-a456-426614174000", "123e4567"),
            ("hostname", "api.example.com", "https://example.com"),
            ("uri", "https://example.com", "example.com"),
            ("email", "a@example.com", "a"),
            ("byte", "YQ==", "a b"),
            ("date", "2027-01-04", "2027-13-04"),
            ("date-time", "2027-01-04T08:00:00Z", "2027-01-04"),
            ("duration", "10m", "ten"),
        ] {
            assert!(
                super::allows(format, right) && !super::allows(format, wrong),
                "{format}"
            );
        }
    }
}

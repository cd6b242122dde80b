//! The kubelet's settings, from the formats that bootstrap providers keep them in. May import `model` and below.
//!
//! No message from here quotes bootstrap content: it names fields, flags and keys only.

mod document;
mod flags;
mod k0s;
mod kubeadm;
mod settings;
mod talos;

use serde_json::Value;

pub use settings::Settings;

use crate::api::Parser;
use crate::model::Claims;

/// Reads `spec`, which stands at `path` in its object. An error names the field that cannot be read.
pub fn parse(
    parser: Parser,
    spec: &Value,
    path: &str,
    settings: &mut Settings,
    claims: &mut Claims,
) -> Result<(), String> {
    match parser {
        Parser::KubeadmPatches => kubeadm::read(spec, path, settings, claims),
        Parser::Talos => talos::read(spec, path, settings, claims),
        Parser::K0s => {
            k0s::read(spec, path, settings, claims);
            Ok(())
        }
    }
}

//! The kubelet's settings, from the formats that bootstrap providers keep them in.
//!
//! No message from here quotes bootstrap content: it names fields, flags and keys only.

mod config_files;
mod document;
mod files;
mod flags;
mod k0s;
mod kubeadm;
mod mounts;
mod refusals;
mod removed_flags;
mod scripts;
mod settings;
mod talos;

use serde_json::Value;

pub use settings::Settings;

use self::settings::Layer;
use crate::api::Parser;
use crate::model::Facts;

/// Reads `spec`, which stands at `path` in its object. An error names the field that cannot be read.
pub fn parse(
    parser: Option<Parser>,
    spec: &Value,
    path: &str,
    settings: &mut Settings,
    facts: &mut Facts,
) -> Result<(), String> {
    match parser {
        Some(Parser::KubeadmPatches) => kubeadm::read(spec, path, settings, facts)?,
        Some(Parser::Talos) => talos::read(spec, path, settings, facts)?,
        Some(Parser::K0s) => k0s::read(spec, path, settings, facts)?,
        None => {}
    }
    scripts::read(spec, path, facts, &settings.budget);
    mounts::read(spec, path, facts, &settings.budget);
    config_files::read(spec, path, settings, facts)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Fact;
    use crate::model::testing::yaml;

    /// The labels, taints and pod limit, in the order of their claims.
    fn summary(parser: Parser, flags: &str, spec: &str) -> Vec<String> {
        let (mut settings, mut facts) = (Settings::default(), Facts::default());
        settings.add_flags(&flags.into(), &crate::model::Provenance::field("flags"));
        parse(Some(parser), &yaml(spec), "spec", &mut settings, &mut facts).unwrap();
        settings.add_to(&mut facts);
        let shown = |sourced: &crate::model::SourcedFact| match &sourced.fact {
            Fact::Label(key, _) => Some(key.clone()),
            Fact::Taint(taint) => Some(taint.key.clone()),
            Fact::Capacity(_, pods) => Some(pods.quantity().to_string()),
            _ => None,
        };
        facts.iter().filter_map(shown).collect()
    }

    #[test]
    fn the_last_of_a_nested_k0s_flag_wins_wherever_its_value_stands() {
        let spec = "args: [--labels=own=1, --kubelet-extra-args, \"'--node-labels=a=1 --node-labels=b=1 --max-pods=60'\"]";
        assert_eq!(summary(Parser::K0s, "", spec), ["b", "60"]);
    }

    #[test]
    fn a_talos_patch_deletes_a_list_item() {
        let patch = |taints| {
            format!("'machine: {{kubelet: {{extraConfig: {{registerWithTaints: [{taints}]}}}}}}'")
        };
        let (added, deleted) = (
            patch("{key: a, effect: NoSchedule}, {key: b, effect: NoSchedule}"),
            patch("{key: a, $patch: delete}"),
        );
        assert_eq!(
            summary(
                Parser::Talos,
                "",
                &format!("strategicPatches: [{added}, {deleted}]")
            ),
            ["b"]
        );
    }

    #[test]
    fn a_placeholder_costs_only_its_own_value() {
        let file = "{path: /p/kubeletconfiguration.yaml, content: \"providerID: {{ a.b }}/x\\nmaxPods: 7\"}";
        let spec =
            format!("{{joinConfiguration: {{patches: {{directory: /p}}}}, files: [{file}]}}");
        assert_eq!(
            summary(
                Parser::KubeadmPatches,
                "--node-labels=a={{ x | f(1, true, y) }},b=1",
                &spec
            ),
            ["b", "7"]
        );
    }

    #[test]
    fn talos_patches_share_one_limit() {
        let patch = format!("machine: {{a: [{}]}}", "1,".repeat(15_000));
        let spec = serde_json::json!({"strategicPatches": [patch, patch, patch, patch]});
        let refusal = parse(
            Some(Parser::Talos),
            &spec,
            "spec",
            &mut Settings::default(),
            &mut Facts::default(),
        );
        assert!(refusal.unwrap_err().contains("limit of 100000 values"));
    }

    #[test]
    fn kubeadms_patches_do_not_reach_another_config_file() {
        let spec = "{joinConfiguration: {patches: {directory: /p}}, files: [{path: /p/kubeletconfiguration.yaml, content: 'maxPods: 7'}]}";
        assert_eq!(
            summary(Parser::KubeadmPatches, "--node-labels-=a=1", spec),
            ["a", "7"]
        );
        assert_eq!(
            summary(Parser::KubeadmPatches, "--config=/etc/own.yaml", spec),
            [""; 0]
        );
    }
}

//! What the targets in `fuzz/` run. Each panics if its parser does, or if a result does not survive a round trip.

use serde_json::{Value, json};

use crate::api::{Parser, Quantity};
use crate::forecast::cel::{Bindings, Expression};
use crate::forecast::kubelet::{self, Settings};
use crate::model::Facts;
use crate::model::limits::Budget;
use crate::model::managed::ManagedRecord;
use crate::snapshot::gotemplate::{Data, GoTemplate, LONGEST_VALUE_TEMPLATE};

pub fn quantity(text: &str) {
    if let Ok(quantity) = text.parse::<Quantity>() {
        assert_eq!(
            quantity.to_string().parse::<Quantity>().ok(),
            Some(quantity)
        );
    }
}

fn read_kubelet(parser: Parser, flags: &Value, spec: &Value) {
    let (mut settings, mut facts) = (Settings::default(), Facts::default());
    settings.add_flags(flags, &crate::model::Provenance::field("flags"));
    drop(kubelet::parse(
        Some(parser),
        spec,
        "spec",
        &mut settings,
        &mut facts,
    ));
    settings.add_to(&mut facts);
}

pub fn kubelet_flags(text: &str) {
    let lines: Value = text.lines().collect();
    read_kubelet(Parser::K0s, &lines, &json!({"args": lines}));
    read_kubelet(
        Parser::KubeadmPatches,
        &text.into(),
        &json!({"files": [{"path": "/etc/default/kubelet", "content": text}]}),
    );
}

pub fn kubelet_patches(text: &str) {
    let files = ["", "+json"].map(
        |kind| json!({"path": format!("/p/kubeletconfiguration{kind}.yaml"), "content": text}),
    );
    let spec = json!({"joinConfiguration": {"patches": {"directory": "/p"}}, "files": files, "strategicPatches": [text, text]});
    read_kubelet(Parser::KubeadmPatches, &Value::Null, &spec);
    read_kubelet(Parser::Talos, &Value::Null, &spec);
}

pub fn managed_record(text: &str) {
    if let Ok(record) = ManagedRecord::parse(text)
        && let Some(written) = record.to_text()
    {
        assert_eq!(ManagedRecord::parse(&written), Ok(record));
    }
}

pub fn cel(text: &str) {
    if let Ok(expression) = Expression::compile(text, &["spec"]) {
        let spec = json!({"cpu": 4, "name": "n2-8", "map": {"a": 1}, "list": [1, 2, 3]});
        let evaluate = || expression.evaluate(&Bindings::new([("spec", &spec)]));
        assert_eq!(evaluate(), evaluate());
    }
}

/// It covers Go's literals, and the patterns that a template names.
pub fn go_template(text: &str) {
    render(text, &json!({"n": 4, "name": "a", "list": [1, "b"]}));
}

pub fn version_constraint(text: &str) {
    let (constraint, version) = text.split_once('\n').unwrap_or((text, "v1.34.1"));
    render(
        "{{ semverCompare .constraint .version }}",
        &json!({"constraint": constraint, "version": version}),
    );
}

fn render(source: &str, variables: &Value) {
    if let Ok(template) = GoTemplate::parse(source, LONGEST_VALUE_TEMPLATE) {
        drop(template.render(&Data::new(variables), &Budget::default()));
    }
}

pub fn selector(text: &str) {
    drop(crate::cli::selector::parse(text));
}

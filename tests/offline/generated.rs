//! Generated files. `NODECAST_REGENERATE=1 cargo test --test offline generated` writes them again.

use std::fmt::Write;
use std::fs;

use serde_json::Value;

use crate::binary::nodecast;
use crate::support::api::{items, text};
use crate::support::{files, repository, yaml};

#[track_caller]
pub fn assert_current(path: &str, expected: &str) {
    if std::env::var_os("NODECAST_REGENERATE").is_some() {
        fs::write(repository(path), expected).unwrap();
    }
    assert!(
        fs::read_to_string(repository(path)).is_ok_and(|text| text == expected),
        "{path} is out of date: see the top of {}",
        file!()
    );
}

#[test]
fn the_crds_the_charts_copy_and_the_api_reference_match_the_types() {
    let printed = nodecast("crds", "").ok();
    let documents: Vec<_> = printed.split("---\n").skip(1).collect();
    for document in &documents {
        assert_current(
            &format!("crds/{}.yaml", text(&yaml(document), "/metadata/name")),
            &format!("---\n{document}"),
        );
    }
    assert_eq!(files(&repository("crds"), ".yaml").len(), documents.len());
    assert_current("charts/nodecast/files/crds.yaml", &printed);

    let mut reference = "# API reference: nodecast.dev/v1alpha1\n\nGenerated from the CRDs; `kubectl explain` shows the same. A field marked * is required.\n".to_owned();
    let mut described: Vec<(Value, Value)> = Vec::new();
    for crd in documents.iter().map(|document| yaml(document)) {
        let (kind, schema) = (
            &crd["spec"]["names"]["kind"],
            &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"],
        );
        let short: String = items(&crd, "/spec/names/shortNames")
            .iter()
            .map(|name| format!(" Short name: `{}`.", text(name, "")))
            .collect();
        writeln!(
            reference,
            "\n## {}\n\n{} Scope: {}.{short}\n",
            text(kind, ""),
            text(schema, "/description"),
            text(&crd, "/spec/scope")
        )
        .unwrap();
        match described
            .iter()
            .find(|(_, fields)| *fields == schema["properties"])
        {
            Some((twin, _)) => {
                writeln!(reference, "Its fields are those of {}.", text(twin, "")).unwrap()
            }
            None => {
                reference.push_str("| Field | Type | Meaning |\n|---|---|---|\n");
                describe(schema, "", &mut reference);
            }
        }
        described.push((kind.clone(), schema["properties"].clone()));
    }
    assert_current("docs/reference/api.md", &reference);
}

fn describe(schema: &Value, path: &str, table: &mut String) {
    for (step, inner) in [
        ("[]", &schema["items"]),
        ("[KEY]", &schema["additionalProperties"]),
    ] {
        if inner.is_object() {
            describe(inner, &format!("{path}{step}"), table);
        }
    }
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        let path = format!("{path}.{name}");
        let (meaning, mark) = (
            text(field, "/description"),
            if items(schema, "/required").contains(&name.as_str().into()) {
                "*"
            } else {
                ""
            },
        );
        assert!(!meaning.is_empty(), "{path} has no description");
        writeln!(
            table,
            "| `{}`{mark} | {} | {meaning} |",
            &path[1..],
            type_of(field)
        )
        .unwrap();
        describe(field, &path, table);
    }
}

fn type_of(field: &Value) -> String {
    match (text(field, "/type"), items(field, "/enum")) {
        (_, choices @ [_, ..]) => choices
            .iter()
            .map(|choice| text(choice, ""))
            .collect::<Vec<_>>()
            .join(", "),
        ("array", _) => format!("list of {}", type_of(&field["items"])),
        ("object", _) if field["additionalProperties"].is_object() => {
            format!("map of {}", type_of(&field["additionalProperties"]))
        }
        ("", _) => "quantity".into(),
        (other, _) => other.into(),
    }
}

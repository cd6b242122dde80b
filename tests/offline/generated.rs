//! Generated files. `NODECAST_REGENERATE=1 cargo test --test offline generated` writes them again.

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

    let mut reference = Reference::new();
    for document in &documents {
        reference.add_kind(&yaml(document));
    }
    assert_current("docs/reference/api.md", &reference.text);
}

/// The API's page. It describes each set of fields once, and refers back to it afterwards.
struct Reference {
    text: String,
    /// Each Kind so far, with its `properties`.
    kinds: Vec<(String, Value)>,
    objects: Vec<DescribedObject>,
}

struct DescribedObject {
    kind: String,
    path: String,
    fields: Value,
}

impl Reference {
    fn new() -> Self {
        let text = "# API reference: nodecast.dev/v1alpha1\n\n\
            This page is generated from the CRDs, and `kubectl explain` shows the same. \
            A field marked * is required.\n";
        Self {
            text: text.to_owned(),
            kinds: Vec::new(),
            objects: Vec::new(),
        }
    }

    fn add_kind(&mut self, crd: &Value) {
        let kind = text(crd, "/spec/names/kind");
        let schema = &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"];
        let meaning = text(schema, "/description");
        let scope = text(crd, "/spec/scope");
        self.text += &format!("\n## {kind}\n\n{meaning} Scope: {scope}.");
        for name in items(crd, "/spec/names/shortNames") {
            self.text += &format!(" Short name: `{}`.", text(name, ""));
        }
        self.text += "\n\n";

        let fields = &schema["properties"];
        if let Some(sentence) = self.as_part_of_earlier_kind(fields) {
            self.text += &sentence;
        } else {
            self.text += "| Field | Type | Meaning |\n|---|---|---|\n";
            self.add_fields(kind, schema, "");
        }
        self.kinds.push((kind.to_owned(), fields.clone()));
    }

    /// Returns `None` unless an earlier Kind has the same fields, and more in its spec.
    fn as_part_of_earlier_kind(&self, fields: &Value) -> Option<String> {
        let own = fields["spec"]["properties"].as_object()?;
        for (kind, earlier) in &self.kinds {
            let mut shared = earlier["spec"]["properties"].as_object()?.clone();
            let mut lacking = Vec::new();
            for name in shared.keys().filter(|name| !own.contains_key(*name)) {
                lacking.push(format!("`spec.{name}`"));
            }
            shared.retain(|name, _| own.contains_key(name));
            if shared == *own && earlier["status"] == fields["status"] {
                let lacking = lacking.join(" and ");
                return Some(format!(
                    "It has the fields of a {kind}, without {lacking}.\n"
                ));
            }
        }
        None
    }

    fn add_fields(&mut self, kind: &str, schema: &Value, prefix: &str) {
        for (name, field) in schema["properties"].as_object().into_iter().flatten() {
            let path = format!("{prefix}{name}");
            let meaning = text(field, "/description");
            assert!(!meaning.is_empty(), "{path} has no description");
            let is_required = items(schema, "/required").contains(&name.as_str().into());
            let mark = if is_required { "*" } else { "" };
            self.text += &format!("| `{path}`{mark} | {} | {meaning}", type_of(field));

            let (step, inner) = element(field);
            if let Some(twin) = self.described(kind, inner) {
                self.text += &format!(" Its fields are as in {twin}. |\n");
                continue;
            }
            self.text += " |\n";
            if inner["properties"].is_object() {
                self.objects.push(DescribedObject {
                    kind: kind.to_owned(),
                    path: path.clone(),
                    fields: inner["properties"].clone(),
                });
                self.add_fields(kind, inner, &format!("{path}{step}."));
            }
        }
    }

    /// Where the page has described these same fields already.
    fn described(&self, kind: &str, schema: &Value) -> Option<String> {
        let mut objects = self.objects.iter();
        let twin = objects.find(|it| it.fields == schema["properties"])?;
        if twin.kind == kind {
            Some(format!("`{}`", twin.path))
        } else {
            Some(format!("{}'s `{}`", twin.kind, twin.path))
        }
    }
}

/// The schema of a list's or a map's elements, with the step to one. Any other field is its own.
fn element(field: &Value) -> (&'static str, &Value) {
    if field["items"].is_object() {
        ("[]", &field["items"])
    } else if field["additionalProperties"].is_object() {
        ("[KEY]", &field["additionalProperties"])
    } else {
        ("", field)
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

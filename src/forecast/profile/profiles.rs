//! The profiles in force: users' own, then the built-in ones.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use include_dir::{Dir, include_dir};
use serde_json::Value;

use super::{Defaults, Profile};
use crate::api::NodeDefaults;
use crate::model::json::{self, Json};
use crate::model::limits::Budget;
use crate::model::{GroupKind, Problem, Template};

pub(super) static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/profiles");

#[expect(
    clippy::expect_used,
    reason = "the files are part of the binary, and a test loads each one"
)]
static BUILT_IN: LazyLock<Vec<Arc<Profile>>> = LazyLock::new(|| {
    let texts = FILES.files().filter_map(|file| file.contents_utf8());
    let objects = texts.flat_map(|text| {
        serde_saphyr::from_multiple::<Value>(text).expect("a built-in profile is YAML")
    });
    let profile = |object: Value| {
        let spec = json::decode(&object["spec"], "spec").expect("a built-in profile is valid");
        Arc::new(Profile::new(
            format!("the built-in profile {}", object.text("metadata.name")),
            spec,
        ))
    };
    objects.map(profile).collect()
});

#[expect(
    clippy::expect_used,
    reason = "the files are part of the binary, and a test loads each one"
)]
static BUILT_IN_DEFAULTS: LazyLock<Vec<Arc<Defaults>>> = LazyLock::new(|| {
    let texts = FILES
        .get_dir("defaults")
        .into_iter()
        .flat_map(Dir::files)
        .filter_map(|file| file.contents_utf8());
    let sets = texts.flat_map(|text| {
        serde_saphyr::from_str::<BTreeMap<String, NodeDefaults>>(text)
            .expect("built-in defaults are valid")
    });
    sets.map(|(name, spec)| Defaults::new(name, spec).into())
        .collect()
});

/// The profiles for one Kind, strongest first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Profiles(Vec<Arc<Profile>>);

impl Profiles {
    /// `own` must be in the order of their names.
    pub fn for_kind<'a>(kind: &GroupKind, own: impl Iterator<Item = &'a Arc<Profile>>) -> Self {
        Self(
            own.chain(BUILT_IN.iter())
                .filter(|profile| profile.covers(kind))
                .cloned()
                .collect(),
        )
    }

    pub fn defaults(&self, name: &str) -> Option<Arc<Defaults>> {
        let own = self.0.iter().flat_map(|profile| &profile.defaults);
        own.chain(BUILT_IN_DEFAULTS.iter())
            .find(|set| set.name == name)
            .cloned()
    }

    pub fn fields_read(&self, kind: &GroupKind) -> Vec<String> {
        self.0
            .iter()
            .flat_map(|profile| profile.fields_read(kind))
            .collect()
    }

    /// The record of an object, at the version it is written in.
    pub fn read(&self, kind: &GroupKind, object: &Value) -> Template {
        self.read_within(kind, object, &Budget::default())
    }

    fn read_within(&self, kind: &GroupKind, object: &Value, budget: &Budget) -> Template {
        let refused = |why| Template::undecodable(Problem::over_limit(why));
        if let Err(why) = budget.hold(object) {
            return refused(why);
        }
        let mut template = Template::read(kind, object);
        let version = object.group_version().1;
        if let Some(profile) = self
            .0
            .iter()
            .find(|profile| profile.covers_version(version))
        {
            template.has_profile = true;
            if let Err(problem) = profile.derive(kind, object, &mut template, budget) {
                template.defect.get_or_insert(problem.into());
            }
        }
        budget.check().map_or_else(refused, |()| template)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::limits::Cost;

    #[test]
    #[ignore = "needs upstream's templates in NODECAST_UPSTREAM"]
    fn upstream_templates_stay_within_a_tenth_of_each_limit() {
        let folder = std::path::Path::new(&std::env::var("NODECAST_UPSTREAM").unwrap())
            .join("upstream/manifests");
        let variable = regex::Regex::new(r"(?m)^\s*\$\{[^}]*\}\s*$|(\$\{[^{}]*\})").unwrap();
        let filled = |found: &regex::Captures<'_>| if found.get(1).is_some() { "1" } else { "" };
        let wanted =
            regex::Regex::new(r#"(?m)^kind: "?\w*(Template|Pool|Config|Class|Deployment)"?\s*$"#)
                .unwrap();
        let mut most = [(Cost::Values, 0), (Cost::Bytes, 0), (Cost::Steps, 0)];
        let files = walkdir::WalkDir::new(folder)
            .into_iter()
            .map(|entry| entry.unwrap().into_path());
        for file in files.filter(|file| file.extension().is_some_and(|ending| ending == "yaml")) {
            let text = std::fs::read_to_string(&file).unwrap();
            let text = variable
                .replace_all(&variable.replace_all(&text, filled), filled)
                .into_owned();
            for document in text
                .split("\n---")
                .filter(|document| wanted.is_match(document))
            {
                let object: Value = serde_saphyr::from_str(document)
                    .unwrap_or_else(|why| panic!("{file:?}: {why}"));
                let (kind, budget) = (GroupKind::of(&object), Budget::default());
                if kind.group().ends_with("cluster.x-k8s.io") {
                    Profiles::for_kind(&kind, [].iter()).read_within(&kind, &object, &budget);
                    most.iter_mut()
                        .for_each(|(cost, most)| *most = budget.spent(*cost).max(*most));
                }
            }
        }
        println!("{most:?}");
        assert!(
            most.iter()
                .all(|(cost, most)| (1..=cost.limit() / 10).contains(most)),
            "{most:?}"
        );
    }

    #[test]
    fn every_built_in_profile_compiles() {
        assert!(BUILT_IN.len() >= FILES.files().count());
        for profile in BUILT_IN.iter() {
            assert_eq!(profile.problem(), None, "{}", profile.title);
        }
        assert!(BUILT_IN_DEFAULTS.len() > 1);
        BUILT_IN_DEFAULTS
            .iter()
            .for_each(|set| assert_eq!(set.mistake(), None));
    }
}

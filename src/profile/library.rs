//! The profiles in force: users' own, then the built-in ones.

use std::sync::{Arc, LazyLock};

use include_dir::{Dir, include_dir};
use serde_json::Value;

use super::Profile;
use crate::model::json::{self, Json};
use crate::model::{KindId, Template};

pub(super) static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/profiles");

#[expect(clippy::expect_used, reason = "the files are part of the binary, and a test loads each one")]
static BUILT_IN: LazyLock<Vec<Arc<Profile>>> = LazyLock::new(|| {
    let texts = FILES.files().filter_map(|file| file.contents_utf8());
    let objects =
        texts.flat_map(|text| serde_saphyr::from_multiple::<Value>(text).expect("a built-in profile is YAML"));
    let profile = |object: Value| {
        let spec = json::decode(&object["spec"], "spec").expect("a built-in profile is valid");
        Arc::new(Profile::new(format!("the built-in profile {}", object.text("metadata.name")), spec))
    };
    objects.map(profile).collect()
});

/// The profiles for one Kind, strongest first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Library(Vec<Arc<Profile>>);

impl Library {
    /// `own` must be in the order of their names.
    pub fn for_kind<'a>(kind: &KindId, own: impl Iterator<Item = &'a Arc<Profile>>) -> Self {
        Self(own.chain(BUILT_IN.iter()).filter(|profile| profile.covers(kind)).cloned().collect())
    }

    /// The record of an object, at the version it is written in.
    pub fn read(&self, kind: &KindId, object: &Value) -> Template {
        let mut template = Template::read(kind, object);
        let version = object.group_version().1;
        if let Some(profile) = self.0.iter().find(|profile| profile.covers_version(version)) {
            template.has_profile = true;
            if let Err(problem) = profile.derive(kind, object, &mut template) {
                template.defect.get_or_insert(problem.into());
            }
        }
        template
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_profile_compiles() {
        assert!(BUILT_IN.len() >= FILES.files().count());
        for profile in BUILT_IN.iter() {
            assert_eq!(profile.problem(), None, "{}", profile.title);
        }
    }
}

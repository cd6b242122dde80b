//! What a source says about a node. Every source speaks in the same facts, so the forecast only has to rank them.

use internment::ArcIntern;
use serde_json::Value;

use super::json::{Json, scalar_text};
use super::{Code, Finding, Provenance, label};
use crate::api::{Quantity, Taint};
use crate::model::text::{clipped, looks_like_placeholder, quoted, without_placeholders};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Fact {
    Capacity(String, ExactQuantity),
    Allocatable(String, ExactQuantity),
    /// A policy's figure, which replaces every other deduction.
    Reserved(String, ExactQuantity),
    /// Replaces the cpu of both reservations.
    ReservedCpus(i64),
    KubeletMap(KubeletMap),
    PodsPerCore(i64),
    /// A disk besides the root disk, by its [`device_name`].
    Volume(String, ExactQuantity),
    /// The device that is mounted at the kubelet's directory.
    KubeletDevice(String),
    /// The name of a set of node defaults.
    Defaults(String),
    Label(String, String),
    Taint(Taint),
    /// Of a Machine template. Cluster API sets it once, for something on the node to remove.
    InitialTaint(Taint),
    /// The instance type, or each of a pool's.
    CatalogNames(Vec<String>),
    MinReplicas(i64),
    MaxReplicas(i64),
    IgnoresBootstrapData,
    /// Of a template that a topology would make: an extension may change any field.
    PatchedInCluster,
    /// What comes before a failure domain's name in the zone label. Without it, the zone is not known.
    ZonePrefix(String),
    /// For a pool that has failure domains of its own: the one, if it can use no other.
    OnlyFailureDomain(Option<String>),
    WhenUnsized(String),
    /// A flag that kubelets of this minor version and later no longer have.
    RefusedFromMinor(u16),
    Note(Finding),
}

/// One spelling for a disk and its first partition: `/dev/xvdb1`, `/dev/sdb` and `xvdb` are all `sdb`.
pub fn device_name(device: &str) -> String {
    let name = device.strip_prefix("/dev/").unwrap_or(device);
    let name = match name.strip_prefix("xvd").or(name.strip_prefix("sd")) {
        Some(letters) => &format!("sd{}", letters.strip_suffix('1').unwrap_or(letters)),
        None => name.strip_suffix("-part1").unwrap_or(name),
    };
    clipped(name, 100)
}

/// A quantity that is equal to another only in the same notation, so that sharing it never changes what is printed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ExactQuantity(Box<str>);

impl ExactQuantity {
    pub fn quantity(&self) -> Quantity {
        self.0.parse().unwrap_or_default()
    }
}

impl From<Quantity> for ExactQuantity {
    fn from(quantity: Quantity) -> Self {
        Self(quantity.to_string().into())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Deducted {
    Overhead,
    KubeReserved,
    SystemReserved,
    EvictionHard,
}

impl Deducted {
    /// As a KubeletConfiguration or a set of defaults spells it.
    pub fn field(self) -> &'static str {
        match self {
            Self::Overhead => "overhead",
            Self::KubeReserved => "kubeReserved",
            Self::SystemReserved => "systemReserved",
            Self::EvictionHard => "evictionHard",
        }
    }
}

/// One of the kubelet's map-valued settings, whole: what it leaves out matters too.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct KubeletMap {
    pub deducted: Deducted,
    pub entries: Vec<(&'static str, Threshold)>,
    pub is_flag: bool,
    /// Naming any eviction signal drops the kubelet's defaults for the others, unless it is asked to keep them.
    pub keeps_defaults: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Threshold {
    Fixed(ExactQuantity),
    Millionths(u32),
}

impl Threshold {
    /// A quantity or a percentage.
    pub fn parse(text: &str) -> Option<Self> {
        match text.strip_suffix('%') {
            None => text
                .parse()
                .ok()
                .filter(|amount| *amount >= Quantity::ZERO)
                .map(|amount: Quantity| Self::Fixed(amount.into())),
            // Like 0%, this switches the signal off.
            Some("100") => Some(Self::Millionths(0)),
            Some(percent) => {
                let percent = percent
                    .parse::<f64>()
                    .ok()
                    .filter(|percent| (0.0..=100.0).contains(percent))?;
                Some(Self::Millionths((percent * 10_000.0).round() as u32))
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SourcedFact {
    pub fact: Fact,
    /// The field or object that says so.
    pub from: Provenance,
}

/// One source's claims, strongest first. Like objects share them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Facts(Vec<ArcIntern<SourcedFact>>);

impl Facts {
    /// A status with more would approach the API server's size limit, and no real node has as many.
    const MOST: usize = 400;

    pub fn iter(&self) -> impl Iterator<Item = &SourcedFact> {
        self.0.iter().map(|sourced| &**sourced)
    }

    pub fn without_sources(&self) -> impl Iterator<Item = &Fact> {
        self.iter().map(|sourced| &sourced.fact)
    }

    pub fn filtered(&self, is_kept: impl Fn(&Fact) -> bool) -> Self {
        Self(
            self.0
                .iter()
                .filter(|sourced| is_kept(&sourced.fact))
                .cloned()
                .collect(),
        )
    }

    /// With more said of each claim's source, where there is more to say.
    pub fn explained(&self, more: impl Fn(&Provenance) -> Option<String>) -> Self {
        let explain = |sourced: &ArcIntern<SourcedFact>| match more(&sourced.from) {
            Some(more) => ArcIntern::new(SourcedFact {
                fact: sourced.fact.clone(),
                from: sourced.from.with_note(format_args!("({more})")),
            }),
            None => sourced.clone(),
        };
        Self(self.0.iter().map(explain).collect())
    }

    pub fn push(&mut self, fact: Fact, from: &Provenance) {
        let is_repeatable = matches!(
            fact,
            Fact::Label(..) | Fact::Taint(_) | Fact::InitialTaint(_) | Fact::Note(_)
        );
        let fact = match self.0.len() {
            Self::MOST if is_repeatable => Fact::Note(Finding::new(
                Code::LabelSkipped,
                format_args!(
                    "{from} has more than {} labels and taints, and the rest are left out",
                    Self::MOST
                ),
                "Use fewer",
            )),
            count if count > Self::MOST && is_repeatable => return,
            _ => fact,
        };
        self.0.push(ArcIntern::new(SourcedFact {
            fact,
            from: from.clone(),
        }));
    }

    pub fn capacity(&mut self, resource: &str, amount: Quantity, from: &Provenance) {
        self.push(Fact::Capacity(resource.to_owned(), amount.into()), from);
    }

    pub fn incomplete(&mut self, what: impl std::fmt::Display) {
        let remedy = "If that affects the node's labels, taints, pod limit or reservations, state them under a policy's spec.node";
        self.push(
            Fact::Note(Finding::new(Code::ForecastIncomplete, what, remedy)),
            &Provenance::default(),
        );
    }

    pub fn label(&mut self, key: &str, value: &str, from: &Provenance) {
        if label::is_key(key) && label::is_value(value) {
            self.push(Fact::Label(key.to_owned(), value.to_owned()), from);
        } else {
            self.skip("label", key, from, "labels");
        }
    }

    /// Labels as a map, a list of `{key, value}`, or strings of comma-separated `key=value`. The last of a key wins.
    pub fn labels(&mut self, labels: &Value, from: &Provenance) {
        each_label(labels, &mut |key, value| self.label(key, value, from));
    }

    /// Labels that end up in the kubelet's `node-labels` flag.
    pub fn kubelet_labels(&mut self, labels: &Value, from: &Provenance) {
        each_label(labels, &mut |key, value| {
            if label::is_key(key) && !label::is_kubelets_to_set(key) {
                let remedy = "Remove it. Cluster API sets node-role.kubernetes.io and node-restriction.kubernetes.io \
                              labels from the group's spec.template.metadata.labels";
                return self.refused(
                    format_args!(
                        "{from} has the label {}, which a kubelet may not set",
                        quoted(key)
                    ),
                    remedy,
                );
            }
            let is_valid = label::is_key(key) && label::is_value(value);
            if !is_valid && !looks_like_placeholder(key) && !looks_like_placeholder(value) {
                let remedy =
                    "Give each key and value at most 63 letters, digits and inner '-', '_' or '.'";
                self.refused(format_args!("{from} has an invalid label"), remedy);
            }
            self.label(key, value, from);
        });
    }

    pub fn refused(&mut self, what: impl std::fmt::Display, remedy: impl std::fmt::Display) {
        let what = format!("{what}. The kubelet would exit, and no node would join");
        self.push(
            Fact::Note(Finding::new(Code::KubeletWouldRefuse, what, remedy)),
            &Provenance::default(),
        );
    }

    /// Taints as `{key, value, effect}`, as comma-separated `key=value:Effect`, or as a list of either.
    pub fn taints(&mut self, taints: &Value, from: &Provenance) {
        match taints {
            Value::Null => {}
            Value::Array(entries) => entries.iter().for_each(|entry| self.taints(entry, from)),
            Value::Object(_) => {
                let (key, value) = (
                    taints.text("key"),
                    scalar_text(&taints["value"]).unwrap_or_default(),
                );
                self.taint(label::taint(key, &value, taints.text("effect")), key, from);
            }
            text => {
                for entry in without_placeholders(&scalar_text(text).unwrap_or_default())
                    .split(',')
                    .map(str::trim)
                    .filter(|e| !e.is_empty())
                {
                    self.taint(
                        label::parse_taint(entry),
                        entry.split(['=', ':']).next().unwrap_or_default(),
                        from,
                    );
                }
            }
        }
    }

    fn taint(&mut self, taint: Option<Taint>, key: &str, from: &Provenance) {
        match taint {
            Some(taint) => self.push(Fact::Taint(taint), from),
            None => self.skip("taint", key, from, "taints"),
        }
    }

    /// Names only a valid key: anything else is bootstrap content.
    fn skip(&mut self, sort: &str, key: &str, from: &Provenance, field: &str) {
        let key = if label::is_key(key) {
            quoted(key)
        } else {
            "with an invalid key".into()
        };
        let what = format!(
            "The {sort} {key} in {from} is left out: it is not valid, or is filled in only at boot"
        );
        let remedy = format!(
            "If pods depend on it, correct it or state it under a policy's spec.node.{field}"
        );
        self.push(
            Fact::Note(Finding::new(Code::LabelSkipped, what, remedy)),
            from,
        );
    }

    pub fn compact(mut self) -> Self {
        self.0.shrink_to_fit();
        self
    }
}

/// Visits the last of a list first.
fn each_label(labels: &Value, visit: &mut impl FnMut(&str, &str)) {
    match labels {
        Value::Null => {}
        Value::Object(map) => map
            .iter()
            .for_each(|(key, value)| visit(key, &scalar_text(value).unwrap_or_default())),
        Value::Array(entries) => entries.iter().rev().for_each(|entry| match entry {
            Value::Object(_) => visit(
                entry.text("key"),
                &scalar_text(&entry["value"]).unwrap_or_default(),
            ),
            _ => each_label(entry, visit),
        }),
        text => {
            let text = scalar_text(text).unwrap_or_default();
            for entry in without_placeholders(&text)
                .rsplit(',')
                .filter(|entry| !entry.trim().is_empty())
            {
                let (key, value) = entry.split_once('=').unwrap_or((entry, ""));
                visit(key.trim(), value.trim());
            }
        }
    }
}

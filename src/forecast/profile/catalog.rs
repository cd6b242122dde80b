//! The sizes of instance types: users' catalogs, then the built-in ones.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use serde::Deserialize;
use serde_json::Value;

use super::profiles::FILES;
use crate::api::{CatalogSpec, Quantity};
use crate::model::json::{self, Json};
use crate::model::text::quoted;
use crate::model::{
    Code, Fact, Facts, Finding, GroupKind, Problem, Provenance, Reason, label, resource,
};

/// A user's catalog.
#[derive(Debug, PartialEq)]
pub struct Catalog {
    name: String,
    kinds: Vec<String>,
    spec: Result<CatalogSpec, Problem>,
}

/// Users' catalogs, in the order of their names.
#[derive(Clone, Debug, Default)]
pub struct Catalogs(pub Vec<Arc<Catalog>>);

/// What is known of one instance type.
pub struct CatalogEntry {
    pub name: String,
    pub facts: Facts,
    /// Only the built-in catalogs know that. A user's may just leave the GPUs out.
    pub has_no_gpu: bool,
    /// The most pods that its network interfaces have addresses for.
    pub eks_pod_limit: Option<u32>,
    /// Nominal memory less a real node's capacity.
    pub memory_overhead_mib: Option<u32>,
}

struct BuiltIn {
    name: &'static str,
    kinds: &'static [&'static str],
    ignores_case: bool,
    rows: OnceLock<Vec<Row>>,
}

#[derive(Deserialize)]
struct Row {
    name: Box<str>,
    vcpu: u32,
    memory_mib: u32,
    gpu_count: Option<u32>,
    gpu_vendor: Option<Vendor>,
    arch: Box<str>,
    #[serde(default)]
    eks_pod_limit: Option<u32>,
    #[serde(default)]
    memory_overhead_mib: Option<u32>,
    #[serde(default)]
    disk_mib: Option<u32>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Vendor {
    Nvidia,
    Amd,
    Habana,
    Neuron,
}

const fn built_in(
    name: &'static str,
    kinds: &'static [&'static str],
    ignores_case: bool,
) -> BuiltIn {
    BuiltIn {
        name,
        kinds,
        ignores_case,
        rows: OnceLock::new(),
    }
}

const PROVIDER_GROUPS: [&str; 2] = ["infrastructure.cluster.x-k8s.io", "rke-machine.cattle.io"];

static BUILT_IN: [BuiltIn; 4] = [
    built_in(
        "aws",
        &[
            "AWSMachineTemplate",
            "AWSMachinePool",
            "AWSManagedMachinePool",
            "ROSAMachinePool",
            "Amazonec2MachineTemplate",
        ],
        false,
    ),
    built_in(
        "azure",
        &[
            "AzureMachineTemplate",
            "AzureMachinePool",
            "AzureManagedMachinePool",
            "AzureASOManagedMachinePool",
        ],
        true,
    ),
    built_in(
        "gcp",
        &[
            "GCPMachineTemplate",
            "GCPMachinePool",
            "GCPManagedMachinePool",
        ],
        false,
    ),
    built_in("hetzner", &["HCloudMachineTemplate"], false),
];

impl Catalog {
    pub fn read(object: &Value) -> Self {
        let spec = json::decode::<CatalogSpec>(&object["spec"], "spec");
        Self {
            name: object.text("metadata.name").to_owned(),
            kinds: object
                .list("spec.kinds")
                .iter()
                .map(|kind| kind.text("").to_owned())
                .collect(),
            spec: spec.map_err(|what| Problem::new(Reason::Invalid, what, "Correct that field")),
        }
    }

    pub fn problem(&self) -> Option<Problem> {
        match &self.spec {
            Ok(spec) => spec
                .instance_types
                .iter()
                .find_map(|(name, entry)| unknown_resource(name, entry)),
            Err(problem) => Some(problem.clone()),
        }
    }
}

fn unknown_resource(name: &str, entry: &crate::api::InstanceType) -> Option<Problem> {
    let unknown = entry
        .capacity
        .keys()
        .find(|resource| !resource::is_schedulable(resource))?;
    let what = format!(
        "spec.instanceTypes[{}].capacity has the unknown resource {}",
        quoted(name),
        quoted(unknown)
    );
    Some(Problem::new(
        Reason::Invalid,
        what,
        "Use cpu, memory, ephemeral-storage, pods, hugepages-SIZE or a name such as nvidia.com/gpu",
    ))
}

/// What the sizes of one family have in common: `m5.` of `m5.large`, `n2-standard-` of `n2-standard-8`, and
/// `standard_ds_v3` of `Standard_D4s_v3`.
fn family(name: &str) -> String {
    let name = name.to_lowercase();
    if let Some((family, _)) = name.rsplit_once('.') {
        return format!("{family}.");
    }
    let size_from = if name.starts_with("standard_") {
        0
    } else {
        name.rfind('-').unwrap_or(0)
    };
    let (start, rest) = name.split_at(
        name[size_from..]
            .find(|c: char| c.is_ascii_digit())
            .map_or(name.len(), |at| size_from + at),
    );
    format!(
        "{start}{}",
        rest.trim_start_matches(|c: char| c.is_ascii_digit())
    )
}

impl Catalogs {
    /// The types of this one's family, itself among them, each with its size. The smallest comes first.
    pub fn family_of(
        &self,
        kind: &GroupKind,
        name: &str,
    ) -> Vec<(String, BTreeMap<String, Quantity>)> {
        let own = self
            .0
            .iter()
            .filter_map(|catalog| catalog.spec.as_ref().ok())
            .flat_map(|spec| spec.instance_types.keys().map(String::as_str));
        let built_in = BuiltIn::of(kind)
            .into_iter()
            .flat_map(BuiltIn::rows)
            .map(|row| &*row.name);
        let wanted = family(name);
        let entries = own
            .chain(built_in)
            .filter(|other| family(other) == wanted)
            .filter_map(|other| self.look_up(kind, other).ok()?);
        let mut sizes: Vec<_> = entries
            .map(|entry| (entry.name.clone(), entry.capacity()))
            .collect();
        sizes.sort_by_key(|(name, size)| {
            (
                [resource::CPU, resource::MEMORY].map(|it| size.get(it).copied()),
                name.contains("metal"),
            )
        });
        sizes
    }

    /// What is known of the type, if anything. An error if the catalog that might hold it is broken.
    pub fn look_up(&self, kind: &GroupKind, name: &str) -> Result<Option<CatalogEntry>, Problem> {
        let built_in = BuiltIn::of(kind);
        let ignores_case = built_in.is_some_and(|catalog| catalog.ignores_case);
        let row = built_in.and_then(|catalog| catalog.row(name));
        let mut facts = Facts::default();

        for catalog in self
            .0
            .iter()
            .filter(|catalog| catalog.kinds.iter().any(|listed| kind.is_named(listed)))
        {
            let title = format!("InstanceCatalog/{}", catalog.name);
            let broken = |problem: &Problem| {
                problem
                    .clone()
                    .within(&title)
                    .with_code(Reason::ProfileFailed)
            };
            let types = &catalog.spec.as_ref().map_err(broken)?.instance_types;
            let in_any_case = || {
                types
                    .iter()
                    .find(|(known, _)| ignores_case && known.eq_ignore_ascii_case(name))
            };
            let Some((name, entry)) = types.get_key_value(name).or_else(in_any_case) else {
                continue;
            };
            if let Some(problem) = unknown_resource(name, entry) {
                return Err(broken(&problem));
            }
            let from = Provenance::named(format!("{name} in {title}"));
            entry
                .capacity
                .iter()
                .for_each(|(resource, amount)| facts.capacity(resource, *amount, &from));
            if let Some(architecture) = &entry.architecture {
                facts.label(label::ARCH, &label::architecture(architecture), &from);
            }
            let pods = entry
                .capacity
                .get(resource::PODS)
                .and_then(|pods| pods.whole().try_into().ok());
            let eks_pod_limit = row.and_then(|row| row.eks_pod_limit).or(pods);
            return Ok(Some(CatalogEntry {
                name: name.clone(),
                facts,
                has_no_gpu: false,
                eks_pod_limit,
                memory_overhead_mib: None,
            }));
        }

        let Some((catalog, row)) = built_in.zip(row) else {
            return Ok(None);
        };
        row.add_to(
            &mut facts,
            &Provenance::named(format!(
                "{} in the built-in {} catalog",
                row.name, catalog.name
            )),
        );
        let Row {
            eks_pod_limit,
            memory_overhead_mib,
            ..
        } = *row;
        Ok(Some(CatalogEntry {
            name: row.name.to_string(),
            facts,
            has_no_gpu: row.gpu_vendor.is_none(),
            eks_pod_limit,
            memory_overhead_mib,
        }))
    }
}

impl CatalogEntry {
    pub fn capacity(&self) -> BTreeMap<String, Quantity> {
        let amount = |fact: &Fact| {
            if let Fact::Capacity(name, amount) = fact {
                Some((name.clone(), amount.quantity()))
            } else {
                None
            }
        };
        self.facts.without_sources().filter_map(amount).collect()
    }
}

impl BuiltIn {
    fn of(kind: &GroupKind) -> Option<&'static Self> {
        BUILT_IN.iter().find(|catalog| {
            PROVIDER_GROUPS.contains(&kind.group()) && catalog.kinds.contains(&kind.kind())
        })
    }

    #[expect(
        clippy::expect_used,
        reason = "the files are part of the binary, and a test loads each one"
    )]
    fn rows(&self) -> &[Row] {
        self.rows.get_or_init(|| {
            let file = FILES
                .get_file(format!("catalogs/{}.csv", self.name))
                .expect("a built-in catalog has a file");
            let rows = csv::Reader::from_reader(file.contents())
                .into_deserialize()
                .collect::<Result<_, _>>();
            rows.expect("a built-in catalog is valid")
        })
    }

    fn row(&self, name: &str) -> Option<&Row> {
        self.rows().iter().find(|row| {
            *row.name == *name || self.ignores_case && row.name.eq_ignore_ascii_case(name)
        })
    }
}

impl Row {
    fn add_to(&self, facts: &mut Facts, from: &Provenance) {
        facts.capacity(resource::CPU, Quantity::units(self.vcpu.into()), from);
        facts.capacity(resource::MEMORY, Quantity::mebibytes(self.memory_mib), from);
        if let Some(size) = self.disk_mib {
            facts.capacity(resource::DISK, Quantity::mebibytes(size), from);
        }
        facts.label(label::ARCH, &self.arch, from);
        let gpu = match self.gpu_vendor {
            None => return,
            Some(Vendor::Nvidia) => resource::NVIDIA_GPU,
            Some(Vendor::Amd) => "amd.com/gpu",
            Some(Vendor::Habana) => "habana.ai/gaudi",
            Some(Vendor::Neuron) => "aws.amazon.com/neuron",
        };
        match self.gpu_count {
            Some(count) => facts.capacity(gpu, Quantity::units(count.into()), from),
            None => {
                let what = format!(
                    "{} has GPUs, but the built-in catalog does not know how many a node sees",
                    self.name
                );
                let remedy = format!(
                    "State {gpu} in an InstanceCatalog or under a policy's spec.node.capacity"
                );
                facts.push(
                    Fact::Note(Finding::new(Code::GpuCountUnknown, what, remedy)),
                    from,
                );
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn a_family_is_a_name_without_its_size() {
        for (name, same, other) in [
            ("m5.large", "m5.8xlarge", "m5a.large"),
            ("n2-standard-8", "n2-standard-128", "n1-standard-8"),
            ("a2-highgpu-1g", "a2-highgpu-8g", "a3-highgpu-8g"),
            ("Standard_D4s_v3", "standard_d64s_v3", "Standard_D4s_v5"),
            ("cpx31", "cpx51", "cax31"),
        ] {
            assert!(
                family(name) == family(same) && family(name) != family(other),
                "{name}"
            );
        }
    }

    #[test]
    fn every_built_in_row_is_a_distinct_real_size() {
        for catalog in &BUILT_IN {
            let names: BTreeSet<_> = catalog
                .rows()
                .iter()
                .map(|row| row.name.to_lowercase())
                .collect();
            assert_eq!(
                names.len(),
                catalog.rows().len(),
                "{} repeats a name",
                catalog.name
            );
            for row in catalog.rows() {
                assert!(
                    row.vcpu > 0
                        && row.memory_mib >= 512
                        && ["amd64", "arm64"].contains(&&*row.arch),
                    "{}",
                    row.name
                );
                assert_eq!(
                    row.gpu_vendor.is_none(),
                    row.gpu_count == Some(0),
                    "{}",
                    row.name
                );
            }
        }
    }
}

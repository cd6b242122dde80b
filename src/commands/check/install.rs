//! Checks nodecast's own install: its CRDs, and its controller's Lease.

use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::{CheckCode, CheckLine, Grade};
use crate::api;
use crate::cluster::client::{Collection, Undecoded};
use crate::cluster::{ReadError, Reader};
use crate::model::json::Json;
use crate::model::program::PROGRAM;
use crate::model::text::{joined, lasting};
use crate::model::{Diagnostic, ObjectKey};
use crate::snapshot::Snapshot;

/// This machine's clock may differ from the leader's by this much.
const CLOCK_SKEW: SignedDuration = SignedDuration::from_secs(15);

/// A Lease that a controller should hold.
struct ControllerLease {
    key: ObjectKey,
    /// Null if there is none.
    object: Value,
    deployment: Option<ObjectKey>,
}

/// Files say nothing of an install.
pub async fn check(snapshot: &Snapshot) -> Vec<CheckLine> {
    let Some(reader) = &snapshot.reader else {
        return Vec::new();
    };
    if snapshot
        .served
        .kinds()
        .all(|kind| kind.group() != api::GROUP)
    {
        return vec![CheckLine::new(
            CheckCode::NotInstalled,
            Grade::Warn,
            "nodecast is not installed, which the other checks do not need",
            "Install its chart when none of them fails",
        )];
    }
    let crds = check_crds(reader).await;
    let leader = check_leader(snapshot, reader).await;
    vec![
        crds.unwrap_or_else(|why| {
            CheckLine::unknown(
                CheckCode::CrdsOutdated,
                format_args!("The CRDs were not read: {why}"),
            )
        }),
        leader.unwrap_or_else(|why| {
            CheckLine::unknown(
                CheckCode::NoLeader,
                format_args!("The Lease was not read: {why}"),
            )
        }),
    ]
}

/// Checks the install that should hold this Lease.
pub async fn check_one(reader: &Reader, lease: ObjectKey) -> Result<Vec<CheckLine>, ReadError> {
    // The chart names its Lease and its Deployment alike.
    let deployment = lease.clone();
    let lease = ControllerLease::get(reader, lease, deployment).await?;
    Ok(vec![check_crds(reader).await?, judge_leases(&[lease])])
}

async fn check_crds(reader: &Reader) -> Result<CheckLine, ReadError> {
    let code = CheckCode::CrdsOutdated;
    let mut outdated = Vec::new();
    for own in api::definitions() {
        let name = own.text("metadata.name");
        let installed = Collection::crds().get(&reader.client, name).await;
        match installed.map_err(|failure| reader.error(&failure))? {
            None => outdated.push(format!("{name} is missing")),
            Some(crd) if !api::pruned_fields(&crd).is_empty() => {
                outdated.push(format!("{name} lacks fields of this release"));
            }
            Some(_) => {}
        }
    }
    if outdated.is_empty() {
        return Ok(CheckLine::pass(code, "The CRDs are current"));
    }
    Ok(CheckLine::new(
        code,
        Grade::Fail,
        format_args!("The CRD {}", joined(outdated, ", and ")),
        format!("Upgrade the chart, or run: {PROGRAM} crds | kubectl apply --server-side -f -"),
    ))
}

async fn check_leader(snapshot: &Snapshot, reader: &Reader) -> Result<CheckLine, ReadError> {
    let code = CheckCode::NoLeader;
    let mut leases = leases_of_deployments(snapshot, reader).await?;
    if leases.is_empty() {
        leases = leases_by_name(reader).await?;
        // A Lease outlives its install, so beside one that is held the others mean nothing.
        if leases.iter().any(|lease| lease.lapse().is_none()) {
            leases.retain(|lease| lease.lapse().is_none());
        }
    }
    if leases.is_empty() {
        return Ok(CheckLine::new(
            code,
            Grade::Warn,
            "No controller of nodecast was found that elects a leader",
            "Install the chart, unless the controller runs without --leader-elect",
        ));
    }
    Ok(judge_leases(&leases))
}

fn judge_leases(leases: &[ControllerLease]) -> CheckLine {
    let code = CheckCode::NoLeader;
    let faults = leases.iter().filter_map(ControllerLease::fault);
    let line = CheckLine::of_faults(code, faults.map(|it| (Grade::Fail, it)).collect());
    let keys = joined(leases.iter().map(|lease| &lease.key), " and ");
    line.unwrap_or_else(|| CheckLine::pass(code, format_args!("A leader holds Lease {keys}")))
}

fn all_leases() -> Collection {
    Collection::new("coordination.k8s.io", "v1", "leases")
}

/// The chart names the Lease on the controller's command line.
async fn leases_of_deployments(
    snapshot: &Snapshot,
    reader: &Reader,
) -> Result<Vec<ControllerLease>, ReadError> {
    let mut leases = Vec::new();
    for deployment in snapshot.objects.typed::<Deployment>() {
        let Some(key) = lease_of(&deployment) else {
            continue;
        };
        let metadata = &deployment.metadata;
        let deployment = ObjectKey::new(
            metadata.namespace.as_deref().unwrap_or_default(),
            metadata.name.as_deref().unwrap_or_default(),
        );
        leases.push(ControllerLease::get(reader, key, deployment).await?);
    }
    Ok(leases)
}

fn lease_of(deployment: &Deployment) -> Option<ObjectKey> {
    let pod = deployment.spec.template.spec.as_ref()?;
    let container = pod.containers.iter().find(|it| it.name == "nodecast")?;
    let arguments = container.args.as_ref()?;
    if arguments.iter().any(|it| it == "--leader-elect=false") {
        return None;
    }
    let namespace = last_value(arguments, "--lease-namespace=");
    Some(ObjectKey::new(
        namespace.or(deployment.metadata.namespace.as_deref())?,
        last_value(arguments, "--lease-name=")?,
    ))
}

fn last_value<'a>(arguments: &'a [String], prefix: &str) -> Option<&'a str> {
    arguments
        .iter()
        .rev()
        .find_map(|it| it.strip_prefix(prefix))
}

/// For a controller whose Deployment is not in sight. Each default name has "nodecast" in it.
async fn leases_by_name(reader: &Reader) -> Result<Vec<ControllerLease>, ReadError> {
    let mut collection = all_leases();
    collection.field_selector = Some("metadata.namespace!=kube-node-lease".into());
    let mut leases = Vec::new();
    let each = |listed: Undecoded| {
        let object = listed.decode().object;
        let key = ObjectKey::of(&object);
        if key.name.contains("nodecast") {
            leases.push(ControllerLease {
                key,
                object,
                deployment: None,
            });
        }
    };
    reader.list(&collection, &|_, _| {}, each).await?;
    Ok(leases)
}

impl ControllerLease {
    async fn get(
        reader: &Reader,
        key: ObjectKey,
        deployment: ObjectKey,
    ) -> Result<Self, ReadError> {
        let collection = all_leases().within(&key.namespace);
        let found = collection.get(&reader.client, &key.name).await;
        Ok(Self {
            object: found
                .map_err(|failure| reader.error(&failure))?
                .unwrap_or_default(),
            deployment: Some(deployment),
            key,
        })
    }

    /// How it has lapsed, or None while it is held.
    fn lapse(&self) -> Option<String> {
        let renewed = self.object.text("spec.renewTime").parse::<Timestamp>();
        let has_holder = !self.object.text("spec.holderIdentity").is_empty();
        let (true, Ok(renewed)) = (has_holder, renewed) else {
            return Some("has no holder".into());
        };
        let seconds = self.object.at("spec.leaseDurationSeconds").as_i64();
        let duration = SignedDuration::from_secs(seconds.unwrap_or_default());
        let age = Timestamp::now().duration_since(renewed);
        if age <= duration.saturating_add(CLOCK_SKEW) {
            return None;
        }
        Some(format!("was last renewed {} ago", lasting(age)))
    }

    fn fault(&self) -> Option<Diagnostic<()>> {
        let what = format!(
            "Lease {} {}, so no controller is at work",
            self.key,
            self.lapse()?
        );
        let remedy = match &self.deployment {
            Some(ObjectKey { namespace, name }) => {
                format!(
                    "If it is scaled to 0, run kubectl scale --replicas=1 -n {namespace} deployment/{name}. \
                     Otherwise see why its pod fails: kubectl logs -n {namespace} deployment/{name}"
                )
            }
            None => "Start the controller. If you have removed it, delete that Lease".to_owned(),
        };
        Some(Diagnostic::new((), what, remedy))
    }
}

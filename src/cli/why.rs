//! `nodecast why`.

use std::cell::Cell;
use std::collections::{BTreeSet, HashMap};
use std::io::Write;

use serde::{Serialize, Serializer};

use super::answer::Answer;
use super::args::WhyArgs;
use super::output::{self, BAD, WARY, styled};
use super::{Error, Passed};
use crate::autoscaler::Blocker;
use crate::autoscaler::scale_up::{Obstacle, ObstacleKind, PendingPod};
use crate::autoscaler::scheduler::Workload;
use crate::cluster::Reader;
use crate::cluster::client::Connection;
use crate::commands::why::GroupView;
use crate::model::ObjectKey;
use crate::model::text::{first_few, joined, plain};
use crate::snapshot::{Snapshot, workload};

pub async fn run(connection: &Connection, args: &WhyArgs, out: &mut impl Write) -> Result<Passed, Error> {
    let mut snapshot = Snapshot::read(&args.fleet.request(connection), output::observer()).await?;
    let cluster = find_cluster(&snapshot, &args.cluster)?;
    let workload = match &args.pod {
        Some(file) => workload::from_pod_file(file, &*snapshot.observer)?,
        None => {
            let (kubeconfig, context) = (args.workload_kubeconfig.clone(), args.workload_context.clone());
            let reader = Reader::of_workload(&Connection { kubeconfig, context })
                .await
                .map_err(crate::snapshot::InputError::from)?;
            for deployment in workload::autoscalers_in(&reader).await?.all() {
                snapshot.objects.insert(deployment.clone());
            }
            snapshot.add_autoscalers(Vec::new()).await?;
            workload::from_cluster(&reader, &*snapshot.observer).await?
        }
    };
    if !snapshot.objects.autoscalers().is_empty() {
        snapshot.keep_rights().await?;
    }
    let snapshot = &snapshot;
    for kind in &snapshot.forbidden {
        output::note(&format!("warning: {kind} may not be listed, so the autoscaler's own settings may be left out."));
    }

    let blockers = snapshot.blockers(&cluster);
    let ignored_taints: Vec<_> =
        snapshot.autoscalers.serving(&cluster).flat_map(|it| it.ignored_taints()).map(str::to_owned).collect();
    let mut groups = Vec::new();
    for inputs in
        snapshot.groups().filter(|inputs| inputs.key.object.beside(inputs.group.cluster_name.clone()) == cluster)
    {
        let mut group = GroupView::new(snapshot, &inputs, &workload, &ignored_taints);
        if snapshot.autoscalers.discover(&cluster, &inputs.key.object, &inputs.group) == Some(false) {
            let what = format!("{} is outside the autoscaler's discovery", inputs.key.short());
            group.obstruct(&Obstacle::new(ObstacleKind::Scope, what, "widen its --node-group-auto-discovery"));
        }
        groups.push(group);
    }
    let answers = Answers {
        workload: &workload,
        groups: &groups,
        is_blocked: blockers.iter().any(|blocker| blocker.is_certain),
        all_wake: Cell::new(true),
    };
    if !output::structured(out, args.output, &Report { blockers: &blockers, pods: &answers })? {
        write_text(&blockers, &answers, out)?;
    }
    Ok(answers.all_wake.get())
}

fn find_cluster(snapshot: &Snapshot, name: &str) -> Result<ObjectKey, Error> {
    let all: BTreeSet<_> =
        snapshot.groups().map(|inputs| inputs.key.object.beside(inputs.group.cluster_name.clone())).collect();
    match &all.iter().filter(|cluster| *cluster.name == *name).collect::<Vec<_>>()[..] {
        [only] => Ok((*only).clone()),
        [] if all.is_empty() => Err(Error::unusable(format!("no node group was found {}", snapshot.place()))),
        [] => {
            let known = first_few(&all.iter().map(|cluster| &*cluster.name).collect::<Vec<_>>());
            Err(Error::unusable(format!(
                "no node group of Cluster {name} was found {}. Pass --cluster with one of: {known}",
                snapshot.place()
            )))
        }
        several => {
            let namespaces = joined(several.iter().map(|cluster| &cluster.namespace), ", ");
            Err(Error::unusable(format!("Cluster {name} is in several namespaces. Pass -n with one of: {namespaces}")))
        }
    }
}

#[derive(Serialize)]
struct Report<'a> {
    blockers: &'a [Blocker],
    pods: &'a Answers<'a>,
}

/// Works out each answer as it is printed.
struct Answers<'a> {
    workload: &'a Workload,
    groups: &'a [GroupView],
    is_blocked: bool,
    all_wake: Cell<bool>,
}

impl Answers<'_> {
    fn iter(&self) -> impl Iterator<Item = Answer<'_>> {
        let answers = self
            .workload
            .pending
            .iter()
            .map(|pod| Answer::new(&PendingPod::new(pod, self.workload), self.groups, self.is_blocked));
        answers.inspect(|answer| self.all_wake.set(self.all_wake.get() && !answer.wakes.is_empty()))
    }
}

impl Serialize for Answers<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

fn write_text(blockers: &[Blocker], answers: &Answers<'_>, out: &mut impl Write) -> Result<(), Error> {
    for Blocker { code, object, message, is_certain } in blockers {
        let lead = if *is_certain { styled(BAD, "The autoscaler is blocked") } else { styled(WARY, "Check this") };
        writeln!(out, "{lead}: {code}, on {}\n  {}\n", plain(object), plain(message))?;
    }
    // Pods of one namespace that get the same answer are told of once. Those that wake nothing come first.
    let mut alike: HashMap<_, (bool, usize, String, usize)> = HashMap::new();
    for (position, answer) in answers.iter().enumerate() {
        let mut text = Vec::new();
        answer.write(&mut text)?;
        alike
            .entry((answer.namespace, text))
            .or_insert_with(|| (!answer.wakes.is_empty(), position, answer.title(), 0))
            .3 += 1;
    }
    let mut alike: Vec<_> = alike.into_iter().map(|((_, text), first)| (first, text)).collect();
    alike.sort();
    for (position, ((.., title, count), text)) in alike.iter().enumerate() {
        let others = if *count > 1 { format!(" and {} more like it", count - 1) } else { String::new() };
        write!(out, "{}{title}{others} ", if position > 0 { "\n" } else { "" })?;
        out.write_all(text)?;
    }
    if alike.is_empty() {
        writeln!(out, "The scheduler has marked no pod as unschedulable.")?;
    }
    Ok(())
}

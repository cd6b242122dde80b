//! Whatever is amiss around a group's Machines in the management cluster: in the group itself, its
//! MachineSets, its Cluster and the controllers that serve them.

mod machines;
mod read;

pub use self::machines::add_symptoms_to_machines;
pub use self::read::ClusterSurroundings;
use crate::autoscaler::{Members, Roster};
use crate::model::{Gravity, HealthCheck, Symptom};
use crate::sizing::Inputs;

const MAX_WARNINGS: usize = 2;
/// A group's conditions of these types repeat what one of its Machines says.
const COPIED_FROM_MACHINES: [&str; 3] = ["Ready", "MachinesReady", "MachineSetReady"];

/// What one object says is wrong with it.
#[derive(Clone)]
pub struct Complaint {
    /// As in "MachineSet web-1".
    pub object: String,
    pub symptom: Symptom,
}

#[derive(Default)]
pub struct Surroundings {
    /// The nearest to the Machines comes first.
    pub complaints: Vec<Complaint>,
    /// These Events may outlast the Machines that they are about. The newest comes first.
    pub warnings: Vec<Complaint>,
    pub health_check: Option<HealthCheck>,
    /// This is Cluster API's own manager, if it does not run.
    pub stopped_manager: Option<Complaint>,
}

impl Surroundings {
    /// Returns the gravest complaint, to offer where a Machine says nothing of its own.
    pub fn suspect(&self) -> Option<&Complaint> {
        let all = self.complaints.iter().chain(&self.warnings);
        all.min_by_key(|complaint| complaint.symptom.gravity)
    }
}

impl Complaint {
    /// Takes the first of ranked symptoms, unless that only sums up others.
    fn from_symptoms<'a>(
        object: String,
        symptoms: impl IntoIterator<Item = &'a Symptom>,
    ) -> Option<Self> {
        let symptom = symptoms.into_iter().next()?.clone();
        if symptom.gravity == Gravity::Summary {
            return None;
        }
        Some(Self { object, symptom })
    }

    pub fn sentence(&self) -> String {
        format!("{}: {}", self.object, self.symptom)
    }
}

impl ClusterSurroundings {
    pub fn of_group(&self, inputs: &Inputs, members: &Members, roster: &Roster) -> Surroundings {
        let mut surroundings = Surroundings {
            complaints: own_complaints(inputs, members, roster),
            warnings: self.warnings_about(inputs, members),
            health_check: None,
            stopped_manager: self.stopped_manager.clone(),
        };
        let labels = &members.details.machine_labels;
        if let Some((check, complaint)) = self.health_checks.iter().find(|it| it.0.covers(labels)) {
            surroundings.health_check = Some(check.clone());
            surroundings.complaints.extend(complaint.clone());
        }
        if let Some(pool) = self.pools.get(&inputs.key) {
            surroundings.complaints.push(pool.clone());
        }
        surroundings
            .complaints
            .extend(self.complaints.iter().cloned());
        surroundings
    }

    /// A Machine and its provider's objects are named after their MachineSet, with one suffix.
    fn warnings_about(&self, inputs: &Inputs, members: &Members) -> Vec<Complaint> {
        let mut names = vec![&*inputs.key.object.name];
        names.extend(members.sets.iter().map(|set| set.name.as_str()));
        let mut found = Vec::new();
        for (name, warning) in &self.warnings {
            let (parent, _) = name.rsplit_once('-').unwrap_or_default();
            if names.contains(&name.as_str()) || names[1..].contains(&parent) {
                found.push(warning.clone());
            }
            if found.len() == MAX_WARNINGS {
                break;
            }
        }
        found
    }
}

/// A MachineDeployment's complaint counts only if none of its MachineSets has one to repeat.
fn own_complaints(inputs: &Inputs, members: &Members, roster: &Roster) -> Vec<Complaint> {
    let mut complaints = Vec::new();
    for set in members.sets.iter().filter(|set| set.has_replicas) {
        let object = format!("MachineSet {}", set.name);
        complaints.extend(beyond_machines(object, &set.symptoms, roster));
    }
    if complaints.is_empty() {
        let symptoms = &members.details.symptoms;
        complaints.extend(beyond_machines(inputs.key.short(), symptoms, roster));
    }
    complaints
}

fn beyond_machines(object: String, symptoms: &[Symptom], roster: &Roster) -> Option<Complaint> {
    let is_any_machine_shown = !roster.out_of_order().is_empty();
    let own = symptoms
        .iter()
        .filter(|it| !is_any_machine_shown || !COPIED_FROM_MACHINES.contains(&it.source.as_str()));
    Complaint::from_symptoms(object, own)
}

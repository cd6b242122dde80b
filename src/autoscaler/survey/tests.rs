use serde_json::json;

use super::*;
use crate::autoscaler::checks::{Examination, KubernetesVersion};
use crate::autoscaler::{BlockerCode, Span};
use crate::model::NodeGroupKind;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Filter {
    ShopByName,
    ShopByLabel,
    LabByName,
    LabByLabel,
    None,
    OtherApiGroup,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Setup {
    filter: Filter,
    is_running: bool,
}

impl Setup {
    fn is_scoped_to_shop(self) -> bool {
        matches!(self.filter, Filter::ShopByName | Filter::ShopByLabel)
    }

    fn deploy(self, name: &str) -> Vec<Autoscaler> {
        let mut args = vec!["--cloud-provider=clusterapi".to_owned()];
        let filter = match self.filter {
            Filter::ShopByName => Some("namespace=fleet,clusterName=shop"),
            Filter::LabByName => Some("namespace=fleet,clusterName=lab"),
            Filter::ShopByLabel => Some("team=shop"),
            Filter::LabByLabel => Some("team=lab"),
            Filter::None | Filter::OtherApiGroup => None,
        };
        args.extend(filter.map(|it| format!("--node-group-auto-discovery=clusterapi:{it}")));
        let api_group = match self.filter {
            Filter::OtherApiGroup => "machine.openshift.io",
            _ => "",
        };
        let container = json!({
            "name": "c", "image": "autoscaler:v1.36.1", "args": args,
            "env": [{"name": "CAPI_GROUP", "value": api_group}],
        });
        let deployment = json!({"spec": {
            "replicas": i32::from(self.is_running),
            "selector": {},
            "template": {"spec": {"containers": [container]}},
        }});
        let deployment = serde_json::from_value(deployment).unwrap();
        Autoscaler::all_in(&ObjectKey::new("fleet", name), &deployment)
    }
}

fn group_of(cluster: &str) -> NodeGroup {
    let labels = json!({"team": cluster});
    let object = json!({
        "metadata": {"name": cluster, "namespace": "fleet", "labels": labels},
        "spec": {"clusterName": cluster, "template": {"metadata": {"labels": labels}, "spec": {}}},
    });
    let kind = NodeGroupKind::Deployment;
    NodeGroup {
        key: GroupKey {
            kind,
            object: ObjectKey::new("fleet", cluster),
        },
        group: Group::read(kind, &object).unwrap().into(),
    }
}

/// Every sequence of one, two and three set-ups.
fn mixes() -> Vec<Vec<Setup>> {
    use Filter::*;
    let mut setups = Vec::new();
    for filter in [
        ShopByName,
        ShopByLabel,
        LabByName,
        LabByLabel,
        None,
        OtherApiGroup,
    ] {
        setups.extend([true, false].map(|is_running| Setup { filter, is_running }));
    }
    let mut mixes = Vec::new();
    for &first in &setups {
        mixes.push(vec![first]);
        for &second in &setups {
            mixes.push(vec![first, second]);
            mixes.extend(setups.iter().map(|&third| vec![first, second, third]));
        }
    }
    mixes
}

#[test]
fn in_every_mix_a_cluster_gets_its_own_autoscaler_and_only_its_own_faults() {
    for mix in mixes() {
        let deployed = mix.iter().enumerate();
        let autoscalers = deployed.flat_map(|(at, setup)| setup.deploy(&at.to_string()));
        let survey = Survey::new(
            autoscalers.map(Arc::new),
            [group_of("shop"), group_of("lab")],
            [],
        );
        let shop = ObjectKey::new("fleet", "shop");
        let autoscaler = survey.autoscaler_of(&shop);

        let has = |is_scoped: bool, is_running: bool| {
            mix.iter().position(|setup| {
                let is_of_the_kind = match is_scoped {
                    true => setup.is_scoped_to_shop(),
                    false => setup.filter == Filter::None,
                };
                is_of_the_kind && setup.is_running == is_running
            })
        };
        let running = has(true, true).or(has(false, true));
        let expected = running.or(has(true, false)).or(has(false, false));
        let name = autoscaler.own().map(|own| own.deployment.name.to_string());
        assert_eq!(name, expected.map(|at| at.to_string()), "{mix:?}");
        assert_eq!(
            matches!(autoscaler, ClusterAutoscaler::Running(_)),
            running.is_some(),
            "{mix:?}"
        );

        let examination = Examination {
            autoscaler: &autoscaler,
            groups: survey.groups_of(&shop),
            foreign_groups: &[],
            bounds: Box::new(|_| Ok((0, 5))),
            kubernetes: KubernetesVersion::Exactly(34),
            skews: &BTreeMap::new(),
            authorizer: None,
            ignores_versions: false,
            for_advice: Default::default(),
        };
        let found: BTreeSet<_> = examination
            .blockers()
            .iter()
            .map(|blocker| (blocker.code(), blocker.blocks_all()))
            .collect();
        let mut faults = BTreeSet::new();
        if has(false, true).is_some() {
            faults.insert((BlockerCode::AutoscalerSpansClusters, true));
        }
        if running.is_none() && expected.is_some() {
            faults.insert((
                BlockerCode::AutoscalerNotRunning,
                has(true, false).is_some(),
            ));
        }
        assert_eq!(found, faults, "{mix:?}");
    }
}

#[test]
fn one_that_watches_a_cluster_and_takes_only_anothers_groups_spans_them() {
    let setup = Setup {
        filter: Filter::LabByName,
        is_running: true,
    };
    let shop = ObjectKey::new("fleet", "shop");
    let autoscaler = Autoscaler {
        home: Some(shop.clone()),
        ..setup.deploy("a").remove(0)
    };
    let groups = [group_of("shop"), group_of("lab")];
    let survey = Survey::new([Arc::new(autoscaler)], groups.clone(), []);
    assert!(survey.autoscaler_of(&shop).leaves_out(&groups[0]));
    let spans = Span::all_by(&survey.autoscalers[0].autoscaler, &survey, None);
    assert!(spans[&groups[1].cluster()].takes(&groups[1]));
}

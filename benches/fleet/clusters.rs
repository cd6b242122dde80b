//! `why -A` and `idle -A` on fifty Clusters, of which ten cannot be read.

use crate::measure::{report, timed};
use crate::support::many_clusters::{add_fifty, bind};
use crate::support::objects::namespace;
use crate::support::plane::Plane;
use crate::support::standins;

const INSTALL: &str =
    "install sizer charts/nodecast -n ops --set image.repository=registry.example.com/nodecast";

pub fn run() {
    let plane = Plane::empty(false);
    plane.install(standins::management_cluster());
    plane.apply(&namespace("ops"));
    plane.tool("helm", INSTALL, "").ok();
    let _servers = add_fifty(&plane);
    bind(&plane, "reader", "list machinedeployments");
    bind(&plane, "kubeconfig-reader", "get secrets");
    for command in ["why -A", "idle -A"] {
        let (ran, seconds) = timed(|| plane.cli("reader", command));
        assert_eq!(ran.out.matches("Not read: Cluster").count(), 10, "{ran:?}");
        report(command, format!("{seconds:.1} s"));
    }
}

//! Flags that later kubelets exit on.
//!
//! Up to 1.34 they were tried on kubelets 1.22 to 1.25 and 1.29 to 1.34. The rows for 1.27, 1.35 and 1.37 are from public
//! reports of those upgrades. The logging flags went between 1.25 and 1.29, and are listed under the later.

/// By the first minor version that is known to refuse them.
const REMOVED: [(u16, &str); 10] = [
    (23, "experimental-bootstrap-kubeconfig seccomp-profile-root"),
    (
        24,
        "cni-bin-dir cni-cache-dir cni-conf-dir docker docker-endpoint docker-env-metadata-whitelist docker-only \
         docker-root docker-tls docker-tls-ca docker-tls-cert docker-tls-key dynamic-config-dir \
         experimental-check-node-capabilities-before-mount experimental-logging-sanitization \
         image-pull-progress-deadline network-plugin network-plugin-mtu non-masquerade-cidr really-crash-for-testing",
    ),
    (25, "experimental-kernel-memcg-notification"),
    (27, "container-runtime master-service-namespace"),
    (
        29,
        "add-dir-header alsologtostderr log-backtrace-at log-dir log-file log-file-max-size logtostderr one-output \
         skip-headers skip-log-headers stderrthreshold",
    ),
    (30, "azure-container-registry-config"),
    (
        31,
        "iptables-drop-bit iptables-masquerade-bit keep-terminated-pod-volumes",
    ),
    (34, "cloud-config register-schedulable"),
    (35, "pod-infra-container-image"),
    (
        37,
        "application-metrics-count-limit boot-id-file container-hints containerd containerd-namespace enable-load-reader \
         event-storage-age-limit event-storage-event-limit global-housekeeping-interval log-cadvisor-usage \
         machine-id-file storage-driver-buffer-duration storage-driver-db storage-driver-host storage-driver-password \
         storage-driver-secure storage-driver-table storage-driver-user",
    ),
];

/// The first minor version of Kubernetes that refuses the flag.
pub fn refused_from(name: &str) -> Option<u16> {
    REMOVED
        .iter()
        .find(|(_, names)| names.split(' ').any(|removed| removed == name))
        .map(|(minor, _)| *minor)
}

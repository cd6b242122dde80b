# Source: MicrosoftDocs/azure-aks-docs, articles/aks/node-resource-reservations.md. Its "MB" is read as Mi.
aks:
  # With Azure CNI, the provider's default. kubenet has 110 and overlay 250, but a pool does not show which is used.
  pods: "30"
  # The image's partitions and file system, as on GKE's Ubuntu.
  overhead:
    ephemeralStorage: 0.17 * Gi + 0.0308 * disk
  kubeReserved:
    cpu: tiers(cpu, [[0, 0.06], [1, 0.04], [2, 0.02], [4, 0.01]])
    memory: >-
      minor == 0 || minor >= 29 ? math.least((20.0 * pods + 50.0) * Mi, 0.25 * memory)
        : tiers(memory / Gi, [[0, 0.25], [4, 0.2], [8, 0.1], [16, 0.06], [128, 0.02]]) * Gi
  systemReserved:
    memory: "os == 'windows' ? '2Gi' : null"
  evictionHard:
    memory: "minor == 0 || minor >= 29 ? '100Mi' : '750Mi'"
    ephemeralStorage: "'10%'"

# Source: the same, articles/aks/concepts-storage.md.
aks-managed-disk:
  ephemeralStorage: "cpu >= 64.0 ? '1Ti' : cpu >= 16.0 ? '512Gi' : cpu >= 8.0 ? '256Gi' : '128Gi'"

aks-ephemeral-disk:
  ephemeralStorage: "'128Gi'"

# What describes the archives to those who download them: the krew manifest and the checksums.
# shellcheck shell=bash disable=SC2154 # release/run sets the variables.

sha256_of() {
  sha256sum <"$1" | cut -d ' ' -f 1
}

write_krew_manifest() {
  local archive
  {
    cat <<YAML
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: nodecast
spec:
  version: v$version
  homepage: "$source_url"
  shortDescription: Explain the scaling of Cluster API node groups
  description: |
    Forecasts the next node of each Cluster API node group. It says whether a Cluster
    is set up to scale, why a pod is pending, and what keeps an idle node.
  platforms:
YAML
    for archive in "$out/nodecast-v$version"-*.tar.gz; do
      describe_archive "$archive"
    done
  } >"$out/nodecast.yaml"
  echo "Krew manifest: $out/nodecast.yaml"
}

# Without --source-url the address is only a file's name, and krew needs that file as --archive.
describe_archive() {
  local name=${1##*/}
  local platform=${name#"nodecast-v$version-"}
  platform=${platform%.tar.gz}
  local checksum
  checksum=$(sha256_of "$1")
  cat <<YAML
    - selector:
        matchLabels: {os: ${platform%-*}, arch: ${platform#*-}}
      uri: "${source_url:+$source_url/releases/download/v$version/}$name"
      sha256: "$checksum"
      bin: nodecast
YAML
}

# The list is also what the workflow uploads. Its SBOM is named like the archives.
write_checksums() {
  (cd "$out" && sha256sum "nodecast-v$version"-* "nodecast-$version.tgz" nodecast.yaml >SHA256SUMS)
  echo "Checksums: $out/SHA256SUMS"
}

# The OCI image: the binary, the libraries that it links and the CA certificates.
# shellcheck shell=bash disable=SC2154 # release/run sets the variables.

find_certificates() {
  local file
  for file in /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt; do
    if [[ -s $file ]]; then
      echo "$file"
      return
    fi
  done
  fail "this machine has no CA certificates for the image. Install the package ca-certificates"
}

# The libraries have to come from the machine that compiled the binary.
pack_layer() {
  local files=$scratch/layer
  install -D "$out/nodecast" "$files/nodecast"
  install -D -m 644 "$certificates" "$files/etc/ssl/certs/ca-certificates.crt"
  local library
  env -u LD_LIBRARY_PATH -u LD_PRELOAD ldd "$out/nodecast" |
    sed -n 's|^[^/]*\(/.*\) (0x.*|\1|p' |
    while read -r library; do
      install -D "$library" "$files$library"
      if [[ $library == */libc.so.6 ]]; then add_resolvers "${library%/*}" "$files"; fi
    done
  mkdir -p "$out/layers"
  tar --create --file "$out/layers/v$version-$platform.tar" --directory "$files" \
    --sort=name --owner=0 --group=0 --numeric-owner --mode=a+rX,go-w .
}

# Before 2.34, glibc loads these to look up a name, so ldd does not list them.
add_resolvers() {
  local library
  for library in "$1"/{libnss_dns,libnss_files,libresolv}.so.2; do
    if [[ -f $library ]]; then install -D "$library" "$2$library"; fi
  done
}

# Makes a layout with one tag, the version, that names an index of every architecture.
make_image() {
  local layers=("$out/layers/v$version"-linux-*.tar)
  [[ -f ${layers[0]} ]] || fail "$out has no Linux build of $version. Run release/run build first"
  rm -rf "$out/image"
  umoci init --layout "$out/image"
  local layer
  for layer in "${layers[@]}"; do
    add_architecture "$layer"
  done
  gather_architectures
  umoci gc --layout "$out/image"
  echo "Image: $out/image"
}

add_architecture() {
  local layer=$1
  local name=${layer%.tar}
  local architecture=${name##*-}
  local tagged=$out/image:$architecture
  local labels=(--config.label "org.opencontainers.image.version=$version")
  labels+=(--config.label org.opencontainers.image.licenses=Apache-2.0)
  if [[ -n $source_url ]]; then
    labels+=(--config.label "org.opencontainers.image.source=$source_url")
  fi
  umoci new --image "$tagged"
  umoci raw add-layer --image "$tagged" "$layer"
  umoci config --image "$tagged" --os linux --architecture "$architecture" "${labels[@]}" \
    --config.user 65532:65532 --config.entrypoint /nodecast --config.cmd run
}

# umoci cannot make an index. Each image's tag is its architecture.
gather_architectures() {
  local tag=org.opencontainers.image.ref.name
  local type=application/vnd.oci.image.index.v1+json
  jq --arg tag "$tag" --arg type "$type" '{
    schemaVersion: 2,
    mediaType: $type,
    manifests: [.manifests[] | {mediaType, digest, size, platform: {os: "linux", architecture: .annotations[$tag]}}]
  }' "$out/image/index.json" >"$scratch/index"
  local digest
  digest=$(sha256_of "$scratch/index")
  cp "$scratch/index" "$out/image/blobs/sha256/$digest"
  jq --null-input --arg tag "$tag" --arg type "$type" --arg version "$version" \
    --arg digest "sha256:$digest" --argjson size "$(wc -c <"$scratch/index")" '{
    schemaVersion: 2,
    manifests: [{mediaType: $type, digest: $digest, size: $size, annotations: {($tag): $version}}]
  }' >"$out/image/index.json"
}

push_image() {
  local flags=(--all --digestfile "$out/image.digest")
  # Docker too lets a registry on this machine, such as kind's, do without TLS.
  if [[ $image =~ ^(localhost|127\.0\.0\.1)[:/] ]]; then
    flags+=(--dest-tls-verify=false)
  fi
  skopeo copy "${flags[@]}" "oci:$out/image:$version" "docker://$image:$version" ||
    fail "the image was not pushed. If the registry wants a login, run skopeo login ${image%%/*}"
  echo "Pushed: $image:$version"
}

# One platform's binary and its archive. This part also runs on macOS, which has bash 3 and BSD's tar.
# shellcheck shell=bash disable=SC2154 # release/run sets the variables.

# Prints the platform as Go, OCI and krew name it.
this_platform() {
  case $(uname -sm) in
    "Linux x86_64") echo linux-amd64 ;;
    "Linux aarch64") echo linux-arm64 ;;
    "Darwin x86_64") echo darwin-amd64 ;;
    "Darwin arm64") echo darwin-arm64 ;;
    *) fail "releases are for Linux and macOS on amd64 and arm64. On $(uname -sm), use cargo install" ;;
  esac
}

compile() {
  local command=(build --profile "$profile")
  if [[ $profile == dev ]]; then
    # The tests turn on more features of the dependencies, so cargo build would compile those again.
    command=(test --no-run --test live)
  fi
  local binary
  binary=$(cd "$root" && cargo "${command[@]}" --locked --message-format json-render-diagnostics |
    jq --raw-output 'select(.target.kind == ["bin"]) | .executable // empty')
  install -m 755 "$binary" "$out/nodecast"
  "$out/nodecast" plan --check -f "$root/examples/topology" >/dev/null
  echo "Binary: $out/nodecast"
}

pack_archive() {
  local archive=$out/nodecast-v$version-$platform.tar.gz
  tar -czf "$archive" -C "$root" LICENSE -C "$out" nodecast
  echo "Archive: $archive"
}

# Installs the programs that .ci/run needs and this machine lacks. It needs Debian or Ubuntu, and micromamba.
# shellcheck shell=bash

apt_get() {
  if ((EUID == 0)); then apt-get -qq "$@"; else sudo apt-get -qq "$@"; fi
}

install_from_debian() {
  if command -v "$1" >/dev/null; then return; fi
  apt_get update
  apt_get install -y --no-install-recommends "$1" >/dev/null
}

# To install these packages would start a server.
unpack_from_debian() {
  local program=$1
  local package=$2
  PATH="$PATH:$PWD/target/$package/usr/bin"
  if command -v "$program" >/dev/null; then return; fi
  apt_get update
  (cd target && rm -f "$package"_*.deb && apt-get download -qq "$package" && dpkg --extract "$package"_*.deb "$package")
}

install_from_conda_forge() {
  local program=$1
  local package=$2
  PATH="$PATH:$PWD/target/tools/$package/bin"
  if command -v "$program" >/dev/null; then return; fi
  if ! command -v micromamba >/dev/null; then
    echo "error: $program is not on the PATH. Install it, or install micromamba" >&2
    exit 2
  fi
  micromamba create --yes --quiet --prefix "$PWD/target/tools/$package" --override-channels --channel conda-forge "$package"
}

cargo clippy --version >/dev/null 2>&1 || rustup component add clippy
cargo fmt --version >/dev/null 2>&1 || rustup component add rustfmt
for program in curl jq shellcheck skopeo umoci; do
  install_from_debian "$program"
done
unpack_from_debian docker-registry docker-registry
# conda-forge's package has no promtool.
unpack_from_debian promtool prometheus
install_from_conda_forge actionlint actionlint
install_from_conda_forge cargo-deny cargo-deny
install_from_conda_forge helm kubernetes-helm

# On a tag such as v0.2.0: binaries, an image for two architectures, the chart, checksums and an SBOM.
name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
env:
  # The repository variable REGISTRY is the host, and IMAGE_PATH the lower-case path below it.
  IMAGE: ${{ vars.REGISTRY }}/${{ vars.IMAGE_PATH }}

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - name: The tag is the version of the crate and of the chart
        run: |
          grep --quiet --line-regexp "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
          grep --quiet --line-regexp "version: ${GITHUB_REF_NAME#v}" charts/nodecast/Chart.yaml
          grep --quiet --line-regexp "appVersion: ${GITHUB_REF_NAME#v}" charts/nodecast/Chart.yaml

  test:
    needs: check
    uses: ./.github/workflows/ci.yaml

  binaries:
    needs: test
    strategy:
      matrix:
        include:
          # The container keeps the binary usable with an older glibc than the runner has.
          - {runner: ubuntu-24.04, platform: linux-amd64, container: "rust:1.95-bookworm"}
          - {runner: ubuntu-24.04-arm, platform: linux-arm64, container: "rust:1.95-bookworm"}
          - {runner: macos-15-intel, platform: darwin-amd64}
          - {runner: macos-15, platform: darwin-arm64}
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    steps:
      - uses: actions/checkout@v5
      - run: |
          rustup toolchain install 1.95 --profile minimal
          cargo +1.95 build --profile dist --locked
          target/dist/nodecast plan --check -f examples/topology
          tar -czf "nodecast-$GITHUB_REF_NAME-${{ matrix.platform }}.tar.gz" LICENSE -C target/dist nodecast
      - uses: actions/upload-artifact@v4
        with: {name: "${{ matrix.platform }}", path: "*.tar.gz"}

  images:
    needs: test
    strategy:
      matrix:
        include:
          - {runner: ubuntu-24.04, architecture: amd64}
          - {runner: ubuntu-24.04-arm, architecture: arm64}
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: docker/login-action@v3
        with: {registry: "${{ vars.REGISTRY }}", username: "${{ secrets.REGISTRY_USER }}", password: "${{ secrets.REGISTRY_TOKEN }}"}
      - run: |
          docker build --tag "$IMAGE:${GITHUB_REF_NAME#v}-${{ matrix.architecture }}" .
          docker push "$IMAGE:${GITHUB_REF_NAME#v}-${{ matrix.architecture }}"

  publish:
    needs: [binaries, images]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with: {path: dist, merge-multiple: true}
      - uses: anchore/sbom-action@v0
        with: {file: Cargo.lock, format: spdx-json, output-file: dist/nodecast.spdx.json, upload-artifact: false, upload-release-assets: false}
      - uses: docker/login-action@v3
        with: {registry: "${{ vars.REGISTRY }}", username: "${{ secrets.REGISTRY_USER }}", password: "${{ secrets.REGISTRY_TOKEN }}"}
      - name: The image and the chart
        run: |
          version="${GITHUB_REF_NAME#v}"
          docker buildx imagetools create --tag "$IMAGE:$version" "$IMAGE:$version-amd64" "$IMAGE:$version-arm64"
          yq --inplace '.image.repository = strenv(IMAGE)' charts/nodecast/values.yaml
          helm package charts/nodecast --destination dist
          helm push "dist/nodecast-$version.tgz" "oci://$(dirname "$IMAGE")/charts"
      - name: The release
        working-directory: dist
        env: {GH_TOKEN: "${{ github.token }}"}
        run: |
          sha256sum nodecast* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes ./*

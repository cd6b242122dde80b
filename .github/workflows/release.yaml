# On a tag such as v0.3.0, this runs release/run, and then signs and uploads what that made.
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

  build:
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
    env:
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v5
      - if: matrix.container
        run: apt-get update && apt-get install --yes jq
      - run: rustup toolchain install 1.95 --profile minimal
      - run: release/run build
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: |
            dist
            !dist/nodecast

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      # cosign signs as this workflow, without a key.
      id-token: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with: {path: dist, merge-multiple: true}
      - uses: anchore/sbom-action@v0
        with:
          file: Cargo.lock
          format: spdx-json
          output-file: dist/nodecast-${{ github.ref_name }}-sbom.spdx.json
          upload-artifact: false
          upload-release-assets: false
      - uses: sigstore/cosign-installer@v3
      - uses: docker/login-action@v3
        with: {registry: "${{ vars.REGISTRY }}", username: "${{ secrets.REGISTRY_USER }}", password: "${{ secrets.REGISTRY_TOKEN }}"}
      - run: sudo apt-get update && sudo apt-get install --yes skopeo umoci
      - run: release/run assemble --image "$IMAGE" --push --source-url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      - name: Sign the image
        run: cosign sign --yes --recursive "$IMAGE@$(cat dist/image.digest)"
      - name: Upload and sign the chart
        shell: bash
        run: |
          charts="$(dirname "$IMAGE")/charts"
          helm push "dist/nodecast-${GITHUB_REF_NAME#v}.tgz" "oci://$charts" 2>&1 | tee pushed
          cosign sign --yes "$charts/nodecast@$(sed -n 's/^Digest: //p' pushed)"
      - name: Sign the checksums, and upload what they list
        working-directory: dist
        shell: bash
        env: {GH_TOKEN: "${{ github.token }}"}
        run: |
          cosign sign-blob --yes --bundle SHA256SUMS.bundle SHA256SUMS
          awk '{ print $2 }' SHA256SUMS |
            xargs gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes SHA256SUMS SHA256SUMS.bundle

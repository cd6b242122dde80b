name: nodecast
description: Checks what a pull request does to Cluster API node groups, with a released binary and no cluster.
inputs:
  path:
    description: The file or folder with the rendered groups, templates, Clusters and policies.
    required: true
  base:
    description: The same file or folder before the change. Without it, every group is checked.
  cluster-api:
    description: A release of Cluster API, such as v1.13. With it, preflight runs too.
  fail-on:
    description: The least severity of a finding that fails the check.
    default: Warning
  comment:
    description: Whether to post the result on the pull request, which needs the permission "pull-requests write".
    default: "true"
  token:
    description: The token for the comment.
    default: ${{ github.token }}
  version:
    description: The release of nodecast. By default it is the action's own.
  releases-url:
    description: Where vVERSION/SHA256SUMS and the archives are. By default they are the releases of the action's repository.
  sha256:
    description: The archive's checksum. By default it is read from the release's SHA256SUMS.
runs:
  using: composite
  steps:
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/install"'
      env:
        VERSION: ${{ inputs.version }}
        RELEASES_URL: ${{ inputs.releases-url }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        SHA256: ${{ inputs.sha256 }}
    - id: check
      shell: bash
      run: '"$GITHUB_ACTION_PATH/check"'
      env:
        MANIFESTS: ${{ inputs.path }}
        BASE: ${{ inputs.base }}
        CLUSTER_API: ${{ inputs.cluster-api }}
        FAIL_ON: ${{ inputs.fail-on }}
    # The token of a pull request from a fork cannot write.
    - if: >-
        !cancelled() && inputs.comment == 'true' && steps.check.outputs.report
        && github.event.pull_request.head.repo.full_name == github.repository
      shell: bash
      run: '"$GITHUB_ACTION_PATH/comment"'
      env:
        GH_TOKEN: ${{ inputs.token }}
        GH_REPO: ${{ github.repository }}
        NUMBER: ${{ github.event.pull_request.number }}
        MANIFESTS: ${{ inputs.path }}
        REPORT: ${{ steps.check.outputs.report }}

# The packaged chart, with the defaults that only a release can know.
# shellcheck shell=bash disable=SC2154 # release/run sets the variables.

package_chart() {
  cp -R "$root/charts/nodecast" "$scratch/chart"
  fill_in repository "$image"
  if [[ -n $source_url ]]; then fill_in docsUrl "$source_url/blob/v$version/docs"; fi
  helm package "$scratch/chart" --version "$version" --app-version "$version" --destination "$out" >/dev/null
  echo "Chart: $out/nodecast-$version.tgz"
}

# This edits the text, so that helm show values keeps the comments.
fill_in() {
  local key=$1
  local value=$2
  local values=$scratch/chart/values.yaml
  [[ $(grep --count "^ *$key: \"\"$" "$values") == 1 ]] || fail "the chart's values need exactly one empty $key"
  sed --in-place "s|^\( *$key: \)\"\"$|\1\"$value\"|" "$values"
}

#!/usr/bin/env bash
# Usage: session.sh PAGE PROMPT BIN
# Runs the command of the page's line PROMPT, with BIN as `build/` and on the path. It must print
# what the page shows below that line, where `...` stands for any text.
set -euo pipefail
page=$1 prompt=$2 bin=$3

shown=$(prompt=$prompt awk '/^(\$ |```)/ { below = $0 == ENVIRON["prompt"]; next } below' "$page")
[[ -n $shown ]] || { echo "$page shows no output of: $prompt" && exit 1; }

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"
ln -s "$bin" build
printed=$(PATH=$bin:$PATH bash -c "${prompt#\$ }" 2>errors) || { cat errors && exit 1; }
cat errors
echo "$printed"

quoted=$(sed -E 's/[][\\*?()]/\\&/g' <<<"$shown")
# shellcheck disable=SC2053  # The right side is a pattern.
[[ $printed == ${quoted//.../*} ]] && exit
if [[ $printed == "GPU skipped"* && $shown == "on the GPU"* ]] || grep -q 'could not be rehearsed' errors; then
  echo "skipped: this machine cannot show that"
  exit 77
fi
printf 'but %s shows:\n%s\n' "$page" "$shown"
exit 1

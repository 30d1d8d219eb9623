#!/usr/bin/env bash
# Times whole runs of plait-intersect beside the comm on PATH, on cached files, and checks the output.
set -euo pipefail
# shellcheck source=bench/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

lines=${1:-10000000}
runs=${2:-5}
if [[ ! $lines$runs =~ ^[0-9]+$ ]] || ((lines < 1 || lines > 100000000 || runs < 1)); then
  die "usage: bench/intersect.sh [LINES [RUNS]]"
fi

prepare plait-intersect
ours=$bin/plait-intersect
comm --version | sed -n 1p
enter_scratch
export LC_ALL=C

# make_list SEED STEP: rising numbers of ten digits. Two such lists share one number in STEP.
make_list() {
  awk -v seed="$1" -v step="$2" -v lines="$lines" 'BEGIN {
    srand(seed)
    for (i = 0; i < lines; ++i) printf "%d\n", 1000000000 + i * step + int(rand() * step)
  }'
}

# into SINK COMMAND...
into() { "${@:2}" >"$1"; }

# compare CASE TARGET SINK A B
compare() {
  local i
  cmp -s <(comm -12 "$4" "$5") <("$ours" "$4" "$5") || die "$1: the results differ"
  for ((i = 0; i < runs; ++i)); do
    rm -f output
    timed peer into "$3" comm -12 "$4" "$5"
    rm -f output
    timed ours into "$3" "$ours" "$4" "$5"
  done
  row "plait-intersect: $1" "$(median_ms ours)" ms "$2" "comm -12" "$(median_ms peer)"
}

make_list 1 2 >dense-a
make_list 2 2 >dense-b
make_list 3 10 >sparse-a
make_list 4 10 >sparse-b
head -n 10 dense-a >tiny
sync ./*

compare "$lines lines, a tenth in common" 10x /dev/null sparse-a sparse-b
compare "half in common" 10x /dev/null dense-a dense-b
compare "half in common, into a file" 10x output dense-a dense-b
compare "all in common" 10x /dev/null dense-a dense-a
compare "ten lines" - /dev/null tiny tiny

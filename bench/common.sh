# shellcheck shell=bash
# What the benchmarks' scripts share.
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../scripts/common.sh"

# PLAIT_BENCH_BIN names a folder of ready programs. Then nothing is installed or built.
bin=$(realpath -m "${PLAIT_BENCH_BIN:-$build/bin}")

# Builds the programs, and what reports their rows.
prepare() {
  local program
  [[ -z ${PLAIT_BENCH_BIN:-} ]] || return 0
  for program; do "$root/scripts/run" "$program" --help >/dev/null; done
  compile bench-rows
}

# row WHAT PLAIT UNIT TARGET [PEER FIGURE]...: as in rows/row.hpp. The target is a ratio such as 3x,
# a bound on Plait's figure, or "-".
row() {
  "$bin/bench-rows" add "$@"
}

# Goes to a new folder, which is removed when the script ends.
enter_scratch() {
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  cd "$scratch" || exit
}

# timed NAME COMMAND...: adds the command's microseconds to the file NAME.times.
timed() {
  local start=${EPOCHREALTIME/[.,]/}
  "${@:2}"
  echo $((${EPOCHREALTIME/[.,]/} - start)) >>"$1.times"
}

# median_ms NAME: of those times, which it then forgets.
median_ms() {
  sort -n "$1.times" | LC_ALL=C awk '{ us[NR] = $1 } END { print us[int((NR + 1) / 2)] / 1000 }'
  rm "$1.times"
}

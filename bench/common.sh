# shellcheck shell=bash
# What the benchmarks' scripts share.
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../scripts/common.sh"

# PLAIT_BENCH_BIN names a folder of ready programs. Then nothing is installed or built.
bin=$(realpath -m "${PLAIT_BENCH_BIN:-$build/bin}")
# The benchmarks change folders.
if [[ -n ${PLAIT_BENCH_ROWS:-} ]]; then PLAIT_BENCH_ROWS=$(realpath -m "$PLAIT_BENCH_ROWS"); fi

# Whether the program is there, after building it if CMake has found all that it needs.
available() {
  if [[ -n ${PLAIT_BENCH_BIN:-} ]]; then
    [[ -x $bin/$1 ]] && return
    leave_out "$1" "it is not in $bin"
    return 1
  fi
  local log reason
  echo "plait: building $1" >&2
  log=$("$root/scripts/run" "$1" --help 2>&1) && return
  reason=$(sed -En "s/.*leaving out (.* )?$1[ ,].*which.* needs? (.*)/\2/p" <<<"$log")
  [[ -n $reason ]] || die "$log"
  leave_out "$1" "it needs $reason"
  return 1
}

# Makes a program ready, and bench-rows. Without that program the script ends, and succeeds.
prepare() {
  available "$1" || exit 0
  if [[ -z ${PLAIT_BENCH_BIN:-} ]]; then compile bench-rows; fi
}

# row WHAT PLAIT UNIT TARGET [PEER FIGURE]...: as in rows/row.hpp. The target is a ratio such as 3x,
# a bound on Plait's figure, or "-".
row() {
  "$bin/bench-rows" add "$@"
}

leave_out() {
  echo "Left out: $1, because $2"
}

# rows_into FILE COMMAND...: adds the command's rows to that file, in place of reporting them.
rows_into() {
  PLAIT_BENCH_ROWS=$1 "${@:2}" >/dev/null
}

# beside PEER FILE COMMAND...: reports the command's rows, each with the best figure that the file
# has for the same case as that peer's. The file need not exist.
beside() {
  touch "$2"
  rows_into beside.rows "${@:3}"
  "$bin/bench-rows" join beside.rows "$1" "$2"
  rm beside.rows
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

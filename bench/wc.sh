#!/usr/bin/env bash
# Times whole runs of plait-wc beside the wc on PATH, on cached files, and checks their counts.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../scripts/common.sh"

mebibytes=${1:-512}
runs=${2:-5}
if [[ ! $mebibytes$runs =~ ^[0-9]+$ ]] || ((mebibytes < 2 || runs < 1)); then
  die "usage: bench/wc.sh [MEBIBYTES [RUNS]]"
fi

"$root/scripts/run" plait-wc --version
ours=$(realpath "$build/bin/plait-wc")
wc --version | sed -n 1p
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export LC_ALL=C.UTF-8

# make_text FILE MEBIBYTES WORD...: the words in random order. Each 4 KiB ends with whole
# characters, since GNU wc miscounts a space that is cut by the end of its buffer.
make_text() {
  local file=$1 size=$2 i
  shift 2
  printf '%s\n' "$@" | LC_ALL=C awk '
    { words[NR] = $0 }
    END {
      srand(1)
      for (page = 0; page < 256; ++page) {
        text = ""
        while (length(text) < 4060)
          text = text words[1 + int(rand() * NR)] (rand() < 0.1 ? "\n" : " ")
        printf "%-4095s\n", text
      }
    }' >mebibyte
  for ((i = 0; i < size; ++i)); do cat mebibyte; done >"$file"
}

# Prints the median of the command's times in microseconds, and leaves its output in a file.
median_time() {
  local i start
  for ((i = 0; i < runs; ++i)); do
    start=${EPOCHREALTIME/./}
    "$@" >output || exit
    echo $((${EPOCHREALTIME/./} - start))
  done | sort -n | sed -n "$(((runs + 1) / 2))p"
}

# compare LABEL JOB [OPTION...]: JOB is a function that gets the command to run.
compare() {
  local label=$1 job=$2 theirs mine
  shift 2
  theirs=$(median_time "$job" wc)
  mv output expected
  mine=$(median_time "$job" "$ours" "$@")
  cmp -s output expected || die "$label: the counts differ"
  awk -v label="$label" -v a="$theirs" -v b="$mine" \
    'BEGIN { printf "%-30s %10.1f %12.1f %7.1fx\n", label, a / 1000, b / 1000, a / b }'
}

ascii() { "$@" ascii; }
lines() { "$@" -l ascii; }
mixed() { "$@" mixed; }
# shellcheck disable=SC2002 # The pipe is what is measured.
piped() { cat ascii | "$@"; }
small() { "$@" small/*; }
tiny() { "$@" small/aaaa; }

make_text mixed $((mebibytes / 2)) the runtime naïve задача и δεδομένα 並列 こんにちは 데이터 \
  $'\u201cquoted\u201d' — 🙂 $'one\u3000two' $'10\u00a0km'
make_text ascii "$mebibytes" a of the task runs data graph worker parallel dependency 'order,' it.
mkdir small
head -c 20000000 ascii | split -a 4 -b 1000 - small/
sync ascii mixed

printf '%-30s %10s %12s %8s\n' Input 'wc, ms' 'plait-wc, ms' Ratio
compare "ASCII, $mebibytes MiB" ascii
compare "The same, lines only" lines
compare "The same, from a pipe" piped
if "$ours" --device cuda /dev/null &>/dev/null; then
  compare "The same, on the GPU" ascii --device cuda
fi
compare "Mixed scripts, $((mebibytes / 2)) MiB" mixed
compare "$(find small -type f | wc -l) small files" small
compare "One tiny file" tiny

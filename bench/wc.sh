#!/usr/bin/env bash
# Times whole runs of plait-wc beside its peers on cached files, and checks its counts.
set -euo pipefail
# shellcheck source=bench/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

usage="usage: [GNU_WC=PATH] [FASTLWC=PATH] bench/wc.sh [MEBIBYTES [RUNS]]"
mebibytes=${1:-512}
runs=${2:-9}
if [[ ! $mebibytes$runs =~ ^[0-9]+$ ]] || ((mebibytes < 16 || runs < 1)); then die "$usage"; fi

locate() { realpath -s "$(command -v "$1" || die "cannot run $1"$'\n'"$usage")"; }
prepare plait-wc
ours=$bin/plait-wc
gnu=$(locate "${GNU_WC:-wc}")
fastlwc=$(command -v "${FASTLWC:-fastlwc-mt}" || true)
if [[ -n $fastlwc || -n ${FASTLWC:-} ]]; then fastlwc=$(locate "${FASTLWC:-fastlwc-mt}"); fi
gnu_version=$("$gnu" --version | sed -n 1p)
echo "$gnu_version, $(nproc) cores"

enter_scratch
export LC_ALL=C.UTF-8

# grow FILE MEBIBYTES: repeats the file named mebibyte.
grow() {
  local i copies=()
  for ((i = 0; i < $2; ++i)); do copies+=(mebibyte); done
  cat "${copies[@]}" >"$1"
}

# make_text FILE MEBIBYTES WORD...: the words in random order. Each 4 KiB ends with whole
# characters, since GNU wc miscounts a space that is cut by the end of its buffer.
make_text() {
  printf '%s\n' "${@:3}" | LC_ALL=C awk '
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
  grow "$1" "$2"
}

# compare WHAT TARGET ARGUMENT...: the target is as for a row, or "+N" for at most N ms behind.
# The two take turns, and the peer gives up its turns once it has had a second.
peer=$gnu
peer_name="GNU wc"
launch=(command)
device=()
compare() {
  local what=$1 target=$2 i theirs
  shift 2
  for ((i = 0; i < runs; ++i)); do
    if ((i == 0)) || (($(paste -sd+ peer.times) < 1000000)); then
      timed peer "${launch[@]}" "$peer" "$@" >peer.out
    fi
    timed ours "${launch[@]}" "$ours" "${device[@]}" "$@" >ours.out
  done
  if [[ $peer == "$gnu" && $gnu_version == *9.11* ]]; then
    cmp -s peer.out ours.out || die "$what: the counts differ"
  fi
  theirs=$(median_ms peer)
  if [[ $target == +* ]]; then target=$(awk "BEGIN { print $theirs $target }"); fi
  row "$what" "$(median_ms ours)" ms "$target" "$peer_name" "$theirs"
}

# shellcheck disable=SC2002 # The pipe is what is measured.
piped() { cat ascii | "$@"; }
with_files() { "$@" "${files[@]}"; }

half=$((mebibytes / 2))
make_text mixed $half the runtime naïve задача и δεδομένα 並列 こんにちは 데이터 \
  $'\u201cquoted\u201d' — 🙂 $'one\u3000two' $'10\u00a0km'
tr '\n' ' ' <mixed >line
make_text ascii "$mebibytes" a of the task runs data graph worker parallel dependency 'order,' it.
LC_ALL=C awk 'BEGIN { for (i = 0; i < 2 ^ 20; ++i) printf "%c", i % 4096 < 4092 ? 1 + int(rand() * 255) : 32 }' >mebibyte
grow junk $half
head -c 8M ascii >middle
mkdir small
head -c 20000000 ascii | split -a 4 -b 1000 - small/
sync ascii mixed line junk

compare "plait-wc: ASCII, $mebibytes MiB" 50x ascii
for options in -l -L; do compare "plait-wc: ASCII, $options" - $options ascii; done
launch=(piped)
compare "plait-wc: ASCII, from a pipe" -
launch=(command)
if "$ours" --device cuda /dev/null &>/dev/null; then
  device=(--device cuda)
  runs=1 compare "plait-wc: ASCII, --device cuda with its start" - ascii
  device=()
fi
compare "plait-wc: mixed scripts, $half MiB" 25x mixed
for options in -m -L -lwmcL; do compare "plait-wc: mixed scripts, $options" - $options mixed; done
compare "plait-wc: mixed scripts as one line, -L" - -L line
compare "plait-wc: random bytes, $half MiB, -lwmcL" - -lwmcL junk
compare "plait-wc: 8 MiB of ASCII" - middle
files=(small/*)
launch=(with_files)
compare "plait-wc: ${#files[@]} small files" 2x
launch=(command)
runs=$((10 * runs)) compare "plait-wc: one tiny file" +2 small/aaaa
if [[ -n $fastlwc ]]; then
  peer=$fastlwc peer_name=fastlwc-mt runs=$((3 * runs)) \
    compare "plait-wc beside an ASCII-only counter: $mebibytes MiB" - ascii
else
  leave_out "the peer fastlwc-mt" "it is not on PATH, and FASTLWC names none"
fi

#!/usr/bin/env bash
# Checks ratios, verdicts, the ranking and the page, and that scripts/bench outlives a failure.
set -euo pipefail
export PLAIT_BENCH_BIN=$1 PLAIT_BENCH_ROWS=
# shellcheck source=bench/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"
enter_scratch

# expect BEHAVIOUR TEXT: compares with standard input, however many blanks there are.
expect() {
  diff -b - <(echo "$2") || die "it is not so that $1"
}

add() { rows_into 2-cores.tsv row "$@"; }
add "Time: far ahead" 10 ns 3x Slow 90 Fast 40
add "Time: short" 20 ns 3x Fast 40
add "Rate: behind" 16 GB/s 10 Fast 64
add "Memory: too much" 125 MB 100
"$bin/bench-rows" rank 2-cores.tsv | expect "the worst gap comes first" "\
Rate: behind 16.0 GB/s 0.25x behind, met 10 GB/s Fast 64.0
Time: short 20.0 ns 2.0x ahead, missed 3x Fast 40.0
Memory: too much 125 MB missed 100 MB
Time: far ahead 10.0 ns 4.0x ahead, met 3x Slow 90.0; Fast 40.0"

sed 's/$/\r\n/' 2-cores.tsv >edited
"$bin/bench-rows" rank edited |
  expect "CRLF and empty lines change nothing" "$("$bin/bench-rows" rank 2-cores.tsv)"

for figure in 30 20 40; do rows_into theirs row "Theirs: chain" $figure ns -; done
beside Peer theirs row "Ours: chain" 10 ns 2x |
  expect "a peer gets its best figure" "Ours: chain 10.0 ns 2.0x ahead, met 2x Peer 20.0"

if row "Time: lost" "" ns - 2>/dev/null; then die "a missing figure was taken"; fi

printf '%s\n' '<!-- gaps -->' old '<!-- end -->' kept '<!-- tables: T* -->' '<!-- end -->' >page
printf '[TM]*\tA reason\n' >causes
if "$bin/bench-rows" page page causes 2-cores.tsv >new 2>/dev/null; then die "tables were lost"; fi
grep . new | expect "the page has gaps by cause, and tables" '<!-- gaps -->
| The worst row | Gap | Rows | Cause |
| --- | --- | --- | --- |
| Rate: behind (2 cores) | 4.0x behind Fast | 1 | Not known for "Rate" |
| Time: short (2 cores) | 1.50x short of the target | 2 | A reason |
<!-- end -->
kept
<!-- tables: T* -->
| Time (ns) | Plait, 2 cores | Slow | Fast | Ratio | Target |
| --- | --- | --- | --- | --- | --- |
| far ahead | 10.0 | 90.0 | 40.0 | 4.0x | 3x |
| short | **20.0** | | 40.0 | 2.0x | 3x |
<!-- end -->'

mkdir ready
ln -s "$bin/bench-rows" ready
ln -s "$(type -P false)" ready/bench-memory
printf '#!/bin/sh\n"%s" add "Loops: one" 1 ns -\n' "$bin/bench-rows" >ready/bench-parallel
chmod +x ready/bench-parallel
if "$root/scripts/bench" --ready ready --rows saved memory graphs loops >log 2>&1; then
  die "a failure was not passed on"
fi
grep -v '^#' saved | cut -f3 | expect "benchmarks go on after a failure" "Loops: one"
tail -n 2 log | expect "the end says what is missing" "\
Left out: bench-graphs, because it is not in $(realpath ready)
Failed: memory"

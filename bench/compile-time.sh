#!/usr/bin/env bash
# Times the compilation of the README example.
# Usage: bench/compile-time.sh [BUILD_DIR]    (a configured build folder; default: build)
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
build=${1:-${PLAIT_BUILD_DIR:-$root/build}}
compiler=${CXX:-c++}
target_ms=2000

if [[ ! -f $build/include/plait/build.hpp ]]; then
  echo "$build is not configured; run: cmake -S $root -B $build" >&2
  exit 1
fi

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

for _ in 1 2 3 4 5; do
  start=$(date +%s%N)
  CCACHE_DISABLE=1 "$compiler" -std=c++20 -O2 -I"$root/include" -I"$build/include" \
    -c "$root/examples/readme.cpp" -o "$scratch/readme.o"
  echo $((($(date +%s%N) - start) / 1000000)) >>"$scratch/times"
done

median=$(sort -n "$scratch/times" | sed -n 3p)
verdict=missed
if ((median < target_ms)); then verdict=met; fi
echo "examples/readme.cpp, $compiler -O2: median $median ms, target $target_ms ms: $verdict"

#!/usr/bin/env bash
# Times the compilation of the README example.
# Usage: bench/compile-time.sh [BUILD_DIR]
set -euo pipefail
if (($# > 0)); then export PLAIT_BUILD_DIR=$1; fi
# shellcheck source=bench/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

prepare readme
headers=$bin/../include
if [[ ! -f $headers/plait/build.hpp ]]; then
  leave_out "the time to compile" "the programs are not in a build folder"
  exit
fi
enter_scratch
for _ in 1 2 3; do
  CCACHE_DISABLE=1 timed compiler "${CXX:-c++}" -std=c++20 -O2 -I"$root/include" -I"$headers" \
    -c "$root/examples/readme.cpp"
done
row "Compiling: the README's example at -O2" "$(median_ms compiler)" ms 2000

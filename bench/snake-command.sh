#!/usr/bin/env bash
# Times whole runs of plait-snake on a small and a huge cached file of each format.
set -euo pipefail
# shellcheck source=bench/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

height=${1:-10000}
runs=${2:-3}
if [[ ! $height$runs =~ ^[0-9]+$ ]] || ((height < 64 || runs < 1)); then
  die "usage: bench/snake-command.sh [HEIGHT [RUNS]]"
fi

prepare plait-snake
if [[ -z ${PLAIT_BENCH_BIN:-} ]]; then need netpbm libtiff-tools time; fi
enter_scratch
export LC_ALL=C

# make_files NAME WIDTH HEIGHT: 16-bit noise with a box that is one deviation brighter.
make_files() {
  pgmnoise -maxval 4095 -randomseed 1 $(($2 / 2)) $(($3 / 2)) | pamdepth 65535 |
    pamfunc -shiftright 4 | pamfunc -adder 1182 >box
  pgmnoise -maxval 4095 -randomseed 2 "$2" "$3" | pamdepth 65535 | pamfunc -shiftright 4 |
    pnmpaste box $(($2 / 5)) $(($3 / 3)) >"$1.pgm"
  pamtotiff -quiet "$1.pgm" >"$1.tif"
  tiffcp -m 0 -t -c zip "$1.tif" "$1.tiles.tif"
  pamtopng "$1.pgm" >"$1.png"
  pamfunc -multiplier 12 "$1.pgm" | pamdepth 255 | pnmtojpeg -quality 90 >"$1.jpg"
}

# measure CASE ARGUMENT...: it also adds each run's peak of memory, in KiB, to a file.
measure() {
  local i
  for ((i = 0; i < runs; ++i)); do
    timed snake command time -f %M -a -o peaks "$bin/plait-snake" "${@:2}" --mask mask.png >/dev/null
  done
  row "plait-snake: $1" "$(median_ms snake)" ms -
}

# measure_formats WIDTH HEIGHT
measure_formats() {
  make_files image "$1" "$2"
  sync image.*
  measure "$1 × $2, PGM" image.pgm
  measure "$1 × $2, TIFF" image.tif
  measure "$1 × $2, TIFF in deflated tiles" image.tiles.tif
  measure "$1 × $2, PNG" image.png
  measure "$1 × $2, JPEG of 8 bits" image.jpg
}

width=$((height * 3 / 2))
measure_formats 512 512
measure_formats $width "$height"
row "plait-snake: $width × $height, the highest peak of memory" \
  "$(sort -n peaks | awk -v pixels=$((width * height)) 'END { print $1 * 1024 / pixels }')" B/pixel 8
measure "$width × $height, TIFF, with an overlay" image.tif --overlay overlay.png

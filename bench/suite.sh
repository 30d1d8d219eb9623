# shellcheck shell=bash
# The benchmarks of scripts/bench, with their sizes. Each runs in a shell and a folder of its own.
# shellcheck source=bench/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# shellcheck disable=SC2034 # For scripts/bench.
benchmarks=(graphs scaling loops operations memory compile-time cuda opencl starpu-cuda cholesky
  cholesky-capped placement parts cluster wc wc-gpu intersect intersect-core intersect-tasks snake
  snake-command)

cores=$(nproc)

gpu_name() {
  nvidia-smi --query-gpu=name --format=csv,noheader --id=0 2>/dev/null
}

# run PROGRAM ARGUMENT...
run() {
  prepare "$1"
  "$bin/$1" "${@:2}"
}

# Like prepare, for a program that needs CUDA's device.
prepare_for_gpu() {
  gpu_name >/dev/null || { leave_out "$1" "there is no NVIDIA GPU" && exit; }
  prepare "$1"
}

run_on_gpu() {
  prepare_for_gpu "$1"
  "$bin/$1" "${@:2}"
}

# run_beside_starpu PROGRAM PEER ARGUMENT...
run_beside_starpu() {
  prepare_for_gpu "$1"
  if available "$2"; then
    rows_into starpu "$bin/$2" "${@:3}"
    # Its first, uncapped Cholesky is slower than the capped ones, so that is no measure of it.
    sed -i '/, no cap\t/d' starpu
  fi
  beside StarPU starpu "$bin/$1" "${@:3}"
}

bench_graphs() { run bench-graphs --repeat 3; }

bench_scaling() {
  local work sizes=(1500) graphs=wide,stencil,cholesky,random
  if ((cores >= 16)); then sizes=(2000 4500) graphs=stencil,cholesky; fi
  for work in "${sizes[@]}"; do
    run bench-graphs --work-ns "$work" --graphs $graphs --tasks 50000 --repeat 3 \
      --runtimes plait,replay,taskflow,openmp --least-workers $((cores > 2 ? cores - 1 : 2))
  done
}

bench_loops() { run bench-parallel --most $((cores < 16 ? 10000000 : 100000000)); }
bench_operations() { run bench-operations; }
bench_memory() { run bench-memory; }
bench_compile-time() { "$root/bench/compile-time.sh"; }
bench_cuda() { run_on_gpu bench-cuda-chain --tasks 20000 --repeat 5; }
bench_opencl() { run bench-opencl --tasks 5000; }
bench_starpu-cuda() { run_beside_starpu bench-starpu-cuda{,-peer} --tasks 10000; }
bench_cholesky() { run_on_gpu bench-cholesky; }
bench_cholesky-capped() { run_beside_starpu bench-{,starpu-}cholesky --memory-share 3 --repeat 1; }
bench_placement() { run_on_gpu bench-placement; }
bench_parts() { run_on_gpu bench-parts; }
bench_cluster() { "$root/bench/cluster.sh"; }
bench_wc() { "$root/bench/wc.sh" 512 5; }
bench_wc-gpu() { run_on_gpu bench-wc-resident; }
bench_intersect() { "$root/bench/intersect.sh" 5000000 3; }
bench_intersect-core() { run bench-intersect --tables overlaps,ratios,runs,short; }
bench_intersect-tasks() { run bench-intersect --tables cores,gpu; }
bench_snake() { run bench-snake --draws 4 --runs 3; }
bench_snake-command() { "$root/bench/snake-command.sh" 4000; }

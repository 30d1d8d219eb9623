#!/usr/bin/env bash
# Times a cluster on this machine: Plait beside StarPU-MPI and plain MPI, and Cholesky on several
# ranks beside one.
set -euo pipefail
# shellcheck source=bench/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# Ranks that share a core measure the kernel's scheduler, so a small machine has only two.
most=$(($(nproc) >= 12 ? 4 : 2))
all_ranks=$(seq 2 2 $most)
size=${1:-$((most == 4 ? 16384 : 4096))}
[[ $size =~ ^[0-9]+$ ]] || die "usage: bench/cluster.sh [CHOLESKY_SIZE]"
prepare bench-cluster
enter_scratch

# As in the tests: all ranks are on this machine, which may be a container with only root.
export OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

on() {
  local ranks=$1
  shift
  mpirun --bind-to none --oversubscribe -n "$ranks" "$bin/$1" "${@:2}"
}

if (($(nproc) < 3 * most)); then
  leave_out "the peer StarPU-MPI" "its threads spin, and with under 3 cores a rank it waits for time slices"
elif available bench-cluster-starpu; then
  for ranks in $all_ranks; do
    for workers in 1 $(($(nproc) / ranks - 1)); do
      STARPU_NCPU=$workers STARPU_WORKERS_NOBIND=1 \
        rows_into starpu on "$ranks" bench-cluster-starpu --tasks 5000
    done
  done
fi
for ranks in $all_ranks; do beside StarPU-MPI starpu on "$ranks" bench-cluster --measure graphs; done
if available bench-cluster-starpu-api; then
  for ranks in $all_ranks; do
    beside StarPU-MPI starpu on "$ranks" bench-cluster-starpu-api --tasks 100000
  done
fi

on 2 bench-cluster --measure bystander
rows_into plain on 2 bench-cluster --measure plain
beside "Plain MPI" plain on 2 bench-cluster --measure pass

if available cholesky; then
  rate() { on "$1" cholesky --device cpu -n "$size" | sed -En 's/.* ([0-9.]+) GFLOP.*/\1/p'; }
  one=$(rate 1)
  several=$(rate "$most")
  row "Cholesky on a cluster: n $size, $most ranks" "$several" GFLOP/s 0.9x "One rank" "$one"
fi

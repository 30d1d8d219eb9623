#!/usr/bin/env bash
# Times a cluster on this machine: Plait beside StarPU-MPI and plain MPI, and Cholesky on several
# ranks beside one.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../scripts/common.sh"

size=${1:-16384}
[[ $size =~ ^[0-9]+$ ]] || die "usage: bench/cluster.sh [CHOLESKY_SIZE]"
for program in bench-cluster bench-cluster-starpu{,-api} cholesky; do
  "$root/scripts/run" "$program" --help >/dev/null
done

on() {
  local ranks=$1
  shift
  mpirun --bind-to none --oversubscribe -n "$ranks" "$build/bin/$1" "${@:2}"
}

# beside TARGET OURS THEIRS: prints the rows that both have, with the peer's best value.
beside() {
  awk -v target="$1" '
    FNR == NR { if (!($1 in peer) || $2 < peer[$1]) peer[$1] = $2; next }
    $1 in peer { printf "%-22s %12.1f %12.1f %8.2f   %s\n", $1, $2, peer[$1], peer[$1] / $2, target }
  ' <(echo "$3") <(echo "$2")
}

for ranks in 2 4; do
  printf '\n%-22s %12s %12s %8s\n' "ns, $ranks ranks" Plait peer ratio
  ours=$(on $ranks bench-cluster)
  starpu=$(for workers in 1 $(($(nproc) / ranks > 3 ? $(nproc) / ranks - 1 : 2)); do
    STARPU_NCPU=$workers STARPU_WORKERS_NOBIND=1 on $ranks bench-cluster-starpu
  done)
  beside 'StarPU-MPI; target 5' "$ours" "$starpu"
  beside "the same, through StarPU's API; target 4" \
    "$(on $ranks bench-cluster-starpu-api --tasks 100000)" "$starpu"
  beside 'plain MPI; target 0.33 for 8 bytes, 0.9 for 16 MiB' "$ours" \
    "$(on $ranks bench-cluster --measure plain)"
  awk '/^bystander/ { printf "%-22s %12.1f %24s target under 30\n", $1, $2, "" }' <<<"$ours"
done

printf '\nCholesky; the target for 4 ranks is 90%% of one\n'
for ranks in 1 4; do on $ranks cholesky --device cpu -n "$size"; done

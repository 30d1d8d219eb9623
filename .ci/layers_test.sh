#!/usr/bin/env bash
# Plants each kind of violation in a small tree, and expects layers.awk to name it.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
tree=$(mktemp -d)
trap 'rm -r "$tree"' EXIT
cd "$tree"

# plant FILE LINE
plant() {
  mkdir -p "$(dirname "$1")"
  echo "$2" >"$1"
}

check() {
  find . -name '*.?pp' -printf '%P\n' >sources
  awk -f "$here/layers.awk" "$here/../docs/architecture.md" sources symbols
}

# refuses FILE LINE COMPLAINT
refuses() {
  plant "$1" "$2"
  if check >said || ! grep -qF -- "$3" said; then
    echo "the layering check has missed '$2' in $1" >&2
    exit 1
  fi
  : >"$1"
}

plant include/plait/cuda.hpp '#include <cuda_runtime.h>'
plant include/plait/detail/handle.hpp '#include <span>'
plant src/base/settings.cpp 'std::getenv("HOME");'
plant src/graph/task.hpp '#include <plait/detail/handle.hpp>'
plant src/sched/worker.hpp '#include "graph/task.hpp"'
plant src/cuda/calls.hpp '#include "sched/worker.hpp"'
plant starpu/src/x.cpp '#include "cuda/calls.hpp"'
plant apps/wc/tests/x.cpp '#include "sched/worker.hpp"'
plant symbols $'plait.dir/base/a.o:0 T low\nplait.dir/sched/a.o: U low'
check

refuses src/graph/x.cpp '#include "sched/worker.hpp"' 'src/graph may not use src/sched'
refuses src/graph/x.cpp '#include "../sched/worker.hpp"' 'src/graph may not use src/sched'
refuses src/runtime/x.cpp '#include <cuda/calls.hpp>' 'src/runtime may not use src/cuda'
refuses src/mpi/x.cpp '#include "cuda/calls.hpp"' 'src/mpi may not use src/cuda'
refuses src/data/x.cpp '#include <CL/cl.h>' "back end's header"
refuses src/data/x.cpp '#include <plait/cuda.hpp>' "back end's header"
refuses src/data/x.cpp '#if PLAIT_HAS_MPI' '#if for a back end'
refuses include/plait/x.hpp '#include "graph/task.hpp"' 'include/plait may not use src/graph'
refuses include/plait/x.hpp '#include <fmt/core.h>' 'a public header may not'
refuses include/plait/x.hpp '#include <mpi.h>' "back end's header"
refuses apps/wc/x.cpp '#include "graph/task.hpp"' 'apps may not use src/graph'
refuses bench/x.cpp '#include <plait/detail/handle.hpp>' 'no part of the API'
refuses examples/x.cpp 'plait::detail::core_of(rt);' 'no part of the API'
refuses starpu/src/x.cpp 'name = getenv("STARPU_SCHED");' 'read the environment'
refuses symbols $'plait.dir/sched/a.o:0 T high\nplait.dir/base/a.o: U high' 'src/sched defines'
refuses src/attic/x.cpp '' 'in no room'

#pragma once

#include <starpu.h>

namespace plait::starpu {

/// What a mode in an argument list means within one process.
inline int local_mode(int given) {
  return (given & STARPU_MPI_REDUX) != 0 ? STARPU_RW | STARPU_COMMUTE : given & ~STARPU_SSEND;
}

}  // namespace plait::starpu

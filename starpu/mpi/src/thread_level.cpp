// StarPU programs ask for MPI_THREAD_SERIALIZED, and yet call MPI while the runtime's threads do.
// These take the place of MPI's own two functions, through its profiling interface, so that this is
// safe, and messages keep moving while the program is blocked in MPI.
#include <mpi.h>

int MPI_Init_thread(int* argc, char*** argv, int /*required*/, int* provided) {
  return PMPI_Init_thread(argc, argv, MPI_THREAD_MULTIPLE, provided);
}

int MPI_Init(int* argc, char*** argv) {
  int provided = 0;
  return MPI_Init_thread(argc, argv, MPI_THREAD_MULTIPLE, &provided);
}

/* Built as C and as C++ with nothing but pkg-config's flags. */
#include <starpu_mpi.h>

int main(int argc, char** argv) {
  int level = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
  if (starpu_mpi_init_conf(NULL, NULL, 0, MPI_COMM_WORLD, NULL) != 0) return 1;
  const int ranks = starpu_mpi_world_size();
  starpu_mpi_shutdown();
  MPI_Finalize();
  return level == MPI_THREAD_MULTIPLE && ranks == 1 ? 0 : 1;
}

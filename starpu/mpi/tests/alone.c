/* Cases that need a job of their own: the ways to start and stop, and misuse. */
#include "ranks.h"

static int is_finalised(void) {
  int flag = 0;
  MPI_Finalized(&flag);
  return flag;
}

static void pass_to_self(void) {
  starpu_data_handle_t got = number(0), sent = number(7);
  CHECK_OK(starpu_mpi_irecv_detached(got, 0, 0, WORLD, NULL, NULL));
  CHECK_OK(starpu_mpi_send(sent, 0, 0, WORLD));
  CHECK_EQ(value_of(got), 7);
  starpu_data_unregister(got);
  starpu_data_unregister(sent);
}

TEST(Alone, StopsWhatItHasStarted) {
  start_ranks();
  pass_to_self();
  CHECK_OK(starpu_mpi_shutdown());
  CHECK(is_finalised() && !starpu_is_initialized());
}

/* The profiling interface's own name gives the program the level that it asks for. */
TEST(Alone, StartsAgainOnARuntimeAndAnMpiOfThePrograms) {
  int level = 0;
  PMPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &level);
  start();
  for (int i = 0; i < 2; ++i) {
    CHECK_OK(starpu_mpi_init(NULL, NULL, 0));
    pass_to_self();
    if (i == 1) MPI_Finalize();
    CHECK_OK(starpu_mpi_shutdown());
    CHECK(is_finalised() == i && starpu_is_initialized());
  }
  starpu_shutdown();
}

TEST_ABORTS(Alone, RefusesCallsBeforeItsStart, "starpu_mpi_barrier: starpu_mpi_init has not") {
  starpu_mpi_barrier(WORLD);
}

TEST_ABORTS(Alone, RefusesARankThatIsNotThere, "starpu_mpi_send: there is no rank 1 among 1") {
  start_ranks();
  starpu_mpi_send(number(0), 1, 0, WORLD);
}

TEST_ABORTS(Alone, RefusesDataWithoutAnOwner, "has no owner; give it one") {
  start_ranks();
  starpu_mpi_task_insert(WORLD, &add, STARPU_RW, number(0), 0);
}

TEST_ABORTS(Alone, RefusesOneTagForTwoHandles, "another handle has the tag 5") {
  start_ranks();
  starpu_mpi_data_register(number(0), 5, 0);
  starpu_mpi_data_register(number(0), 5, 0);
}

TEST_ABORTS(Alone, RefusesAValueThatDoesNotFit, "rank 0 sent 8 bytes, but") {
  start_ranks();
  starpu_data_handle_t small;
  starpu_variable_data_register(&small, -1, 0, 2);
  starpu_mpi_send(number(0), 0, 0, WORLD);
  starpu_mpi_recv(small, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

TEST(Pair, EndsWithAMessageIfOnlyOneHasFlushedItsCache) {
  start_ranks();
  starpu_data_handle_t sum = owned(0, 1), term = owned(1, 0);
  for (int i = 0; i < 2; ++i) {
    starpu_mpi_task_insert(WORLD, &add, STARPU_RW, sum, STARPU_R, term, 0);
    if (rank == 1) starpu_mpi_cache_flush(WORLD, term);
  }
  starpu_mpi_shutdown();
}

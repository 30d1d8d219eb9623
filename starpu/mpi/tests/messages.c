#include <pthread.h>

#include "ranks.h"

static int next(void) { return (rank + 1) % ranks; }
static int previous(void) { return (rank + ranks - 1) % ranks; }

ON_RANKS(Messages, GoRoundARingInTheOrderOfTheirHandle) {
  starpu_data_handle_t token = number(0), one = number(1);
  for (int lap = 0; lap < 20; ++lap) {
    if (rank != 0) CHECK_OK(starpu_mpi_irecv_detached(token, previous(), 7, WORLD, NULL, NULL));
    CHECK_OK(starpu_task_insert(&add, STARPU_RW, token, STARPU_R, one, 0));
    CHECK_OK(starpu_mpi_isend_detached(token, next(), 7, WORLD, NULL, NULL));
    if (rank == 0) CHECK_OK(starpu_mpi_irecv_detached(token, previous(), 7, WORLD, NULL, NULL));
  }
  if (rank == 0) CHECK_EQ(value_of(token), 20 * ranks);
}

ON_RANKS(Messages, MatchByAll64BitsOfTheirTags) {
  const starpu_mpi_tag_t tags[] = {5, 5 + (1LL << 32), INT64_MAX};
  for (int i = 0; i < 3; ++i)
    CHECK_OK(starpu_mpi_isend_detached_prio(number(10 * rank + i), next(), tags[i], i, WORLD, NULL,
                                            NULL));
  starpu_data_handle_t got = number(-1);
  for (int i = 3; i-- > 0;) {
    CHECK_OK(starpu_mpi_recv(got, previous(), tags[i], WORLD, MPI_STATUS_IGNORE));
    CHECK_EQ(value_of(got), 10 * previous() + i);
  }
}

ON_RANKS(Requests, AreNullOnceAWaitOrATestHasSeenThemEnd) {
  starpu_data_handle_t got = number(-1);
  starpu_mpi_req sending = NULL, receiving = NULL;
  MPI_Status status;
  int has_ended = 1;
  CHECK_OK(starpu_mpi_irecv(got, &receiving, previous(), 1, WORLD));
  CHECK_OK(starpu_mpi_test(&receiving, &has_ended, &status));
  CHECK(!has_ended && receiving != NULL);
  barrier();
  CHECK_OK(starpu_mpi_isend(number(rank), &sending, next(), 1, WORLD));
  CHECK_OK(starpu_mpi_wait(&sending, MPI_STATUS_IGNORE));
  for (; !has_ended; starpu_sleep(1e-4f))
    CHECK_OK(starpu_mpi_test(&receiving, &has_ended, &status));
  CHECK(sending == NULL && receiving == NULL);
  CHECK_EQ(value_of(got), previous());
  if (ON_PLAIT) {
    int bytes = 0;
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    CHECK(status.MPI_SOURCE == previous() && status.MPI_TAG == 1 && bytes == sizeof(long));
  }
}

ON_RANKS(Sends, ThatAreSynchronousWaitForTheReceive) {
  starpu_data_handle_t got = number(-1), signal;
  starpu_void_data_register(&signal);
  starpu_mpi_req requests[2];
  CHECK_OK(starpu_mpi_issend(number(rank), &requests[0], next(), 1, WORLD));
  CHECK_OK(starpu_mpi_issend_prio(signal, &requests[1], next(), 2, 3, WORLD));
  starpu_sleep(0.01f);
  for (int i = 0, has_ended = 1; i < 2; ++i) {
    CHECK_OK(starpu_mpi_test(&requests[i], &has_ended, MPI_STATUS_IGNORE));
    CHECK(!has_ended);
  }
  barrier();
  starpu_data_handle_t heard;
  starpu_void_data_register(&heard);
  CHECK_OK(starpu_mpi_recv(heard, previous(), 2, WORLD, MPI_STATUS_IGNORE));
  CHECK_OK(starpu_mpi_recv(got, previous(), 1, WORLD, MPI_STATUS_IGNORE));
  for (int i = 0; i < 2; ++i) CHECK_OK(starpu_mpi_wait(&requests[i], MPI_STATUS_IGNORE));
  CHECK_EQ(value_of(got), previous());
  starpu_data_unregister(signal);
  starpu_data_unregister(heard);
}

ON_RANKS(Sends, EndAndKeepTheirValueBeforeALargeReceiveIsPosted) {
  enum { length = 100000 };
  static int words[length];
  starpu_data_handle_t vector, go = number(0);
  for (int i = 0; i < length; ++i) words[i] = rank == 0 ? i : 0;
  starpu_vector_data_register(&vector, STARPU_MAIN_RAM, (uintptr_t)words, length, sizeof *words);
  if (rank == 0) {
    CHECK_OK(starpu_mpi_send(vector, 1, 1, WORLD));
    CHECK_OK(starpu_data_acquire(vector, STARPU_W));
    memset(words, 0, sizeof words);
    starpu_data_release(vector);
    CHECK_OK(starpu_mpi_send_prio(go, 1, 2, 1, WORLD));
  } else if (rank == 1) {
    CHECK_OK(starpu_mpi_recv(go, 0, 2, WORLD, MPI_STATUS_IGNORE));
    CHECK_OK(starpu_mpi_recv(vector, 0, 1, WORLD, MPI_STATUS_IGNORE));
  }
  starpu_data_unregister(vector);
  int wrong = 0;
  for (int i = 0; rank == 1 && i < length; ++i) wrong += words[i] != i;
  CHECK_EQ(wrong, 0);
}

ON_RANKS(Messages, AreLeftOutOfAWaitForAllTasks) {
  starpu_data_handle_t got = number(-1), sum = number(rank);
  CHECK_OK(starpu_mpi_irecv_detached(got, previous(), 1, WORLD, NULL, NULL));
  CHECK_OK(starpu_task_insert(&add, STARPU_RW, sum, STARPU_R, number(100), 0));
  CHECK_OK(starpu_task_wait_for_all());
  CHECK_EQ(runs, 1);
  CHECK_OK(starpu_mpi_send(sum, next(), 1, WORLD));
  CHECK_EQ(value_of(got), 100 + previous());
}

ON_RANKS(Messages, MoveWhileTheProgramIsBlockedInMpi) {
  if (!MAY_CALL_MPI) return;
  starpu_data_handle_t value = number(rank);
  long answer = 0;
  if (rank == 0) {
    CHECK_OK(starpu_mpi_irecv_detached(value, 1, 1, WORLD, NULL, NULL));
    CHECK_OK(starpu_task_insert(&add, STARPU_RW, value, STARPU_R, number(40), 0));
    CHECK_OK(starpu_mpi_isend_detached(value, 1, 2, WORLD, NULL, NULL));
    MPI_Recv(&answer, 1, MPI_LONG, 1, 0, WORLD, MPI_STATUS_IGNORE);
    CHECK_EQ(answer, 41);
  } else if (rank == 1) {
    CHECK_OK(starpu_mpi_send(value, 0, 1, WORLD));
    CHECK_OK(starpu_mpi_recv(value, 0, 2, WORLD, MPI_STATUS_IGNORE));
    answer = value_of(value);
    MPI_Send(&answer, 1, MPI_LONG, 0, 0, WORLD);
  }
}

static pthread_mutex_t posting = PTHREAD_MUTEX_INITIALIZER;
static int hops;

static void pass_on(void* handle) {
  pthread_mutex_lock(&posting);
  if (++hops < 30)
    CHECK_OK(starpu_mpi_isend_detached(handle, next(), hops, WORLD, pass_on, handle));
  pthread_mutex_unlock(&posting);
}

ON_RANKS(Callbacks, RunOutsideTheCallThatPostsAndMayPostMore) {
  starpu_data_handle_t sent = number(rank), got = number(-1);
  int received = 0;
  pass_on(sent);
  for (int i = 1; i < 30; ++i)
    CHECK_OK(starpu_mpi_irecv_detached(got, previous(), i, WORLD, count_call, &received));
  CHECK_OK(starpu_mpi_wait_for_all(WORLD));
  CHECK(hops == 30 && received == 29);
}

ON_RANKS(Messages, NotifyATagOnceAllOfAnArrayHaveEnded) {
  starpu_data_handle_t sent[] = {number(rank), number(-rank)}, got[] = {number(9), number(9)};
  int to[] = {next(), previous()}, from[] = {previous(), next()};
  starpu_mpi_tag_t tags[] = {1, 2};
  MPI_Comm comms[] = {WORLD, WORLD};
  CHECK_OK(starpu_mpi_irecv_array_detached_unlock_tag(2, got, from, tags, comms, 50));
  CHECK_OK(starpu_mpi_isend_array_detached_unlock_tag(2, sent, to, tags, comms, 51));
  CHECK_OK(starpu_tag_wait(50));
  CHECK_EQ(*(long*)starpu_variable_get_local_ptr(got[0]), previous());
  CHECK_EQ(*(long*)starpu_variable_get_local_ptr(got[1]), -next());
  CHECK_OK(starpu_mpi_irecv_detached_unlock_tag(got[0], next(), 3, WORLD, 52));
  CHECK_OK(starpu_mpi_isend_detached_unlock_tag(sent[0], previous(), 3, WORLD, 53));
  for (starpu_tag_t tag = 51; tag <= 53; ++tag) CHECK_OK(starpu_tag_wait(tag));
  CHECK_EQ(*(long*)starpu_variable_get_local_ptr(got[0]), next());
}

ON_RANKS(Communicators, HaveRanksAndTagsOfTheirOwn) {
  MPI_Comm reversed, copy;
  MPI_Comm_split(WORLD, 0, -rank, &reversed);
  MPI_Comm_dup(WORLD, &copy);
#if ON_PLAIT
  CHECK_OK(starpu_mpi_comm_register(copy));
#endif
  const MPI_Comm comms[] = {WORLD, reversed, copy};
  for (int i = 0; i < 3; ++i)
    CHECK_OK(starpu_mpi_isend_detached(number(10 * rank + i), i == 1 ? ranks - 1 - next() : next(),
                                       4, comms[i], NULL, NULL));
  starpu_data_handle_t got = number(-1);
  for (int i = 3; i-- > 0;) {
    CHECK_OK(starpu_mpi_recv(got, i == 1 ? ranks - 1 - previous() : previous(), 4, comms[i],
                             MPI_STATUS_IGNORE));
    CHECK_EQ(value_of(got), 10 * previous() + i);
  }
  CHECK_OK(starpu_mpi_barrier(reversed));
  if (!ON_PLAIT) return; /* StarPU listens on them until it stops. */

  CHECK_OK(starpu_mpi_wait_for_all(WORLD));
  MPI_Comm_free(&copy);
  MPI_Comm_free(&reversed);
  MPI_Comm alone; /* MPI is likely to give it the handle of one of those. */
  MPI_Comm_split(WORLD, rank, 0, &alone);
  CHECK_OK(starpu_mpi_send(number(rank), 0, 4, alone));
  CHECK_OK(starpu_mpi_recv(got, 0, 4, alone, MPI_STATUS_IGNORE));
  CHECK_EQ(value_of(got), rank);
  CHECK_OK(starpu_mpi_wait_for_all(WORLD));
  MPI_Comm_free(&alone);
}

#if ON_PLAIT
ON_RANKS(Messages, WithOneTagKeepTheirOrderAndGoOnInAPause) {
  starpu_data_handle_t got[20];
  starpu_pause();
  for (int i = 0; i < 20; ++i) {
    CHECK_OK(starpu_mpi_irecv_detached(got[i] = number(-1), previous(), 0, WORLD, NULL, NULL));
    CHECK_OK(starpu_mpi_isend_detached(number(i), next(), 0, WORLD, NULL, NULL));
  }
  for (int i = 0; i < 20; ++i) CHECK_EQ(value_of(got[i]), i);
  starpu_resume();
}

ON_RANKS(Receives, WithoutSequentialConsistencyOvertakeEarlierTasks) {
  starpu_data_handle_t value = number(-1), sum = number(100);
  struct starpu_task* const task =
      starpu_task_build(&add, STARPU_RW, sum, STARPU_R, value, STARPU_TAG, (starpu_tag_t)60, 0);
  starpu_tag_declare_deps(60, 1, (starpu_tag_t)61);
  CHECK_OK(starpu_task_submit(task));
  int calls = 0;
  CHECK_OK(starpu_mpi_irecv_detached_sequential_consistency(value, previous(), 1, WORLD, count_call,
                                                            &calls, 0));
  CHECK_OK(starpu_mpi_send(number(rank), next(), 1, WORLD));
  while (__atomic_load_n(&calls, __ATOMIC_SEQ_CST) == 0) starpu_sleep(1e-4f);
  starpu_tag_notify_from_apps(61);
  CHECK_EQ(value_of(sum), 100 + previous());
}

ON_RANKS(Receives, AreWrittenThrough) {
  char folder[] = "/tmp/plait-disk-XXXXXX";
  CHECK(mkdtemp(folder) != NULL);
  const int disk = starpu_disk_register(&starpu_disk_unistd_ops, folder, -1);
  const uintptr_t object = starpu_malloc_on_node(disk, sizeof(long));
  starpu_data_handle_t got;
  starpu_variable_data_register(&got, disk, object, sizeof(long));
  starpu_data_set_wt_mask(got, 1U << disk);
  CHECK_OK(starpu_mpi_irecv_detached(got, previous(), 1, WORLD, NULL, NULL));
  CHECK_OK(starpu_mpi_send(number(7), next(), 1, WORLD));
  CHECK_OK(starpu_mpi_wait_for_all(WORLD));
  long value = 0;
  starpu_interface_copy(object, 0, disk, (uintptr_t)&value, 0, STARPU_MAIN_RAM, sizeof value, NULL);
  CHECK_EQ(value, 7);
  starpu_data_unregister(got);
  starpu_free_on_node(disk, object, sizeof(long));
  CHECK_OK(remove(folder));
}

ON_RANKS(Statistics, CountTheBytesSentWhileTheyAreOn) {
  starpu_data_handle_t sent = number(0), got = number(0);
  for (int i = 0; i < 4; ++i) {
    if (i == 1) starpu_mpi_comm_stats_enable();
    if (i == 3) starpu_mpi_comm_stats_disable();
    CHECK_OK(starpu_mpi_send(sent, next(), i, WORLD));
    CHECK_OK(starpu_mpi_recv(got, previous(), i, WORLD, MPI_STATUS_IGNORE));
  }
  size_t bytes[ranks];
  starpu_mpi_comm_stats_retrieve(bytes);
  for (int i = 0; i < ranks; ++i) CHECK_EQ(bytes[i], i == next() ? 2 * sizeof(long) : 0);
}

ON_RANKS(Tags, AreReservedFromTheLowestFreeRun) {
  int64_t* largest = NULL;
  int flag = 0;
  CHECK_OK(starpu_mpi_comm_get_attr(WORLD, STARPU_MPI_TAG_UB, &largest, &flag));
  CHECK(flag && *largest == INT64_MAX);
  CHECK_EQ(starpu_mpi_tags_allocate(0), -1);
  CHECK_EQ(starpu_mpi_tags_allocate(10), 0);
  CHECK_EQ(starpu_mpi_tags_allocate(5), 10);
  starpu_mpi_tags_free(0);
  CHECK_EQ(starpu_mpi_tags_allocate(11), 15);
  CHECK_EQ(starpu_mpi_tags_allocate(10), 0);
}
#endif

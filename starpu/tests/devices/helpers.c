#include "check.h"

TEST(Hash, MatchesStarPUsFootprints) {
  CHECK_EQ(starpu_hash_crc32c_string("", 7), 7);
  CHECK_EQ(starpu_hash_crc32c_string("\1", 0), 0x1EDC6F41);
  CHECK_EQ(starpu_hash_crc32c_string("cd", starpu_hash_crc32c_string("ab", 0)),
           starpu_hash_crc32c_be_n("abcd", 4, 0));
  const uint32_t value = 0x12345678;
  CHECK_EQ(starpu_hash_crc32c_be(value, 3), starpu_hash_crc32c_be_n(&value, sizeof value, 3));
}

TEST(Environment, GivesNumbersOrTheDefault) {
  setenv("SOME_NUMBER", "12", 1);
  setenv("SOME_FRACTION", "0.5", 1);
  CHECK_EQ(starpu_get_env_number("SOME_NUMBER"), 12);
  CHECK_EQ(starpu_get_env_number("NO_NUMBER"), -1);
  CHECK_EQ(starpu_get_env_number_default("NO_NUMBER", 5), 5);
  CHECK_EQ(starpu_get_env_float_default("SOME_FRACTION", 2), 0.5);
}

TEST_ABORTS(Environment, RefusesTextForANumber, "SOME_NUMBER: '12x'") {
  setenv("SOME_NUMBER", "12x", 1);
  starpu_get_env_number("SOME_NUMBER");
}

#if ON_PLAIT
TEST(Environment, GivesSizesAndChoices) {
  setenv("SIZE", "3", 1);
  CHECK_EQ(starpu_getenv_size_default("SIZE", 0), 3072);
  setenv("SIZE", " 2 m", 1);
  CHECK_EQ(starpu_getenv_size_default("SIZE", 0), 2 << 20);
  const char* choices[] = {"red", "green", NULL};
  setenv("COLOUR", "Green", 1);
  CHECK_EQ(starpu_getenv_string_var_default("COLOUR", choices, -1), 1);
}

TEST_ABORTS(Environment, RefusesASizeThatOverflows, "SIZE: '2G'") {
  setenv("SIZE", "2G", 1);
  starpu_getenv_size_default("SIZE", 0);
}
#endif

TEST(Random, TheEnvironmentOverridesTheSeed) {
  starpu_srand48(5);
  const double first = starpu_drand48();
  setenv("STARPU_RAND_SEED", "5", 1);
  starpu_srand48(6);
  CHECK_EQ(starpu_drand48(), first);
}

TEST_ABORTS(Checks, APositiveStatusIsAFailureToo, "the call number 3") {
  const int status = 1;
  STARPU_CHECK_RETURN_VALUE(status, "the call number %d", 3);
}

TEST(Atomics, AddGivesTheNewValueAndOrTheOld) {
  unsigned value = 4;
  CHECK_EQ(STARPU_ATOMIC_ADD(&value, 1), 5);
  CHECK_EQ(STARPU_ATOMIC_OR(&value, 2), 5);
  CHECK(!STARPU_BOOL_COMPARE_AND_SWAP(&value, 5, 0));
  CHECK_EQ(STARPU_VAL_COMPARE_AND_SWAP(&value, 7, 0), 7);
  CHECK_EQ(value, 0);
}

static starpu_pthread_mutex_t mutex = STARPU_PTHREAD_MUTEX_INITIALIZER;
static starpu_pthread_cond_t changed = STARPU_PTHREAD_COND_INITIALIZER;

static void* set_flag(void* flag) {
  STARPU_PTHREAD_MUTEX_LOCK(&mutex);
  *(int*)flag = 1;
  STARPU_PTHREAD_COND_SIGNAL(&changed);
  STARPU_PTHREAD_MUTEX_UNLOCK(&mutex);
  return flag;
}

TEST(Threads, HandAValueOverUnderAMutex) {
  int flag = 0;
  starpu_pthread_t thread;
  STARPU_PTHREAD_MUTEX_LOCK(&mutex);
  CHECK_EQ(STARPU_PTHREAD_MUTEX_TRYLOCK(&mutex), EBUSY);
  STARPU_PTHREAD_CREATE(&thread, NULL, set_flag, &flag);
  while (!flag) STARPU_PTHREAD_COND_WAIT(&changed, &mutex);
  STARPU_PTHREAD_MUTEX_UNLOCK(&mutex);
  void* result = NULL;
  STARPU_PTHREAD_JOIN(thread, &result);
  CHECK(result == &flag);
}

TEST_ABORTS(Threads, ACallThatFailsEndsTheProgram, "pthread_barrier_init") {
  starpu_pthread_barrier_t barrier;
  STARPU_PTHREAD_BARRIER_INIT(&barrier, NULL, 0);
}

TEST(Time, ArithmeticCarriesBetweenSecondsAndNanoseconds) {
  struct timespec a = {1, 900000000};
  struct timespec b = {2, 200000000};
  struct timespec result;
  starpu_timespec_add(&a, &b, &result);
  CHECK(result.tv_sec == 4 && result.tv_nsec == 100000000);
  starpu_timespec_sub(&b, &a, &result);
  CHECK(result.tv_sec == 0 && result.tv_nsec == 300000000);
  CHECK(starpu_timespec_cmp(&a, &b, <));
  CHECK_EQ(starpu_timing_timespec_delay_us(&a, &b), 300000);
}

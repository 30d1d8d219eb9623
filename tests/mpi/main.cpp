// Runs the same tests on every rank. With `--thread-level=N`, from 0 for MPI_THREAD_SINGLE to 3 for
// MPI_THREAD_MULTIPLE, the program initialises MPI and finalises it; otherwise Plait does.
#include <gtest/gtest.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <string>

#include <plait/mpi.hpp>

namespace {

/// The other ranks would wait for this one, so its first failure ends the job.
class Aborter : public testing::EmptyTestEventListener {
 public:
  explicit Aborter(int rank) : rank_(rank) {}

  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (!result.failed()) return;
    std::fflush(stdout);
    std::fprintf(stderr, "%s:%d: failure on rank %d\n%s\n",
                 result.file_name() != nullptr ? result.file_name() : "?", result.line_number(),
                 rank_, result.message());
    std::abort();
  }

 private:
  int rank_;
};

}  // namespace

int main(int argc, char** argv) {
  setenv("PLAIT_MODEL_DIR", "", 1);
  testing::InitGoogleTest(&argc, argv);
  const bool initialises = argc == 2 && std::string(argv[1]).starts_with("--thread-level=");
  if (initialises) {
    constexpr std::array levels{MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED,
                                MPI_THREAD_MULTIPLE};
    int provided = 0;
    MPI_Init_thread(&argc, &argv, levels.at(std::string(argv[1]).back() - '0'), &provided);
  }

  const int rank = plait::mpi::Runtime({.cpu_workers = 1}).world().rank();
  testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
  if (rank != 0) delete listeners.Release(listeners.default_result_printer());
  listeners.Append(new Aborter(rank));
  const int status = RUN_ALL_TESTS();
  if (initialises) MPI_Finalize();
  return testing::UnitTest::GetInstance()->test_to_run_count() == 0 ? 1 : status;
}

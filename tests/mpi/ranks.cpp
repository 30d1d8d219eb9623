#include "mpi/ranks.hpp"

namespace plait::test {
namespace {

std::atomic<long> sent_bytes = 0;
std::atomic<int> sent_tag = 0;

long over_ranks(long value, MPI_Op operation) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_LONG, operation, MPI_COMM_WORLD);
  return value;
}

}  // namespace

Ranks::Ranks(const mpi::Options& options, const Config& config, Hardware hardware)
    : Testbed(std::make_shared<mpi::Runtime>(config, options), hardware, 1),
      rt(static_cast<mpi::Runtime&>(runtime())),
      world(rt.world()),
      rank(world.rank()) {
  EXPECT_EQ(world.size(), 4);
}

Vector<Word> Ranks::filled(int owner, Word value, std::size_t size) {
  auto data = world.own(rt.vector<Word>(size), owner);
  fill(cpu, data, value);
  return data;
}

std::string Ranks::who_runs(const std::vector<Operand>& operands, Rank at) {
  int ran_on = 0;
  submit({.on = cpu, .at = at}, {.ran_on = &ran_on}, operands);
  rt.wait();
  const long runners = sum_over_ranks(ran_on == ran_on_cpu ? 1 << rank : 0);
  std::string digits;
  for (int other = 0; other < world.size(); ++other)
    if ((runners >> other & 1) != 0) digits += std::to_string(other);
  return digits;
}

long sum_over_ranks(long value) { return over_ranks(value, MPI_SUM); }
long largest_over_ranks(long value) { return over_ranks(value, MPI_MAX); }

long bytes_sent() { return sent_bytes; }
int highest_tag() { return sent_tag; }

Beacon::Beacon() {
  long* own = nullptr;
  MPI_Win_allocate_shared(sizeof(long), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &own, &window_);
  *own = 0;
  MPI_Aint size = 0;
  int unit = 0;
  MPI_Win_shared_query(window_, 0, &size, &unit, &count_);
  MPI_Barrier(MPI_COMM_WORLD);
}

Beacon::~Beacon() { MPI_Win_free(&window_); }

void Beacon::await(long count) const {
  EXPECT_TRUE(eventually([&] { return get() >= count; })) << "the beacon stays at " << get();
}

}  // namespace plait::test

int MPI_Isend(const void* buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request* request) {
  int size = 0;
  MPI_Type_size(type, &size);
  plait::test::sent_bytes.fetch_add(long{count} * size, std::memory_order_relaxed);
  if (tag > plait::test::sent_tag.load(std::memory_order_relaxed)) plait::test::sent_tag = tag;
  return PMPI_Isend(buffer, count, type, to, tag, comm, request);
}

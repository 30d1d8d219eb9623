// Passes a counter through every rank. The argument says how many there should be.
#include <string>

#include <plait/mpi.hpp>

int main(int argc, char** argv) {
  plait::mpi::Runtime rt({.cpu_workers = 1});
  auto& world = rt.world();
  const auto counter = world.own(rt.variable(0), 0);
  for (int rank = 0; rank < world.size(); ++rank)
    rt.submit(
        {.at = world.at(rank)}, [](int& count) { ++count; }, counter.update());
  return argc == 2 && *rt.acquire(counter.read()) == std::stoi(argv[1]) ? 0 : 1;
}

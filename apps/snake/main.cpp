#include <cstdlib>
#include <utility>

#include "common/program.hpp"
#include "snake/command/batch.hpp"

int main(int argc, char** argv) {
  return plait::tool::run("plait-snake", [&] {
    auto request = plait::snake::parse_request(argc, argv);
    return request ? run_batch(std::move(*request)) : EXIT_SUCCESS;
  });
}

// The computations that bench-placement times.
#pragma once

#include <cstddef>
#include <memory>

#include <plait/plait.hpp>

namespace bench {

/// One input in pinned host memory, which any runtime can work on.
class Job {
 public:
  Job() = default;
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  virtual ~Job() = default;

  /// Makes the library handles of each stream and loads the GPU's code. It does so in a kernel of
  /// another name, which tells the runtime nothing about the timed ones.
  virtual void warm_up(plait::Runtime& rt) = 0;

  /// Seconds for one run, host memory to host memory. Throws if the result is wrong.
  virtual double time(plait::Runtime& rt, plait::Place place) = 0;
};

std::unique_ptr<Job> cholesky_job(std::size_t n, std::size_t tile);
std::unique_ptr<Job> dot_job(std::size_t n, std::size_t parts);

}  // namespace bench

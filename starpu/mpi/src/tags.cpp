// The range of tags. Any 64-bit value is one, since no tag reaches MPI.
#include <starpu_mpi.h>

#include <limits>
#include <map>
#include <mutex>
#include <string>

#include "base/misuse.hpp"

using plait::starpu::misuse;

namespace {

constexpr std::int64_t largest_tag = std::numeric_limits<std::int64_t>::max();

std::mutex reserved_mutex;
std::map<std::int64_t, std::int64_t> reserved;  ///< The end of each run, by its start.

}  // namespace

int starpu_mpi_comm_get_attr(MPI_Comm /*comm*/, int keyval, void* attribute_val, int* flag) {
  *flag = keyval == STARPU_MPI_TAG_UB ? 1 : 0;
  if (*flag != 0) *static_cast<const std::int64_t**>(attribute_val) = &largest_tag;
  return 0;
}

int64_t starpu_mpi_tags_allocate(int64_t nbtags) {
  if (nbtags <= 0) return -1;
  const std::lock_guard lock(reserved_mutex);
  std::int64_t first = 0;
  for (const auto& [start, end] : reserved) {
    if (start - first >= nbtags) break;
    first = end;
  }
  if (largest_tag - first < nbtags)
    misuse(__func__, "there is no run of " + std::to_string(nbtags) + " free tags");
  reserved.emplace(first, first + nbtags);
  return first;
}

void starpu_mpi_tags_free(int64_t mintag) {
  const std::lock_guard lock(reserved_mutex);
  if (reserved.erase(mintag) == 0)
    misuse(__func__, "no reserved run of tags starts at " + std::to_string(mintag));
}

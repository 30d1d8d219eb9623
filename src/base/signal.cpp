#include "base/signal.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>
#include <ctime>

namespace plait::detail {

// A futex, because std::atomic::wait has no time limit and spins by rules of its own.

void Signal::notify() {
  epoch_.fetch_add(1);
  if (sleepers_.load() != 0) syscall(SYS_futex, &epoch_, FUTEX_WAKE_PRIVATE, INT_MAX);
}

void Signal::sleep(std::uint32_t seen, Duration limit) {
  const timespec span{limit.count() / std::nano::den, limit.count() % std::nano::den};
  sleepers_.fetch_add(1);
  syscall(SYS_futex, &epoch_, FUTEX_WAIT_PRIVATE, seen, limit == forever ? nullptr : &span);
  sleepers_.fetch_sub(1);
}

}  // namespace plait::detail

#pragma once

#include <cstdint>
#include <functional>

namespace plait::test {

/// Calls `body` with seeds 1 to `count`, until the test fails. PLAIT_TEST_SEEDS replaces the
/// count, and PLAIT_TEST_FIRST_SEED the start. A failure, crash or hang prints its seed, and
/// PLAIT_TEST_TRACE=1 lists the steps of each program.
void for_each_seed(std::uint64_t count, const std::function<void(std::uint64_t)>& body);

}  // namespace plait::test

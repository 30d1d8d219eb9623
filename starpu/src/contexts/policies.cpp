// StarPU's names of policies, and which of Plait's ways each one gets.
#include "contexts/policies.hpp"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string_view>

#include "base/environment.hpp"
#include "base/lifecycle.hpp"

namespace plait::starpu {
namespace {

constexpr char by_finish[] = "stealing among CPU workers; devices by predicted finish time";
constexpr char at_random[] = "stealing among CPU workers; devices at random";
constexpr char in_parallel[] = "like lws, but parallel codelets get combined workers";

constinit starpu_sched_policy policies[] = {
    {"lws", by_finish},
    {"ws", by_finish},
    {"eager", by_finish},
    {"prio", by_finish},
    {"dm", by_finish},
    {"dmda", by_finish},
    {"dmdap", by_finish},
    {"dmdar", by_finish},
    {"dmdas", by_finish},
    {"dmdasd", by_finish},
    {"heteroprio", by_finish},
    {"graph_test", by_finish},
    {"modular-eager", by_finish},
    {"modular-eager-prefetching", by_finish},
    {"modular-eager-prio", by_finish},
    {"modular-gemm", by_finish},
    {"modular-prio", by_finish},
    {"modular-prio-prefetching", by_finish},
    {"modular-ws", by_finish},
    {"modular-heft", by_finish},
    {"modular-heft-prio", by_finish},
    {"modular-heft2", by_finish},
    {"modular-heft-hierarchical", by_finish},
    {"modular-dmda", by_finish},
    {"modular-dmdap", by_finish},
    {"modular-dmdar", by_finish},
    {"modular-dmdas", by_finish},
    {"modular-heteroprio", by_finish},
    {"modular-heteroprio-heft", by_finish},
    {"random", at_random},
    {"modular-random", at_random},
    {"modular-random-prio", at_random},
    {"modular-random-prefetching", at_random},
    {"modular-random-prio-prefetching", at_random},
    {"peager", in_parallel},
    {"pheft", in_parallel},
    {"modular-pheft", in_parallel},
    {"modular-prandom", in_parallel},
    {"modular-prandom-prio", in_parallel},
};

constinit auto listed = []() noexcept {
  std::array<starpu_sched_policy*, std::size(policies) + 1> pointers{};
  for (std::size_t i = 0; i < std::size(policies); ++i) pointers[i] = &policies[i];
  return pointers;
}();

starpu_sched_policy* find_policy(const char* name) {
  for (starpu_sched_policy& policy : policies)
    if (name == nullptr || *name == '\0' || policy.policy_name == std::string_view(name))
      return &policy;
  return nullptr;
}

std::size_t choose_at_random(const ReadyTask& /*task*/, std::span<const Candidate> candidates) {
  thread_local std::minstd_rand random(std::random_device{}());
  return random() % candidates.size();
}

/// The environment's name beats the program's structure, and that beats the program's name.
bool names_policy(const starpu_conf& conf) {
  return conf.sched_policy == nullptr || text_from("STARPU_SCHED") != nullptr;
}

void configure(const starpu_conf& conf, Config& config) {
  const starpu_sched_policy* const policy =
      names_policy(conf) ? find_policy(conf.sched_policy_name) : conf.sched_policy;
  if (policy != nullptr && policy->policy_description == &at_random[0])
    config.policy = choose_at_random;
}

const Enlisted policies_family{{.stage = Lifecycle::Stage::tasks, .configure = configure}};

}  // namespace

starpu_sched_policy& policy_named(const char* call, const char* name) {
  if (starpu_sched_policy* known = find_policy(name)) return *known;
  if (std::string_view(name) != "help")
    warn(call, "there is no policy '" + std::string(name) + "'; STARPU_SCHED=help lists them");
  else
    for (const auto& [known, description] : policies)
      std::fprintf(stderr, "%-32s %s\n", known, description);
  return policies[0];
}

starpu_sched_policy& policy_of(const starpu_conf& conf) {
  return names_policy(conf) ? policy_named("starpu_init", conf.sched_policy_name)
                            : *conf.sched_policy;
}

bool is_parallel(const starpu_sched_policy& policy) {
  return policy.policy_description == &in_parallel[0];
}

}  // namespace plait::starpu

starpu_sched_policy** starpu_sched_get_predefined_policies() {
  return plait::starpu::listed.data();
}

// The --device option.
#pragma once

#include <string>
#include <vector>

#include <plait/plait.hpp>

#include "common/program.hpp"

namespace example {

struct Device {
  plait::Place place;
  bool is_gpu = false;
  std::string description;
};

/// Starts a back end and lists its devices. `why_absent` is empty if the runtime has one of them.
plait::BackendInfo start_backend(plait::Runtime& rt, const plait::Backend& backend);

/// Starts the GPU unless `choice` is "cpu". Throws if it is "cuda" and there is none.
Device start_device(plait::Runtime& rt, const std::string& choice);

inline void add_device_option(Program& program, std::string& choice,
                              const std::vector<std::string>& allowed = {"auto", "cpu", "cuda"}) {
  choice = "auto";
  program.one_of("--device", choice, allowed, "Where the tasks run");
}

}  // namespace example

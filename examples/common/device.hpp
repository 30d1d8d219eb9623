// The --device option.
#pragma once

#include <string>

#include <plait/plait.hpp>

#include "common/program.hpp"

namespace example {

struct Device {
  plait::Place place;
  bool is_gpu = false;
  std::string description;
};

/// Starts the GPU unless `choice` is "cpu". Throws if it is "cuda" and there is none.
Device start_device(plait::Runtime& rt, const std::string& choice);

inline void add_device_option(Program& program, std::string& choice) {
  choice = "auto";
  program.one_of("--device", choice, {"auto", "cpu", "cuda"},
                 "Where the tasks run; auto leaves it to the runtime");
}

}  // namespace example

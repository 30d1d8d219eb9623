#pragma once

#include <plait/error.hpp>

#include "device/device.hpp"

namespace plait::detail {

/// Stands in for a back end that this build lacks.
class AbsentBackend final : public Backend {
 public:
  constexpr AbsentBackend(const char* name, const char* why) : name_(name), why_(why) {}

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] BackendInfo probe() const override { return {name_, {}, why_}; }
  [[nodiscard]] std::unique_ptr<Device> open(int /*index*/) const override { throw Error(why_); }

 private:
  const char* name_;
  const char* why_;
};

}  // namespace plait::detail

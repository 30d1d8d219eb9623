#pragma once

#include <memory>

#include "device/device.hpp"

namespace plait::cuda {

std::unique_ptr<detail::Device> open_device(int index);

}  // namespace plait::cuda

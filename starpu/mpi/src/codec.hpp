#pragma once

#include <starpu.h>

#include "mpi/payload.hpp"

namespace plait::starpu::mpi {

/// How handles of an interface travel, in tasks whose closure is a Message.
const detail::Codec& codec_for(const starpu_data_interface_ops& ops);

}  // namespace plait::starpu::mpi

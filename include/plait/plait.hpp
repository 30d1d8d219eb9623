// Everything that a CPU program needs. Device back ends have headers of their own.
#pragma once

#include <plait/build.hpp>
#include <plait/error.hpp>
#include <plait/runtime.hpp>

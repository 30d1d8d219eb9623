// Everything that a CPU program needs. Device back ends have headers of their own.
#pragma once

// First, since it checks the compiler.
#include <plait/build.hpp>

#include <plait/array.hpp>
#include <plait/csr.hpp>
#include <plait/error.hpp>
#include <plait/file.hpp>
#include <plait/runtime.hpp>

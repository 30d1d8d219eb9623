// Where models are kept between runs. The files are Plait's own, and never replace StarPU's.
#pragma once

#include <starpu.h>

#include <filesystem>
#include <string>

namespace plait::starpu {

/// Empty if nothing is to be kept.
std::filesystem::path store_directory();
/// The same.
std::filesystem::path path_of(const std::string& symbol);

/// Adds the whole lines of a file to the model's state. Returns false if it is no model's file.
bool read_model(const std::filesystem::path& path, starpu_perfmodel& model);

}  // namespace plait::starpu

// Whole reads and writes. A call that fails leaves the cause in errno.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace plait::detail {

/// Returns how much it has read, which is less than `bytes` only where the file ends.
std::optional<std::size_t> read_at(int descriptor, std::uint64_t offset, void* to,
                                   std::size_t bytes);
bool write_at(int descriptor, std::uint64_t offset, const void* from, std::size_t bytes);

/// Makes a file whose path starts like this, and takes its name away. Returns its descriptor, or
/// -1.
int open_unnamed(const std::string& prefix);

std::optional<std::string> read_file(const std::string& path);

/// Makes the folders, and puts the whole content in place at once or not at all.
bool replace_file(const std::string& path, std::string_view content);

}  // namespace plait::detail

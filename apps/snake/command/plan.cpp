#include "snake/command/plan.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>
#include <map>
#include <stdexcept>

#include "common/descriptor.hpp"
#include "common/output_file.hpp"
#include "snake/image/decoder.hpp"

namespace plait::snake {
namespace {

namespace fs = std::filesystem;

struct OutputKind {
  std::string Outputs::*name;
  const char* option;
  const char* in_folder;
  bool is_png;
};

constexpr std::array output_kinds{
    OutputKind{&Outputs::mask, "--mask", "{name}.mask.png", true},
    OutputKind{&Outputs::polygon, "--polygon", "{name}.geojson", false},
    OutputKind{&Outputs::overlay, "--overlay", "{name}.overlay.png", true},
    OutputKind{&Outputs::json, "--json", "{name}.json", false}};

std::string extension_of(const std::string& name) {
  std::string extension = fs::path(name).extension();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return extension;
}

bool has_image_extension(const std::string& name) {
  constexpr std::array known{".png", ".tif", ".tiff", ".jpg", ".jpeg", ".pgm",
                             ".ppm", ".pnm", ".bmp",  ".gif", ".webp"};
  return std::ranges::count(known, extension_of(name)) > 0;
}

std::string expand(std::string_view pattern, const fs::path& image) {
  std::string name;
  while (!pattern.empty()) {
    std::size_t taken = 1;
    if (pattern.starts_with("{name}")) {
      name += image == "-" ? "stdin" : image.stem();
      taken = 6;
    } else if (pattern.starts_with("{dir}")) {
      name += image.has_parent_path() ? image.parent_path() : ".";
      taken = 5;
    } else {
      name += pattern.front();
    }
    pattern.remove_prefix(taken);
  }
  return name;
}

bool is_pattern(const std::string& name) { return expand(name, "") != name; }

bool is_standard_output(const std::string& name) {
  const auto file = tool::status_of(name, STDOUT_FILENO);
  const auto stream = tool::status_of("-", STDOUT_FILENO);
  return name == "-" || (file && stream && tool::inode_of(*file) == tool::inode_of(*stream));
}

/// Turns a folder into a pattern, and refuses a name that promises another format.
std::string pattern_of(const OutputKind& kind, const std::string& name) {
  std::error_code ignored;
  if (name.ends_with('/') || (name != "-" && fs::is_directory(name, ignored)))
    return fs::path(name) / kind.in_folder;
  if (has_image_extension(name) && !(kind.is_png && extension_of(name) == ".png"))
    throw std::runtime_error(fmt::format("{} writes {}, so it cannot be named {}", kind.option,
                                         kind.is_png ? "a PNG file" : "JSON", name));
  return name;
}

void plan_output(const OutputKind& kind, const std::string& pattern, Plan& plan) {
  const bool patterned = is_pattern(pattern);
  if (!patterned && is_standard_output(pattern) && pattern != "/dev/null") {
    if (plan.uses_standard_output)
      throw std::runtime_error("only one output can go to standard output");
    if (kind.is_png && isatty(STDOUT_FILENO) == 1)
      throw std::runtime_error(fmt::format("{} would write a PNG to the terminal", kind.option));
    plan.uses_standard_output = true;
  }
  if (!patterned && plan.jobs.size() > 1) {
    if (kind.name != &Outputs::json)
      throw std::runtime_error(
          fmt::format("{0} names one file for {1} images; give a folder or a pattern, as in "
                      "{0} out/ or {0} 'out/{2}'",
                      kind.option, plan.jobs.size(), kind.in_folder));
    plan.shared_json = pattern;
    return;
  }
  std::map<std::string, std::string> writers;
  for (Job& job : plan.jobs) {
    const std::string& name = job.outputs.*kind.name = expand(pattern, job.image);
    if (const auto [first, is_new] = writers.emplace(name, job.image); !is_new)
      throw std::runtime_error(
          fmt::format("{} and {} would both write {}; {{name}} and {{dir}} must tell images apart",
                      first->second, job.image, name));
    const std::string folder = fs::path(name).parent_path();
    if (patterned && !folder.empty()) job.folders.push_back(folder);
  }
}

}  // namespace

bool looks_like_image(const std::string& name) {
  if (has_image_extension(name)) return true;
  std::error_code ignored;
  if (!fs::is_regular_file(name, ignored) || access(name.c_str(), R_OK) != 0) return false;
  std::array<std::uint8_t, signature_bytes> start{};
  return has_signature({start.data(), Source(File(name)).read(0, start)});
}

Plan make_plan(const Request& request) {
  if (std::ranges::count(request.images, "-") > 1)
    throw std::runtime_error("standard input can be read only once");
  Plan plan;
  std::vector<std::string> inputs = request.images;
  for (const std::string& image : request.images) {
    plan.jobs.push_back({image, expand(request.init_file, image), {}, {}});
    if (!request.init_file.empty()) inputs.push_back(plan.jobs.back().init_file);
  }
  plan.shared_init = !request.init_file.empty() && !is_pattern(request.init_file);

  std::vector<std::string> outputs;
  for (const OutputKind& kind : output_kinds) {
    if ((request.outputs.*kind.name).empty()) continue;
    plan_output(kind, pattern_of(kind, request.outputs.*kind.name), plan);
    for (const Job& job : plan.jobs) outputs.push_back(job.outputs.*kind.name);
  }
  outputs.push_back(plan.shared_json);
  std::erase(outputs, "");
  tool::check_outputs(outputs, inputs);
  return plan;
}

}  // namespace plait::snake

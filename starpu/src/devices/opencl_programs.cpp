// Finding, building and keeping OpenCL programs.
#include <cstring>
#include <filesystem>
#include <functional>

#include "base/environment.hpp"
#include "base/file_io.hpp"
#include "devices/workers.hpp"
#include "models/files.hpp"

namespace plait::starpu {
namespace {

namespace fs = std::filesystem;

struct Source {
  std::string file;
  std::string directory;  ///< Empty, or it ends with a slash.
  std::string text;
};

Source find_source(const char* call, const char* name) {
  std::vector<fs::path> places{name};
  if (const char* directory = text_from("STARPU_OPENCL_PROGRAM_DIR"))
    places.push_back(fs::path(directory) / name);
  for (fs::path& place : places) {
    if (auto text = detail::read_file(place))
      return {place, fs::path(place).remove_filename(), std::move(*text)};
  }
  misuse(call, std::string("cannot read '") + name +
                   "' from the working directory or from STARPU_OPENCL_PROGRAM_DIR");
}

std::string build_log(cl_program program, cl_device_id device) {
  std::size_t size = 0;
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
  std::string log(size, '\0');
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
  log.resize(std::strlen(log.c_str()));
  return log;
}

using Create = std::function<cl_program(cl_context, cl_device_id, cl_int* status)>;

/// Builds for every device, or for none.
int build(const char* call, starpu_opencl_program& result, const char* options,
          const Create& create) {
  result = {};
  for (const Stream& stream : streams()) {
    if (stream.type != STARPU_OPENCL_WORKER) continue;
    cl_context context = nullptr;
    cl_device_id device = nullptr;
    starpu_opencl_get_context(stream.devid, &context);
    starpu_opencl_get_device(stream.devid, &device);
    cl_int status = CL_SUCCESS;
    cl_program program = result.programs[stream.devid] = create(context, device, &status);
    if (status == CL_SUCCESS)
      status = clBuildProgram(program, 1, &device, options, nullptr, nullptr);
    if (status == CL_SUCCESS) continue;
    warn(call, std::string(starpu_opencl_error_string(status)) + " for device " +
                   std::to_string(stream.devid) +
                   (program != nullptr ? "\n" + build_log(program, device) : ""));
    starpu_opencl_unload_opencl(&result);
    return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}

/// A binary is good for one model of device with one driver.
fs::path binary_path(const char* name, cl_device_id device) {
  std::uint32_t maker = 0;
  for (const cl_device_info what : {CL_DEVICE_NAME, CL_DRIVER_VERSION}) {
    std::array<char, 1024> text{};
    clGetDeviceInfo(device, what, text.size() - 1, text.data(), nullptr);
    maker = starpu_hash_crc32c_string(text.data(), maker);
  }
  fs::path file = fs::path(name).filename();
  if (file.extension() == ".cl") file.replace_extension();
  return store_directory() / "opencl" / (file.string() + "." + std::to_string(maker));
}

/// What a kept binary starts with. Drivers crash on a binary that is damaged.
std::string heading_for(std::string_view binary) {
  return "plait-opencl-binary 1 " + std::to_string(binary.size()) + " " +
         std::to_string(starpu_hash_crc32c_be_n(binary.data(), binary.size(), 0)) + "\n";
}

/// Empty unless the file is whole.
std::string read_binary(const fs::path& path) {
  const std::string text = detail::read_file(path).value_or("");
  std::string binary = text.substr(text.find('\n') + 1);
  return text.starts_with(heading_for(binary)) ? binary : std::string();
}

/// Keeps the binaries of a program that has been built, and releases it.
int keep(const char* call, const char* name, starpu_opencl_program& built) {
  bool kept = true;
  for (int devid = 0; devid < STARPU_MAXOPENCLDEVS && kept; ++devid) {
    cl_program program = built.programs[devid];
    if (program == nullptr) continue;
    cl_device_id device = nullptr;
    starpu_opencl_get_device(devid, &device);
    std::size_t size = 0;
    clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
    std::string binary(size, '\0');
    char* start = binary.data();
    kept = !store_directory().empty() &&
           clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof start, &start, nullptr) == 0 &&
           detail::replace_file(binary_path(name, device), heading_for(binary) + binary);
  }
  starpu_opencl_unload_opencl(&built);
  if (!kept) warn(call, "cannot keep the binary in '" + store_directory().string() + "'");
  return kept ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace plait::starpu

using namespace plait::starpu;

int starpu_opencl_load_opencl_from_string(const char* source, starpu_opencl_program* program,
                                          const char* build_options) {
  return build(__func__, *program, build_options,
               [&](cl_context context, cl_device_id /*device*/, cl_int* status) {
                 return clCreateProgramWithSource(context, 1, &source, nullptr, status);
               });
}

int starpu_opencl_load_opencl_from_file(const char* file, starpu_opencl_program* program,
                                        const char* build_options) {
  *program = {};
  state(__func__);
  if (starpu_opencl_worker_get_count() == 0) return EXIT_SUCCESS;
  const Source source = find_source(__func__, file);
  std::string options = build_options != nullptr ? build_options : "";
  if (!source.directory.empty()) options += " -I " + source.directory;
  return starpu_opencl_load_opencl_from_string(source.text.c_str(), program, options.c_str());
}

int starpu_opencl_unload_opencl(starpu_opencl_program* program) {
  for (const Stream& stream : streams())
    if (stream.type == STARPU_OPENCL_WORKER && program->programs[stream.devid] != nullptr)
      clReleaseProgram(std::exchange(program->programs[stream.devid], nullptr));
  return 0;
}

int starpu_opencl_compile_opencl_from_file(const char* file, const char* build_options) {
  starpu_opencl_program built;
  const int status = starpu_opencl_load_opencl_from_file(file, &built, build_options);
  return status != 0 ? status : keep(__func__, file, built);
}

int starpu_opencl_compile_opencl_from_string(const char* source, const char* name,
                                             const char* build_options) {
  starpu_opencl_program built;
  const int status = starpu_opencl_load_opencl_from_string(source, &built, build_options);
  return status != 0 ? status : keep(__func__, name, built);
}

int starpu_opencl_load_binary_opencl(const char* name, starpu_opencl_program* program) {
  return build(
      __func__, *program, nullptr, [&](cl_context context, cl_device_id device, cl_int* status) {
        const std::string binary = read_binary(binary_path(name, device));
        const std::size_t size = binary.size();
        const auto* start = reinterpret_cast<const unsigned char*>(binary.data());
        *status = CL_INVALID_BINARY;
        return size == 0
                   ? nullptr
                   : clCreateProgramWithBinary(context, 1, &device, &size, &start, nullptr, status);
      });
}

void starpu_opencl_load_program_source_malloc(const char* file, char** found_file,
                                              char** found_directory, char** source) {
  const Source found = find_source(__func__, file);
  *found_file = strdup(found.file.c_str());
  *found_directory = strdup(found.directory.c_str());
  *source = strdup(found.text.c_str());
}

void starpu_opencl_load_program_source(const char* file, char* found_file, char* found_directory,
                                       char* source) {
  const Source found = find_source(__func__, file);
  const auto give = [](char* to, const std::string& text) { to[text.copy(to, text.size())] = 0; };
  give(found_file, found.file);
  give(found_directory, found.directory);
  give(source, found.text);
}

// The disk that keeps its objects as files in a directory. StarPU has three, which differ in the
// system calls that they make.
#include <fcntl.h>
#include <starpu.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <memory>
#include <string>

#include "base/file_io.hpp"

namespace {

// An object is its file's path. A file is open only during a call, so there can be any number.
std::string& path(void* object) { return *static_cast<std::string*>(object); }

class File {
 public:
  File(void* object, int mode) : descriptor_(open(path(object).c_str(), mode | O_CLOEXEC)) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  /// These return 0 or a negative errno. A file that ends too early is an error.
  int read(void* to, off_t offset, std::size_t size) const {
    if (descriptor_ < 0) return -errno;
    const auto done = plait::detail::read_at(descriptor_, offset, to, size);
    return !done ? -errno : *done == size ? 0 : -ENODATA;
  }
  int write(const void* from, off_t offset, std::size_t size) const {
    return descriptor_ >= 0 && plait::detail::write_at(descriptor_, offset, from, size) ? 0
                                                                                        : -errno;
  }

 private:
  int descriptor_;
};

struct Directory {
  std::string path;
  bool is_new;  ///< It goes again, unless the program has left files in it.
};
const std::string& directory_of(void* base) { return static_cast<Directory*>(base)->path; }

void* plug(void* parameter, starpu_ssize_t /*size*/) {
  const char* const directory = static_cast<const char*>(parameter);
  if (directory == nullptr) return nullptr;
  std::error_code error;
  const bool is_new = std::filesystem::create_directories(directory, error);
  return error || access(directory, W_OK) != 0 ? nullptr : new Directory{directory, is_new};
}

void unplug(void* base) {
  const std::unique_ptr<Directory> directory(static_cast<Directory*>(base));
  if (directory->is_new) rmdir(directory->path.c_str());
}

void* allocate(void* base, size_t size) {
  std::string name = directory_of(base) + "/plait-XXXXXX";
  const int file = mkostemp(name.data(), O_CLOEXEC);
  if (file < 0) return nullptr;
  const bool sized = ftruncate(file, static_cast<off_t>(size)) == 0;
  close(file);
  if (sized) return new std::string(name);
  unlink(name.c_str());
  return nullptr;
}

void forget(void* /*base*/, void* object, size_t /*size*/) { delete &path(object); }

void release(void* base, void* object, size_t size) {
  unlink(path(object).c_str());
  forget(base, object, size);
}

void* find(void* base, void* position, size_t /*size*/) {
  const std::string name = directory_of(base) + "/" + static_cast<const char*>(position);
  return access(name.c_str(), R_OK) == 0 ? new std::string(name) : nullptr;
}

int read_part(void* /*base*/, void* object, void* buffer, off_t offset, size_t size) {
  return File(object, O_RDONLY).read(buffer, offset, size);
}

int write_part(void* /*base*/, void* object, const void* buffer, off_t offset, size_t size) {
  return File(object, O_WRONLY).write(buffer, offset, size);
}

int read_all(void* base, void* object, void** memory, size_t* size, unsigned node) {
  std::error_code error;
  *size = std::filesystem::file_size(path(object), error);
  if (error) return -error.value();
  *memory = reinterpret_cast<void*>(starpu_malloc_on_node_flags(node, *size, 0));
  return *memory == nullptr ? -ENOMEM : read_part(base, object, *memory, 0, *size);
}

int write_all(void* base, void* object, void* memory, size_t size) {
  if (const int error = write_part(base, object, memory, 0, size)) return error;
  return truncate(path(object).c_str(), static_cast<off_t>(size)) == 0 ? 0 : -errno;
}

constexpr starpu_disk_ops files() noexcept {
  starpu_disk_ops ops{};
  ops.plug = plug;
  ops.unplug = unplug;
  ops.alloc = allocate;
  ops.free = release;
  ops.open = find;
  ops.close = forget;
  ops.read = read_part;
  ops.write = write_part;
  ops.full_read = read_all;
  ops.full_write = write_all;
  return ops;
}

}  // namespace

constinit starpu_disk_ops starpu_disk_stdio_ops = files();
constinit starpu_disk_ops starpu_disk_unistd_ops = files();
constinit starpu_disk_ops starpu_disk_unistd_o_direct_ops = files();

#include "common/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <map>
#include <optional>
#include <random>
#include <stdexcept>
#include <system_error>
#include <utility>
#include <variant>

#include "common/descriptor.hpp"
#include "common/drafts.hpp"

namespace plait::tool {
namespace {

namespace fs = std::filesystem;

/// Replacing the file behind a standard stream would lose what the shell put there.
std::optional<int> standard_stream_of(const Status& file) {
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO})
    if (const auto stream = status_of("-", descriptor);
        stream && inode_of(*stream) == inode_of(file) && !S_ISCHR(file.st_mode))
      return descriptor;
  return {};
}

}  // namespace

fs::path destination(const fs::path& name) {
  fs::path path = fs::weakly_canonical(fs::absolute(name));
  // That follows every link but one to a file which does not exist.
  while (fs::is_symlink(path))
    path = fs::weakly_canonical(path.parent_path() / fs::read_symlink(path));
  return path;
}

void check_outputs(std::span<const std::string> outputs, std::span<const std::string> inputs) {
  std::map<std::variant<Inode, fs::path>, std::string> taken;
  for (const auto& input : inputs)
    if (const auto status = status_of(input, STDIN_FILENO))
      taken.emplace(inode_of(*status), input == "-" ? "standard input" : "the input " + input);
  for (const auto& output : outputs) {
    auto status = status_of(output, STDOUT_FILENO);
    // A folder on the way may be yet to be made.
    if (!status) status = status_of(destination(output), STDOUT_FILENO);
    if (status && !S_ISREG(status->st_mode)) continue;
    const auto [other, is_new] = status
                                     ? taken.emplace(inode_of(*status), "the output " + output)
                                     : taken.emplace(destination(output), "the output " + output);
    if (!is_new)
      throw std::runtime_error("writing " + output + " would overwrite " + other->second);
  }
}

OutputFile::OutputFile(std::string name) : name_(std::move(name)) {
  const auto old = status_of(name_, STDOUT_FILENO);
  if (!old && (errno != ENOENT || name_.empty() || name_.back() == '/')) fail();
  int descriptor = -1;
  if (name_ == "-")
    descriptor = dup(STDOUT_FILENO);
  else if (const auto standard = old ? standard_stream_of(*old) : std::nullopt)
    descriptor = dup(*standard);
  else if (old && !S_ISREG(old->st_mode))
    descriptor = open(name_.c_str(), O_WRONLY | O_CLOEXEC);
  else if (!old || access(name_.c_str(), W_OK) == 0)
    descriptor = open_draft(old ? old->st_mode & ACCESSPERMS : DEFFILEMODE);
  if (descriptor < 0) fail();
  // The mask of the process does not apply to a file that exists. Some file systems have no modes.
  if (old && !draft_.empty()) fchmod(descriptor, old->st_mode & ACCESSPERMS);
  stream_.reset(fdopen(descriptor, "wb"));
  if (stream_) return;
  close(descriptor);
  errno = EBADF;  // It is not open for writing.
  fail();
}

OutputFile::~OutputFile() {
  if (draft_.empty()) return;
  unlink(draft_.c_str());
  forget_draft(draft_);
}

int OutputFile::open_draft(mode_t mode) {
  target_ = destination(name_);
  const fs::path draft = target_.parent_path() / (".plait-" + std::to_string(getpid()) + '-' +
                                                  std::to_string(std::random_device()()));
  const int descriptor = create_draft(draft, mode);
  if (descriptor >= 0) draft_ = draft;
  return descriptor;
}

void OutputFile::write(std::string_view bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, stream()) != 1) fail();
}

void OutputFile::commit() {
  if (std::fflush(stream()) != 0 || std::ferror(stream()) != 0 ||
      std::fclose(stream_.release()) != 0)
    fail();
  if (draft_.empty()) return;
  if (std::rename(draft_.c_str(), target_.c_str()) != 0) fail();
  forget_draft(std::exchange(draft_, {}));
}

void OutputFile::fail() const {
  throw std::system_error(errno, std::generic_category(), "cannot write " + name_);
}

}  // namespace plait::tool

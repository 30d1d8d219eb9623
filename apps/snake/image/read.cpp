#include "snake/image/read.hpp"

#include <system_error>

#include <plait/range.hpp>

#include "common/descriptor.hpp"
#include "snake/image/first_failure.hpp"

namespace plait::snake {
namespace {

constexpr std::size_t longest_pipe = std::size_t{4} << 30;

std::vector<std::uint8_t> read_to_end(const tool::Descriptor& stream) {
  std::vector<std::uint8_t> bytes;
  const auto append = [&](std::size_t count) {
    const std::size_t size = bytes.size();
    bytes.resize(size + count);
    bytes.resize(size + stream.read(bytes.data() + size, count));
    return bytes.size() == size + count;
  };
  for (bool goes_on = append(signature_bytes); goes_on && has_signature(bytes);) {
    if (bytes.size() > longest_pipe) throw BadImage("over 4 GiB cannot be read from a pipe");
    goes_on = append(64 << 10);
  }
  return bytes;
}

Source open_source(const std::string& path, std::vector<std::uint8_t>& piped) try {
  const tool::Descriptor file(path);
  return path != "-" && S_ISREG(file.status().st_mode) ? Source(File(path))
                                                       : Source(piped = read_to_end(file));
} catch (const std::system_error& error) {
  throw BadImage(error.code().message());
}

}  // namespace

ImageFile::ImageFile(const std::string& path, unsigned page)
    : decoder_(open_decoder(open_source(path, piped_), page)), header_(decoder_->header()) {}

Image ImageFile::decode(Runtime& runtime, const Advance& advance) {
  Image image(header_.width(), header_.height());
  const auto as_tasks = [&](std::size_t count, const std::function<void(std::size_t)>& body) {
    FirstFailure failure;
    const auto guarded = [&](std::size_t index) { failure.guard([&] { body(index); }); };
    runtime.wait(runtime.submit({.name = "decode"}, guarded, range(count)));
    failure.rethrow();
  };
  decode_into(image, *decoder_, as_tasks, advance);
  decoder_.reset();
  piped_ = std::vector<std::uint8_t>();
  return image;
}

}  // namespace plait::snake

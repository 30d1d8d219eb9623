#include "intersect/stream/files.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <deque>
#include <set>
#include <stdexcept>

#include "common/descriptor.hpp"
#include "common/device.hpp"
#include "intersect/stream/readers.hpp"
#include "intersect/stream/sorted_list.hpp"

namespace plait::intersect {
namespace {

void check_request(const Request& request) {
  const std::size_t files = request.files.size();
  if (files < 2) throw std::runtime_error("it takes two lists or more; try --help");
  if (request.mode == Mode::mask && files != 2)
    throw std::runtime_error("--mask takes exactly two lists");
  if (std::ranges::count(request.files, "-") > 1)
    throw std::runtime_error("standard input can be only one of the lists");
  if (request.raw.size() > 1 && request.raw.size() != files)
    throw std::runtime_error("--type takes one type, or one for each list");
}

/// Two readers of one pipe would each get a part of it.
void check_pipes(const std::vector<std::string>& names) {
  std::set<tool::Inode> pipes;
  for (const auto& name : names) {
    const auto status = tool::status_of(name, STDIN_FILENO);
    if (status && (S_ISFIFO(status->st_mode) || S_ISSOCK(status->st_mode)) &&
        !pipes.insert(tool::inode_of(*status)).second)
      throw std::runtime_error(name + ": a pipe can be only one of the lists");
  }
}

/// 0 if the size of some input is not known.
std::uint64_t total_bytes(const std::deque<Input>& inputs) {
  std::uint64_t total = 0;
  for (const Input& input : inputs) {
    if (!input.left()) return 0;
    total += *input.left();
  }
  return total;
}

/// Keeps the memory for many files near that for a few.
std::size_t share_of(std::size_t size, std::size_t files) {
  for (std::size_t room = 4; room < files && size >= 32 << 10; room *= 2) size /= 2;
  return size;
}

}  // namespace

std::uint64_t intersect_files(const Request& request, const Sink& sink) {
  check_request(request);
  check_pipes(request.files);
  const std::size_t files = request.files.size();
  Workers workers;
  std::deque<Input> inputs;
  for (const auto& name : request.files) inputs.emplace_back(workers, name);
  const bool on_device = request.place.backend != nullptr;
  if (on_device) tool::start_device(workers.runtime(), *request.place.backend);
  workers.progress.emplace(request.sort ? "sorting" : "intersecting", total_bytes(inputs));

  // A device needs larger rounds to pay for its launches.
  const std::size_t chunk_bytes = share_of(request.chunk_bytes, files) * (on_device ? 4 : 1);
  const SortSizes sizes{share_of(request.sort_sizes.run, files), request.sort_sizes.ways};
  std::vector<std::unique_ptr<List>> lists;
  std::optional<MaskInPlace> mask;
  std::uint64_t sorted_keys = 0;
  for (std::size_t i = 0; i < files; ++i) {
    Reading reading{{!request.sort, request.flat}, chunk_bytes, request.sort ? 1 : files};
    if (!request.raw.empty()) reading.raw = request.raw[request.raw.size() == 1 ? 0 : i];
    reading.surely_raw = reading.raw && request.raw.size() > 1;
    auto list = read_list(workers, inputs[i], reading);
    if (request.sort && request.mode == Mode::mask && i == 1 && sink) {
      auto placed = std::make_unique<SortedList<PlacedKey>>(workers, *list, sizes);
      sorted_keys += placed->size();
      mask.emplace(workers, *placed, sizes);
      list = std::move(placed);
    } else if (request.sort) {
      auto plain = std::make_unique<SortedList<std::uint64_t>>(workers, *list, sizes);
      sorted_keys += plain->size();
      list = std::move(plain);
    }
    lists.push_back(std::move(list));
  }
  if (request.sort)
    workers.progress.emplace("intersecting", sorted_keys, tool::Progress::Unit::items);

  Rounds rounds(lists, request.mode, chunk_bytes / 4);
  if (!mask) return join(workers, request.place, request.mode, rounds, sink);
  const std::uint64_t count = join(workers, request.place, request.mode, rounds,
                                   [&](std::string_view lines) { mask->take(lines); });
  mask->print(sink);
  return count;
}

}  // namespace plait::intersect

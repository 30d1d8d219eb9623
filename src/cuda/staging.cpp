#include "cuda/staging.hpp"

#include <algorithm>
#include <cstring>

#include "base/regions.hpp"

namespace plait::cuda {
namespace {

using detail::start_of;

constexpr std::size_t buffer_bytes = std::size_t{4} << 20;
// CUDA puts an upload this small into the stream itself, and returns at once.
constexpr std::size_t inline_bytes = std::size_t{32} << 10;
constexpr std::size_t largest_parcel = std::size_t{256} << 10;
// It keeps parcels aligned, and their list short.
constexpr std::size_t parcel_unit = std::size_t{8} << 10;

bool is_locked(const std::byte* address) {
  cudaPointerAttributes attributes{};
  return handled(cudaPointerGetAttributes(&attributes, address)) == cudaSuccess &&
         attributes.type != cudaMemoryTypeUnregistered;
}

std::byte* provide(Owned<void*, cudaFreeHost>& buffer) {
  if (!buffer) {
    void* made = nullptr;
    require(cudaMallocHost(&made, buffer_bytes), "allocating a staging buffer");
    buffer.reset(made);
  }
  return static_cast<std::byte*>(buffer.get());
}

}  // namespace

void Copier::copy(const Region& host, std::byte* packed) {
  const Region region = detail::flattened(host);
  std::byte* const device = packed + region.offset;
  const std::byte* const last =
      start_of(region) + (region.count - 1) * region.pitch + region.bytes - 1;
  const bool is_inline =
      direction_ == cudaMemcpyHostToDevice && region.count == 1 && region.bytes <= inline_bytes;
  // Unpacked late, an earlier download of the same data would land on top of this one.
  for (Parcel& parcel : parcels_)
    if (parcel.host.data == region.data) parcel.to_host = false;
  // CUDA refuses a range that is only partly locked, or locked in several pieces.
  if ((is_inline || (is_locked(start_of(region)) && is_locked(last))) &&
      copy_directly(region, device))
    return;
  if (!copy_as_parcel(region, device)) copy_in_pieces(region, device);
}

bool Copier::copy_as_parcel(const Region& host, std::byte* device) {
  const std::size_t bytes = host.bytes * host.count;
  if (parcels_.empty()) parcel_bytes_ = 0;
  if (bytes > largest_parcel || parcel_bytes_ + bytes > buffer_bytes) return false;
  std::byte* const buffer = provide(parcel_buffer_) + parcel_bytes_;
  parcel_bytes_ += (bytes + parcel_unit - 1) / parcel_unit * parcel_unit;

  const bool up = direction_ == cudaMemcpyHostToDevice;
  parcels_.push_back({{host, 0, bytes, buffer, !up}});
  if (up) parcels_.back().move();
  require(cudaMemcpyAsync(up ? device : buffer, up ? buffer : device, bytes, direction_, stream_),
          "copying");
  return true;
}

void Copier::note_recorded(cudaEvent_t event) {
  for (auto parcel = parcels_.rbegin(); parcel != parcels_.rend() && parcel->event == nullptr;
       ++parcel)
    parcel->event = event;
}

void Copier::note_finished(cudaEvent_t event) {
  const auto last = std::find_if(parcels_.rbegin(), parcels_.rend(),
                                 [&](const Parcel& parcel) { return parcel.event == event; });
  for (auto arrived = parcels_.rend() - last; arrived > 0; --arrived, parcels_.pop_front())
    if (parcels_.front().to_host) parcels_.front().move();
}

bool Copier::copy_directly(const Region& host, std::byte* device) {
  const bool up = direction_ == cudaMemcpyHostToDevice;
  std::byte* const to = up ? device : start_of(host);
  const std::byte* const from = up ? start_of(host) : device;
  const cudaError_t status =
      host.count == 1
          ? cudaMemcpyAsync(to, from, host.bytes, direction_, stream_)
          : cudaMemcpy2DAsync(to, up ? host.bytes : host.pitch, from, up ? host.pitch : host.bytes,
                              host.bytes, host.count, direction_, stream_);
  return handled(status) == cudaSuccess;
}

void Copier::Piece::move() const {
  for (std::size_t moved = 0; moved < bytes;) {
    const std::size_t run = (first + moved) / host.bytes;
    const std::size_t within = (first + moved) % host.bytes;
    const std::size_t length = std::min(host.bytes - within, bytes - moved);
    std::byte* const address = start_of(host) + run * host.pitch + within;
    std::memcpy(to_host ? address : buffer + moved, to_host ? buffer + moved : address, length);
    moved += length;
  }
}

void Copier::move_piece(void* erased) {
  auto& piece = *static_cast<StreamedPiece*>(erased);
  piece.move();
  piece.done.store(true, std::memory_order_release);
}

void Copier::copy_in_pieces(const Region& host, std::byte* device) {
  while (!pieces_.empty() && pieces_.front().done.load(std::memory_order_acquire))
    pieces_.pop_front();

  std::byte* const buffer = provide(buffer_);
  const bool up = direction_ == cudaMemcpyHostToDevice;
  const std::size_t total = host.bytes * host.count;
  for (std::size_t first = 0; first < total; first += buffer_bytes) {
    StreamedPiece& piece = pieces_.emplace_back();
    piece.host = host;
    piece.first = first;
    piece.bytes = std::min(buffer_bytes, total - first);
    piece.buffer = buffer;
    piece.to_host = !up;
    const std::size_t bytes = piece.bytes;
    if (up) require(cudaLaunchHostFunc(stream_, move_piece, &piece), "staging an upload");
    require(cudaMemcpyAsync(up ? device + first : buffer, up ? buffer : device + first, bytes,
                            direction_, stream_),
            "copying");
    if (!up) require(cudaLaunchHostFunc(stream_, move_piece, &piece), "staging a download");
  }
}

}  // namespace plait::cuda

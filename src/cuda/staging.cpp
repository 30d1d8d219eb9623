#include "cuda/staging.hpp"

#include <algorithm>
#include <cstring>

namespace plait::cuda {
namespace {

constexpr std::size_t buffer_bytes = std::size_t{4} << 20;
// CUDA puts an upload this small into the stream itself, and returns at once.
constexpr std::size_t inline_bytes = std::size_t{32} << 10;

std::byte* start_of(const Region& region) {
  return static_cast<std::byte*>(const_cast<void*>(region.data));
}

bool is_locked(const std::byte* address) {
  cudaPointerAttributes attributes{};
  return handled(cudaPointerGetAttributes(&attributes, address)) == cudaSuccess &&
         attributes.type != cudaMemoryTypeUnregistered;
}

}  // namespace

void Copier::copy(const Region& host, std::byte* packed) {
  Region region = host;
  if (region.count == 1 || region.pitch == region.bytes) {
    region.pitch = region.bytes *= region.count;
    region.count = 1;
  }
  std::byte* const device = packed + region.offset;
  const std::byte* const last =
      start_of(region) + (region.count - 1) * region.pitch + region.bytes - 1;
  const bool is_inline =
      direction_ == cudaMemcpyHostToDevice && region.count == 1 && region.bytes <= inline_bytes;
  // CUDA refuses a range that is only partly locked, or locked in several pieces.
  if ((is_inline || (is_locked(start_of(region)) && is_locked(last))) &&
      copy_directly(region, device))
    return;
  copy_in_pieces(region, device);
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

void Copier::move_piece(void* erased) {
  Piece& piece = *static_cast<Piece*>(erased);
  const Region& host = piece.host;
  for (std::size_t moved = 0; moved < piece.bytes;) {
    const std::size_t run = (piece.first + moved) / host.bytes;
    const std::size_t within = (piece.first + moved) % host.bytes;
    const std::size_t bytes = std::min(host.bytes - within, piece.bytes - moved);
    std::byte* const address = start_of(host) + run * host.pitch + within;
    std::memcpy(piece.to_host ? address : piece.buffer + moved,
                piece.to_host ? piece.buffer + moved : address, bytes);
    moved += bytes;
  }
  piece.done.store(true, std::memory_order_release);
}

void Copier::copy_in_pieces(const Region& host, std::byte* device) {
  if (!buffer_) {
    void* made = nullptr;
    require(cudaMallocHost(&made, buffer_bytes), "allocating a staging buffer");
    buffer_.reset(made);
  }
  while (!pieces_.empty() && pieces_.front().done.load(std::memory_order_acquire))
    pieces_.pop_front();

  auto* const buffer = static_cast<std::byte*>(buffer_.get());
  const bool up = direction_ == cudaMemcpyHostToDevice;
  const std::size_t total = host.bytes * host.count;
  for (std::size_t first = 0; first < total; first += buffer_bytes) {
    Piece& piece = pieces_.emplace_back();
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

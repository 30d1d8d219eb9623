#pragma once

#include <atomic>
#include <cstddef>
#include <deque>

#include <plait/layout.hpp>

#include "cuda/calls.hpp"

namespace plait::cuda {

/// Copies in one direction between the host and a device, in a stream, without ever blocking.
///
/// CUDA's own copies block the caller if the host's memory is not page-locked. Such memory goes
/// through a locked buffer instead, which host functions in the same stream fill or empty.
class Copier {
 public:
  Copier(cudaStream_t stream, cudaMemcpyKind direction) : stream_(stream), direction_(direction) {}

  void copy(const Region& host, std::byte* packed);

 private:
  /// Bytes `first` to `first + bytes` of a region, counted as if it were packed.
  struct Piece {
    Region host;
    std::size_t first;
    std::size_t bytes;
    std::byte* buffer;
    bool to_host;
    std::atomic<bool> done{false};
  };

  static void move_piece(void* erased);
  bool copy_directly(const Region& host, std::byte* device);
  void copy_in_pieces(const Region& host, std::byte* device);

  cudaStream_t stream_;
  cudaMemcpyKind direction_;
  Owned<void*, cudaFreeHost> buffer_;
  std::deque<Piece> pieces_;
};

}  // namespace plait::cuda

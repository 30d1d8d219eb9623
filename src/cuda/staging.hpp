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
/// through a locked buffer instead, which host functions in the same stream fill or empty. Those
/// take long to start. So a small copy is a parcel: the caller packs it when it enqueues an upload,
/// and unpacks it when it sees that a download has ended.
class Copier {
 public:
  Copier(cudaStream_t stream, cudaMemcpyKind direction) : stream_(stream), direction_(direction) {}

  void copy(const Region& host, std::byte* packed);

  /// For each event in the stream, and again once it has finished.
  void note_recorded(cudaEvent_t event);
  void note_finished(cudaEvent_t event);

 private:
  /// Bytes `first` to `first + bytes` of a region, counted as if it were packed.
  struct Piece {
    Region host;
    std::size_t first;
    std::size_t bytes;
    std::byte* buffer;
    bool to_host;

    void move() const;
  };
  struct StreamedPiece : Piece {
    std::atomic<bool> done{false};
  };
  struct Parcel : Piece {
    cudaEvent_t event = nullptr;  ///< The first that follows it.
  };

  static void move_piece(void* erased);
  bool copy_as_parcel(const Region& host, std::byte* device);
  bool copy_directly(const Region& host, std::byte* device);
  void copy_in_pieces(const Region& host, std::byte* device);

  cudaStream_t stream_;
  cudaMemcpyKind direction_;
  Owned<void*, cudaFreeHost> buffer_;
  std::deque<StreamedPiece> pieces_;
  Owned<void*, cudaFreeHost> parcel_buffer_;
  std::size_t parcel_bytes_ = 0;  ///< Taken since there last was no parcel.
  std::deque<Parcel> parcels_;
};

}  // namespace plait::cuda

#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include <plait/cuda.hpp>
#include <plait/matrix_view.hpp>

namespace cholesky {

/// Uninitialised memory for a square matrix, page-locked if `pin` is set.
class HostMatrix {
 public:
  HostMatrix(std::size_t n, bool pin);

  [[nodiscard]] plait::MatrixView<double> view() const { return view_; }

 private:
  struct Free {
    void operator()(double* memory) const;
  };

  std::unique_ptr<double, Free> memory_;
  std::optional<plait::cuda::Pinned> pinned_;
  plait::MatrixView<double> view_;
};

}  // namespace cholesky

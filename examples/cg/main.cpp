// Solves A x = b by conjugate gradients, and checks the true residual.
#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <fstream>
#include <numeric>
#include <system_error>
#include <vector>

#include "assemble.hpp"
#include "common/device.hpp"
#include "common/random.hpp"
#include "common/timing.hpp"
#include "solve.hpp"

namespace {

struct Options {
  std::string file;
  std::string device;
  std::size_t side = 512;
  std::size_t digits = 8;
  std::size_t max_iterations = 0;
  std::size_t blocks = 0;
  std::size_t batch = 8;
};

cg::SparseMatrix load(const std::string& path) {
  std::ifstream input(path, std::ios::binary);
  if (!input) throw std::system_error(errno, std::generic_category(), path);
  return cg::assemble(cg::read_matrix_market(input, path));
}

std::vector<double> times(cg::Rows a, cg::In x) {
  std::vector<double> y(a.rows);
  for (std::size_t i = 0; i < a.rows; ++i) y[i] = cg::row_times(a, i, x.data());
  return y;
}

double dot(cg::In x, cg::In y) { return std::inner_product(x.begin(), x.end(), y.begin(), 0.0); }

/// A times a random vector, scaled so that its squared norm neither overflows nor vanishes.
std::vector<double> right_hand_side(cg::Rows a) {
  std::vector<double> x(a.rows);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = example::random_real(i);
  std::vector<double> b = times(a, x);
  double largest = 0;
  for (const double one : b) largest = std::max(largest, std::abs(one));
  for (double& one : b) one /= largest;
  return b;
}

double true_residual(cg::Rows a, cg::In x, cg::In b) {
  std::vector<double> r = times(a, x);
  for (std::size_t i = 0; i < r.size(); ++i) r[i] -= b[i];
  return std::sqrt(dot(r, r) / dot(b, b));
}

std::string what_went_wrong(const cg::State& end, double residual) {
  switch (end.status) {
    case cg::Status::indefinite:
      return fmt::format("the matrix is not positive definite: p'Ap <= 0 in iteration {}",
                         end.iterations + 1);
    case cg::Status::overflowed:
      return fmt::format("iteration {} overflowed; scale the matrix", end.iterations + 1);
    case cg::Status::out_of_iterations:
      return fmt::format(
          "no convergence in {} iterations, at a residual of {:.1e}; raise --max-iterations",
          end.iterations, residual);
    default:
      return fmt::format("the true residual is {:.1e}, above the goal; try fewer --digits",
                         residual);
  }
}

void run(Options options) {
  const bool generated = options.file.empty();
  const std::string name = generated ? fmt::format("Poisson {0}x{0}", options.side) : options.file;
  const cg::SparseMatrix matrix = generated ? cg::poisson(options.side) : load(options.file);
  const cg::Rows a = matrix.view();
  const std::vector<double> b = right_hand_side(a);
  std::vector<double> x(a.rows);

  plait::Runtime rt;
  const auto device = example::start_device(rt, options.device);
  if (options.blocks == 0)
    options.blocks =
        device.is_gpu ? 1 : std::clamp<std::size_t>(a.nonzeros / 20'000, 1, 4 * rt.cpu_workers());
  if (options.max_iterations == 0) options.max_iterations = 1000 + 10 * a.rows;
  fmt::print("{}: {} rows, {} nonzeros, on {}\n", name, a.rows, a.nonzeros, device.description);

  const double goal = std::pow(10.0, -static_cast<double>(options.digits));
  // The method's own residual drifts from the true one, so it aims lower.
  const cg::Settings settings{device.place, options.blocks, options.batch, options.max_iterations,
                              goal / 2};
  cg::State end{};
  const double seconds = example::seconds([&] { end = cg::solve(rt, a, b, x, settings); });
  const double residual = true_residual(a, x, b);
  example::require(residual <= goal, name + ": " + what_went_wrong(end, residual));
  fmt::print("{} iterations in {:.3f} s\ntrue residual {:.1e}, b'x {:.6g}\n", end.iterations,
             seconds, residual, dot(b, x));
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  example::Program program("Solves and checks a sparse symmetric positive definite system");
  program.file("FILE", options.file, "A Matrix Market file (default: a Poisson problem)");
  example::add_device_option(program, options.device);
  program.number("--side", options.side, "Grid points along each side of the Poisson problem", 1,
                 10'000);
  program.number("--digits", options.digits, "The goal for |b - Ax| / |b| is 10^-digits", 1, 15);
  program.number("--max-iterations", options.max_iterations,
                 "When to give up (default: 1000, and 10 for each row)");
  program.number("--blocks", options.blocks, "Blocks of rows (default: to suit the device)", 1,
                 4096);
  program.number("--batch", options.batch, "Iterations in each launch", 1, 256);
  return program.run(argc, argv, [&] { run(options); });
}

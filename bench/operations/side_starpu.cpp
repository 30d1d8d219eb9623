// The operations through StarPU's API. This is built against StarPU, and against Plait's adapter.
#include <starpu.h>

#include "side.hpp"
#include "starpu_start.hpp"

namespace bench::operations {
namespace {

using Handle = starpu_data_handle_t;
constexpr int commutes = STARPU_RW | STARPU_COMMUTE;

/// A task's buffers. A cell is a vector of one.
struct Buffers {
  void** all;

  Cell& operator[](std::size_t i) const {
    return *reinterpret_cast<Cell*>(STARPU_VECTOR_GET_PTR(all[i]));
  }
  [[nodiscard]] Tile tile(std::size_t i) const {
    return {reinterpret_cast<double*>(STARPU_MATRIX_GET_PTR(all[i])), STARPU_MATRIX_GET_NX(all[i]),
            STARPU_MATRIX_GET_NY(all[i]), STARPU_MATRIX_GET_LD(all[i])};
  }
};

template <class T>
T value_in(void* packed) {
  T value;
  starpu_codelet_unpack_args(packed, &value);
  return value;
}

/// The codelet for a lambda without captures, which gets the buffers and the packed values.
template <class Kernel, class... Modes>
starpu_codelet* codelet(Kernel /*kernel*/, Modes... modes) {
  static starpu_codelet made = [&] {
    starpu_codelet fresh{};
    starpu_codelet_init(&fresh);
    fresh.cpu_funcs[0] = [](void** buffers, void* values) { Kernel{}(Buffers{buffers}, values); };
    fresh.nbuffers = sizeof...(modes) == 0 ? STARPU_VARIABLE_NBUFFERS : int{sizeof...(modes)};
    [[maybe_unused]] auto* next = fresh.modes;
    ((*next++ = modes), ...);
    return fresh;
  }();
  return &made;
}

template <class Kernel, class... Arguments>
void insert(Kernel kernel, Arguments... arguments) {
  if (starpu_task_insert(codelet(kernel), arguments..., 0) != 0)
    throw std::runtime_error("StarPU refused a task");
}

Handle handle_of(Cell* home, std::size_t count = 1) {
  Handle handle = nullptr;
  starpu_vector_data_register(&handle, home != nullptr ? STARPU_MAIN_RAM : -1,
                              reinterpret_cast<std::uintptr_t>(home), count, sizeof(Cell));
  return handle;
}

constexpr auto stir_first = [](Buffers b, void*) { stir(b[0]); };
constexpr auto count_first = [](Buffers b, void*) { ++b[0].value; };

class StarPuSide final : public Side {
 public:
  explicit StarPuSide(const Setup& setup) {
    start_starpu_on_cpus(setup.workers);
    // A build of StarPU has a fixed limit, which is 4 in Debian's.
    if (starpu_cpu_worker_get_count() < setup.workers) {
      starpu_shutdown();
      throw Lacking();
    }
    room_ = handle_of(nullptr);
    for (Cell& cell : setup.cells) {
      cells_.push_back(handle_of(&cell));
      starpu_data_set_reduction_methods(
          cells_.back(),
          codelet([](Buffers b, void*) { b[0].value += b[1].value; }, STARPU_RW, STARPU_R),
          codelet([](Buffers b, void*) { b[0].value = 0; }, STARPU_W));
    }
  }

  ~StarPuSide() override {
    drop(cells_);
    starpu_data_unregister(room_);
    starpu_shutdown();
  }

  void wait() override { starpu_task_wait_for_all(); }

  void update(Update task) override {
    const auto kernel = [](Buffers b, void* v) { value_in<Update>(v)(b[0], Buffers{b.all + 1}); };
    if (task.count == 0)
      return insert(kernel, STARPU_VALUE, &task, sizeof task, STARPU_RW, cells_[task.target]);
    inputs_.clear();
    for (std::uint32_t i = 0; i < task.count; ++i)
      inputs_.push_back({cells_[task.first + i], STARPU_R});
    insert(kernel, STARPU_VALUE, &task, sizeof task, STARPU_RW, cells_[task.target],
           STARPU_DATA_MODE_ARRAY, inputs_.data(), static_cast<int>(task.count));
  }

  void carry(std::uint32_t cell, const LightLoad& load) override { carry_any(cell, load); }
  void carry(std::uint32_t cell, const HeavyLoad& load) override { carry_any(cell, load); }

  void acquire(std::uint32_t cell) override {
    starpu_data_acquire(cells_[cell], STARPU_RW);
    stir(*reinterpret_cast<Cell*>(starpu_vector_get_local_ptr(cells_[cell])));
    starpu_data_release(cells_[cell]);
  }

  void commute(std::uint32_t cell, std::uint32_t other) override {
    if (cell == other) return insert(count_first, commutes, cells_[cell]);
    insert([](Buffers b, void*) { ++b[0].value, ++b[1].value; }, commutes, cells_[cell], commutes,
           cells_[other]);
  }

  void reduce(std::uint32_t cell, std::size_t tasks) override {
    for (std::size_t i = 0; i < tasks; ++i) insert(count_first, STARPU_REDUX, cells_[cell]);
  }

  void scratch(std::uint32_t cell) override {
    insert([](Buffers b, void*) { stir(b[0], b[1].value = 1); }, STARPU_RW, cells_[cell],
           STARPU_SCRATCH, room_);
  }

  void out_of_turn(std::uint32_t cell, std::size_t tasks) override {
    starpu_data_set_sequential_consistency_flag(cells_[cell], 0);
    for (std::size_t i = 0; i < tasks; ++i) insert(count_first, STARPU_RW, cells_[cell]);
  }

  void temporary(std::uint32_t cell) override {
    auto* const passing = handle_of(nullptr);
    insert([](Buffers b, void*) { b[0].value = 1; }, STARPU_W, passing);
    insert([](Buffers b, void*) { stir(b[0], b[1].value); }, STARPU_RW, cells_[cell], STARPU_R,
           passing);
    starpu_data_unregister_submit(passing);
  }

  void enrol(std::span<Cell> fresh, std::size_t used) override {
    for (Cell& cell : fresh) {
      enrolled_.push_back(handle_of(&cell));
      if (enrolled_.size() <= used) insert(stir_first, STARPU_RW, enrolled_.back());
    }
    drop(enrolled_);
  }

  void partition(std::span<Cell> fresh, std::size_t times) override {
    starpu_data_filter filter{};
    filter.filter_func = starpu_vector_filter_block;
    filter.nchildren = fresh.size();
    auto* const whole = handle_of(fresh.data(), fresh.size());
    for (std::size_t time = 0; time < times; ++time) {
      starpu_data_partition(whole, &filter);
      for (unsigned i = 0; i < filter.nchildren; ++i)
        insert(stir_first, STARPU_RW, starpu_data_get_child(whole, i));
      starpu_data_unpartition(whole, STARPU_MAIN_RAM);
      insert(stir_first, STARPU_RW, whole);
    }
    starpu_data_unregister(whole);
  }

  /// Right-looking, with the path from one diagonal tile to the next first.
  void factorise(Tile matrix, std::size_t tile, const TileKernels& kernels) override {
    static TileKernels blas;
    blas = kernels;
    const std::size_t tiles = (matrix.rows + tile - 1) / tile;
    const auto side = [&](std::size_t i) { return std::min(tile, matrix.rows - i * tile); };
    for (std::size_t i = 0; i < tiles; ++i)
      for (std::size_t j = 0; j <= i; ++j)
        starpu_matrix_data_register(&enrolled_.emplace_back(), STARPU_MAIN_RAM,
                                    reinterpret_cast<std::uintptr_t>(&matrix(i * tile, j * tile)),
                                    matrix.ld, side(i), side(j), sizeof(double));
    const auto a = [&](std::size_t i, std::size_t j) { return enrolled_[i * (i + 1) / 2 + j]; };
    const auto potrf = [](Buffers b, void*) {
      int info = 0;
      blas.potrf(b.tile(0), info);
    };
    const auto trsm = [](Buffers b, void*) { blas.trsm(b.tile(0), b.tile(1)); };
    const auto syrk = [](Buffers b, void*) { blas.syrk(b.tile(0), b.tile(1)); };
    const auto gemm = [](Buffers b, void*) { blas.gemm(b.tile(0), b.tile(1), b.tile(2)); };
    for (std::size_t k = 0; k < tiles; ++k) {
      insert(potrf, STARPU_PRIORITY, 1, STARPU_RW, a(k, k));
      for (std::size_t i = k + 1; i < tiles; ++i) {
        const int urgent = i == k + 1 ? 1 : 0;
        insert(trsm, STARPU_PRIORITY, urgent, STARPU_R, a(k, k), STARPU_RW, a(i, k));
        insert(syrk, STARPU_PRIORITY, urgent, STARPU_R, a(i, k), STARPU_RW, a(i, i));
        for (std::size_t j = k + 1; j < i; ++j)
          insert(gemm, STARPU_R, a(i, k), STARPU_R, a(j, k), STARPU_RW, a(i, j));
      }
    }
    drop(enrolled_);
  }

 private:
  static void drop(std::vector<Handle>& handles) {
    for (auto* handle : handles) starpu_data_unregister(handle);
    handles.clear();
  }

  template <class AnyLoad>
  void carry_any(std::uint32_t cell, const AnyLoad& load) {
    insert([](Buffers b, void* v) { value_in<AnyLoad>(v)(b[0]); }, STARPU_VALUE, &load, sizeof load,
           STARPU_RW, cells_[cell]);
  }

  Handle room_ = nullptr;
  std::vector<Handle> cells_;
  std::vector<Handle> enrolled_;
  std::vector<starpu_data_descr> inputs_;
};

}  // namespace

Side* start_side(const Setup& setup) { return new StarPuSide(setup); }

}  // namespace bench::operations

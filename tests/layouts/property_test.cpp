// Random programs over arrays, sparse matrices and lists, against a sequential model.
#include <algorithm>
#include <list>

#include "property/random.hpp"
#include "property/seeds.hpp"
#include "support/checks.hpp"
#include "support/own_kernels.hpp"
#include "support/process.hpp"

using plait::test::Word;
using Chain = std::reference_wrapper<std::list<Word>>;

template <>
struct plait::Layout<Chain> {
  using Const = Chain;
  static std::size_t bytes(Chain c) { return c.get().size() * sizeof(Word); }
  static auto place(Chain c, void* to) { return std::span(static_cast<Word*>(to), c.get().size()); }
  static void pack(Chain c, void* to) { std::ranges::copy(c.get(), static_cast<Word*>(to)); }
  static void unpack(const void* from, Chain c) {
    std::copy_n(static_cast<const Word*>(from), c.get().size(), c.get().begin());
  }
};

namespace plait::test {
namespace {

using Block = BlockView<Word>;
using Grid = ArrayView<Word, 4>;
using Sparse = CsrView<Word, Word>;   // An Operation can hash indices that are words.
constexpr Word identity = 0x1234567;  // Not 0, so that a cleared or twice merged copy shows.

template <class T, std::size_t Rank>
T& at(const ArrayView<T, Rank>& a, std::size_t n) {
  T* element = a.data + n % a.extents[0];
  for (std::size_t d = 1; d < Rank; ++d)
    element += (n /= a.extents[d - 1]) % a.extents[d] * a.outer_strides[d - 1];
  return *element;
}

/// One task's Operation. It takes flat operands, so arrays and lists on the host are copied.
struct Call {
  void add(std::span<Word> flat, Mode mode) { operation.add({flat.data(), flat.size(), 1}, mode); }
  void add(Sparse a, Mode mode) {
    add({a.values, a.nonzeros}, mode);
    add({const_cast<Word*>(a.columns), a.nonzeros}, Mode::read);
    add({const_cast<Word*>(a.row_starts), a.rows}, Mode::read);
  }
  void add(Chain c, Mode mode) {
    Values& flat = copies.emplace_back(c.get().begin(), c.get().end());
    add(flat, mode);
    if (mode == Mode::read) return;
    put_back.emplace_back([&flat, c] { std::ranges::copy(flat, c.get().begin()); });
    if (growth > 0) put_back.emplace_back([c, n = growth] { c.get().insert(c.get().end(), n, n); });
  }
  template <std::size_t Rank>
  void add(ArrayView<Word, Rank> a, Mode mode) {
    if (on_device) return add({a.data, a.size()}, mode);
    Values& flat = copies.emplace_back(a.size());
    const std::size_t run = a.extent(0);
    for (std::size_t n = 0; n < flat.size(); n += run) std::copy_n(&at(a, n), run, &flat[n]);
    add(flat, mode);
    if (mode == Mode::read) return;
    put_back.emplace_back([&flat, a, run] {
      for (std::size_t n = 0; n < flat.size(); n += run) std::copy_n(&flat[n], run, &at(a, n));
    });
  }
  void run() const {
    operation();
    for (const auto& step : put_back) step();
  }

  Operation operation;
  std::size_t growth = 0;
  bool on_device = false;
  std::list<Values> copies = {};
  std::vector<std::function<void()>> put_back = {};
};

constexpr auto combine = [](Word a, Word b) { return a + b - identity; };
constexpr auto start = [](auto view) {
  if constexpr (requires { view.extents; })
    for (std::size_t n = view.size(); n-- > 0;) at(view, n) = identity;
};

template <class View>
struct Twin {
  Data<View> data;
  View model;
};
template <class View>
using List = std::vector<Access<View, true>>;
using Piece = std::variant<Twin<Block>, Twin<Grid>, Twin<Sparse>, Twin<Chain>>;
constexpr auto all_modes = {Mode::read, Mode::write, Mode::update, Mode::commute, Mode::reduce};
enum Kind : std::uint8_t { block, grid, sparse, chain };

struct Family {
  Values buffer, model;
  std::vector<Piece> pieces;  ///< The whole comes first.
};

class Program {
 public:
  Program(Hardware hardware, std::uint64_t seed)
      : random_(seed), spills_(seed % 4 == 0), bed_(hardware, config_, seed) {
    const std::size_t rows = random_.between(1, 12);
    auto& [buffer, all, pieces] = families_.emplace_back();
    all = {0};  // Row pointers, then columns, then values.
    while (all.size() <= rows) all.push_back(all.back() + random_.below(5));
    const std::size_t n = all.back();
    for (std::size_t k = 0; k < 2 * n; ++k) all.push_back(random_.below(99));
    const auto csr = [=](Word* p) { return Sparse(p + rows + 1 + n, p + rows + 1, p, rows, 99); };
    pieces = {Twin<Sparse>{rt_.data(csr((buffer = all).data())), csr(all.data())}};
    families_.emplace_back().pieces = {Twin<Chain>{rt_.data(Chain(list_)), model_list_}};
    add_array(false, {6, 5, 4});
    add_array(false, {4, 4, 3, 3});
    add_array(true, {32, 32, 32});  // 256 KiB, the least that spills.
    add_array(true, {32, 16, 8, 8});
  }

  void run() {
    while (steps_ < (spills_ ? 100 : 300) && !testing::Test::HasFailure()) {
      const std::size_t family = random_.below(families_.size());
      const Piece piece = pick(family);
      const std::size_t choice = random_.below(32);
      if (choice < 4) {
        cut(piece, families_[family].pieces);
      } else if (choice < 6 && piece.index() != sparse) {
        std::visit([](const auto& twin) { twin.data.invalidate(); }, piece);
        refill(family, piece);
      } else if (choice < 9) {
        acquire(piece, random_.among({Mode::read, Mode::write, Mode::update}));
      } else {
        choice == 9 ? wait() : submit(family, piece, random_.among(all_modes));
      }
    }
    for (const int owned : {4, 5}) acquire(families_[owned].pieces[0], Mode::read);
    wait();
  }

 private:
  template <std::size_t Rank, class View = ArrayView<Word, Rank>>
  void add_array(bool owned, const std::size_t (&largest)[Rank]) {
    Family& family = families_.emplace_back();
    View view(nullptr, largest);
    std::size_t size = 1;
    for (std::size_t d = 0; d < Rank; ++d) {
      if (d > 0) view.outer_strides[d - 1] = size;
      if (!owned || !spills_) view.extents[d] = random_.between(1, owned ? 4 : largest[d]);
      size *= view.extents[d] + (owned ? 0 : random_.below(2));
    }
    while (family.model.size() < size) family.model.push_back(random_.word());
    if (!owned) view.data = (family.buffer = family.model).data();
    const auto data = owned ? rt_.data_like(view) : rt_.data(view);
    const auto merge = [](View a, auto b) {
      for (std::size_t n = a.size(); n-- > 0;) at(a, n) = combine(at(a, n), at(b, n));
    };
    random_.one_in(2) ? data.reduce_by(start, merge) : data.reduce_with(identity, combine);
    view.data = family.model.data();
    family.pieces = {Twin<View>{data, view}};
    if (owned) refill(families_.size() - 1, family.pieces[0]);
  }

  Piece pick(std::size_t family) {
    const auto& pieces = families_[family].pieces;
    return random_.one_in(5) ? pieces[0] : random_.element_of(pieces);
  }

  void cut(const Piece& whole, std::vector<Piece>& parts) {
    const auto cut_twin = [&]<class View>(const Twin<View>& twin) {
      if constexpr (std::is_same_v<View, Sparse>) {
        for (const auto& part : row_blocks(twin.data, random_.between(1, 4))) {
          const std::size_t first = part.view().first_row - twin.model.first_row;
          parts.emplace_back(Twin<View>{part, twin.model.row_block(first, part.view().rows)});
        }
      } else if constexpr (!std::is_same_v<View, Chain>) {
        View model = twin.model;
        for (auto& n : model.extents) n = random_.one_in(2) ? n : random_.between((n + 2) / 3, n);
        for (const auto& part : blocks(twin.data, model.extents)) {
          model = part.view();
          model.data = twin.model.data + (model.data - twin.data.view().data);
          parts.emplace_back(Twin<View>{part, model});
        }
      }
    };
    std::visit(cut_twin, whole);
  }

  /// Gives a value to a piece that has none, at once or through a new cut.
  void refill(std::size_t family, const Piece& piece) {
    const auto read = [&](const auto& twin) { (void)rt_.acquire(twin.data.read()); };
    EXPECT_TRUE(throws_error([&] { std::visit(read, piece); }, {"never written"}));
    std::visit([](const auto& twin) { start(twin.model); }, piece);
    if (piece.index() == chain) return submit(family, piece, Mode::write);
    std::vector<Piece> parts;
    random_.one_in(2) ? cut(piece, parts) : parts.push_back(piece);
    for (auto& part : parts) submit(family, part, random_.among({Mode::reduce, Mode::write}));
  }

  static Mode allowed(const Piece& piece, Mode mode) {
    if (mode == Mode::reduce && piece.index() >= sparse) return Mode::commute;
    return mode == Mode::write && piece.index() == sparse ? Mode::update : mode;
  }

  /// The model writes its receipt now; the same call in the runtime must later write the same.
  Recipe predict(Call& model) {
    const Word constant = random_.word();
    model.operation.recipe = {Formula::scramble, constant, 0, {}, &expected_.at(steps_)};
    model.run();
    return {Formula::scramble, constant, constant % 3 == 0 ? 20000U : 0, {}, &receipts_[steps_++]};
  }

  /// Submits a task on `piece`, and on pieces of other families as far as they fit a device.
  void submit(std::size_t family, const Piece& piece, Mode mode) {
    const int device = static_cast<int>(random_.below(bed_.device_count() + 1)) - 1;
    const Place there = bed_.device_count() > 0 ? bed_.device(device) : cpu;
    const Place on = random_.among({cpu, Place{}, there, there});
    std::vector<std::pair<Piece, Mode>> uses;
    std::size_t room = config_.device_memory;
    for (std::size_t k = 0; k < families_.size() && uses.size() < 3; k += random_.between(1, 6)) {
      const Piece next = k == 0 ? piece : pick((family + k) % families_.size());
      const auto size = []<class V>(const Twin<V>& twin) { return Layout<V>::bytes(twin.model); };
      const std::size_t bytes = (std::visit(size, next) + 255) / 256 * 256;
      if (bytes > room) continue;
      room -= bytes;
      uses.emplace_back(next, allowed(next, k == 0 ? mode : random_.among(all_modes)));
    }
    // The kernel gets one list for each kind, so a chain comes last. Growth does not commute.
    std::ranges::sort(uses, {}, [](const auto& use) { return use.first.index(); });
    const bool grows = on.cpu_only && uses.back().second != Mode::commute;
    Call model{{}, grows && model_list_.size() < 256 ? random_.below(24) : 0};
    std::tuple<List<Block>, List<Grid>, List<Sparse>, List<Chain>> lists;
    std::vector<Mode> modes;
    const auto append = [&]<class View>(const Twin<View>& twin, Mode how) {
      std::get<List<View>>(lists).push_back(twin.data.access(how));
      model.add(twin.model, modes.emplace_back(how));
    };
    for (const auto& use : uses) std::visit([&](auto& t) { append(t, use.second); }, use.first);
    const auto call = [recipe = predict(model), n = model.growth, modes](bool flat, auto... all) {
      Call made{{recipe}, n, flat};
      auto how = modes.begin();
      const auto add = [&](auto views) {
        for (const auto view : views) made.add(view, *how++);
      };
      (add(all), ...);
      return made;
    };
    const auto on_cpu = [call](auto... all) { call(false, all...).run(); };
    const auto describe = [call](auto... all) { return call(true, all...).operation; };
    std::apply([&](auto&... l) { submit_own(bed_, {.on = on}, on_cpu, describe, l...); }, lists);
  }

  void acquire(const Piece& piece, Mode wanted) {
    const auto hold = [&, mode = allowed(piece, wanted)](const auto& twin) {
      Call model{};
      model.add(twin.model, mode);
      Call call{{predict(model)}};
      const auto held = rt_.acquire(twin.data.access(mode));
      for (std::size_t k = random_.below(6); k < 6; k += 2) submit(k, pick(k), Mode::update);
      call.add(*held, mode);  // The tasks above come later in the model, so they must wait.
      call.run();
    };
    std::visit(hold, piece);
  }

  void wait() {
    rt_.wait();
    for (std::size_t k = 0; k < steps_; ++k) ASSERT_EQ(receipts_[k], expected_[k]) << "step " << k;
    for (const int k : {0, 2, 3}) EXPECT_EQ(families_[k].buffer, families_[k].model) << k;
    EXPECT_EQ(list_, model_list_);
  }

  Random random_;
  bool spills_;
  TempFolder folder_;
  Config config_{.cpu_workers = 3,
                 .device_memory = (spills_ ? 256U << 10 : 0) + 3072,
                 .host_memory = 4096,
                 .spill_directory = folder_.path()};
  Testbed bed_;
  Runtime& rt_ = bed_.runtime();
  std::span<Word> receipts_ = bed_.shared_words(1024);
  Values expected_ = Values(receipts_.size());
  std::size_t steps_ = 0;
  std::list<Word> list_, model_list_;
  std::vector<Family> families_;
};

using LayoutPrograms = OnHardware;
TEST_P(LayoutPrograms, GiveTheSequentialResult) {
  for_each_seed(6, [](std::uint64_t seed) { Program(GetParam(), seed).run(); });
}

constexpr std::array hardware{Hardware::cpu, Hardware::one_sim, Hardware::two_sims, Hardware::cuda};
INSTANTIATE_TEST_SUITE_P(On, LayoutPrograms, testing::ValuesIn(hardware),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace plait::test

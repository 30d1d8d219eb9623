#include "property/family.hpp"

#include <algorithm>
#include <stdexcept>

#include "property/trace.hpp"

namespace plait::test {
namespace {

/// Not 0, so that a private copy which is merely cleared, or merged once too often, shows.
constexpr Word identity = 0x1234567;

constexpr std::size_t max_pieces = 40;

MatrixView<Word> block(MatrixView<Word> of, std::size_t i, std::size_t j, std::size_t rows,
                       std::size_t cols) {
  return {&of(i, j), rows, cols, of.ld};
}

/// Whether the two lie in different parts of one partition.
bool apart(const Piece& a, const Piece& b) {
  for (const Piece* x = &a; x != nullptr; x = x->parent)
    for (const Piece* y = &b; y != nullptr; y = y->parent)
      if (x != y && x->cut == y->cut) return true;
  return false;
}

}  // namespace

void require(bool holds, const std::string& otherwise) {
  if (!holds) throw std::logic_error(otherwise);
}

std::ostream& operator<<(std::ostream& out, const Piece& piece) {
  if (piece.parent == nullptr) return out << piece.family;
  const auto first = static_cast<std::size_t>(piece.model.data - piece.parent->model.data);
  return out << *piece.parent << "/cut" << piece.cut << '[' << first % piece.model.ld << '+'
             << piece.model.rows << ',' << first / piece.model.ld << '+' << piece.model.cols << ']';
}

Family::Family(Runtime& runtime, Random& random, Kind kind, const Registrar& registrar)
    : random_(&random) {
  enum Shape : std::uint8_t { variable, vector, matrix };
  const bool large = kind == Kind::large;
  const Shape shape = kind == Kind::tally ? variable
                      : large             ? random.among({vector, matrix})
                              : random.among({variable, vector, vector, matrix, matrix});
  const bool owned = kind != Kind::tally && random.one_in(3);
  const std::size_t most_rows = shape == vector ? (large ? 4000 : 64) : (large ? 200 : 12);
  const std::size_t rows = shape == variable ? 1 : random.between(1, most_rows);
  const std::size_t cols = shape == matrix ? random.between(1, large ? 30 : 10) : 1;
  const std::size_t ld = rows + random.below(3);

  model_.resize(ld * cols);
  for (Word& word : model_) word = random.word();
  states_.assign(model_.size(), State::valid);
  is_elsewhere_.resize(model_.size());
  if (!owned) buffer_ = model_;

  const auto adopt = [&](auto view) { return registrar ? registrar(view) : runtime.data(view); };
  AnyData data;
  if (shape == variable) {
    data = owned ? runtime.variable<Word>() : runtime.data(buffer_[0]);
  } else if (shape == vector) {
    data = owned ? runtime.vector<Word>(rows) : adopt(std::span(buffer_).first(rows));
  } else {
    data = owned ? runtime.matrix<Word>(rows, cols)
                 : adopt(MatrixView(buffer_.data(), rows, cols, ld));
  }
  const auto combine = [](Word a, Word b) { return a + b - identity; };
  std::visit([&](const auto& handle) { handle.reduce_with(identity, combine); }, data);
  pieces_.push_back(std::make_unique<Piece>(Piece{this, data, {model_.data(), rows, cols, ld}}));
  trace(owned ? "create" : "register", whole(), rows, "by", cols, "ld", ld);
  if (owned) note_unwritten(whole());
  for (std::size_t count = random.below(4); count > 0; --count) cut();
}

const Piece& Family::pick() {
  if (random_->one_in(focus_ ? 8 : 5)) return whole();
  for (;;)
    if (const Piece& piece = *random_->element_of(pieces_); in_focus(piece)) return piece;
}

bool Family::in_focus(const Piece& piece) const { return !focus_ || piece.cut == *focus_; }

std::size_t Family::index_of(const Piece& piece, std::size_t i, std::size_t j) const {
  return static_cast<std::size_t>(&piece.model(i, j) - model_.data());
}

void Family::for_each_index(const Piece& piece,
                            const std::function<void(std::size_t)>& visit) const {
  for (std::size_t j = 0; j < piece.model.cols; ++j)
    for (std::size_t i = 0; i < piece.model.rows; ++i) visit(index_of(piece, i, j));
}

bool Family::is_blank() const {
  return was_cleared_whole_ &&
         static_cast<std::size_t>(std::ranges::count(states_, State::unwritten)) ==
             whole().model.rows * whole().model.cols;
}

State Family::state(const Piece& piece) const {
  State worst = State::valid;
  for (std::size_t j = 0; focus_ && j < piece.model.cols; ++j)
    for (std::size_t i = 0; i < piece.model.rows; ++i)
      worst = std::max(worst, states_[index_of(piece, i, j)]);
  return worst;
}

void Family::set_state(const Piece& piece, State state) {
  for (std::size_t j = 0; j < piece.model.cols; ++j)
    std::fill_n(&states_[index_of(piece, 0, j)], piece.model.rows, state);
  if (state != State::valid && !(focus_ && in_focus(piece))) focus_ = piece.cut;
  if (this->state(whole()) == State::valid) focus_.reset();
}

bool Family::allows(const Piece& piece, Mode mode) const {
  if (mode == Mode::write || mode == Mode::scratch) return true;
  if (mode == Mode::reduce) return in_focus(piece) && state(piece) <= State::unwritten;
  return state(piece) <= State::poisoned;
}

bool Family::allows_together(const Piece& a, Mode a_mode, const Piece& b, Mode b_mode,
                             bool may_fail) const {
  if (&a == &b) return (a_mode == Mode::reduce) == (b_mode == Mode::reduce);
  if (a.cut == b.cut) return true;
  // The same cut, made twice, gives the same handles under two numbers.
  if (focus_ ||
      (a.model.data == b.model.data && (a_mode == Mode::reduce || b_mode == Mode::reduce)))
    return false;
  if (a_mode == Mode::scratch || b_mode == Mode::scratch) return true;
  return (a_mode == Mode::read && b_mode == Mode::read) || (!may_fail && apart(a, b));
}

void Family::note(const Piece& piece, Mode mode, bool succeeds) {
  if (mode == Mode::scratch) return;
  if (!succeeds) {
    if (mode != Mode::read || state(piece) == State::poisoned) set_state(piece, State::poisoned);
  } else if (mode == Mode::write) {
    set_state(piece, State::valid);
  } else if (mode == Mode::reduce && state(piece) == State::unwritten) {
    for (std::size_t j = 0; j < piece.model.cols; ++j)
      std::fill_n(&piece.model(0, j), piece.model.rows, identity);
    set_state(piece, State::valid);
  }
}

void Family::forget_poison(State then) {
  std::ranges::replace(states_, State::poisoned, buffer_.empty() ? then : State::unspecified);
}

void Family::hand_back() {
  if (!buffer_.empty()) std::ranges::replace(states_, State::unwritten, State::unspecified);
}

void Family::add_part(const Piece& parent, AnyData data, MatrixView<Word> model) {
  pieces_.push_back(std::make_unique<Piece>(Piece{this, std::move(data), model, &parent, cuts_}));
}

void Family::cut() {
  if (pieces_.size() >= max_pieces) return;
  const Piece& piece = pick();
  const auto* vector = std::get_if<Vector<Word>>(&piece.data);
  if (vector != nullptr && random_->one_in(3))
    cut_with_gaps(piece, *vector);
  else
    cut(piece);
}

void Family::cut_with_gaps(const Piece& piece, const Vector<Word>& vector) {
  const std::span<Word> all = vector.view();
  std::vector<std::span<Word>> views;
  for (std::size_t first = random_->below(all.size()); first < all.size();) {
    views.push_back(all.subspan(first, random_->between(1, all.size() - first)));
    first += views.back().size() + random_->below(4);
  }
  ++cuts_;
  for (const auto& part : vector.partition(views)) {
    const auto first = static_cast<std::size_t>(part.view().data() - all.data());
    add_part(piece, part, block(piece.model, first, 0, part.size(), 1));
  }
}

void Family::cut(const Piece& piece) {
  const MatrixView<Word> all = piece.model;
  ++cuts_;
  if (const auto* vector = std::get_if<Vector<Word>>(&piece.data)) {
    std::size_t first = 0;
    for (const auto& part :
         vector->split(random_->between(1, std::min<std::size_t>(all.rows, 5)))) {
      add_part(piece, part, block(all, first, 0, part.size(), 1));
      first += part.size();
    }
  } else if (const auto* matrix = std::get_if<Matrix<Word>>(&piece.data)) {
    const std::size_t rows = random_->between((all.rows + 2) / 3, all.rows);
    const std::size_t cols = random_->between((all.cols + 2) / 3, all.cols);
    const auto tiles = matrix->tile(rows, cols);
    for (std::size_t j = 0; j < tiles.cols(); ++j)
      for (std::size_t i = 0; i < tiles.rows(); ++i) {
        const auto& tile = tiles(i, j);
        add_part(piece, tile, block(all, i * rows, j * cols, tile.rows(), tile.cols()));
      }
  }
}

void Family::drop_a_cut() {
  const int doomed = random_->element_of(pieces_)->cut;
  const auto is_below = [&](const auto& piece) {
    return piece->parent != nullptr && piece->parent->cut == doomed;
  };
  if (doomed == 0 || focus_ || std::ranges::any_of(pieces_, is_below)) return;
  trace("drop cut", doomed, "of", whole());
  std::erase_if(pieces_, [&](const auto& piece) { return piece->cut == doomed; });
}

void Family::note_unwritten(const Piece& piece) {
  set_state(piece, State::unwritten);
  was_cleared_whole_ = piece.parent == nullptr;
  if (random_->one_in(2) || std::holds_alternative<Data<Word>>(piece.data)) return;
  cut(piece);
  focus_ = cuts_;
}

void Family::invalidate(const std::function<bool(const Piece&)>& is_allowed) {
  if (std::ranges::count(states_, State::poisoned) != 0) return;
  const Piece& piece = focus_ ? whole() : pick();
  if (!is_allowed(piece)) return;
  trace("invalidate", piece);
  std::visit([](const auto& handle) { handle.invalidate(); }, piece.data);
  note_unwritten(piece);
}

void Family::drop_all() {
  trace("drop", whole());
  while (!pieces_.empty()) {
    std::swap(random_->element_of(pieces_), pieces_.back());
    pieces_.pop_back();
  }
}

void Family::keep_to(const std::function<bool(const Piece&)>& is_here) {
  for_each_index(whole(), [&](std::size_t i) { is_elsewhere_[i] = true; });
  for (const auto& piece : pieces_)
    if (is_here(*piece)) for_each_index(*piece, [&](std::size_t i) { is_elsewhere_[i] = false; });
}

void Family::check_buffer() const {
  for (std::size_t i = 0; i < buffer_.size(); ++i)
    if (states_[i] == State::valid && buffer_[i] != model_[i] && !is_elsewhere_[i])
      require(false,
              (testing::Message() << "element " << i << " of " << this << " is wrong").GetString());
}

void Family::change_buffer() {
  for (std::size_t i = 0; i < buffer_.size(); ++i)
    if (random_->one_in(2)) buffer_[i] = model_[i] = random_->word();
}

void Family::change_model(const Piece& piece) {
  for_each_index(piece, [&](std::size_t i) { model_[i] = random_->word(); });
}

void Family::fill_buffer(const Piece& piece, bool correctly) {
  for_each_index(piece, [&](std::size_t i) { buffer_[i] = correctly ? model_[i] : ~model_[i]; });
}

}  // namespace plait::test

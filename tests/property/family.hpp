// The sequential model of one handle and all of its parts.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "property/random.hpp"
#include "support/testbed.hpp"

namespace plait::test {

/// Ends a random program when the runtime departs from the model.
void require(bool holds, const std::string& otherwise);

/// What the model knows about an element. A piece is in the last state that any element has.
enum class State : std::uint8_t {
  valid,
  poisoned,
  unwritten,
  unspecified,  ///< Nothing is promised until the next write.
};

class Family;

/// A handle: the whole, or a part at any depth.
struct Piece {
  Family* family;
  AnyData data;
  MatrixView<Word> model;
  const Piece* parent = nullptr;
  int cut = 0;  ///< The parts that one call made have the same number.
};

std::ostream& operator<<(std::ostream& out, const Piece& piece);

/// While some element is not valid, the family has a focus: one partition, to which the program
/// keeps until all is valid again, apart from using the whole. What becomes of half-written or
/// half-poisoned data in another partition is not specified.
class Family {
 public:
  enum class Kind : std::uint8_t {
    any,    ///< A variable, vector or matrix, registered or owned.
    tally,  ///< A registered variable.
    large,  ///< A vector or matrix of up to several pages.
  };
  using View = std::variant<std::span<Word>, MatrixView<Word>>;
  /// Takes the place of `Runtime::data` for vectors and matrices.
  using Registrar = std::function<AnyData(View)>;
  Family(Runtime& runtime, Random& random, Kind kind = Kind::any, const Registrar& registrar = {});

  [[nodiscard]] const Piece& whole() const { return *pieces_.front(); }
  [[nodiscard]] std::span<const std::unique_ptr<Piece>> pieces() const { return pieces_; }
  [[nodiscard]] bool is_registered() const { return !buffer_.empty(); }
  /// Whether no part has been written since the whole was made or invalidated.
  [[nodiscard]] bool is_blank() const;
  const Piece& pick();
  [[nodiscard]] State state(const Piece& piece) const;
  [[nodiscard]] bool allows(const Piece& piece, Mode mode) const;
  /// Whether one task may use both. If it `may_fail`, its outputs must fit into one focus.
  [[nodiscard]] bool allows_together(const Piece& a, Mode a_mode, const Piece& b, Mode b_mode,
                                     bool may_fail) const;

  /// Enters the effect of an access on the state. It precedes the effect on the values.
  void note(const Piece& piece, Mode mode, bool succeeds);
  /// A wait has reported the failures so far. What they hit in the runtime's memory is `then`.
  void forget_poison(State then = State::unwritten);
  /// A wait may have handed the buffer back to the program.
  void hand_back();

  void cut();
  void drop_a_cut();
  void invalidate(const std::function<bool(const Piece&)>& is_allowed);
  void drop_all();

  /// In a cluster: from here on `check_buffer` looks only at these pieces.
  void keep_to(const std::function<bool(const Piece&)>& is_here);

  /// These need the buffer to be the program's.
  void check_buffer() const;
  void change_buffer();
  /// Gives the piece new values in the model alone.
  void change_model(const Piece& piece);
  /// Makes the piece's memory equal to the model, or differ from it in every element.
  void fill_buffer(const Piece& piece, bool correctly);

 private:
  [[nodiscard]] bool in_focus(const Piece& piece) const;
  [[nodiscard]] std::size_t index_of(const Piece& piece, std::size_t i, std::size_t j) const;
  void for_each_index(const Piece& piece, const std::function<void(std::size_t)>& visit) const;
  void set_state(const Piece& piece, State state);
  void add_part(const Piece& parent, AnyData data, MatrixView<Word> model);
  void cut(const Piece& piece);
  void cut_with_gaps(const Piece& piece, const Vector<Word>& vector);
  void note_unwritten(const Piece& piece);

  Random* random_;
  Values buffer_;  ///< Empty if the runtime owns the data.
  Values model_;   ///< Laid out like the buffer, with the gaps between columns.
  std::vector<State> states_;
  std::vector<bool> is_elsewhere_;
  std::vector<std::unique_ptr<Piece>> pieces_;
  int cuts_ = 0;
  bool was_cleared_whole_ = false;
  std::optional<int> focus_;
};

}  // namespace plait::test

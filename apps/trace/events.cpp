#include "trace/events.hpp"

#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <charconv>
#include <cmath>
#include <string_view>

#include "trace/input.hpp"

// The parser then keeps the stream in registers.
template <>
struct rapidjson::StreamTraits<plait::trace::Cursor> {
  enum { copyOptimization = 1 };
};

namespace plait::trace {
namespace {

using namespace std::string_view_literals;

constexpr std::array number_keys{"pid"sv,       "tid"sv,    "ts"sv,        "dur"sv, "id"sv,
                                 "submitted"sv, "by"sv,     "bytes"sv,     "key"sv, "rank"sv,
                                 "ranks"sv,     "slices"sv, "sort_index"sv};
constexpr std::array text_keys{"ph"sv, "cat"sv, "name"sv, "name"sv, "kind"sv, "device"sv};
static_assert(number_keys.size() == Event::number_count && text_keys.size() == Event::text_count);

bool is_whole(double number) {
  return number >= 0 && number < 0x1p53 && number == std::floor(number);
}

/// Fills an Event from RapidJSON's calls, and skips what it does not know.
class Handler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Handler> {
 public:
  explicit Handler(const std::function<void(const Event&)>& take) : take_(take) {}

  bool Key(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    const std::string_view key(text, size);
    if (unknown_ != 0) return true;
    number_ = text_ = unused;
    if (in_ == In::event) {
      find<0, Event::id>(number_keys, key, number_) || find<0, Event::label>(text_keys, key, text_);
    } else if (in_ == In::args) {
      find<Event::id, Event::number_count>(number_keys, key, number_) ||
          find<Event::label, Event::text_count>(text_keys, key, text_);
    } else {
      outer_key_ = key;
    }
    opens_ = key == (in_ == In::event ? "args"sv : "after"sv);
    return true;
  }

  bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    if (unknown_ != 0) return true;
    if (in_ == In::after) return Default();
    if (text_ != unused) event_.texts[text_].assign(text, size);
    if (in_ != In::header) return true;
    if (outer_key_ == "format") is_plaits = std::string_view(text, size) == "plait-trace";
    if (outer_key_ == "origin") std::from_chars(text, text + size, origin);
    return true;
  }

  bool Double(double number) {
    if (unknown_ != 0) return true;
    if (in_ == In::after) {
      if (!is_whole(number)) return Default();
      event_.after.push_back(static_cast<std::uint64_t>(number));
    } else if (number_ != unused) {
      event_.numbers[number_] = number;
      event_.present |= 1U << number_;
    } else if (in_ == In::header && outer_key_ == "version") {
      version = number;
    }
    return true;
  }
  bool Int(int number) { return Double(number); }
  bool Uint(unsigned number) { return Double(number); }
  bool Int64(std::int64_t number) { return Double(static_cast<double>(number)); }
  bool Uint64(std::uint64_t number) { return Double(static_cast<double>(number)); }
  [[nodiscard]] bool Default() const {
    if (unknown_ == 0 && in_ == In::after) throw Damage("'after' is not a list of ids");
    return true;
  }

  bool StartObject() {
    if (in_ == In::events && unknown_ == 0) {
      event_.present = 0;
      event_.after.clear();
      for (std::string& text : event_.texts) text.clear();
    }
    return enter(in_ == In::nothing                             ? In::file
                 : in_ == In::file && outer_key_ == "otherData" ? In::header
                 : in_ == In::events                            ? In::event
                 : in_ == In::event && opens_                   ? In::args
                                                                : In::nothing);
  }
  bool StartArray() {
    if (in_ == In::nothing) return false;
    return enter(in_ == In::file && outer_key_ == "traceEvents" ? In::events
                 : in_ == In::args && opens_                    ? In::after
                                                                : In::nothing);
  }
  bool EndArray(rapidjson::SizeType count) { return EndObject(count); }
  bool EndObject(rapidjson::SizeType /*count*/) {
    number_ = text_ = unused;
    if (unknown_ != 0) return --unknown_, true;
    if (in_ == In::event) take_(event_);
    if (in_ == In::header && (!is_plaits || version != format_version)) return false;
    in_ = in_ == In::header ? In::file : static_cast<In>(static_cast<int>(in_) - 1);
    return true;
  }

  bool is_plaits = false;
  double version = 0;
  std::uint64_t origin = 0;

 private:
  /// Up to `after`, each lies within the one before.
  enum class In : std::uint8_t { nothing, file, events, event, args, after, header };
  static constexpr std::size_t unused = ~std::size_t{0};
  static constexpr int deepest = 64;

  template <std::size_t First, std::size_t Last, class Keys>
  static bool find(const Keys& keys, std::string_view key, std::size_t& index) {
#pragma GCC unroll 16
    for (std::size_t i = First; i < Last; ++i)
      if (keys[i] == key) return index = i, true;
    return false;
  }

  bool enter(In inner) {
    number_ = text_ = unused;
    if (unknown_ == 0 && inner != In::nothing)
      in_ = inner;
    else if (Default() && ++unknown_ > deepest)
      throw Damage("its JSON is nested too deeply");
    return true;
  }

  const std::function<void(const Event&)>& take_;
  Event event_;
  In in_ = In::nothing;
  int unknown_ = 0;  ///< Open brackets of a value that is being skipped.
  std::string outer_key_;

  // What the last key stands for.
  std::size_t number_ = unused;
  std::size_t text_ = unused;
  bool opens_ = false;
};

[[noreturn]] void refuse(Event::Number which, const char* what) {
  throw Damage("an event's '" + std::string(number_keys[which]) + "' is missing, or is no " + what);
}

}  // namespace

std::uint64_t Event::whole(Number which) const {
  if (!has(which) || !is_whole(numbers[which])) refuse(which, "whole number");
  return static_cast<std::uint64_t>(numbers[which]);
}

// The limit is three years, and keeps sums of times far from overflow.
std::int64_t Event::nanoseconds(Number which) const {
  if (!has(which) || numbers[which] < 0 || numbers[which] >= 1e14) refuse(which, "time");
  return std::llround(numbers[which] * 1000);
}

std::int64_t read_events(const std::string& path, const std::function<void(const Event&)>& take) {
  Input file(path);
  Cursor input(file);
  constexpr std::string_view usual = R"({"otherData":{"format":"plait-trace")";
  const bool starts_as_usual = usual.starts_with(input.ahead().substr(0, usual.size()));
  if (input.has_ended()) throw std::runtime_error(tool::input_name(path) + ": the file is empty");
  Handler handler(take);
  std::string why;
  try {
    rapidjson::Reader reader;
    if (const auto result = reader.Parse<rapidjson::kParseValidateEncodingFlag>(input, handler);
        result.IsError())
      why = rapidjson::GetParseError_En(result.Code());
    else if (!input.has_ended())
      why = "something follows its end";
  } catch (const Damage& damage) {
    why = damage.what();
  }

  const std::string where = "byte " + std::to_string(input.Tell());
  if (input.has_ended() && !why.empty() && (starts_as_usual || handler.is_plaits))
    why = "the trace is cut off after " + where;
  else if (!handler.is_plaits)
    why = "this is not a Plait trace; a program writes one under PLAIT_TRACE=FILE";
  else if (handler.version > format_version)
    why = "the trace is of a later format than version " + std::to_string(format_version) +
          ", and needs a newer plait-trace";
  else if (handler.version != format_version)
    why = "the trace is damaged: it has no version";
  else if (!why.empty())
    why = "the trace is damaged at " + where + ": " + why;
  if (!why.empty()) throw std::runtime_error(tool::input_name(path) + ": " + why);
  return static_cast<std::int64_t>(handler.origin % (std::uint64_t{1} << 62));
}

}  // namespace plait::trace

#include "snake/image/encoding.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

namespace plait::snake {
namespace {

/// Every `step`th sample of a plane, from the sample `first` on.
struct Channel {
  const std::uint8_t* plane;
  std::size_t first;
  std::size_t step;
};

struct BigEndian {
  std::uint8_t high, low;
  explicit operator std::uint16_t() const { return static_cast<std::uint16_t>(high << 8 | low); }
};

struct Half {
  std::uint16_t bits;
  explicit operator double() const {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    if (exponent == 31) return std::numeric_limits<double>::quiet_NaN();
    const auto units = std::int64_t{fraction + (exponent > 0 ? 1024 : 0)} << std::max(exponent, 1);
    return static_cast<double>(bits >> 15 != 0 ? -units : units) * 0x1p-25;
  }
};

template <class Stored, class Value>
void gather(const Channel from, std::span<Value> to) {
  const auto at = [&](std::size_t index) {
    Stored sample;
    std::memcpy(&sample, from.plane + (from.first + index) * sizeof sample, sizeof sample);
    return static_cast<Value>(sample);  // NOLINT(bugprone-signed-char-misuse): it is a number.
  };
  // Only a constant step lets the compiler use vectors.
  if (from.step == 1)
    for (std::size_t i = 0; i < to.size(); ++i) to[i] = at(i);
  else
    for (std::size_t i = 0; i < to.size(); ++i) to[i] = at(i * from.step);
}

void gather_packed(const Channel from, unsigned bits, std::span<std::uint16_t> to) {
  for (std::size_t i = 0; i < to.size(); ++i) {
    const std::size_t start = (from.first + i * from.step) * bits;
    const std::size_t stop = start + bits;
    std::uint32_t window = 0;
    for (std::size_t byte = start / 8; byte * 8 < stop; ++byte)
      window = window << 8 | from.plane[byte];
    to[i] = static_cast<std::uint16_t>(window >> (-stop % 8) & ((1U << bits) - 1));
  }
}

void load(const Encoding& encoding, Channel from, std::span<std::uint16_t> to) {
  if (encoding.bits == 8) return gather<std::uint8_t>(from, to);
  if (encoding.bits != 16) return gather_packed(from, encoding.bits, to);
  return encoding.big_endian ? gather<BigEndian>(from, to) : gather<std::uint16_t>(from, to);
}

void load(const Encoding& encoding, Channel from, std::span<double> to) {
  const bool real = encoding.number == Number::real;
  const bool natural = encoding.number == Number::natural;
  switch (encoding.bits) {
    case 8:
      return gather<std::int8_t>(from, to);
    case 16:
      return real ? gather<Half>(from, to) : gather<std::int16_t>(from, to);
    case 32:
      if (real) return gather<float>(from, to);
      return natural ? gather<std::uint32_t>(from, to) : gather<std::int32_t>(from, to);
    default:
      if (real) return gather<double>(from, to);
      return natural ? gather<std::uint64_t>(from, to) : gather<std::int64_t>(from, to);
  }
}

/// The value that stands for white, full ink or full opacity.
double full_scale(const Encoding& encoding) {
  if (encoding.number == Number::real) return 1;
  const int bits = static_cast<int>(encoding.bits) - (encoding.number == Number::integer ? 1 : 0);
  return std::ldexp(1.0, bits) - 1;
}

std::uint16_t weigh(std::uint16_t red, std::uint16_t green, std::uint16_t blue) {
  return luminance(red, green, blue);
}
double weigh(double red, double green, double blue) {
  return green + 0.299 * (red - green) + 0.114 * (blue - green);
}

/// a * b / c, for a result within the full scale.
std::uint16_t rescale(std::uint16_t a, std::uint16_t b, std::uint16_t c) {
  return static_cast<std::uint16_t>((std::uint32_t{a} * b + c / 2U) / c);
}
double rescale(double a, double b, double c) { return a * b / c; }

template <class Value>
using Channels = std::array<std::array<Value, longest_run>, 4>;

template <class Value>
void mix(const Encoding& encoding, Channels<Value>& channels, std::span<Value> grey) {
  const auto full = static_cast<Value>(full_scale(encoding));
  const auto &a = channels[0], &b = channels[1], &c = channels[2], &d = channels[3];
  const auto each = [&](auto value_at) {
    for (std::size_t i = 0; i < grey.size(); ++i) grey[i] = static_cast<Value>(value_at(i));
  };
  switch (encoding.colour) {
    case Colour::grey:
      return each([&](std::size_t i) { return a[i]; });
    case Colour::inverted_grey:
      return each([&](std::size_t i) { return full - a[i]; });
    case Colour::palette:
      return each([&](std::size_t i) { return encoding.palette[static_cast<std::size_t>(a[i])]; });
    case Colour::rgb:
      return each([&](std::size_t i) { return weigh(a[i], b[i], c[i]); });
    case Colour::complex:
      return each([&](std::size_t i) { return a[i] * a[i] + b[i] * b[i]; });
    case Colour::cmyk:
      for (auto& ink : channels)
        for (Value& value : std::span(ink).first(grey.size())) value = full - value;
      [[fallthrough]];
    case Colour::inverted_cmyk:
      return each([&](std::size_t i) { return rescale(weigh(a[i], b[i], c[i]), d[i], full); });
  }
}

template <class Value>
void convert(const Encoding& encoding, const Planes& row, std::size_t first,
             std::span<Value> grey) {
  constexpr bool narrow = std::is_integral_v<Value>;
  constexpr Value ignored = narrow ? Levels::ignored : std::numeric_limits<Value>::quiet_NaN();
  if (row[0] == nullptr) return std::fill(grey.begin(), grey.end(), ignored);
  const auto channel = [&](std::size_t index, std::size_t plane) {
    return encoding.planar ? Channel{row[plane], first, 1}
                           : Channel{row[0], first * encoding.channels + index, encoding.channels};
  };
  const bool masked = encoding.alpha || encoding.no_data;
  if (encoding.colour == Colour::grey && !masked) return load(encoding, channel(0, 0), grey);

  const std::size_t count = grey.size();
  const unsigned colours = encoding.colour_channels();
  Channels<Value> channels;
  for (unsigned c = 0; c < colours; ++c)
    load(encoding, channel(c, c), std::span(channels[c]).first(count));

  std::array<bool, longest_run> absent;
  if (masked) std::fill_n(absent.begin(), count, encoding.no_data.has_value());
  for (unsigned c = 0; encoding.no_data && c < colours; ++c) {
    const auto marker = static_cast<Value>((*encoding.no_data)[c]);
    for (std::size_t i = 0; i < count; ++i) absent[i] &= channels[c][i] == marker;
  }

  mix(encoding, channels, grey);

  if (encoding.alpha) {
    const auto alpha = std::span(channels[0]).first(count);
    load(encoding, channel(*encoding.alpha, alpha_plane), alpha);
    for (std::size_t i = 0; i < count; ++i) absent[i] |= alpha[i] == 0;
    const auto full = static_cast<Value>(full_scale(encoding));
    for (std::size_t i = 0; encoding.premultiplied && i < count; ++i)
      if (alpha[i] != 0 && alpha[i] != full)
        grey[i] = rescale(narrow ? std::min(grey[i], alpha[i]) : grey[i], full, alpha[i]);
  }
  for (std::size_t i = 0; masked && i < count; ++i) {
    const Value kept = narrow ? std::min<Value>(grey[i], Levels::ignored - 1) : grey[i];
    grey[i] = absent[i] ? ignored : kept;
  }
}

}  // namespace

unsigned Encoding::colour_channels() const {
  switch (colour) {
    case Colour::complex:
      return 2;
    case Colour::rgb:
      return 3;
    case Colour::cmyk:
    case Colour::inverted_cmyk:
      return 4;
    default:
      return 1;
  }
}

void Encoding::set_no_data(double value) {
  if (number == Number::real && bits == 32) value = static_cast<float>(value);
  if (narrow() && value != std::floor(std::clamp(value, 0.0, 65535.0))) return;
  no_data = {value, colour == Colour::complex ? 0 : value, value, value};
}

bool Encoding::can_ignore() const {
  return alpha || no_data || !narrow() || std::ranges::count(palette, Levels::ignored) > 0;
}

void to_grey(const Encoding& encoding, const Planes& row, std::size_t first,
             std::span<std::uint16_t> grey) {
  convert(encoding, row, first, grey);
}

void to_grey(const Encoding& encoding, const Planes& row, std::size_t first,
             std::span<double> grey) {
  convert(encoding, row, first, grey);
  // The logarithm of nothing gives infinities, and programs fill gaps with the largest numbers of
  // the type, often without declaring it. Neither is a measurement.
  const double too_large = encoding.bits <= 32 ? 3.4e38 : 1e300;
  for (double& value : grey)
    value = std::abs(value) < too_large ? value : std::numeric_limits<double>::quiet_NaN();
}

}  // namespace plait::snake

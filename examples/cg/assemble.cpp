#include "assemble.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace cg {
namespace {

bool precedes(const Entry& a, const Entry& b) {
  return std::pair(a.row, a.column) < std::pair(b.row, b.column);
}

Entry mirrored(Entry entry) {
  std::swap(entry.row, entry.column);
  return entry;
}

/// The entry at the mirror image of a position, if any. The entries are in order.
const Entry* opposite(const Listing& listing, const Entry& entry) {
  const auto [first, last] =
      std::equal_range(listing.entries.begin(), listing.entries.end(), mirrored(entry), precedes);
  return first == last ? nullptr : &*first;
}

std::string position(const Entry& entry) {
  return fmt::format("({}, {})", entry.row + 1, entry.column + 1);
}

/// Also puts the entries in order.
void sum_repeats(Listing& listing) {
  auto& entries = listing.entries;
  std::stable_sort(entries.begin(), entries.end(), precedes);
  std::size_t kept = 0;
  for (const Entry& entry : entries) {
    if (kept == 0 || precedes(entries[kept - 1], entry))
      entries[kept++] = entry;
    else if (!std::isfinite(entries[kept - 1].value += entry.value))
      throw FileError(listing.name, entry.line,
                      "the sum of the entries " + position(entry) + " overflows");
  }
  entries.resize(kept);
}

void mirror(Listing& listing) {
  std::vector<Entry> images;
  for (const Entry& entry : listing.entries) {
    if (entry.row == entry.column) continue;
    if (const Entry* other = opposite(listing, entry))
      throw FileError(listing.name, entry.line,
                      fmt::format("{} repeats {} of line {}; list one triangle, or declare the "
                                  "matrix 'general'",
                                  position(entry), position(*other), other->line));
    images.push_back(mirrored(entry));
  }
  listing.entries.insert(listing.entries.end(), images.begin(), images.end());
  std::sort(listing.entries.begin(), listing.entries.end(), precedes);
}

std::vector<double> positive_diagonal(const Listing& listing) {
  std::vector<double> diagonal;
  for (const Entry& entry : listing.entries) {
    if (entry.row != entry.column || std::cmp_not_equal(entry.row, diagonal.size())) continue;
    if (entry.value <= 0)
      throw FileError(listing.name, entry.line,
                      fmt::format("the matrix is not positive definite: {} is {}", position(entry),
                                  entry.value));
    diagonal.push_back(entry.value);
  }
  if (diagonal.size() < listing.rows)
    throw FileError(listing.name, listing.size_line,
                    fmt::format("the matrix is not positive definite: it has no entry ({0}, {0})",
                                diagonal.size() + 1));
  return diagonal;
}

/// Allows for rounding in the program that wrote the file, relative to the diagonal.
void check_symmetry(const Listing& listing, const std::vector<double>& diagonal) {
  for (const Entry& entry : listing.entries) {
    const Entry* other = opposite(listing, entry);
    const double image = other == nullptr ? 0 : other->value;
    if (std::abs(entry.value - image) >
        1e-12 * std::sqrt(diagonal[entry.row]) * std::sqrt(diagonal[entry.column]))
      throw FileError(listing.name, entry.line,
                      fmt::format("the matrix is not symmetric: {} is {}, but {} is {}",
                                  position(entry), entry.value, position(mirrored(entry)), image));
  }
}

}  // namespace

SparseMatrix assemble(Listing listing) {
  sum_repeats(listing);
  const std::vector<double> diagonal = positive_diagonal(listing);
  if (listing.symmetric)
    mirror(listing);
  else
    check_symmetry(listing, diagonal);

  // The diagonal leaves no row empty.
  SparseMatrix a;
  for (const Entry& entry : listing.entries) {
    if (std::cmp_not_equal(entry.row, a.rows())) a.end_row();
    a.add(entry.column, entry.value);
  }
  a.end_row();
  return a;
}

}  // namespace cg

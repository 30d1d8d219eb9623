#pragma once

namespace bench {

/// A missed target is reported and never fails the program: only a wrong result does.
constexpr const char* verdict(bool met) { return met ? "met" : "missed"; }

}  // namespace bench

#pragma once

#include <compare>
#include <cstdint>
#include <limits>

namespace headroom::sim {

// A memory size. The unit is part of the type, because HTCondor uses both KiB and MiB.
template <int kBytesPerUnit>
struct Memory {
  int64_t count = 0;

  // Exceeds any real size, but a sum over a node's jobs does not overflow.
  static constexpr Memory unlimited() { return {int64_t{1} << 44}; }

  constexpr auto operator<=>(const Memory&) const = default;
  constexpr Memory operator+(Memory other) const { return {count + other.count}; }
  constexpr Memory operator-(Memory other) const { return {count - other.count}; }
  constexpr Memory operator*(int64_t factor) const { return {count * factor}; }
  constexpr Memory operator/(int64_t divisor) const { return {count / divisor}; }
  constexpr Memory& operator+=(Memory other) { return *this = *this + other; }
  constexpr Memory& operator-=(Memory other) { return *this = *this - other; }
  constexpr double to_double() const { return static_cast<double>(count); }
  constexpr Memory scale_by(double factor) const { return {round_to_nearest(to_double() * factor)}; }

 private:
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): sizes are non-negative; llround is not inlined.
  static constexpr int64_t round_to_nearest(double amount) { return static_cast<int64_t>(amount + 0.5); }
};

using Kib = Memory<1 << 10>;
using Mib = Memory<1 << 20>;

constexpr Kib to_kib(Mib amount) { return {amount.count * 1024}; }
constexpr Mib floor_mib(Kib amount) { return {amount.count / 1024}; }
constexpr Mib ceil_mib(Kib amount) { return {(amount.count + 1023) / 1024}; }
constexpr double to_real_mib(Kib amount) { return amount.to_double() / 1024; }

// Rounds up, so that a size above a limit remains above it.
constexpr Kib mib_to_kib(double mib) {
  const auto truncated = static_cast<int64_t>(mib * 1024);
  return {truncated + (static_cast<double>(truncated) < mib * 1024 ? 1 : 0)};
}

// The part of `amount` above `threshold`.
constexpr Kib get_excess(Kib amount, Kib threshold) {
  return amount > threshold ? amount - threshold : Kib{};
}

}  // namespace headroom::sim

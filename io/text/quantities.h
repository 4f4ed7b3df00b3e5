#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sim/clock.h"
#include "sim/units.h"

namespace headroom::io {

// Each parser returns nullopt for invalid `text`.

// A finite number with a decimal point.
std::optional<double> parse_number(std::string_view text);

// `2000`, `1.5 GB`, `2GiB`: units are powers of 1024, and `default_unit_mib` applies without a suffix.
std::optional<double> parse_mib(std::string_view text, double default_unit_mib = 1);

// `90`, `4h`, `1h 30min`, `30 days`, `01:30:00`; at most kMaxDuration.
constexpr sim::Duration kMaxDuration = std::chrono::hours(24 * 365 * 120);
std::optional<sim::Duration> parse_duration(std::string_view text);

// Formats `duration` for display, as in `45 s` or `3.2 h`.
std::string format_duration(sim::Duration duration);

}  // namespace headroom::io

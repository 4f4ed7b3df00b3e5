#pragma once

#include <source_location>
#include <stdexcept>
#include <string>

namespace headroom::sim {

#ifdef HEADROOM_ASSERTIONS
constexpr bool kAssertionsEnabled = true;
#else
constexpr bool kAssertionsEnabled = false;
#endif

// Throws std::logic_error, naming the source location, unless `condition` is true.
inline void check_condition(bool condition, const char* text,
                            std::source_location location = std::source_location::current()) {
  if (!condition) [[unlikely]]
    throw std::logic_error(std::string(location.file_name()) + ":" + std::to_string(location.line()) +
                           ": assertion failed: " + text);
}

}  // namespace headroom::sim

// Evaluated in every build. For invariant checkers, which only builds with assertions call.
#define HEADROOM_CHECK(...) ::headroom::sim::check_condition(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__)

// Evaluated only if HEADROOM_ASSERTIONS is defined. Otherwise it is type-checked and generates no code.
#define HEADROOM_ASSERT(...) (::headroom::sim::kAssertionsEnabled ? HEADROOM_CHECK(__VA_ARGS__) : void())

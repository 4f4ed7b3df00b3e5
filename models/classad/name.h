#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace headroom::classad {

// The case-insensitive hash of an attribute name, computed when an expression is compiled. Ads can `switch`
// on it, and threads need no shared symbol table.
using Name = uint64_t;

constexpr Name hash_name(std::string_view text) {
  Name hash = 0xcbf29ce484222325;
  for (const char character : text) {
    const int lower = character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character;
    hash = (hash ^ static_cast<uint8_t>(lower)) * 0x100000001b3;
  }
  return hash;
}

inline namespace literals {
constexpr Name operator""_name(const char* text, size_t size) { return hash_name({text, size}); }
}  // namespace literals

}  // namespace headroom::classad

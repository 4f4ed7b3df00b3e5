#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace headroom::io {

inline std::string_view trim(std::string_view text) {
  const auto is_whitespace = [](char character) {
    return character == ' ' || (character >= '\t' && character <= '\r');
  };
  while (!text.empty() && is_whitespace(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_whitespace(text.back())) text.remove_suffix(1);
  return text;
}

std::string to_upper(std::string_view text);
std::string to_lower(std::string_view text);

// Splits `text` at any of `separators`, and returns the trimmed, non-empty parts.
std::vector<std::string> split(std::string_view text, std::string_view separators);

// Case-insensitive Damerau-Levenshtein distance between `a` and `b`.
size_t compute_edit_distance(std::string_view a, std::string_view b);

// Whether the edit distance is at most `max_distance`. Returns early for dissimilar words.
bool is_within_edit_distance(std::string_view a, std::string_view b, int max_distance);

// Returns "; did you mean `x`?" for the closest of `candidates`, or an empty string if none is close.
std::string format_suggestion(std::string_view word, std::span<const std::string> candidates);

}  // namespace headroom::io

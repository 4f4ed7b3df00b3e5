#include "io/text/text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <bitset>
#include <numeric>
#include <utility>

namespace headroom::io {

std::string to_upper(std::string_view text) { return absl::AsciiStrToUpper({text.data(), text.size()}); }
std::string to_lower(std::string_view text) { return absl::AsciiStrToLower({text.data(), text.size()}); }

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts =
      absl::StrSplit(absl::string_view(text.data(), text.size()),
                     absl::ByAnyChar({separators.data(), separators.size()}), absl::SkipWhitespace());
  for (std::string& part : parts) absl::StripAsciiWhitespace(&part);
  return parts;
}

size_t compute_edit_distance(std::string_view a, std::string_view b) {
  constexpr size_t kMaxWordLength = 200;
  const std::string x = to_lower(a.substr(0, kMaxWordLength)), y = to_lower(b.substr(0, kMaxWordLength));
  std::vector<size_t> older(y.size() + 1), previous(y.size() + 1), row(y.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= x.size(); ++i) {
    older = std::exchange(previous, row);
    row[0] = i;
    for (size_t j = 1; j <= y.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (x[i - 1] == y[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && x[i - 1] == y[j - 2] && x[i - 2] == y[j - 1])
        row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

bool is_within_edit_distance(std::string_view a, std::string_view b, int max_distance) {
  if (std::abs(std::ssize(a) - std::ssize(b)) > max_distance) return false;
  // Each edit introduces at most one new character.
  std::bitset<256> characters;
  for (const unsigned char character : b) characters[absl::ascii_tolower(character) & 0xff] = true;
  const auto is_new = [&](unsigned char character) {
    return !characters[absl::ascii_tolower(character) & 0xff];
  };
  return std::ranges::count_if(a, is_new) <= max_distance &&
         std::cmp_less_equal(compute_edit_distance(a, b), max_distance);
}

std::string format_suggestion(std::string_view word, std::span<const std::string> candidates) {
  // A substring match counts as an edit distance of at most 2.
  const auto distance = [&](const std::string& candidate) {
    const bool is_substring = candidate.contains(word) || word.contains(candidate);
    return std::min(compute_edit_distance(word, candidate), is_substring ? size_t{2} : SIZE_MAX);
  };
  const auto nearest = std::ranges::min_element(candidates, {}, distance);
  if (nearest == candidates.end() || distance(*nearest) > std::max<size_t>(2, word.size() / 2)) return "";
  return "; did you mean `" + *nearest + "`?";
}

}  // namespace headroom::io

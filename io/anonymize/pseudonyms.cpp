#include "io/anonymize/pseudonyms.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/text/text.h"

namespace headroom::io {
namespace {

// The stem of a word in mixed case. `variant` counts the word's spellings that start in the same case.
std::string get_mixed_case_stem(bool is_capitalized, size_t variant) {
  constexpr const char* kCapitalized[] = {"Name", "NAme", "NaMe", "NamE", "NAMe", "NAmE", "NaME"};
  constexpr const char* kUncapitalized[] = {"nAme", "naMe", "namE", "nAMe", "nAmE", "naME", "nAME"};
  constexpr size_t kStemCount = std::size(kCapitalized);
  return (is_capitalized ? kCapitalized : kUncapitalized)[variant % kStemCount] +
         std::string(variant / kStemCount, 'x');
}

}  // namespace

std::string Pseudonyms::replace_words(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const size_t length = std::ranges::find_if_not(text, is_word_character) - text.begin();
    result += length == 0 ? std::string(1, text[0])
                          : replace_word(text.substr(0, length), text.substr(length).starts_with('_'));
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return result;
}

std::string Pseudonyms::replace_word(std::string_view word, bool precedes_underscore) {
  Entry& entry = entries_.try_emplace(to_lower(word), std::to_string(entries_.size() + 1)).first->second;
  entry.precedes_underscore |= precedes_underscore;
  const bool has_upper = std::ranges::any_of(word, absl::ascii_isupper),
             has_lower = std::ranges::any_of(word, absl::ascii_islower);
  std::string stem = has_upper ? "NAME" : "name";
  if (has_upper && has_lower) {
    std::vector<std::string>& spellings = entry.mixed_case_spellings;
    if (!std::ranges::contains(spellings, word)) spellings.emplace_back(word);
    const auto has_same_initial = [&](const std::string& other) { return other[0] == word[0]; };
    stem = get_mixed_case_stem(
        absl::ascii_isupper(word[0]),
        std::count_if(spellings.begin(), std::ranges::find(spellings, word), has_same_initial));
  }
  if (!absl::ascii_isdigit(word[0])) return stem + entry.index;
  // The leading zero sorts before letters, and makes jobs.csv read the cell as a string.
  return "0" + entry.index + (has_upper || has_lower ? stem : "");
}

void Pseudonyms::renumber_in_sort_order() {
  const size_t width = std::to_string(entries_.size()).size();
  size_t index = 0;
  // `cms2` sorts before `cms_x` but after `cms`, so its index must extend the index of `cms`.
  std::vector<const decltype(entries_)::value_type*> prefixes;
  for (auto& item : entries_) {
    auto& [word, entry] = item;
    while (!prefixes.empty() &&
           !(word.starts_with(prefixes.back()->first) && word[prefixes.back()->first.size()] < '_'))
      prefixes.pop_back();
    entry.index =
        fmt::format("{}{:0{}}", prefixes.empty() ? "" : prefixes.back()->second.index, ++index, width);
    if (entry.precedes_underscore) prefixes.push_back(&item);
  }
}

}  // namespace headroom::io

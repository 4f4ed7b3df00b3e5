#include "io/anonymize/patterns.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "io/anonymize/pseudonyms.h"
#include "io/text/text.h"

namespace headroom::io {
namespace {

using SubjectIterator = std::map<std::string, bool>::const_iterator;

// The keys in the range share their first `depth` characters. Returns nullopt if none is selected.
std::optional<std::string> build_trie_pattern(SubjectIterator begin, SubjectIterator end, size_t depth) {
  const auto is_selected = [](const auto& subject) { return subject.second; };
  if (std::none_of(begin, end, is_selected)) return std::nullopt;
  if (std::all_of(begin, end, is_selected)) return "";
  const std::string& first = begin->first;
  const size_t shared_length = std::ranges::mismatch(first, std::prev(end)->first).in1 - first.begin();
  const std::string prefix = escape_for_pattern(first.substr(depth, shared_length - depth));
  std::vector<std::string> branches;
  if (first.size() == shared_length && begin++->second) branches.emplace_back("$");
  while (begin != end) {
    const char character = begin->first[shared_length];
    const auto branch_end = std::find_if(
        begin, end, [&](const auto& subject) { return subject.first[shared_length] != character; });
    if (const auto rest = build_trie_pattern(begin, branch_end, shared_length + 1))
      branches.push_back(escape_for_pattern({&character, 1}) + *rest);
    begin = branch_end;
  }
  return prefix + (branches.size() == 1 ? branches[0] : fmt::format("(?:{})", fmt::join(branches, "|")));
}

// Such as `[0-9]`, `[^a-z_]` or `[Mm]`, which spell nothing.
bool is_generic_class(std::string_view members) {
  std::string characters = absl::StrReplaceAll(
      to_lower(members), {{"a-z", ""}, {"0-9", ""}, {"1-9", ""}, {"\\d", ""}, {"\\w", ""}, {"\\s", ""}});
  std::erase_if(characters, std::not_fn(is_word_character));
  return characters.size() <= 1 || (characters.size() == 2 && characters[0] == characters[1]);
}

// The length of the syntax at the start of `pattern`, or 0 if it starts with a literal word.
size_t get_syntax_length(std::string_view pattern) {
  const auto get_length_if_closed = [&](size_t begin, std::string_view allowed, std::string_view closers) {
    const size_t end = pattern.find_first_not_of(allowed, begin);
    return end < pattern.size() && closers.contains(pattern[end]) ? end + 1 : 1;
  };
  if (pattern.starts_with('\\')) return std::min<size_t>(2, pattern.size());
  if (pattern.starts_with('{')) return get_length_if_closed(1, "0123456789,", "}");
  if (pattern.starts_with("(?")) return get_length_if_closed(2, "imsx-", ":)");
  if (const size_t end = pattern.starts_with('[') ? pattern.find(']') : std::string_view::npos;
      end != std::string_view::npos && is_generic_class(pattern.substr(0, end)))
    return end + 1;
  return is_word_character(pattern[0]) ? 0 : 1;
}

}  // namespace

std::string build_selecting_pattern(const std::map<std::string, bool>& is_selected) {
  return "^" + build_trie_pattern(is_selected.begin(), is_selected.end(), 0).value_or("(?!)");
}

std::string escape_for_pattern(std::string_view text) {
  std::string pattern;
  for (const unsigned char character : text)
    pattern += absl::ascii_isalnum(character) || std::string_view("_@-/").contains(character)
                   ? std::string(1, static_cast<char>(character))
               : character == '.' ? "[.]"
                                  : fmt::format("\\x{:02x}", character);
  return pattern;
}

std::string replace_pattern_words(std::string_view pattern,
                                  const std::function<std::string(std::string_view)>& replace_word) {
  std::string result;
  while (!pattern.empty()) {
    size_t length = get_syntax_length(pattern);
    if (length > 0) {
      result += pattern.substr(0, length);
    } else {
      length = std::ranges::find_if_not(pattern, is_word_character) - pattern.begin();
      result += replace_word(pattern.substr(0, length));
    }
    pattern.remove_prefix(length);
  }
  return result;
}

}  // namespace headroom::io

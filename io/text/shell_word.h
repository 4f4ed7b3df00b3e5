#pragma once

#include <absl/strings/str_replace.h>

#include <string>

namespace headroom::analysis {

// Quotes `word`, if necessary, so that a shell parses it as one literal argument.
inline std::string quote_shell_word(const std::string& word) {
  constexpr std::string_view kSafeCharacters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
  if (!word.empty() && word.find_first_not_of(kSafeCharacters) == std::string::npos) return word;
  return "'" + absl::StrReplaceAll(word, {{"'", "'\\''"}}) + "'";
}

}  // namespace headroom::analysis

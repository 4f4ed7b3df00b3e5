#pragma once

#include <absl/strings/ascii.h>

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace headroom::io {

// A word is a run of letters, digits and non-ASCII bytes.
inline bool is_word_character(char character) {
  return absl::ascii_isalnum(character) || !absl::ascii_isascii(character);
}

// A one-to-one map from words to pseudonyms such as `name012`. Punctuation is kept, so a text that was split
// or joined at punctuation has the same parts afterwards. Case is kept too: two words that differ only in
// case have pseudonyms that differ only in case, and toLower() commutes with the replacement.
class Pseudonyms {
 public:
  // A new word gets the next index.
  std::string replace_words(std::string_view text);

  // Renumbers the words seen so far, so that pseudonyms sort as their words do. Earlier results are invalid.
  void renumber_in_sort_order();

 private:
  struct Entry {
    std::string index;
    std::vector<std::string> mixed_case_spellings{};
    bool precedes_underscore = false;
  };

  std::string replace_word(std::string_view word, bool precedes_underscore);

  std::map<std::string, Entry> entries_;  // By word, in lower case.
};

}  // namespace headroom::io

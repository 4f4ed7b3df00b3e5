#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

// Regular expressions for anonymized text.
namespace headroom::io {

// A pattern that matches the keys whose value is true, and none of the others. It tests only as many leading
// characters as are needed to tell them apart.
std::string build_selecting_pattern(const std::map<std::string, bool>& is_selected);

// A pattern that matches `text`, and is safe inside a ClassAd string, a knob and the `submit` column.
std::string escape_for_pattern(std::string_view text);

// Applies `replace_word` to the literal words of `pattern`. Escapes, counts, options, and classes of ranges
// or of one letter are kept.
std::string replace_pattern_words(std::string_view pattern,
                                  const std::function<std::string(std::string_view)>& replace_word);

}  // namespace headroom::io

#pragma once

#include <absl/container/flat_hash_set.h>

#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "io/anonymize/code_tokens.h"
#include "io/anonymize/pseudonyms.h"
#include "models/classad/name.h"

namespace headroom::io {

// Replaces every word that is not on an allow-list, in the same way wherever it occurs, so that expressions
// evaluate as before. To preserve patterns and sort order, pass all text through twice, with
// finish_first_pass() in between, and use the second results.
class Anonymizer {
 public:
  // The name of an owner, group, program or host. It is replaced even if it is also a number or one of
  // HTCondor's values.
  void add_private_name(std::string_view name);

  // Uses `alias` for `name` as a whole, where results need not be preserved.
  void set_alias(const std::string& name, const std::string& alias);
  const std::string* find_alias(std::string_view name) const;

  void add_public_identifier(std::string_view identifier);

  // A value that `attribute` has in the simulation, before and after. Patterns are rewritten to select the
  // same values.
  void add_attribute_value(std::string_view attribute, const std::string& value,
                           const std::string& replacement);

  void finish_first_pass();

  // Replaces only the names given to set_alias(), and applies `replace_rest` to the text between them.
  std::string replace_aliased_names(std::string_view text,
                                    const std::function<std::string(std::string_view)>& replace_rest) const;

  std::string replace_words(std::string_view text);
  std::string replace_string(std::string_view value) { return replace_items(value, false); }
  std::string replace_identifier(std::string_view identifier);

  // An expression, transform or other value of a knob or submit command. Comments are removed. `location`
  // names it in get_limitations().
  std::string replace_code(std::string_view code, const std::string& location = "");

  // What may evaluate differently after replacement, as sentences.
  const std::set<std::string>& get_limitations() const { return limitations_; }
  void add_limitation(const std::string& location, std::string_view cause);

 private:
  using Replacements = std::map<std::string, std::string>;
  using Tokens = std::span<const CodeToken>;

  std::string replace_items(std::string_view value, bool is_enumerated);
  std::string replace_item(std::string_view item, bool is_enumerated, bool keeps_numbers);
  std::string replace_number(const std::string& text);
  std::string replace_literal(Tokens tokens, size_t index, const std::string& location);

  // In string_tests.cpp.
  Replacements get_subject_values(Tokens subject) const;
  std::string build_pattern(const std::string& test, const Replacements& values, const std::string& location);
  std::string replace_pattern(Tokens tokens, size_t call, const std::string& location);
  std::string check_pattern(const std::string& pattern, const std::string& location);
  std::string replace_message_pattern(const std::string& pattern);
  std::string list_matching_fragments(const std::string& test);
  size_t replace_substring_test(Tokens tokens, size_t call, const std::string& location,
                                std::vector<CodeToken>& output);
  void check_string_function(Tokens tokens, size_t call, const std::string& location);

  Pseudonyms pseudonyms_;
  absl::flat_hash_set<std::string> private_names_, private_words_;  // In lower case.
  absl::flat_hash_set<classad::Name> public_identifiers_;
  std::map<std::string, std::string, std::less<>> aliases_;
  std::set<size_t, std::greater<>> aliased_lengths_;
  std::map<classad::Name, Replacements> attribute_values_;
  Replacements literals_;
  Replacements patterns_;  // By the text of the call.
  std::set<std::string> limitations_;
  bool is_first_pass_ = true;
};

}  // namespace headroom::io

// The part of Anonymizer for functions that look inside words, where replacing word by word is not enough.
#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "io/anonymize/anonymizer.h"
#include "io/anonymize/patterns.h"
#include "io/anonymize/public_words.h"
#include "io/text/text.h"
#include "models/classad/evaluator.h"
#include "models/classad/printer.h"

namespace headroom::io {
namespace {

using namespace classad::literals;

std::string quote_string(const std::string& text) {
  return classad::to_source(classad::Value::from_string(&text));
}

// An expression in the attribute `Subject`.
class StringTest {
 public:
  explicit StringTest(const std::string& source) : expr_(evaluator_.compile(source)) {}

  classad::Value evaluate(const std::string& subject) {
    classad::Attributes ad;
    ad.set("Subject"_name, classad::Value::from_string(&subject));
    return expr_ ? evaluator_.evaluate(expr_, {ad}) : classad::Value::make_error();
  }
  bool is_valid() { return !evaluate("").is(classad::Type::kError); }

 private:
  classad::Evaluator evaluator_;
  classad::Expr expr_;
};

bool has_identifier(std::span<const CodeToken> tokens,
                    const std::function<bool(const std::string&)>& matches) {
  return std::ranges::any_of(tokens, [&](const CodeToken& token) {
    return token.kind == CodeToken::Kind::kIdentifier && matches(to_lower(token.text));
  });
}

// Whether the subject is a hold reason or a printed expression, whose values cannot be listed.
bool is_generated_text(std::span<const CodeToken> subject) {
  return has_identifier(subject, [](const std::string& name) {
    return (name.ends_with("reason") && is_public_identifier(name)) || name == "unparse";
  });
}

bool is_one_literal(std::span<const CodeToken> tokens) {
  return tokens.size() == 1 && tokens[0].kind == CodeToken::Kind::kString;
}

// Whether strcat() may join two of its arguments in the middle of a word.
bool joins_inside_word(std::span<const CodeToken> tokens, size_t call) {
  for (size_t argument = 1; !get_argument(tokens, call, argument).empty(); ++argument) {
    const auto left = get_argument(tokens, call, argument - 1), right = get_argument(tokens, call, argument);
    const bool is_separated =
        (is_one_literal(left) && !left[0].text.empty() && !is_word_character(left[0].text.back())) ||
        (is_one_literal(right) && !is_word_character(right[0].text[0]));
    if (!is_separated) return true;
  }
  return false;
}

}  // namespace

// Any literal may have been assigned to the subject. An unknown subject may have any known value.
Anonymizer::Replacements Anonymizer::get_subject_values(Tokens subject) const {
  Replacements values;
  if (has_identifier(subject, is_enumerated_attribute))
    for (const std::string& value : get_public_values()) values[value] = value;
  for (const CodeToken& token : subject)
    if (const auto found = attribute_values_.find(classad::hash_name(token.text));
        found != attribute_values_.end())
      values.insert_range(found->second);
  if (values.empty())
    for (const auto& [attribute, known] : attribute_values_) values.insert_range(known);
  values.insert_range(literals_);
  for (const auto& [function, convert] : {std::pair("tolower", &to_lower), {"toupper", &to_upper}}) {
    if (!has_identifier(subject, [&](const std::string& name) { return name == function; })) continue;
    for (const auto& [value, replacement] : Replacements(values))
      values.emplace(convert(value), convert(replacement));
  }
  return values;
}

// A pattern that matches the replacement of each value for which `test` is true.
std::string Anonymizer::build_pattern(const std::string& test, const Replacements& values,
                                      const std::string& location) {
  StringTest original(test);
  if (!original.is_valid()) return "(";  // An invalid pattern stays invalid.
  std::map<std::string, bool> is_selected;
  for (const auto& [value, replacement] : values)
    is_selected[replacement] = original.evaluate(value).is_true();
  return check_pattern(build_selecting_pattern(is_selected), location);
}

// PCRE2 limits the size of a compiled pattern.
std::string Anonymizer::check_pattern(const std::string& pattern, const std::string& location) {
  if (StringTest(fmt::format("regexp({}, Subject)", quote_string(pattern))).is_valid()) return pattern;
  add_limitation(location,
                 "has a pattern that is invalid or matches too many names to list, and now matches none");
  return build_selecting_pattern({});
}

std::string Anonymizer::replace_pattern(Tokens tokens, size_t call, const std::string& location) {
  const bool splits_subject = to_lower(tokens[call].text) == "stringlist_regexpmember";
  const Tokens pattern = get_argument(tokens, call, 0), subject = get_argument(tokens, call, 1),
               options = get_argument(tokens, call, splits_subject ? 3 : 2);
  const std::string option_letters = is_one_literal(options) ? to_lower(options[0].text) : "";
  const std::string test =
      fmt::format("regexp({}, Subject, {})", join_tokens(pattern), quote_string(option_letters));
  if (is_first_pass_)
    return is_generated_text(subject) ? replace_message_pattern(pattern[0].text) : "(hidden)";
  if (has_identifier(subject, [](const std::string& name) { return name == "strcat" || name == "join"; }))
    add_limitation(location, "matches a pattern against a joined string, whose values are not known");
  const auto [entry, is_new] = patterns_.try_emplace(tokens[call].text + test + join_tokens(subject));
  if (!is_new) return entry->second;
  if (is_generated_text(subject))
    return entry->second = check_pattern(
               replace_message_pattern(pattern[0].text) + list_matching_fragments(test), location);
  Replacements values = get_subject_values(subject);
  if (splits_subject ||
      has_identifier(subject, [](const std::string& name) { return name.starts_with("split"); })) {
    const Tokens custom = splits_subject ? get_argument(tokens, call, 2) : Tokens();
    const std::string separators = is_one_literal(custom) ? custom[0].text
                                   : splits_subject       ? ", \t"
                                                          : ", \t@";
    for (const auto& [list, replacement] : Replacements(values))
      for (const auto& [item, replaced] :
           std::views::zip(split(list, separators), split(replacement, separators)))
        values.emplace(item, replaced);
  }
  return entry->second =
             (option_letters.contains('i') ? "(?-i)" : "") + build_pattern(test, values, location);
}

// Keeps the words that match HTCondor's own messages.
std::string Anonymizer::replace_message_pattern(const std::string& pattern) {
  return replace_pattern_words(pattern, [&](std::string_view word) {
    const bool is_limit =
        std::ranges::all_of(word, absl::ascii_isdigit) && pattern.contains(fmt::format("limit of {}", word));
    const bool is_public = is_limit || is_hold_message_substring(word) || is_public_identifier(word);
    return is_public ? std::string(word) : replace_words(word);
  });
}

// The rest of a hold reason consists of the site's literals and rule names. Returns an alternative, with its
// leading `|`, for each one that passes `test`.
std::string Anonymizer::list_matching_fragments(const std::string& test) {
  StringTest original(test);
  std::string alternatives;
  for (const Replacements* fragments : {&literals_, &attribute_values_["HoldReason"_name]})
    for (const auto& [fragment, replacement] : *fragments)
      if (fragment != replacement && original.evaluate(fragment).is_true())
        alternatives += "|(?-i:" + escape_for_pattern(replacement) + ")";
  return alternatives;
}

// Turns `substr(Owner, 0, 3) == "cms"` into a pattern. Returns the number of tokens consumed, or 0.
size_t Anonymizer::replace_substring_test(Tokens tokens, size_t call, const std::string& location,
                                          std::vector<CodeToken>& output) {
  if (is_first_pass_ || tokens[call].kind != CodeToken::Kind::kIdentifier ||
      to_lower(tokens[call].text) != "substr")
    return 0;
  const Tokens subject = get_argument(tokens, call, 0);
  if (subject.empty() || is_generated_text(subject)) return 0;
  const size_t range = subject.data() + subject.size() - tokens.data();
  size_t close = range;
  while (close < tokens.size() && (tokens[close].kind == CodeToken::Kind::kNumber ||
                                   tokens[close].is_symbol(",") || tokens[close].is_symbol("-")))
    ++close;
  if (close + 2 >= tokens.size() || !tokens[close].is_symbol(")") ||
      tokens[close + 2].kind != CodeToken::Kind::kString)
    return 0;
  const std::string comparison = to_lower(tokens[close + 1].text);
  const bool is_identity =
      comparison == "=?=" || comparison == "=!=" || comparison == "is" || comparison == "isnt";
  if (!is_identity && comparison != "==" && comparison != "!=") return 0;
  const std::string test =
      fmt::format("substr(Subject{} {} {}", join_tokens(tokens.subspan(range, close + 1 - range)),
                  is_identity ? "=?=" : "==", quote_string(tokens[close + 2].text));
  const auto [entry, is_new] = patterns_.try_emplace(test + join_tokens(subject));
  if (is_new) entry->second = build_pattern(test, get_subject_values(subject), location);
  output.push_back({CodeToken::Kind::kSymbol,
                    fmt::format("regexp({}, {}) {} true", quote_string(entry->second),
                                replace_code(join_tokens(subject), location), comparison),
                    tokens[call].leading_space});
  return close + 3 - call;
}

void Anonymizer::check_string_function(Tokens tokens, size_t call, const std::string& location) {
  const Tokens first = get_argument(tokens, call, 0);
  if (first.empty()) return;
  bool depends_on_spelling = false;
  switch (classad::hash_name(tokens[call].text)) {
    case "substr"_name:
    case "regexps"_name:
    case "replace"_name:
    case "replaceAll"_name: depends_on_spelling = true; break;
    case "regexp"_name:
    case "regexpMember"_name:
    case "stringList_regexpMember"_name: depends_on_spelling = !is_one_literal(first); break;
    case "size"_name:
      depends_on_spelling =
          first.size() <= 3 && attribute_values_.contains(classad::hash_name(first.back().text));
      break;
    case "strcat"_name:
      depends_on_spelling = !to_lower(location).ends_with("reason") && joins_inside_word(tokens, call) &&
                            (call < 2 || to_lower(tokens[call - 2].text) != "eval");
      break;
    default: break;
  }
  if (depends_on_spelling)
    add_limitation(location, fmt::format("calls {}(), whose result depends on how a name is spelled",
                                         tokens[call].text));
}

}  // namespace headroom::io

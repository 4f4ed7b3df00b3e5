#include "io/anonymize/anonymizer.h"

#include <absl/strings/match.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <ranges>

#include "io/anonymize/patterns.h"
#include "io/anonymize/public_words.h"
#include "io/condor/macros.h"
#include "io/text/quantities.h"
#include "io/text/text.h"

namespace headroom::io {
namespace {

constexpr std::string_view kListSeparators = ", \t";

// A longer number in quotes is more likely an id or a secret than a quantity.
constexpr size_t kMaxQuotedNumberLength = 6;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::contains(words, classad::hash_name(word), classad::hash_name);
}

bool is_quantity(const std::string& text) {
  double number = 0;
  const std::string_view unit(std::from_chars(text.data(), text.data() + text.size(), number).ptr,
                              text.data() + text.size());
  return is_one_of(unit, {"",    "b",   "k",   "m",   "g",  "t", "kb",  "mb", "gb", "tb",
                          "kib", "mib", "gib", "tib", "ms", "s", "min", "h",  "d",  "w"});
}

// The length of the `slot1@` or `nice-user.` with which the simulator starts a name, or 0.
size_t get_generated_prefix_length(std::string_view item) {
  if (absl::StartsWithIgnoreCase(std::string(item), "nice-user.")) return item.find('.') + 1;
  const size_t at_sign = item.find('@');
  return to_lower(item.substr(0, 4)) == "slot" && at_sign != std::string_view::npos &&
                 item.find_first_not_of("0123456789_", 4) == at_sign
             ? at_sign + 1
             : 0;
}

// Whether tokens[index] is compared with an attribute such as `Activity`, or is in a call that starts with
// one.
bool is_beside_enumerated_attribute(std::span<const CodeToken> tokens, size_t index) {
  const auto is_enumerated = [&](size_t other) {
    if (other < tokens.size() && is_one_of(tokens[other].text, {"my", "target"})) other += 2;
    return other < tokens.size() && tokens[other].kind == CodeToken::Kind::kIdentifier &&
           is_enumerated_attribute(tokens[other].text);
  };
  const size_t call = tokens[index].call;
  return is_enumerated(index - 2) ||
         (is_enumerated(index + 2) && !tokens[index + 1].is_symbol(",") &&
          !tokens[index + 1].is_symbol(")")) ||
         (call != CodeToken::kNoCall && to_lower(tokens[call].text).contains("member") &&
          is_enumerated(call + 2));
}

// Whether the string at tokens[index] holds attribute names or an expression.
bool is_quoted_code(std::span<const CodeToken> tokens, size_t index) {
  for (size_t call = tokens[index].call; call != CodeToken::kNoCall; call = tokens[call].call)
    if (is_one_of(tokens[call].text, {"eval"})) return call == 0 || !tokens[call - 1].is_symbol("$");
  if (index >= 1 && tokens[index - 1].is_symbol("[")) return true;
  return index >= 2 && tokens[index - 1].is_symbol("=") &&
         to_lower(tokens[index - 2].text).starts_with("copy_");
}

}  // namespace

void Anonymizer::add_private_name(std::string_view name) {
  std::string words = to_lower(name);
  if (!private_names_.insert(words).second) return;
  std::ranges::replace_if(words, std::not_fn(is_word_character), ' ');
  for (const std::string& word : split(words, " ")) private_words_.insert(word);
}

void Anonymizer::set_alias(const std::string& name, const std::string& alias) {
  add_private_name(name);
  aliases_[name] = alias;
  aliased_lengths_.insert(name.size());
}

const std::string* Anonymizer::find_alias(std::string_view name) const {
  const auto found = aliases_.find(name);
  return found == aliases_.end() ? nullptr : &found->second;
}

void Anonymizer::add_public_identifier(std::string_view identifier) {
  public_identifiers_.insert(classad::hash_name(identifier));
}

void Anonymizer::add_attribute_value(std::string_view attribute, const std::string& value,
                                     const std::string& replacement) {
  attribute_values_[classad::hash_name(attribute)][value] = replacement;
}

void Anonymizer::add_limitation(const std::string& location, std::string_view cause) {
  limitations_.insert(fmt::format("{} {}", location, cause));
}

void Anonymizer::finish_first_pass() {
  pseudonyms_.renumber_in_sort_order();
  for (auto& [literal, replacement] : literals_) replacement = replace_string(literal);
  limitations_.clear();
  is_first_pass_ = false;
}

// A numeric name would match inside other numbers, so it is replaced only as a whole string.
std::string Anonymizer::replace_aliased_names(
    std::string_view text, const std::function<std::string(std::string_view)>& replace_rest) const {
  const auto is_inside_word = [&](size_t index) {
    return index > 0 && index < text.size() && is_word_character(text[index - 1]) &&
           is_word_character(text[index]);
  };
  std::string result;
  size_t copied = 0;
  for (size_t index = 0; index < text.size(); ++index) {
    if (index < copied || is_inside_word(index)) continue;
    for (const size_t length : aliased_lengths_) {
      const std::string_view name = text.substr(index, length);
      const std::string* alias = name.size() == length ? find_alias(name) : nullptr;
      if (!alias || is_inside_word(index + length) || parse_number(name)) continue;
      result += replace_rest(text.substr(copied, index - copied)) + *alias;
      copied = index + length;
      break;
    }
  }
  return result + replace_rest(text.substr(copied));
}

std::string Anonymizer::replace_words(std::string_view text) {
  if (const std::string* alias = find_alias(text)) return *alias;
  return replace_aliased_names(text, [&](std::string_view rest) {
    std::vector<std::string> parts;
    for (const auto part : std::views::split(rest, kPilotProgram))
      parts.push_back(pseudonyms_.replace_words(std::string_view(part)));
    return fmt::format("{}", fmt::join(parts, kPilotProgram));
  });
}

std::string Anonymizer::replace_identifier(std::string_view identifier) {
  constexpr std::string_view kHistoryPrefix = "machineattr";  // Followed by a name and a digit.
  for (std::string_view name = identifier; !name.empty();) {
    if (public_identifiers_.contains(classad::hash_name(name)) || is_public_identifier(name)) break;
    if (const size_t length = get_public_prefix_length(name); length > 0) {
      name.remove_prefix(length);
      for (const std::string_view suffix : {"_reason", "_subcode"})
        if (to_lower(name).ends_with(suffix)) name.remove_suffix(suffix.size());
    } else if (to_lower(name).starts_with(kHistoryPrefix) && absl::ascii_isdigit(name.back())) {
      name.remove_prefix(kHistoryPrefix.size());
      name.remove_suffix(1);
    } else {
      return std::string(identifier)
          .replace(name.data() - identifier.data(), name.size(), replace_words(name));
    }
  }
  return std::string(identifier);
}

std::string Anonymizer::replace_items(std::string_view value, bool is_enumerated) {
  if (const std::string* alias = find_alias(value); alias && !is_enumerated) return *alias;
  if (value.contains(' ') && is_public_value(value)) return std::string(value);
  const bool is_sentence = value.contains(' ') && std::ranges::any_of(value, absl::ascii_isalpha);
  std::string result;
  while (!value.empty()) {
    const size_t reference =
        std::min(value.find("$$("), to_upper(value.substr(0, 5)) == "$(MY." ? 0 : value.size());
    const size_t close =
        reference == 0 ? find_closing_parenthesis(value, value.find('(')) : std::string_view::npos;
    const size_t length =
        close != std::string_view::npos
            ? close + 1
            : std::max<size_t>(1, std::min({value.find_first_of(kListSeparators), reference, value.size()}));
    const std::string_view item = value.substr(0, length);
    result += close != std::string_view::npos ? replace_code(item)
                                              : replace_item(item, is_enumerated, !is_sentence);
    value.remove_prefix(length);
  }
  return result;
}

std::string Anonymizer::replace_item(std::string_view item, bool is_enumerated, bool keeps_numbers) {
  const std::string key = to_lower(item);
  const bool is_name = private_names_.contains(key);
  if (is_public_value(item) && (is_enumerated || !(is_name || private_words_.contains(key))))
    return std::string(item);
  const bool is_zero_padded = item.size() > 1 && item[0] == '0' && item[1] != '.';
  if (keeps_numbers && !is_name && !is_zero_padded && item.size() <= kMaxQuotedNumberLength &&
      parse_number(item))
    return std::string(item);
  constexpr std::string_view kDomain = "@pool";  // The simulator's UID_DOMAIN.
  const size_t end = item.size() - (key.ends_with(kDomain) ? kDomain.size() : 0),
               begin = get_generated_prefix_length(item.substr(0, end));
  return fmt::format("{}{}{}", item.substr(0, begin), replace_words(item.substr(begin, end - begin)),
                     item.substr(end));
}

std::string Anonymizer::replace_number(const std::string& text) {
  return is_quantity(text) || public_identifiers_.contains(classad::hash_name(text)) ? text
                                                                                     : replace_words(text);
}

std::string Anonymizer::replace_literal(Tokens tokens, size_t index, const std::string& location) {
  const CodeToken& token = tokens[index];
  const std::string function = token.call == CodeToken::kNoCall ? "" : to_lower(tokens[token.call].text);
  const bool tests_pattern = is_one_of(function, {"regexp", "regexpMember", "stringList_regexpMember"});
  if (tests_pattern || is_one_of(function, {"regexps", "replace", "replaceAll"})) {
    const size_t options_argument = is_one_of(function, {"regexp", "regexpMember"}) ? 2 : 3;
    if (token.argument == options_argument &&
        to_lower(token.text).find_first_not_of("imsxfg") == std::string::npos)
      return token.text;
    if (token.argument == 0 && tests_pattern && get_argument(tokens, token.call, 0).size() == 1)
      return replace_pattern(tokens, token.call, location);
    if (token.argument == 0 || (token.argument == 2 && !tests_pattern))
      return replace_message_pattern(token.text);
  }
  const bool is_numeric =
      function.starts_with("version") || is_one_of(function, {"int", "real", "stringListSum", "stringListAvg",
                                                              "stringListMin", "stringListMax"});
  if (is_numeric && token.text.find_first_not_of("0123456789.,- ") == std::string::npos) return token.text;
  if (is_quoted_code(tokens, index)) return replace_code(token.text, location);
  literals_[token.text] = replace_string(token.text);
  return replace_items(token.text, is_beside_enumerated_attribute(tokens, index));
}

std::string Anonymizer::replace_code(std::string_view code, const std::string& location) {
  const std::vector<CodeToken> tokens = tokenize_code(code);
  std::vector<CodeToken> output;
  for (size_t index = 0; index < tokens.size(); ++index) {
    if (const size_t length = replace_substring_test(tokens, index, location, output); length > 0) {
      index += length - 1;
      continue;
    }
    CodeToken token = tokens[index];
    if (token.kind == CodeToken::Kind::kString) token.text = replace_literal(tokens, index, location);
    if (token.kind == CodeToken::Kind::kNumber) token.text = replace_number(token.text);
    if (token.kind == CodeToken::Kind::kIdentifier) {
      check_string_function(tokens, index, location);
      token.text = replace_identifier(token.text);
    }
    output.push_back(std::move(token));
  }
  return join_tokens(output);
}

}  // namespace headroom::io

#include "io/condor/macros.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <fmt/printf.h>

#include <cmath>
#include <filesystem>

#include "io/file/limits.h"
#include "io/text/text.h"
#include "models/classad/evaluator.h"
#include "models/classad/printer.h"

namespace headroom::io {
namespace {

using namespace classad::literals;

bool is_macro_name(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char character) {
    return absl::ascii_isalnum(character) || character == '_' || character == '.';
  });
}

std::string wrap_in_marker(const std::string& text) { return fmt::format("{}({})", Macros::kMarker, text); }

class MacroExpander {
 public:
  MacroExpander(const Macros& macros, const sim::SourceLocation& origin, std::string_view daemon)
      : macros_(macros), origin_(origin), daemon_(daemon) {}

  bool adds_markers = false;
  size_t get_cost_bytes() const { return cost_bytes_; }

  std::string expand(std::string_view text) {
    if (++depth_ > limits::kMaxMacroDepth)
      throw_error(
          fmt::format("macro references are circular, or nested more than {} deep; check the `$(...)` "
                      "references on this line",
                      limits::kMaxMacroDepth));
    add_cost(text.size());
    std::string result;
    for (size_t dollar = 0; (dollar = text.find('$')) != std::string::npos;) {
      result += text.substr(0, dollar);
      text.remove_prefix(dollar);
      size_t open = 1;
      while (open < text.size() && (absl::ascii_isalpha(text[open]) || text[open] == '_')) ++open;
      const bool has_parenthesis = text.substr(open).starts_with('(');
      const size_t close = has_parenthesis ? find_closing_parenthesis(text, open) : std::string::npos;
      add_cost(kReferenceCostBytes + (has_parenthesis ? std::min(close, text.size()) : open));
      const auto replacement =
          close == std::string::npos
              ? std::nullopt
              : expand_call(text.substr(1, open - 1), text.substr(open + 1, close - open - 1));
      // `$$(...)` is expanded at match time.
      const size_t consumed_length = replacement ? close + 1 : text.starts_with("$$") ? 2 : 1;
      result += replacement ? std::string_view(*replacement) : text.substr(0, consumed_length);
      text.remove_prefix(consumed_length);
      if (replacement) add_cost(replacement->size());
      if (result.size() > limits::kMaxMacroBytes)
        throw_error(fmt::format("macros expand to more than {} MiB; look for one that repeats another",
                                limits::kMaxMacroBytes >> 20));
    }
    --depth_;
    return result += text;
  }

 private:
  // The cost of one reference, and of evaluating one byte, in equivalent bytes copied.
  static constexpr size_t kReferenceCostBytes = 64, kEvaluationCostBytes = 16;

  void add_cost(size_t bytes) {
    if ((cost_bytes_ += bytes) > limits::kMaxExpansionBytes)
      throw_error(fmt::format(
          "expanding these macros processes more than {} MiB of text; look for one that repeats another",
          limits::kMaxExpansionBytes >> 20));
  }

  // Returns nullopt if `function` is not a macro function.
  std::optional<std::string> expand_call(std::string_view function, std::string_view argument_text) {
    if (function.empty()) return expand_reference(argument_text);
    std::vector<std::string> arguments = split_outside_brackets(expand(argument_text), ',');
    arguments.resize(std::max<size_t>(arguments.size(), 1));
    switch (classad::hash_name(function)) {
      case "INT"_name: return format_result(arguments, "%d", evaluate_integer(arguments[0]));
      case "REAL"_name: return format_result(arguments, "%.16G", evaluate_number(arguments[0]).get_number());
      case "EVAL"_name:
      case "STRING"_name: {
        const classad::Value value = evaluate(arguments[0]);
        return format_result(arguments, "%s",
                             value.is(classad::Type::kString) ? value.get_text() : classad::to_source(value));
      }
      case "CHOICE"_name: return expand_choice(arguments);
      case "SUBSTR"_name: return expand_substring(arguments);
      // The real machine's environment and random state are unknown, so these expand deterministically.
      case "ENV"_name:
        return arguments[0].find(':') == std::string::npos ? "UNDEFINED"
                                                           : arguments[0].substr(arguments[0].find(':') + 1);
      case "RANDOM_CHOICE"_name: return arguments[0];
      case "RANDOM_INTEGER"_name: return compute_range_midpoint(arguments);
      default:
        return function[0] == 'F' ? std::optional(extract_path_part(function, expand_argument(arguments[0])))
                                  : std::nullopt;
    }
  }

  std::optional<std::string> expand_reference(std::string_view argument_text) {
    const size_t colon = argument_text.starts_with('$') ? std::string::npos : argument_text.find(':');
    const std::string name = to_upper(expand(argument_text.substr(0, colon)));
    if (!is_macro_name(name) || (name.starts_with("MY.") && !macros_.find(name))) return std::nullopt;
    if (name == "DOLLAR") return "$";
    const Macros::Definition* definition = macros_.find(name, daemon_);
    if (definition && !definition->text.empty())
      return adds_markers ? wrap_in_marker(expand(definition->marked_text)) : expand(definition->text);
    return colon == std::string::npos ? "" : expand(argument_text.substr(colon + 1));
  }

  std::string expand_argument(const std::string& name) {
    const Macros::Definition* definition = macros_.find(name, daemon_);
    return definition ? expand(definition->text) : name;
  }

  classad::Value evaluate(const std::string& name) {
    if (!evaluator_) evaluator_.emplace();
    const std::string source = expand_argument(name);
    add_cost(kEvaluationCostBytes * source.size());
    const classad::Expr expr = evaluator_->compile(source);
    try {
      const classad::Value value = expr ? evaluator_->evaluate(expr, {}) : classad::Value::make_error();
      if (value.is(classad::Type::kString)) add_cost(value.get_text().size());
      return value;
    } catch (const sim::InputError& error) {
      cost_bytes_ += limits::kMaxExpansionBytes;
      throw_error(error.cause);
    }
  }
  classad::Value evaluate_number(const std::string& name) {
    const classad::Value value = evaluate(name);
    if (!value.is_number())
      throw_error(fmt::format("`{}` does not evaluate to a number", expand_argument(name)));
    return value;
  }
  int64_t evaluate_integer(const std::string& name) { return *evaluate_number(name).to_integer(); }

  template <class T>
  std::string format_result(const std::vector<std::string>& arguments, const std::string& default_format,
                            const T& value) const {
    const std::string& format = arguments.size() > 1 ? arguments[1] : default_format;
    try {
      if (std::ranges::count_if(format, absl::ascii_isdigit) > 4) throw fmt::format_error("too wide");
      return fmt::sprintf(format, value);
    } catch (const fmt::format_error&) {
      throw_error(fmt::format("`{}` is not a valid format for the value's type", format));
    }
  }

  std::string expand_choice(const std::vector<std::string>& arguments) {
    const std::vector<std::string> items = arguments.size() == 2
                                               ? split_outside_brackets(expand_argument(arguments[1]), ',')
                                               : std::vector(arguments.begin() + 1, arguments.end());
    const int64_t index = evaluate_integer(arguments[0]);
    if (index < 0 || index >= std::ssize(items))
      throw_error(fmt::format("$CHOICE has no item {}; it counts from 0", index));
    return items[index];
  }

  std::string compute_range_midpoint(const std::vector<std::string>& arguments) {
    if (arguments.size() < 2) throw_error("$RANDOM_INTEGER needs a minimum and a maximum");
    const double low = evaluate_number(arguments[0]).get_number(),
                 high = evaluate_number(arguments[1]).get_number();
    const double step = arguments.size() > 2 ? std::max(1.0, evaluate_number(arguments[2]).get_number()) : 1;
    return fmt::format("{:.0f}", low + std::floor((high - low) / step / 2) * step);
  }

  std::string expand_substring(const std::vector<std::string>& arguments) {
    if (arguments.size() < 2) throw_error("$SUBSTR needs a name and a start");
    const std::string text = macros_.find(arguments[0], daemon_) ? expand_argument(arguments[0]) : "";
    const int64_t size = std::ssize(text), start = evaluate_integer(arguments[1]),
                  length = arguments.size() > 2 ? evaluate_integer(arguments[2]) : size;
    const int64_t from = std::clamp<int64_t>(start < 0 ? size + start : start, 0, size);
    return text.substr(from, length < 0 ? std::max<int64_t>(0, size - from + length) : length);
  }

  static std::string extract_path_part(std::string_view options, const std::filesystem::path& path) {
    const auto has = [&](char option) { return options.find(option) != std::string::npos; };
    std::string part = has('p') && path.has_parent_path() ? path.parent_path().string() + "/" : "";
    if (has('d') && !has('p') && path.has_parent_path()) part = path.parent_path().filename().string() + "/";
    if (has('n')) part += path.stem().string();
    if (has('x')) part += path.extension().string();
    if (options.find_first_of("pdnx") == std::string::npos) part = path.string();
    return has('q') ? '"' + part + '"' : part;
  }

  [[noreturn]] void throw_error(const std::string& message) const { throw sim::InputError(origin_, message); }

  const Macros& macros_;
  const sim::SourceLocation& origin_;
  std::string_view daemon_;
  std::optional<classad::Evaluator> evaluator_;
  int depth_ = 0;
  size_t cost_bytes_ = 0;
};

}  // namespace

size_t find_closing_parenthesis(std::string_view text, size_t open) {
  int depth = 0;
  for (size_t position = open; position < text.size(); ++position) {
    depth += text[position] == '(' ? 1 : text[position] == ')' ? -1 : 0;
    if (depth == 0) return position;
  }
  return std::string::npos;
}

std::vector<std::string> split_outside_brackets(std::string_view text, char separator) {
  std::vector<std::string> parts;
  int depth = 0;
  bool quoted = false;
  size_t start = 0;
  for (size_t position = 0; position < text.size(); ++position) {
    const char character = text[position];
    if (character == '"' && (position == 0 || text[position - 1] != '\\')) quoted = !quoted;
    if (quoted) continue;
    depth += std::string_view("([{").find(character) != std::string::npos   ? 1
             : std::string_view(")]}").find(character) != std::string::npos ? -1
                                                                            : 0;
    if (character != separator || depth > 0) continue;
    parts.emplace_back(trim(text.substr(start, position - start)));
    start = position + 1;
  }
  if (!parts.empty() || !trim(text).empty()) parts.emplace_back(trim(text.substr(start)));
  return parts;
}

void Macros::set(std::string_view name, const std::string& text, const sim::SourceLocation& origin) {
  const std::string key = to_upper(name);
  add_cost(key, text.size(), origin);
  Definition definition{expand_self_references(key, text, false, origin), origin,
                        expand_self_references(key, text, true, origin)};
  definitions_[key] = std::move(definition);
}

void Macros::add_cost(const std::string& key, size_t bytes, const sim::SourceLocation& origin) {
  if (bytes > limits::kMaxMacroBytes)
    throw sim::InputError(
        origin, fmt::format("{:.80} is longer than {} MiB; shorten it", key, limits::kMaxMacroBytes >> 20));
  if ((cost_bytes_ += bytes) > limits::kMaxDefinitionBytes)
    throw sim::InputError(
        origin,
        fmt::format(
            "macros that add to themselves, as {:.80} does, have copied more than {} MiB; set each once", key,
            limits::kMaxDefinitionBytes >> 20));
}

std::string Macros::expand_self_references(const std::string& key, std::string text, bool marked,
                                           const sim::SourceLocation& origin) {
  const std::string unprefixed_name = key.substr(key.find('.') + 1);
  for (size_t position = 0; (position = text.find("$(", position)) != std::string::npos;) {
    const std::string_view rest = std::string_view(text).substr(position + 2, key.size() + 1);
    const std::string referenced_name = to_upper(rest.substr(0, rest.find_first_of(":)$")));
    const size_t end = position + 2 + referenced_name.size();
    const bool is_self_reference = (referenced_name == key || referenced_name == unprefixed_name) &&
                                   text[end] != '$' && (position == 0 || text[position - 1] != '$');
    const size_t close = is_self_reference ? find_closing_parenthesis(text, position + 1) : std::string::npos;
    if (close == std::string::npos) {
      if (is_self_reference) add_cost(key, text.size(), origin);
      position += 2;
      continue;
    }
    const Definition* previous = find(key) ? find(key) : find(referenced_name);
    const bool is_set = previous && !previous->text.empty();
    const std::string replacement = is_set ? (marked ? wrap_in_marker(previous->marked_text) : previous->text)
                                    : end < close ? text.substr(end + 1, close - end - 1)
                                                  : "";
    text.replace(position, close + 1 - position, replacement);
    position += is_set ? replacement.size() : 0;
    add_cost(key, text.size(), origin);
  }
  return text;
}

const Macros::Definition* Macros::find(std::string_view name, std::string_view daemon) const {
  auto found =
      daemon.empty() ? definitions_.end() : definitions_.find(to_upper(fmt::format("{}.{}", daemon, name)));
  if (found == definitions_.end()) found = definitions_.find(to_upper(name));
  return found == definitions_.end() ? nullptr : &found->second;
}

std::string Macros::expand_marked(std::string_view name) const {
  const Definition& definition = *find(name);
  MacroExpander expander(*this, definition.origin, {});
  expander.adds_markers = true;
  return expander.expand(definition.marked_text);
}

size_t Macros::compute_expansion_cost(const Definition& definition) const {
  MacroExpander expander(*this, definition.origin, {});
  try {
    expander.expand(definition.text);
  } catch (const sim::InputError&) {
    return expander.get_cost_bytes();  // The error is reported when the value is used.
  }
  return expander.get_cost_bytes();
}

std::string Macros::expand(std::string_view text, const sim::SourceLocation& origin,
                           std::string_view daemon) const {
  return MacroExpander(*this, origin, daemon).expand(text);
}

}  // namespace headroom::io

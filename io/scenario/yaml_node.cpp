#include "io/scenario/yaml_node.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "io/file/input_tracker.h"
#include "io/file/limits.h"
#include "io/text/quantities.h"
#include "io/text/text.h"

namespace headroom::io {

YamlNode YamlNode::make_scalar(std::string text, const sim::SourceLocation& origin) {
  return {Kind::kScalar, {}, std::move(text), {}, origin, {}};
}

bool YamlNode::is_off() const {
  const std::string word = to_lower(scalar);
  return kind == Kind::kNull || word == "none" || word == "off" || word == "false" || word == "no" ||
         word == "never";
}

const std::string& YamlNode::as_string() const {
  if (kind != Kind::kScalar)
    throw_error(kind == Kind::kNull
                    ? "needs a value"
                    : "needs a single value, not a list or a map; to try several, use `sweep`");
  return scalar;
}

double YamlNode::as_number(double min_value, double max_value) const {
  const bool percent = as_string().ends_with('%');
  const auto parsed = parse_number(percent ? scalar.substr(0, scalar.size() - 1) : scalar);
  if (!parsed) throw_error(fmt::format("must be a number, not `{}`", scalar));
  const double value = percent ? *parsed / 100 : *parsed;
  if (value < min_value || value > max_value)
    throw_error(fmt::format("must be from {} to {}, not {}", min_value, max_value, scalar));
  return value;
}

int64_t YamlNode::as_integer(int64_t min_value, int64_t max_value) const {
  const double value = as_number(static_cast<double>(min_value), static_cast<double>(max_value));
  if (value != std::floor(value)) throw_error(fmt::format("must be a whole number, not {}", scalar));
  return static_cast<int64_t>(value);
}

bool YamlNode::as_bool() const {
  constexpr std::string_view kWords[] = {"true", "false", "yes", "no", "on", "off"};
  return as_enum_index(kWords) % 2 == 0;
}

sim::Kib YamlNode::as_memory() const {
  const auto mib = parse_mib(as_string());
  if (!mib || *mib > limits::kMaxMemoryMib)
    throw_error(
        fmt::format("must be an amount of memory such as 2000MiB or 2GiB, up to 1024TiB, not `{}`", scalar));
  return sim::mib_to_kib(*mib);
}

sim::Duration YamlNode::as_duration() const {
  const auto span = parse_duration(as_string());
  if (!span) throw_error(fmt::format("must be a time such as 90s, 20min, 4h or 30d, not `{}`", scalar));
  return *span;
}

size_t YamlNode::as_enum_index(std::span<const std::string_view> words) const {
  const auto found = std::ranges::find(words, to_lower(as_string()));
  if (found == words.end())
    throw_error(fmt::format("must be one of {}, not `{}`", fmt::join(words, ", "), scalar));
  return found - words.begin();
}

std::filesystem::path YamlNode::as_path() const {
  return (inputs ? inputs->resolve_path(directory, as_string()) : directory / as_string()).lexically_normal();
}

std::vector<std::filesystem::path> YamlNode::as_paths() const {
  std::vector<std::filesystem::path> found;
  for (const YamlNode& item : get_items()) {
    found.push_back(item.as_path());
    if (std::error_code ignored; !std::filesystem::exists(found.back(), ignored))
      item.throw_error(fmt::format("names `{}`, which does not exist", found.back().string()));
  }
  return found;
}

std::span<const YamlNode> YamlNode::get_items() const {
  return kind == Kind::kList || kind == Kind::kNull ? std::span(children) : std::span(this, 1);
}

const std::vector<YamlNode>& YamlNode::get_entries() const {
  if (kind != Kind::kMap && kind != Kind::kNull) throw_error("must be a map of `key: value` lines");
  return children;
}

const YamlNode* YamlNode::find(std::string_view name) const {
  const auto found = std::ranges::find_if(
      get_entries(), [&](const YamlNode& entry) { return is_same_key(entry.key, name); });
  return found == children.end() || found->kind == Kind::kNull ? nullptr : &*found;
}

std::string YamlNode::to_flow_yaml() const {
  if (kind == Kind::kScalar || kind == Kind::kNull) return kind == Kind::kNull ? "null" : scalar;
  std::vector<std::string> parts;
  for (const YamlNode& child : children) {
    const bool plain = child.scalar.find_first_of(",:[]{}#\"'\n") == std::string::npos;
    parts.push_back((kind == Kind::kMap ? child.key + ": " : "") +
                    (plain ? child.to_flow_yaml() : fmt::format("{:?}", child.scalar)));
  }
  return kind == Kind::kMap ? fmt::format("{{{}}}", fmt::join(parts, ", "))
                            : fmt::format("[{}]", fmt::join(parts, ", "));
}

void YamlNode::throw_error(const std::string& message) const {
  throw sim::InputError(origin,
                        fmt::format("{} {}", key.empty() ? "the scenario" : "`" + key + "`", message));
}

bool is_same_key(std::string_view a, std::string_view b) {
  const auto normalize = [](char character) {
    return character == '-' ? '_' : absl::ascii_tolower(character);
  };
  return std::ranges::equal(a, b, {}, normalize, normalize);
}

void reject_unknown_key(const YamlNode& entry, const std::vector<std::string>& valid_keys) {
  const std::string nearest = format_suggestion(entry.key, valid_keys);
  throw sim::InputError(entry.origin, fmt::format("unknown key `{}`{}", entry.key,
                                                  nearest.empty() ? fmt::format("; the keys here are {}",
                                                                                fmt::join(valid_keys, ", "))
                                                                  : nearest));
}

}  // namespace headroom::io

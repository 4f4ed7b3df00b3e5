#pragma once

#include <algorithm>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "io/file/input_tracker.h"
#include "sim/clock.h"
#include "sim/input_error.h"
#include "sim/units.h"

namespace headroom::io {

// A YAML node with its source location. The accessors throw InputError with that location and `key`.
struct YamlNode {
  enum class Kind { kNull, kScalar, kList, kMap };

  Kind kind = Kind::kNull;
  std::string key;  // The node's key in its parent map.
  std::string scalar;
  std::vector<YamlNode> children;
  sim::SourceLocation origin;
  std::filesystem::path directory;  // Base of relative paths.
  InputTracker* inputs = nullptr;   // Resolves paths. read_scenario() sets it.

  static YamlNode load_file(const std::filesystem::path& path, InputTracker& inputs);
  static YamlNode parse_text(const std::string& yaml, const sim::SourceLocation& origin);
  static YamlNode make_scalar(std::string text, const sim::SourceLocation& origin);

  // Whether the node is null, `none`, `off`, `false`, `no` or `never`.
  bool is_off() const;

  const std::string& as_string() const;
  double as_number(double min_value, double max_value) const;
  int64_t as_integer(int64_t min_value, int64_t max_value) const;
  bool as_bool() const;
  sim::Kib as_memory() const;
  sim::Duration as_duration() const;
  size_t as_enum_index(std::span<const std::string_view> words) const;
  std::filesystem::path as_path() const;
  std::vector<std::filesystem::path> as_paths() const;

  // The items of a list. Any other non-null node is a list of one.
  std::span<const YamlNode> get_items() const;
  const std::vector<YamlNode>& get_entries() const;
  const YamlNode* find(std::string_view name) const;

  // Single-line YAML, in the syntax of --set.
  std::string to_flow_yaml() const;

  [[noreturn]] void throw_error(const std::string& message) const;
};

// Compares keys case-insensitively, treating `-` as `_`.
bool is_same_key(std::string_view a, std::string_view b);

// The name, default, help text and parser of one scenario key.
template <class Target>
struct KeyDefinition {
  std::string_view name;
  std::string_view default_text;  // Read like a user's value; empty for none.
  std::string_view help;
  void (*read)(const YamlNode&, Target&);
};

[[noreturn]] void reject_unknown_key(const YamlNode& entry, const std::vector<std::string>& valid_keys);

// Applies the defaults, then `map`. A null value leaves the default.
template <class Target>
void read_keys(const YamlNode& map, std::span<const KeyDefinition<Target>> keys, Target& target) {
  for (const KeyDefinition<Target>& key : keys)
    if (!key.default_text.empty())
      key.read(YamlNode::make_scalar(std::string(key.default_text), map.origin), target);
  for (const YamlNode& entry : map.get_entries()) {
    const auto key = std::ranges::find_if(keys, [&](const KeyDefinition<Target>& definition) {
      return is_same_key(definition.name, entry.key);
    });
    if (key == keys.end()) {
      std::vector<std::string> names;
      for (const KeyDefinition<Target>& definition : keys) names.emplace_back(definition.name);
      reject_unknown_key(entry, names);
    }
    if (entry.kind != YamlNode::Kind::kNull) key->read(entry, target);
  }
}

}  // namespace headroom::io

#include "analysis/experiment/baseline.h"

#include "io/text/quantities.h"

namespace headroom::analysis {
namespace {

// The keys of `settings` may themselves be dotted paths. The last match wins.
const io::YamlNode* find_by_path(std::span<const io::YamlNode> settings, std::string_view path) {
  const io::YamlNode* found = nullptr;
  for (size_t index = 0; index < settings.size(); ++index) {
    const io::YamlNode& setting = settings[index];
    const bool is_group = setting.key.empty() && setting.kind == io::YamlNode::Kind::kMap;
    const std::string key = is_group ? io::get_group_name(setting, index) : setting.key;
    if (io::is_same_key(key, path)) found = &setting;
    if (path.size() > key.size() && path[key.size()] == '.' &&
        io::is_same_key(key, path.substr(0, key.size())))
      if (const io::YamlNode* descendant = find_by_path(setting.children, path.substr(key.size() + 1)))
        found = descendant;
  }
  return found;
}

bool are_equal_values(const io::YamlNode& a, const io::YamlNode& b) {
  const std::string first = a.to_flow_yaml(), second = b.to_flow_yaml();
  const auto mib = io::parse_mib(first);
  const auto duration = io::parse_duration(first);
  return first == second || (a.is_off() && b.is_off()) || (mib && mib == io::parse_mib(second)) ||
         (duration && !mib && duration == io::parse_duration(second));
}

// The default of `key`, for the keys that are commonly swept.
io::YamlNode get_default_value(std::string_view key) {
  constexpr std::pair<std::string_view, const char*> kDefaults[] = {
      {"overcommit", "1"}, {"load", "1"}, {"enforcement", ""}};
  for (const auto& [name, value] : kDefaults)
    if (io::is_same_key(key.substr(key.rfind('.') + 1), name)) return io::YamlNode::make_scalar(value, {});
  return io::YamlNode::make_scalar("none", {});
}

std::optional<size_t> find_baseline_index(const io::ScenarioFile& file, const io::YamlNode& document,
                                          const io::SweepAxis& axis) {
  if (file.get_sampling().method != io::Sampling::Method::kGrid) return std::nullopt;
  const io::YamlNode* explicit_value = find_by_path(file.get_variants().front().overrides, axis.key);
  if (!explicit_value) explicit_value = find_by_path(document.children, axis.key);
  const io::YamlNode baseline_value = explicit_value ? *explicit_value : get_default_value(axis.key);
  const auto match = std::ranges::find_if(
      axis.values, [&](const io::YamlNode& value) { return are_equal_values(baseline_value, value); });
  return match == axis.values.end() ? std::nullopt : std::optional<size_t>(match - axis.values.begin());
}

}  // namespace

size_t find_baseline(const io::ScenarioFile& file, const io::YamlNode& document) {
  size_t point = 0;
  for (const io::SweepAxis& axis : file.get_sweep())
    point = point * axis.values.size() + find_baseline_index(file, document, axis).value_or(0);
  return point;
}

}  // namespace headroom::analysis

#include "analysis/experiment/key_category.h"

#include "io/text/text.h"

namespace headroom::analysis {
namespace {

// The first pattern that is a prefix of a key applies. `*` matches any one name.
constexpr std::pair<std::string_view, KeyCategory> kKeyCategories[] = {
    {"policy", KeyCategory::kPolicy},
    {"pool.*.policy", KeyCategory::kPolicy},
    {"workload.submit_file", KeyCategory::kOther},
    {"workload.classes.*.submit", KeyCategory::kOther},
    {"workload", KeyCategory::kCondition},
    {"users.priority_factors", KeyCategory::kOther},
    {"users", KeyCategory::kCondition},
    {"replay", KeyCategory::kCondition},
    {"pool.*.replay", KeyCategory::kCondition},
    {"seed", KeyCategory::kCondition},
    {"until", KeyCategory::kCondition}};

void add_leaves(const io::YamlNode& node, const std::string& key, KeyCategory category,
                std::map<std::string, std::string>& leaves) {
  if (node.kind == io::YamlNode::Kind::kMap) {
    for (const io::YamlNode& child : node.children)
      add_leaves(child, key + "." + child.key, category, leaves);
  } else if (get_key_category(key) == category) {
    leaves[io::to_lower(key)] = node.to_flow_yaml();
  }
}

}  // namespace

KeyCategory get_key_category(std::string_view key) {
  const std::vector<std::string> names = io::split(key, ".");
  const auto matches = [](const std::string& name, const std::string& pattern_name) {
    return pattern_name == "*" || io::is_same_key(name, pattern_name);
  };
  for (const auto& [pattern, category] : kKeyCategories)
    if (std::ranges::starts_with(names, io::split(pattern, "."), matches)) return category;
  return KeyCategory::kOther;
}

bool is_node_count_key(std::string_view key) {
  const std::vector<std::string> names = io::split(key, ".");
  return names.size() > 1 && io::is_same_key(names.front(), "pool") && io::is_same_key(names.back(), "count");
}

std::map<std::string, std::string> flatten_overrides(std::span<const io::Override> overrides,
                                                     KeyCategory category) {
  std::map<std::string, std::string> leaves;
  for (const io::Override& setting : overrides) add_leaves(setting, setting.key, category, leaves);
  return leaves;
}

}  // namespace headroom::analysis

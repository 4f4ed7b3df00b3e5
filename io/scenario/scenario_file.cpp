#include "io/scenario/scenario_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "io/file/limits.h"
#include "io/text/quantities.h"
#include "io/text/text.h"

namespace headroom::io {
namespace {

using Kind = YamlNode::Kind;

// Whether a map assigned to `key` merges into the existing value instead of replacing it.
bool is_merged_section(std::string_view key) {
  return std::ranges::any_of(std::array{"policy", "replay", "workload", "users", "priority_factors"},
                             [&](const char* section) { return is_same_key(key, section); });
}

void set_path(YamlNode& map, std::string_view path, const YamlNode& value);

void merge_map(YamlNode& map, const YamlNode& value) {
  for (const YamlNode& entry : value.get_entries()) set_path(map, entry.key, entry);
}

// `path` starts with a group's name, or `*` for all.
void set_group_path(YamlNode& pool, std::string_view path, const YamlNode& value) {
  std::vector<std::string> names;
  bool found = false;
  for (YamlNode& group : pool.children) {
    names.push_back(get_group_name(group, names.size()));
    const std::string name = path.starts_with('*') ? "*" : names.back();
    if (path != name && !path.starts_with(name + ".")) continue;
    found = true;
    if (path == name) {
      merge_map(group, value);
    } else {
      set_path(group, path.substr(name.size() + 1), value);
    }
  }
  const std::string_view requested_group = path.substr(0, path.find('.'));
  if (!found)
    throw sim::InputError(value.origin, fmt::format("the pool has no group `{}`; its groups are {}",
                                                    requested_group, fmt::join(names, ", ")));
}

void set_path(YamlNode& map, std::string_view path, const YamlNode& value) {
  if (static_cast<size_t>(std::ranges::count(path, '.')) > limits::kMaxScenarioDepth)
    throw sim::InputError(value.origin,
                          fmt::format("a key has more than {} parts; write one like `policy.hold_above`",
                                      limits::kMaxScenarioDepth));
  // Owners' names may hold dots, and differ by case.
  const bool has_owner_keys = is_same_key(map.key, "priority_factors");
  // The keys of a search are whole paths themselves.
  const size_t dot =
      has_owner_keys || is_same_key(map.key, "search") ? std::string_view::npos : path.find('.');
  const std::string_view key = path.substr(0, dot);
  if (map.kind != Kind::kMap) map = {Kind::kMap, map.key, {}, {}, value.origin, value.directory};
  auto child = std::ranges::find_if(map.children, [&](const YamlNode& entry) {
    return has_owner_keys ? entry.key == key : is_same_key(entry.key, key);
  });
  if (child == map.children.end())
    child =
        map.children.insert(child, {Kind::kNull, std::string(key), {}, {}, value.origin, value.directory});

  const bool is_pool = is_same_key(key, "pool"), has_groups = is_pool && child->kind == Kind::kList;
  if (dot != std::string_view::npos)
    return is_pool ? set_group_path(*child, path.substr(dot + 1), value)
                   : set_path(*child, path.substr(dot + 1), value);
  if (value.kind == Kind::kMap && has_groups && !value.find("cpus")) {
    for (const YamlNode& entry : value.get_entries()) set_group_path(*child, entry.key, entry);
  } else if (value.kind == Kind::kMap && is_merged_section(key)) {
    merge_map(*child, value);
  } else {
    *child = value;
    child->key = key;
    if (is_pool && value.kind == Kind::kMap)
      *child = {Kind::kList, "pool", {}, {*child}, value.origin, value.directory};
  }
}

Override parse_set_option(const std::string& text) {
  const sim::SourceLocation origin{"--set " + text.substr(0, 60)};
  const size_t equals = text.find('=');
  if (equals == std::string::npos || equals == 0)
    throw sim::InputError(origin, "write --set KEY=VALUE, such as --set policy.hold_above=2");
  const std::string value(trim(std::string_view(text).substr(equals + 1)));
  // Other values are literal strings, so that expressions and configuration need no YAML quoting.
  const bool is_yaml = value.empty() || value == "null" || value == "~" || value.starts_with('{') ||
                       value.starts_with('[') ||
                       (value.size() > 1 && (value[0] == '"' || value[0] == '\'') &&
                        value.find(value[0], 1) == value.size() - 1);
  Override set = is_yaml ? YamlNode::parse_text(value, origin) : YamlNode::make_scalar(value, origin);
  set.key = trim(std::string_view(text).substr(0, equals));
  return set;
}

// Parses a range bound. Returns its value and unit: `MiB`, `s` or none.
std::pair<double, std::string> read_amount(const YamlNode& setting) {
  if (const auto number = parse_number(setting.as_string())) return {*number, ""};
  // `5m` is minutes; `5M` is memory.
  if (const auto mib = parse_mib(setting.as_string()); mib && !setting.as_string().ends_with('m'))
    return {*mib, "MiB"};
  return {sim::to_seconds(setting.as_duration()), "s"};
}

// Returns 1, 2 or 5 times a power of ten, and at least 1 for an integer `key` or a value with a `unit`.
double choose_round_step(const std::string& key, double range, int resolution, const std::string& unit) {
  constexpr int kNodeResolution = 5000;
  const double min_step = range / (key.ends_with(".count") ? kNodeResolution : resolution);
  const double power = std::pow(10, std::floor(std::log10(std::max(min_step, 1e-9))));
  const double step = power * (min_step <= power       ? 1
                               : min_step <= 2 * power ? 2
                               : min_step <= 5 * power ? 5
                                                       : 10);
  const std::string last = to_lower(key.substr(key.rfind('.') + 1));
  constexpr std::string_view kIntegerKeys[] = {"count", "cpus",         "slots",
                                               "seed",  "max_attempts", "overcommit_ratio"};
  return !unit.empty() || std::ranges::contains(kIntegerKeys, last) ? std::max(step, 1.0) : step;
}

std::vector<Override> read_values(const YamlNode& axis, int resolution, size_t& remaining_count) {
  std::vector<Override> values;
  if (axis.kind != Kind::kMap) {
    values.assign(axis.get_items().begin(), axis.get_items().end());
  } else {
    const std::vector<std::string> names = {"from", "to", "step"};
    for (const YamlNode& entry : axis.get_entries())
      if (!std::ranges::contains(names, to_lower(entry.key))) reject_unknown_key(entry, names);
    if (!axis.find("from") || !axis.find("to") || (!axis.find("step") && resolution == 0))
      axis.throw_error("needs a list of values, or `from`, `to` and `step`");
    const auto from = read_amount(*axis.find("from")), to = read_amount(*axis.find("to"));
    std::string unit = std::max(from.second, to.second);
    const auto step =
        axis.find("step")
            ? read_amount(*axis.find("step"))
            : std::pair(choose_round_step(axis.key, to.first - from.first, resolution, unit), unit);
    unit = std::max(unit, step.second);
    const double steps = (to.first - from.first) / step.first + 1e-9;
    if (!(steps >= 0)) axis.throw_error("must have a `step` that leads from `from` to `to`");
    if (steps >= static_cast<double>(remaining_count))
      axis.throw_error(fmt::format("makes the ranges exceed {} steps in total; use a larger `step`",
                                   limits::kMaxSweepValueCount));
    remaining_count -= static_cast<size_t>(steps);
    const auto add = [&](double value) {
      values.push_back(YamlNode::make_scalar(fmt::format("{:.12g}{}", value, unit), axis.origin));
    };
    for (int i = 0; i <= steps; ++i) add(from.first + i * step.first);
    if (!axis.find("step") && steps - std::floor(steps) > 1e-6) add(to.first);
  }
  if (values.empty()) axis.throw_error("has no values");
  for (Override& value : values) value.key = axis.key;
  return values;
}

void add_axes(const YamlNode& map, int resolution, size_t& remaining_count, std::vector<SweepAxis>& axes) {
  for (YamlNode entry : map.get_entries()) {
    if (entry.key.size() > limits::kMaxKeyBytes)
      throw sim::InputError(entry.origin,
                            fmt::format("a key is longer than {} characters", limits::kMaxKeyBytes));
    // `policy: {hold_above: [...]}` means `policy.hold_above`.
    if (entry.kind == Kind::kMap && !entry.children.empty() &&
        std::ranges::all_of(entry.children,
                            [](const YamlNode& child) { return child.kind >= Kind::kList; })) {
      for (YamlNode& child : entry.children) child.key = entry.key + "." + child.key;
      add_axes(entry, resolution, remaining_count, axes);
    } else {
      axes.push_back({entry.key, read_values(entry, resolution, remaining_count)});
    }
  }
}

constexpr std::string_view kMethods[] = {"grid", "latin_hypercube", "sobol"};

constexpr KeyDefinition<Sampling> kSamplingKeys[] = {
    {"method", "sobol", "`sobol`, `latin_hypercube`, or `grid` for every point.",
     [](const YamlNode& s, Sampling& t) {
       t.method = static_cast<Sampling::Method>(s.as_enum_index(kMethods));
     }},
    {"points", "", "How many points to take, for each variant.",
     [](const YamlNode& s, Sampling& t) { t.points = static_cast<size_t>(s.as_integer(1, 100'000)); }},
};

}  // namespace

std::span<const KeyDefinition<Sampling>> get_sampling_keys() { return kSamplingKeys; }

std::vector<SweepAxis> read_axes(const YamlNode& map, int resolution) {
  std::vector<SweepAxis> axes;
  size_t remaining_count = limits::kMaxSweepValueCount;
  add_axes(map, resolution, remaining_count, axes);
  return axes;
}

ScenarioFile::ScenarioFile(const std::filesystem::path& get_path, const std::vector<std::string>& sets,
                           std::shared_ptr<InputTracker> inputs)
    : inputs_(std::move(inputs)), path_(get_path) {
  const YamlNode root = YamlNode::load_file(get_path, *inputs_);
  base_ = {Kind::kMap, {}, {}, {}, root.origin, root.directory};
  set_path(base_, "name", YamlNode::make_scalar(get_path.stem().string(), root.origin));
  YamlNode get_variants, get_sweep;
  const auto is_experiment_key = [](const YamlNode& entry) {
    return is_same_key(entry.key, "variants") || is_same_key(entry.key, "sweep");
  };
  for (const YamlNode& entry : root.get_entries()) {
    if (is_experiment_key(entry)) (is_same_key(entry.key, "sweep") ? get_sweep : get_variants) = entry;
    if (!is_experiment_key(entry)) set_path(base_, entry.key, entry);
  }
  for (const std::string& text : sets) {
    Override set = parse_set_option(text);
    if (is_experiment_key(set)) {
      (is_same_key(set.key, "sweep") ? get_sweep : get_variants) = set;
    } else if (set.key.starts_with("sweep.")) {
      set.key.erase(0, 6);
      std::erase_if(get_sweep.children, [&](const YamlNode& axis) { return is_same_key(axis.key, set.key); });
      get_sweep.children.push_back(set);
    } else if (set.key.starts_with("sampling")) {
      set_path(base_, set.key, set);
    } else {
      sets_.push_back(set);
    }
  }
  read_variants(get_variants);
  read_sampling();
  read_sweep(get_sweep);
  add_override_warnings();
}

void ScenarioFile::read_variants(const YamlNode& map) {
  for (const YamlNode& entry : map.get_entries()) variants_.push_back({entry.key, entry.get_entries()});
  if (variants_.empty()) variants_.push_back({"base", {}});
}

void ScenarioFile::read_sampling() {
  if (const YamlNode* map = base_.find("sampling")) {
    read_keys(*map, get_sampling_keys(), sampling_);
    if (sampling_.method != Sampling::Method::kGrid && sampling_.points == 0)
      map->throw_error("needs `points`");
  }
  std::erase_if(base_.children, [](const YamlNode& entry) { return is_same_key(entry.key, "sampling"); });
}

void ScenarioFile::read_sweep(const YamlNode& map) {
  constexpr int kSampledResolution = 1000;
  const bool is_grid = sampling_.method == Sampling::Method::kGrid;
  auto points = static_cast<double>(variants_.size());
  for (SweepAxis& axis : read_axes(map, is_grid ? 0 : kSampledResolution)) {
    for (const Override& set : sets_)
      if (is_same_key(set.key, axis.key)) axis.values = {set};
    points *= static_cast<double>(axis.values.size());
    if (is_grid && points > limits::kMaxRunCount)
      axis.values.front().throw_error(fmt::format(
          "makes the sweep exceed {} points; use fewer values, or `sampling`", limits::kMaxRunCount));
    sweep_.push_back(std::move(axis));
  }
  if (!is_grid) points = std::min(points, static_cast<double>(variants_.size() * sampling_.points));
  const auto set = std::ranges::find_if(
      sets_, [](const Override& candidate) { return is_same_key(candidate.key, "replications"); });
  const YamlNode* replications = set != sets_.end() ? &*set : base_.find("replications");
  const bool has_replications = replications && replications->kind == Kind::kScalar;
  if (points * (has_replications ? parse_number(replications->scalar).value_or(1) : 1) > limits::kMaxRunCount)
    (has_replications ? *replications : map)
        .throw_error(fmt::format("makes {:.0f} points exceed {} runs; reduce the points or `replications`",
                                 points, limits::kMaxRunCount));
}

void ScenarioFile::add_override_warnings() {
  for (const Variant& variant : variants_) {
    for (const Override& variant_override : variant.overrides) {
      const auto has_same_key = [&](const auto& other) {
        return is_same_key(other.key, variant_override.key);
      };
      const char* overriding_source = std::ranges::any_of(sets_, has_same_key)    ? "--set"
                                      : std::ranges::any_of(sweep_, has_same_key) ? "the sweep"
                                                                                  : nullptr;
      if (overriding_source)
        warnings_.push_back(
            {variant_override.origin, fmt::format("{} replaces the `{}` of variant `{}`", overriding_source,
                                                  variant_override.key, variant.name)});
    }
  }
}

Scenario ScenarioFile::resolve_scenario(std::span<const Override> overrides,
                                        std::span<const Override> proposed) const {
  return read_scenario(apply_overrides(overrides, proposed), inputs_);
}

YamlNode ScenarioFile::apply_overrides(std::span<const Override> overrides,
                                       std::span<const Override> proposed) const {
  YamlNode root = base_;
  for (const std::span<const Override> layer : {overrides, std::span<const Override>(sets_), proposed})
    for (const Override& value : layer) set_path(root, value.key, value);
  return root;
}

}  // namespace headroom::io

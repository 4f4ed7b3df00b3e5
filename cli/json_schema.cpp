#include "cli/json_schema.h"

#include <nlohmann/json.hpp>

#include "analysis/metrics/summary.h"
#include "io/scenario/scenario_schema.h"

namespace headroom::cli {
namespace {

using Json = nlohmann::ordered_json;
using io::KeySchema;
using Nesting = KeySchema::Nesting;

Json make_reference(const std::string& path) { return {{"$ref", "#/definitions/" + path}}; }
Json make_type_schema(const char* type) { return {{"type", type}}; }
Json make_array_schema(const Json& item) { return {{"type", "array"}, {"items", item}}; }
Json make_map_schema(const Json& value) { return {{"type", "object"}, {"additionalProperties", value}}; }
Json make_union_schema(const std::vector<Json>& alternatives) { return {{"anyOf", alternatives}}; }

Json make_closed_object_schema(const Json& properties) {
  return {{"type", "object"}, {"properties", properties}, {"additionalProperties", false}};
}

// Always includes null, which restores the default.
std::vector<Json> make_value_schemas(const io::ValueTypes& value_types) {
  std::vector<Json> alternatives = {make_type_schema("null")};
  if (value_types.list) alternatives.push_back(make_type_schema("array"));
  if (value_types.map) alternatives.push_back(make_type_schema("object"));
  if (value_types.any_text) {
    alternatives.push_back({{"type", {"string", "number", "boolean"}}});
    return alternatives;
  }
  if (value_types.number)
    alternatives.push_back({{"type", {"number", "string"}},
                            {"minimum", 0},
                            {"pattern", value_types.number_with_unit ? "^[0-9.]" : "^[0-9.][0-9.eE+-]*%?$"}});
  if (!value_types.words.empty()) alternatives.push_back({{"enum", value_types.words}});
  if (std::ranges::contains(value_types.words, "false")) alternatives.push_back(make_type_schema("boolean"));
  return alternatives;
}

// Calls `visit(pattern, path, key)` for each key below `section` that a dotted path can name.
template <class Visit>
void for_each_dotted_key(const KeySchema& section, const std::string& pattern, const std::string& path,
                         const Visit& visit) {
  for (const KeySchema& key : section.keys) {
    visit(pattern + key.name, path + key.name, key);
    const char* separator = key.nesting == Nesting::kMap ? "\\." : "\\..+\\.";
    for_each_dotted_key(key, pattern + key.name + separator, path + key.name + ".", visit);
  }
}

// A map whose keys are those of `section`, or dotted paths below them. `value` makes each one's schema.
template <class Value>
Json make_dotted_map_schema(const KeySchema& section, const std::string& prefix, const Value& value) {
  Json map = make_closed_object_schema(Json::object());
  for_each_dotted_key(section, "", prefix,
                      [&](const std::string& pattern, const std::string& path, const auto& key) {
                        if (pattern == key.name) {
                          map["properties"][key.name] = value(path);
                        } else {
                          map["patternProperties"]["^" + pattern + "$"] = value(path);
                        }
                        if (key.keys.empty() && key.value_types.map)
                          map["patternProperties"]["^" + pattern + "\\."] = true;
                        if (key.nesting != Nesting::kMap)
                          map["patternProperties"]["^" + pattern + "\\.[^.]+$"] = true;
                      });
  return map;
}

void define_keys(const KeySchema& section, const std::string& prefix, Json& definitions) {
  for (const KeySchema& key : section.keys) {
    const std::string path = prefix + key.name;
    std::vector<Json> alternatives = make_value_schemas(key.value_types);
    if (!key.keys.empty()) {
      definitions[path + "-keys"] = make_dotted_map_schema(key, path + ".", make_reference);
      const Json keys = make_reference(path + "-keys");
      if (key.nesting != Nesting::kNamed) alternatives.push_back(keys);
      if (key.nesting != Nesting::kMap) alternatives.push_back(make_array_schema(keys));
      if (key.nesting != Nesting::kMap) alternatives.push_back(make_map_schema(keys));
      define_keys(key, path + ".", definitions);
    }
    definitions[path] = {{"description", key.help}, {"anyOf", alternatives}};
    if (!key.default_text.empty()) definitions[path]["default"] = key.default_text;
  }
}

// Defines the keys whose values contain key paths or summary.csv column names.
void define_experiment_keys(const KeySchema& scenario, Json& definitions) {
  const auto define = [&](const char* key, const Json& alternative) {
    definitions[key]["anyOf"] = {make_type_schema("null"), alternative};
  };
  define("variants", make_map_schema(make_union_schema(
                         {make_type_schema("null"), make_dotted_map_schema(scenario, "", make_reference)})));

  definitions["range"] = make_closed_object_schema({{"from", true}, {"to", true}, {"step", true}});
  definitions["range"]["required"] = {"from", "to"};
  // `policy: {hold_above: [1, 2]}` is another spelling of `policy.hold_above: [1, 2]`.
  definitions["nested-axes"] = make_map_schema({{"type", {"array", "object"}}});
  definitions["axes"] = make_dotted_map_schema(scenario, "", [](const std::string& path) {
    return make_union_schema({make_array_schema(make_reference(path)), make_reference("range"),
                              make_reference("nested-axes"), make_reference(path)});
  });
  define("sweep", make_reference("axes"));
  define("search", make_reference("axes"));

  Json columns;
  for (const analysis::SummaryColumn& column : analysis::get_summary_columns())
    columns["enum"].push_back(column.name);
  definitions["column"] = columns;
  const Json column = make_reference("column");
  define("goal",
         make_closed_object_schema(
             {{"maximize", column}, {"minimize", column}, {"maximise", column}, {"minimise", column}}));
  define("limits", {{"type", "object"}, {"propertyNames", column}});
}

}  // namespace

std::string generate_json_schema() {
  const KeySchema scenario = io::build_scenario_schema();
  Json definitions;
  define_keys(scenario, "", definitions);
  define_experiment_keys(scenario, definitions);

  Json schema = {{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "Headroom scenario"}};
  schema.update(make_dotted_map_schema(scenario, "", make_reference));
  schema["required"] = {"pool"};
  schema["definitions"] = definitions;
  return schema.dump(1) + "\n";
}

}  // namespace headroom::cli

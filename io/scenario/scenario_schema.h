#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace headroom::io {

// The value types that a key accepts.
struct ValueTypes {
  bool any_text = false, number = false, number_with_unit = false, list = false, map = false;
  std::vector<std::string> words;
};

// A scenario key as it is declared, for the manual and for editors.
struct KeySchema {
  // How `keys` appear: in the key's own map, in each item of a list, or under names that users choose.
  enum class Nesting { kMap, kList, kNamed };

  std::string name;
  std::string_view default_text, help;
  ValueTypes value_types;
  Nesting nesting = Nesting::kMap;
  std::vector<KeySchema> keys;
};

// The whole scenario, as a key with no name.
KeySchema build_scenario_schema();

}  // namespace headroom::io

#pragma once

#include <absl/strings/ascii.h>
#include <fmt/format.h>

namespace headroom::io {

// The macro that is defined on a group's nodes alone, so that one file can hold every group's rules.
inline std::string format_group_macro(std::string_view group) {
  std::string name = "HEADROOM_GROUP_";
  for (const unsigned char character : group)
    name += absl::ascii_isalnum(character) || character == '_'
                ? std::string(1, absl::ascii_toupper(character))
                : fmt::format("_{:02X}", character);
  return name;
}

inline std::string format_group_instruction(std::string_view group) {
  return fmt::format("On the nodes of group {}, and no others, put `{} = true` in an earlier file.", group,
                     format_group_macro(group));
}

}  // namespace headroom::io

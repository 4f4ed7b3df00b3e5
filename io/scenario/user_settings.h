#pragma once

#include "io/scenario/yaml_node.h"
#include "models/condor/config/pool.h"

namespace headroom::io {

// The target of the `users` keys, with the arena in which their expressions are compiled.
template <class T>
struct Compiled {
  T value;
  classad::Arena& arena;
};

std::span<const KeyDefinition<Compiled<condor::UserConfig>>> get_user_keys();
std::span<const KeyDefinition<Compiled<condor::HoldResponse>>> get_hold_response_keys();
std::span<const KeyDefinition<Compiled<condor::UserAction>>> get_action_keys();

condor::UserConfig read_user_config(const YamlNode& map, classad::Arena& arena);

}  // namespace headroom::io

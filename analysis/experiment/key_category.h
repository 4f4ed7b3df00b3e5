#pragma once

#include <map>

#include "io/scenario/scenario_file.h"

namespace headroom::analysis {

enum class KeyCategory : uint8_t {
  kPolicy,     // HTCondor configuration.
  kCondition,  // The jobs and their owners' behaviour, which an administrator cannot choose.
  kOther,      // Hardware, submit commands, priorities, and the settings of the analysis.
};

// `key` is a dotted path, such as `pool.worker.policy.overcommit`.
KeyCategory get_key_category(std::string_view key);

// Whether `key` is `pool.NAME.count`, and not another count such as that of a job class.
bool is_node_count_key(std::string_view key);

// The value of each leaf of `overrides` in `category`, by its lower-case dotted path. The result is the same
// whether a key is written as a path or as nested maps.
std::map<std::string, std::string> flatten_overrides(std::span<const io::Override> overrides,
                                                     KeyCategory category);

}  // namespace headroom::analysis

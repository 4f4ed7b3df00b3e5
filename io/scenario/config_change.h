#pragma once

#include "io/scenario/policy_expansion.h"
#include "io/scenario/scenario.h"

namespace headroom::io {

enum class HostRole : uint8_t { kEveryMachine, kAccessPoint, kExecutePoint };

struct ConfigBlock {
  HostRole hosts = HostRole::kEveryMachine;
  std::vector<std::string> groups;  // Of execute points. Empty: all of them.
  std::string description;
  ConfigWriter statements;
};

// The configuration that takes a pool from one policy to another, when every machine reads it last. It
// holds nothing of the site's own configuration or of the replay's assumptions.
class ConfigChange {
 public:
  // What configuration cannot change, such as the nodes and the jobs, is taken from `proposed`.
  ConfigChange(const Scenario& baseline, Scenario proposed);

  // In the order in which they must be read.
  const std::vector<ConfigBlock>& get_blocks() const { return blocks_; }
  bool needs_startd_restart() const { return needs_startd_restart_; }

  // All the blocks as one file.
  ConfigWriter format_file() const;

  // The baseline's policy with that file installed.
  Scenario make_installed_scenario() const;

 private:
  void add_knob_blocks(std::span<const Config> before, std::span<const Config> after);
  void add_memory_block(std::span<const Config> before, std::span<const Config> after);
  void add_rule_blocks(std::vector<Config> before, const PolicySettings& proposed);

  // One block for each distinct text in `statements`, which has an entry for each group.
  void add_execute_blocks(const std::string& description, std::span<const ConfigWriter> statements);

  Scenario baseline_;
  std::vector<ConfigBlock> blocks_;
  bool needs_startd_restart_ = false;
};

}  // namespace headroom::io

#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <string>
#include <vector>

#include "models/classad/ad.h"
#include "models/condor/config/knobs.h"
#include "models/condor/config/releases.h"

namespace headroom::condor {

using classad::Expr;
using sim::Duration;
using sim::Kib;
using sim::Mib;
using sim::Time;

// The cores and memory of a node, slot or request.
struct Resources {
  int32_t cpus = 0;
  Mib memory{};

  bool can_fit(Resources other) const { return cpus >= other.cpus && memory >= other.memory; }
  bool operator==(const Resources&) const = default;
};

// The properties of a node group that are independent of its HTCondor configuration.
struct Hardware {
  std::string name;
  int count = 1;
  int cpus = 1;
  kernel::Machine machine;
  Mib system_memory{};  // Part of DetectedMemory, but unavailable to jobs.
  const Platform* platform = nullptr;
  const Release* release = nullptr;
  std::optional<Cgroups> cgroups;  // Default: the platform's.
  double speed = 1;
  double cost = 1;
  Duration start_delay{};
  Kib job_overhead{};
  double memory_high = 0;  // memory.high as a fraction of slot memory; 0 leaves it unset.
  Kib data_limit = Kib::unlimited();
  Kib address_space_limit = Kib::unlimited();

  Mib get_detected_memory() const { return sim::floor_mib(machine.ram) + system_memory; }
  std::string get_node_name(int index) const { return count == 1 ? name : name + std::to_string(index + 1); }
};

// The startd's expressions for one slot type. Unset expressions are null.
struct SlotPolicy {
  Expr start, rank, is_owner, weight;
  Expr want_suspend, suspend, resume, preempt, retirement_time;
  Expr want_hold, hold_reason, hold_subcode;
  Expr want_vacate, vacate_time, kill;
  Expr modify_cpus, modify_memory;
  classad::Attributes attributes;  // STARTD_ATTRS, and the expressions that the startd publishes.

  // False if the preempt and suspend policies are constant false, so that claims need no polling.
  bool may_interrupt_jobs;
  bool start_reads_size = false;  // If true, a dynamic slot may reject a job that its parent accepted.
};

// One slot of each node in a group.
struct SlotConfig {
  int id = 1;  // SlotID
  int type = 0;
  bool partitionable = false;
  Resources size;
  Kib virtual_memory{};
  std::shared_ptr<const SlotPolicy> policy;
};

enum class Enforcement { kNone, kSoft, kHard, kCustom };

struct StarterPolicy {
  Cgroups cgroups = Cgroups::kNone;
  Enforcement enforcement = Enforcement::kNone;
  Expr hard_limit = nullptr, soft_limit = nullptr, low_limit = nullptr, address_space_limit = nullptr;
  bool disable_swap = false;
  bool counts_cache = false, image_counts_swap = false;
  bool always_holds_on_oom = false;
  Duration first_report{}, report_interval{};
  Duration snapshot_interval{};  // Sampling interval for ImageSize.
};

// An attribute that STARTD_SLOT_ATTRS copies into every slot, such as slot2_Activity.
struct SharedAttribute {
  int slot_index;
  classad::Name name;
};

struct NodeGroup {
  Hardware hardware;
  Resources advertised;  // TotalCpus and TotalMemory.
  std::vector<SlotConfig> slots;
  StarterPolicy starter;
  Duration claim_worklife{}, polling_interval{};
  std::vector<classad::Name> copied_job_attributes;
  absl::flat_hash_map<classad::Name, SharedAttribute> shared_attributes;
  bool has_cross_slot_references = false;
};

// A node advertises `configured` - `reserved`.
struct MemorySettings {
  Mib configured;  // MEMORY, or else the detected memory.
  Mib reserved;

  bool operator==(const MemorySettings&) const = default;
};
MemorySettings read_memory_settings(const Knobs& knobs, const Hardware& hardware);

NodeGroup make_node_group(Hardware hardware, const Knobs& knobs, classad::Arena& arena,
                          std::vector<Warning>& warnings);

// compute_slot_layout() divides `node` according to SLOT_TYPE_<N> and NUM_SLOTS. `policy` is left null.
constexpr int kMaxSlotTypeCount = 32;
std::vector<SlotConfig> compute_slot_layout(const KnobReader& startd, const Release& release, Resources node,
                                            Kib virtual_memory);

}  // namespace headroom::condor

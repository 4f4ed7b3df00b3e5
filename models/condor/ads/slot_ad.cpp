#include "models/condor/ads/slot_ad.h"

namespace headroom::condor {
namespace {

using namespace classad::literals;
using classad::Name;
using classad::Type;
using classad::Value;

// Disk never limits a match, and the keyboard is always idle.
constexpr int64_t kDiskKib = int64_t{1} << 40, kKeyboardIdleS = 1'000'000'000;

constexpr Name kAlwaysCopiedFromJob[] = {"ExecutableSize"_name,  "JobUniverse"_name, "NiceUser"_name,
                                         "ResidentSetSize"_name, "MemoryUsage"_name, "DiskUsage"_name};

int64_t count_busy_cores(const Claim* claim) {
  return claim && claim->job && claim->is_launched && claim->activity != Activity::kSuspended
             ? std::min(claim->resources.cpus, claim->job->request.cpus)
             : 0;
}

// A periodic field of the Unix time, such as the minute of the day.
Value get_clock_field(Value clock, int64_t unit_s, int64_t offset, int64_t modulus) {
  const int64_t first = clock.get_integer() / unit_s + offset,
                last = clock.get_range_high() / unit_s + offset;
  return first / modulus == last / modulus ? Value::from_range(first % modulus, last % modulus)
                                           : Value::from_range(0, modulus - 1);
}

}  // namespace

Value get_job_run_time(const Claim& claim, const TimeInterval& interval) {
  return (claim.activity == Activity::kSuspended ? TimeInterval::at(claim.entered_activity) : interval)
      .get_seconds_since(claim.get_run_time_origin());
}

bool is_weighted_by_cpus(const SlotConfig& config) {
  const Expr weight = config.policy->weight;
  return weight->op == classad::Op::kAttribute && weight->name == "Cpus"_name;
}

double to_slot_weight(Value value) {
  return value.is_number() ? std::round(clamp_slot_weight(value.get_number()) * 1024) / 1024 : 1;
}

Value SlotAd::find(Name name) const {
  if (partial_ && partial_->is_claimed) return find_for_any_claim(name);
  if (const Value found = find_hardware_attribute(name); !found.is(Type::kAbsent)) return found;
  if (const Value found = slot_.config->policy->attributes.find(name); !found.is(Type::kAbsent)) return found;
  if (partial_ && is_volatile_slot_attribute(name)) return Value::make_unknown();
  if (const Value found = find_state_attribute(name); !found.is(Type::kAbsent)) return found;
  const auto& shared = slot_.node->group->shared_attributes;
  if (const auto found = shared.find(name); found != shared.end())
    return partial_ ? Value::make_unknown()
                    : SlotAd(evaluator_, slot_.node->get_slots()[found->second.slot_index], interval_)
                          .find(found->second.name);
  return claim_ && claim_->job ? find_job_attribute(name) : Value::make_absent();
}

Value SlotAd::get_resource(int64_t claimed, int64_t free, int64_t total) const {
  if (!slot_.config->partitionable) return Value::from_integer(total);
  if (partial_ && !partial_->is_free_size_known) return Value::from_range(0, total);
  return Value::from_integer(claim_ ? claimed : free);
}

Value SlotAd::find_hardware_attribute(Name name) const {
  const SlotConfig& config = *slot_.config;
  const NodeGroup& group = *slot_.node->group;
  const Hardware& hardware = group.hardware;
  const Resources resources = claim_ ? claim_->resources : config.size;
  switch (name) {
    case "Cpus"_name: return get_resource(resources.cpus, slot_.free.cpus, config.size.cpus);
    case "Memory"_name:
      return get_resource(resources.memory.count, slot_.free.memory.count, config.size.memory.count);
    case "VirtualMemory"_name: return Value::from_integer(is_dynamic() ? 0 : config.virtual_memory.count);
    case "SlotID"_name: return Value::from_integer(config.id);
    case "VirtualMachineID"_name:
      return hardware.release->version < 80000 ? Value::from_integer(config.id) : Value::make_undefined();
    case "SlotTypeID"_name: return Value::from_integer(is_dynamic() ? -config.type : config.type);
    case "SlotType"_name:
      return evaluator_.make_string(is_dynamic()           ? "Dynamic"
                                    : config.partitionable ? "Partitionable"
                                                           : "Static");
    case "PartitionableSlot"_name:
      return config.partitionable && !claim_ ? Value::from_boolean(true) : Value::make_undefined();
    case "DynamicSlot"_name: return is_dynamic() ? Value::from_boolean(true) : Value::make_undefined();
    case "TotalCpus"_name: return Value::from_real(group.advertised.cpus);
    case "DetectedCpus"_name: return Value::from_integer(hardware.cpus);
    case "TotalMemory"_name: return Value::from_integer(group.advertised.memory.count);
    case "DetectedMemory"_name: return Value::from_integer(hardware.get_detected_memory().count);
    case "TotalVirtualMemory"_name:
      return Value::from_integer((hardware.machine.ram + hardware.machine.swap).count);
    case "TotalSlotCpus"_name: return Value::from_integer(resources.cpus);
    case "TotalSlotMemory"_name: return Value::from_integer(resources.memory.count);
    case "Disk"_name:
    case "TotalDisk"_name:
    case "TotalSlotDisk"_name: return Value::from_integer(kDiskKib);
    case "KeyboardIdle"_name:
    case "ConsoleIdle"_name: return Value::from_integer(kKeyboardIdleS);
    case "KFlops"_name: return Value::from_integer(static_cast<int64_t>(1e6 * hardware.speed));
    case "Arch"_name: return evaluator_.make_string("X86_64");
    case "OpSys"_name: return evaluator_.make_string("LINUX");
    case "OpSysAndVer"_name: return evaluator_.make_string(hardware.platform->os_and_version);
    case "OpSysName"_name:
    case "OpSysShortName"_name: return evaluator_.make_string(hardware.platform->os_name);
    case "OpSysMajorVer"_name: return Value::from_integer(hardware.platform->os_major_version);
    case "HasFileTransfer"_name: return Value::from_boolean(true);
    case "Offline"_name: return Value::make_undefined();
    case "Machine"_name:
    case "Name"_name:
      if (partial_ && !partial_->is_node_known) return Value::make_unknown();
      return evaluator_.make_string(name == "Name"_name ? get_slot_name(slot_) : slot_.node->get_name());
    default: return Value::make_absent();
  }
}

std::string_view SlotAd::get_state_name() const {
  if (claim_) return claim_->activity == Activity::kVacating ? "Preempting" : "Claimed";
  if (partial_) return "Unclaimed";
  return slot_.node->draining ? "Drained" : slot_.is_in_owner_state ? "Owner" : "Unclaimed";
}

std::string_view SlotAd::get_activity_name() const {
  constexpr std::string_view kNames[] = {"Idle", "Busy", "Suspended", "Retiring", "Vacating"};
  return kNames[claim_ ? static_cast<size_t>(claim_->activity) : 0];
}

Value SlotAd::find_state_attribute(Name name) const {
  const Node& node = *slot_.node;
  const bool has_job = claim_ && claim_->job;
  switch (name) {
    case "State"_name: return evaluator_.make_string(get_state_name());
    case "Activity"_name: return evaluator_.make_string(get_activity_name());
    case "EnteredCurrentState"_name:
      if (!claim_) return evaluator_.to_timestamp(slot_.entered_state);
      return evaluator_.to_timestamp(claim_->activity == Activity::kVacating ? claim_->entered_activity
                                                                             : claim_->start_time);
    case "EnteredCurrentActivity"_name:
      return evaluator_.to_timestamp(claim_ ? claim_->entered_activity : slot_.entered_state);
    case "RemoteOwner"_name:
    case "RemoteUser"_name: return claim_ ? claim_->submitter->user : Value::make_undefined();
    case "CurrentRank"_name: return Value::from_real(claim_ ? claim_->rank : 0);
    case "AcceptedWhileDraining"_name:
      return Value::from_boolean(claim_ && claim_->was_accepted_while_draining);
    case "JobStart"_name:
      return has_job ? evaluator_.to_timestamp(claim_->job->history->last_match) : Value::make_undefined();
    case "TotalJobRunTime"_name:
      return has_job ? get_job_run_time(*claim_, interval_) : Value::make_undefined();
    case "TotalClaimRunTime"_name:
      return claim_ ? interval_.get_seconds_since(claim_->start_time) : Value::make_undefined();
    case "TotalJobSuspendTime"_name:
      if (!has_job) return Value::make_undefined();
      return claim_->activity == Activity::kSuspended
                 ? interval_.get_seconds_since(claim_->entered_activity - claim_->suspension_time)
                 : Value::from_integer(sim::to_whole_seconds(claim_->suspension_time));
    case "LoadAvg"_name:
    case "CondorLoadAvg"_name: return Value::from_real(static_cast<double>(count_busy_cores(claim_)));
    case "TotalLoadAvg"_name:
    case "TotalCondorLoadAvg"_name: {
      int64_t cores = 0;
      for (const Claim* claim : node.claims) cores += count_busy_cores(claim);
      return Value::from_real(static_cast<double>(cores));
    }
    case "NumDynamicSlots"_name:
      return Value::from_integer(std::ranges::count(node.claims, &slot_, &Claim::slot));
    case "TotalSlots"_name:
      return Value::from_integer(std::ssize(node.group->slots) +
                                 std::ranges::count_if(node.claims, [](const Claim* claim) {
                                   return claim->slot->config->partitionable;
                                 }));
    case "Draining"_name: return node.draining ? Value::from_boolean(true) : Value::make_undefined();
    case "MyCurrentTime"_name: return evaluator_.get_unix_time(interval_);
    case "ClockMin"_name: return get_clock_field(evaluator_.get_unix_time(interval_), 60, 0, 24 * 60);
    case "ClockDay"_name:
      return get_clock_field(evaluator_.get_unix_time(interval_), 86400, 4, 7);  // 1970 began on a Thursday.
    default: return Value::make_absent();
  }
}

bool SlotAd::is_copied_from_job(Name name) const {
  return std::ranges::contains(kAlwaysCopiedFromJob, name) ||
         std::ranges::contains(slot_.node->group->copied_job_attributes, name);
}

Value SlotAd::find_job_attribute(Name name) const {
  if (name == "ImageSize"_name) return get_polled_image_size();
  return is_copied_from_job(name) ? JobAd(evaluator_, *claim_->job, interval_).find(name)
                                  : Value::make_absent();
}

Value SlotAd::find_for_any_claim(Name name) const {
  static constexpr classad::Bounds kAnyString{classad::Bounds::kOther};
  switch (name) {
    case "RemoteOwner"_name:
    case "RemoteUser"_name: return Value::from_bounds(&kAnyString);
    case "VirtualMemory"_name:
    case "SlotTypeID"_name:
    case "SlotType"_name:
    case "PartitionableSlot"_name:
    case "DynamicSlot"_name:
    case "TotalSlotCpus"_name:
    case "TotalSlotMemory"_name:
      if (slot_.config->partitionable) return Value::make_unknown();
      [[fallthrough]];
    default: break;
  }
  if (const Value found = find_hardware_attribute(name); !found.is(Type::kAbsent)) return found;
  if (is_slot_attribute(name) || is_copied_from_job(name) || name == "ImageSize"_name ||
      slot_.node->group->shared_attributes.contains(name))
    return Value::make_unknown();
  return slot_.config->policy->attributes.find(name);
}

// The startd's reading at its last poll. It is not a peak, so it can decrease.
Value SlotAd::get_polled_image_size() const {
  const sim::TickSchedule polls = evaluator_.state.get_startd_polls(*slot_.node);
  const JobProcess& process = claim_->process;
  const Time last = polls.find_at_or_before(interval_.to);
  if (!claim_->is_launched || last < process.get_start_time()) return Value::from_integer(0);
  const Channel channel = get_image_channel(slot_.node->group->starter);
  if (interval_.is_exact)
    return Value::from_integer(process.get_usage(channel, process.get_step_at(last)).count);
  const Time first = polls.find_at_or_before(interval_.from);
  const size_t first_step = process.get_step_at(first), last_step = process.get_step_at(last, first_step);
  return Value::from_range(
      first < process.get_start_time() ? 0 : process.get_lower_bound(channel, first_step, last_step).count,
      process.get_max_usage(channel, first_step, last_step).count);
}

}  // namespace headroom::condor

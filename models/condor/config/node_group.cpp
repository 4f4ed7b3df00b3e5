#include "models/condor/config/node_group.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "models/classad/references.h"

namespace headroom::condor {
namespace {

using namespace classad::literals;

constexpr double kMaxAdvertisedAmount = 1 << 30;

bool is_never_true(Expr expr) {
  return !expr || (expr->op == classad::Op::kLiteral && !expr->value.is_true());
}

std::vector<std::string> read_attrs_and_exprs(const KnobReader& knobs, const std::string& stem) {
  std::vector<std::string> names = knobs.get_list(stem + "_ATTRS");
  for (std::string& name : knobs.get_list(stem + "_EXPRS")) names.push_back(std::move(name));
  return names;
}

// SLOT<id>_X overrides SLOT_TYPE_<type>_X, which overrides X.
std::string resolve_slot_knob(const KnobReader& startd, const SlotConfig& slot, const std::string& name) {
  for (const std::string& prefixed :
       {fmt::format("SLOT{}_{}", slot.id, name), fmt::format("SLOT_TYPE_{}_{}", slot.type, name)})
    if (startd.find(prefixed)) return prefixed;
  return name;
}

SlotPolicy read_slot_policy(const KnobReader& startd, const SlotConfig& slot) {
  const auto read_expression = [&](const std::string& name) {
    return startd.get_expression(resolve_slot_knob(startd, slot, name));
  };
  SlotPolicy policy{read_expression("START"),
                    read_expression("RANK"),
                    read_expression("IS_OWNER"),
                    read_expression("SLOT_WEIGHT"),
                    read_expression("WANT_SUSPEND"),
                    read_expression("SUSPEND"),
                    read_expression("CONTINUE"),
                    read_expression("PREEMPT"),
                    read_expression("MAXJOBRETIREMENTTIME"),
                    read_expression("WANT_HOLD"),
                    read_expression("WANT_HOLD_REASON"),
                    read_expression("WANT_HOLD_SUBCODE"),
                    read_expression("WANT_VACATE"),
                    read_expression("MachineMaxVacateTime"),
                    read_expression("KILL"),
                    read_expression("MODIFY_REQUEST_EXPR_REQUESTCPUS"),
                    read_expression("MODIFY_REQUEST_EXPR_REQUESTMEMORY"),
                    {},
                    false};
  if (!policy.start) startd.throw_error("START", "must not be empty");
  if (!policy.rank) policy.rank = startd.get_arena().add_literal(classad::Value::from_real(0));
  if (!policy.weight) policy.weight = startd.parse_expression("SLOT_WEIGHT", "Cpus");
  if (is_never_true(policy.is_owner)) policy.is_owner = nullptr;
  policy.may_interrupt_jobs = !is_never_true(policy.preempt) ||
                              !(is_never_true(policy.want_suspend) || is_never_true(policy.suspend));

  std::vector<std::string> published = read_attrs_and_exprs(startd, "STARTD");
  for (std::string& name : startd.get_list(resolve_slot_knob(startd, slot, "STARTD_ATTRS")))
    published.push_back(std::move(name));
  for (const std::string& name : published)
    if (const Expr expr = read_expression(name))
      policy.attributes.set(classad::hash_name(name), classad::to_attribute_value(expr));
  const std::pair<classad::Name, Expr> built_in[] = {{"Start"_name, policy.start},
                                                     {"Rank"_name, policy.rank},
                                                     {"SlotWeight"_name, policy.weight},
                                                     {"MaxJobRetirementTime"_name, policy.retirement_time},
                                                     {"MachineMaxVacateTime"_name, policy.vacate_time}};
  for (const auto& [name, expr] : built_in)
    policy.attributes.set(name, expr ? classad::to_attribute_value(expr) : classad::Value::from_integer(0));
  classad::References read_by_start;
  read_by_start.add_expression(policy.start, policy.attributes);
  policy.start_reads_size = std::ranges::any_of(
      std::array{"Cpus"_name, "Memory"_name, "SlotType"_name, "PartitionableSlot"_name, "DynamicSlot"_name},
      [&](classad::Name name) { return read_by_start.has_attribute(name); });
  return policy;
}

void read_slot_policies(const KnobReader& startd, const Knobs& knobs, NodeGroup& group) {
  const std::vector<std::string> assigned = knobs.get_assigned_names();
  const auto has_own_knobs = [&](const SlotConfig& slot) {
    const std::string prefix = fmt::format("SLOT{}_", slot.id);
    return std::ranges::any_of(assigned, [&](const std::string& name) { return name.starts_with(prefix); });
  };
  classad::References references;
  const SlotConfig* previous = nullptr;
  for (SlotConfig& slot : group.slots) {
    if (previous && previous->type == slot.type && !has_own_knobs(slot) && !has_own_knobs(*previous)) {
      slot.policy = previous->policy;
    } else {
      slot.policy = std::make_shared<const SlotPolicy>(read_slot_policy(startd, slot));
      const SlotPolicy& policy = *slot.policy;
      for (const Expr expr : {policy.is_owner, policy.want_suspend, policy.suspend, policy.resume,
                              policy.preempt, policy.retirement_time, policy.vacate_time, policy.kill})
        references.add_expression(expr, policy.attributes);
    }
    previous = &slot;
  }
  for (const std::string& name : read_attrs_and_exprs(startd, "STARTD_SLOT"))
    for (const SlotConfig& slot : group.slots)
      for (const char* prefix : {"slot", "vm"})
        group.shared_attributes[classad::hash_name(fmt::format("{}{}_{}", prefix, slot.id, name))] = {
            slot.id - 1, classad::hash_name(name)};
  const auto is_cross_slot_reference = [&](Expr reference) {
    const classad::Name name = reference->name;
    return group.shared_attributes.contains(name) || name == "TotalLoadAvg"_name ||
           name == "TotalCondorLoadAvg"_name || name == "NumDynamicSlots"_name || name == "TotalSlots"_name;
  };
  group.has_cross_slot_references =
      references.is_opaque || std::ranges::any_of(references.attributes, is_cross_slot_reference);
}

Enforcement read_enforcement(const KnobReader& starter, const NodeGroup& group,
                             std::vector<Warning>& warnings) {
  const std::string knob = "CGROUP_MEMORY_LIMIT_POLICY", mode = absl::AsciiStrToLower(starter.get_text(knob));
  const Release& release = *group.hardware.release;
  const auto warn_no_effect = [&](const std::string& reason) {
    if (starter.is_overridden(knob))
      warnings.push_back(
          {starter.get_location(knob), fmt::format("`{}` enforcement sets no memory limit at all on {}: {}",
                                                   mode, group.hardware.name, reason)});
    return Enforcement::kNone;
  };
  if (mode == "none" || mode.empty()) return Enforcement::kNone;
  if (mode != "soft" && mode != "hard" && mode != "custom")
    starter.throw_error(knob, fmt::format("must be none, soft, hard or custom, not `{}`", mode));
  if (group.starter.cgroups == Cgroups::kNone) return warn_no_effect("its jobs run without cgroups");
  if (mode == "hard") return Enforcement::kHard;
  if (mode == "soft")
    return release.limits == LimitStyle::kHardOnly
               ? warn_no_effect(
                     fmt::format("HTCondor {} does not know `soft`, and treats it as `none`", release.name))
               : Enforcement::kSoft;
  if (release.limits == LimitStyle::kByVirtualMemory)
    return warn_no_effect(fmt::format("HTCondor {} does not know it", release.name));
  if (!group.starter.hard_limit) return warn_no_effect("CGROUP_HARD_MEMORY_LIMIT_EXPR is not set");
  if (release.limits == LimitStyle::kSoftAndHard && !group.starter.soft_limit)
    return warn_no_effect(fmt::format("HTCondor {} also needs CGROUP_SOFT_MEMORY_LIMIT_EXPR", release.name));
  return Enforcement::kCustom;
}

void read_starter_policy(const KnobReader& knobs, NodeGroup& group, std::vector<Warning>& warnings) {
  const Release& release = *group.hardware.release;
  StarterPolicy& starter = group.starter;
  starter.cgroups = group.hardware.cgroups.value_or(group.hardware.platform->cgroups);
  if (starter.cgroups == Cgroups::kV2 && !release.has_cgroup_v2()) starter.cgroups = Cgroups::kV1;
  if (release.limits == LimitStyle::kNoCgroups || knobs.get_text("BASE_CGROUP").empty())
    starter.cgroups = Cgroups::kNone;
  starter.hard_limit = knobs.get_expression("CGROUP_HARD_MEMORY_LIMIT_EXPR");
  starter.soft_limit = knobs.get_expression("CGROUP_SOFT_MEMORY_LIMIT_EXPR");
  if (release.has_low_limit() && starter.cgroups == Cgroups::kV2)
    starter.low_limit = knobs.get_expression("CGROUP_LOW_MEMORY_LIMIT");
  for (const char* ignored_knob : {"CGROUP_LOW_MEMORY_LIMIT", "CGROUP_LOW_MEMORY_LIMIT_EXPR"})
    if (!starter.low_limit && knobs.is_overridden(ignored_knob))
      warnings.push_back({knobs.get_location(ignored_knob),
                          fmt::format("{} has no effect on {}: only CGROUP_LOW_MEMORY_LIMIT is read, "
                                      "from HTCondor 23.10 and under cgroup v2",
                                      ignored_knob, group.hardware.name),
                          true});
  starter.address_space_limit = knobs.get_expression("STARTER_RLIMIT_AS");
  starter.enforcement = read_enforcement(knobs, group, warnings);
  starter.disable_swap = release.limits >= LimitStyle::kSoftAndHard && knobs.get_flag("DISABLE_SWAP_FOR_JOB");
  starter.counts_cache = release.counts_cache && starter.cgroups == Cgroups::kV2;
  starter.image_counts_swap =
      starter.cgroups == Cgroups::kNone || release.limits == LimitStyle::kByVirtualMemory;
  starter.always_holds_on_oom = release.oom_response == OomResponse::kHoldByDefault &&
                                knobs.get_flag("STARTER_ALWAYS_HOLD_ON_OOM", true);
  starter.report_interval = knobs.get_duration("STARTER_UPDATE_INTERVAL", 1);
  starter.first_report =
      std::min(knobs.get_duration("STARTER_INITIAL_UPDATE_INTERVAL", 0), starter.report_interval);
  const bool polls = release.polls_cgroup && starter.cgroups != Cgroups::kNone;
  starter.snapshot_interval =
      knobs.get_duration(polls ? "CGROUP_POLLING_INTERVAL" : "PID_SNAPSHOT_INTERVAL", 1);
}

double read_amount(const KnobReader& startd, const std::string& knob) {
  const double amount = startd.get_number(knob, 0, 0);
  if (amount > kMaxAdvertisedAmount)
    startd.throw_error(knob, fmt::format("must be at most {:.0f}, not {}", kMaxAdvertisedAmount, amount));
  return amount;
}

Resources read_advertised(const KnobReader& startd, const Hardware& hardware, MemorySettings memory,
                          std::vector<Warning>& warnings) {
  const double cpus = read_amount(startd, "NUM_CPUS");
  if (memory.reserved >= memory.configured)
    startd.throw_error("RESERVED_MEMORY",
                       fmt::format("must be less than the {} MiB of {}, not {}", memory.configured.count,
                                   hardware.name, memory.reserved.count));
  const Resources size{cpus >= 1 ? static_cast<int32_t>(cpus) : hardware.cpus,
                       memory.configured - memory.reserved};
  if (size.cpus != hardware.cpus)
    warnings.push_back(
        {startd.get_location("NUM_CPUS"),
         fmt::format("NUM_CPUS makes {} advertise {} cores, not its {}; each counts as a full core",
                     hardware.name, size.cpus, hardware.cpus),
         true});
  return size;
}

}  // namespace

MemorySettings read_memory_settings(const Knobs& knobs, const Hardware& hardware) {
  classad::Arena arena;
  const KnobReader startd(knobs, "STARTD", arena, hardware.release->get_dialect());
  const double memory = read_amount(startd, "MEMORY");
  return {memory >= 1 ? Mib{static_cast<int64_t>(memory + 1e-6)} : hardware.get_detected_memory(),
          Mib{static_cast<int64_t>(read_amount(startd, "RESERVED_MEMORY"))}};
}

NodeGroup make_node_group(Hardware hardware, const Knobs& knobs, classad::Arena& arena,
                          std::vector<Warning>& warnings) {
  const KnobReader startd(knobs, "STARTD", arena, hardware.release->get_dialect());
  NodeGroup group;
  group.advertised = read_advertised(startd, hardware, read_memory_settings(knobs, hardware), warnings);
  group.slots = compute_slot_layout(startd, *hardware.release, group.advertised,
                                    hardware.machine.ram + hardware.machine.swap);
  group.hardware = std::move(hardware);
  read_slot_policies(startd, knobs, group);
  read_starter_policy(KnobReader(knobs, "STARTER", arena, startd.get_dialect()), group, warnings);
  group.claim_worklife = startd.get_number("CLAIM_WORKLIFE", -HUGE_VAL, -1) < 0
                             ? sim::kNever
                             : startd.get_duration("CLAIM_WORKLIFE", 0);
  group.polling_interval = startd.get_duration("POLLING_INTERVAL", 1);
  for (const std::string& name : read_attrs_and_exprs(startd, "STARTD_JOB"))
    group.copied_job_attributes.push_back(classad::hash_name(name));
  return group;
}

}  // namespace headroom::condor

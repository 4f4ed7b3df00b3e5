#include "models/condor/ads/job_ad.h"

#include <fmt/format.h>

#include <charconv>

namespace headroom::condor {
namespace {

using namespace classad::literals;
using classad::Name;
using classad::Type;
using classad::Value;

Value value_or(Value value, Value fallback) { return value.is(Type::kAbsent) ? fallback : value; }
Value integer_if_positive(int64_t count) {
  return count > 0 ? Value::from_integer(count) : Value::make_absent();
}
Value get_hold_field(const Hold& hold, int Hold::* field) {
  return hold.code > 0 || hold.reason ? Value::from_integer(hold.*field) : Value::make_absent();
}

// `123.4` is ClusterId 123, ProcId 4. Any other id gets a cluster of its own.
Value parse_job_id_part(std::string_view id, uint32_t workload_index, bool is_proc_id) {
  int64_t cluster = workload_index + 1, proc = 0;
  const char* dot = std::from_chars(id.data(), id.data() + id.size(), cluster).ptr;
  if (dot != id.data() + id.size() && *dot == '.') std::from_chars(dot + 1, id.data() + id.size(), proc);
  return Value::from_integer(is_proc_id ? proc : cluster);
}

}  // namespace

Value format_hold_reason(AdEvaluator& evaluator, const Hold& hold) {
  if (hold.slot_id < 0) return hold.reason ? Value::from_string(hold.reason) : Value::make_absent();
  const Slot& slot = evaluator.state.slots[hold.slot_id];
  const std::string prefix = fmt::format("Error from {}: ", get_slot_name(slot));
  if (hold.reason) return evaluator.make_string(prefix + *hold.reason);
  if (slot.node->group->hardware.release->oom_response != OomResponse::kHoldByDefault)
    return evaluator.make_string(
        fmt::format("{}Job has gone over memory limit of {} megabytes. Peak usage: {} megabytes.", prefix,
                    hold.limit_mib, hold.usage_mib));
  return evaluator.make_string(
      fmt::format("{}Job has gone over cgroup memory limit of {} megabytes. Last measured usage: {} "
                  "megabytes.  Consider resubmitting with a higher request_memory.",
                  prefix, hold.limit_mib, hold.usage_mib));
}

Value JobAd::find(Name name) const {
  switch (name) {
    // The shadow receives the request already evaluated.
    case "RequestMemory"_name:
      return is_running() ? Value::from_integer(job_.request.memory.count) : find_request_memory();
    case "RequestCpus"_name:
      return is_running() ? Value::from_integer(job_.request.cpus) : find_request_cpus();
    case "JobStatus"_name: return Value::from_integer(static_cast<int>(job_.status));
    case "MemoryUsage"_name: return get_memory_usage();
    case "ResidentSetSize"_name: return get_reported_usage(&MemoryUsageSample::resident, false);
    case "ResidentSetSize_RAW"_name: return get_reported_usage(&MemoryUsageSample::resident, true);
    case "ImageSize"_name: return get_reported_usage(&MemoryUsageSample::image, false);
    case "ImageSize_RAW"_name: return get_reported_usage(&MemoryUsageSample::image, true);
    default: break;
  }
  if (const Value found = find_managed(name); !found.is(Type::kAbsent)) return found;
  if (is_running() && job_.claim->has_expansions)
    if (const Value found = job_.claim->cold.expansions.find(name); !found.is(Type::kAbsent)) return found;
  const Value found = find_declared(name);
  return found.is(Type::kAbsent) ? find_standard(name) : found;
}

bool JobAd::varies_per_job(Name name) const {
  constexpr Name kPerJobAttributes[] = {"ClusterId"_name, "ProcId"_name, "QDate"_name,
                                        "EnteredCurrentStatus"_name, "ServerTime"_name};
  return std::ranges::contains(kPerJobAttributes, name) ||
         std::ranges::contains(evaluator_.state.catalog.columns, name, &workload::Column::name);
}

Value JobAd::find_explicit(Name name) const {
  if (const Value own = job_.attributes->find(name); !own.is(Type::kAbsent)) return own;
  for (const workload::Column& column : evaluator_.state.catalog.columns)
    if (column.name == name) return column.cells[job_.spec->row];
  return Value::make_absent();
}

Value JobAd::find_explicit_or_default(Name name) const {
  const Value found = find_explicit(name);
  return found.is(Type::kAbsent) ? evaluator_.state.pool.schedd.job_defaults.find(name) : found;
}

Value JobAd::find_request_memory() const {
  if (const Value found = find_explicit("RequestMemory"_name); !found.is(Type::kAbsent)) return found;
  if (job_.spec->request_mib != workload::kNoRequest) return Value::from_integer(job_.spec->request_mib);
  return evaluator_.state.pool.schedd.job_defaults.find("RequestMemory"_name);
}

Value JobAd::find_request_cpus() const {
  const Value own = Value::from_integer(job_.spec->request_cpus);
  return value_or(
      job_.spec->request_cpus == 1 ? find_declared("RequestCpus"_name) : find_explicit("RequestCpus"_name),
      own);
}

Value JobAd::find_managed(Name name) const {
  const JobHistory& history = *job_.history;
  const JobRetryState& retry_state = job_.get_retry_state();
  const auto get_provisioned = [&] { return is_running() ? job_.claim->resources : retry_state.provisioned; };
  const bool counts_holds = evaluator_.state.pool.schedd.release->counts_holds();
  switch (name) {
    case "LastJobStatus"_name: return integer_if_positive(static_cast<int>(history.last_status));
    case "EnteredCurrentStatus"_name: return evaluator_.to_timestamp(job_.entered_status);
    case "QDate"_name: return evaluator_.to_timestamp(job_.spec->submit);
    case "ServerTime"_name: return evaluator_.get_unix_time(interval_);
    case "JobStartDate"_name:
      return evaluator_.to_timestamp(std::min(retry_state.first_match, history.last_match));
    case "JobCurrentStartDate"_name:
    case "ShadowBday"_name:
    case "LastMatchTime"_name: return evaluator_.to_timestamp(history.last_match);
    case "JobCurrentStartExecutingDate"_name: return evaluator_.to_timestamp(history.last_start);
    case "RemoteWallClockTime"_name:
      return is_running() ? interval_.get_seconds_since(history.last_match - retry_state.wall_clock_time)
                          : Value::from_integer(sim::to_whole_seconds(retry_state.wall_clock_time));
    case "CumulativeSuspensionTime"_name:
      return Value::from_integer(sim::to_whole_seconds(
          retry_state.suspension_time + (is_running() ? job_.claim->suspension_time : Duration{})));
    case "JobState"_name:
      if (!is_running() || !job_.claim->is_launched) return Value::make_absent();
      return evaluator_.make_string(job_.claim->activity == Activity::kSuspended ? "Suspended" : "Running");
    case "NumJobStarts"_name: return Value::from_integer(history.start_count);
    case "NumShadowStarts"_name:
    case "JobRunCount"_name:
    case "NumJobMatches"_name: return integer_if_positive(history.shadow_start_count);
    case "NumVacates"_name:
      return integer_if_positive(
          evaluator_.state.pool.schedd.release->counts_vacates() ? retry_state.vacate_count : 0);
    case "NumHolds"_name: return integer_if_positive(counts_holds ? retry_state.num_holds : 0);
    case "NumHoldsByReason"_name:
      return counts_holds && history.hold_count > 0 ? get_holds_by_reason() : Value::make_absent();
    case "HoldReason"_name: return format_hold_reason(evaluator_, retry_state.hold);
    case "HoldReasonCode"_name: return get_hold_field(retry_state.hold, &Hold::code);
    case "HoldReasonSubCode"_name: return get_hold_field(retry_state.hold, &Hold::subcode);
    case "LastHoldReason"_name: return format_hold_reason(evaluator_, retry_state.last_hold);
    case "LastHoldReasonCode"_name: return get_hold_field(retry_state.last_hold, &Hold::code);
    case "LastHoldReasonSubCode"_name: return get_hold_field(retry_state.last_hold, &Hold::subcode);
    case "VacateReasonCode"_name: return integer_if_positive(retry_state.vacate_code);
    case "VacateReasonSubCode"_name:
      return get_hold_field({retry_state.vacate_code, retry_state.vacate_subcode}, &Hold::subcode);
    case "NumJobCompletions"_name:
    case "ExitBySignal"_name:
    case "ExitSignal"_name:
    case "ExitCode"_name: return find_exit_attribute(name);
    case "MemoryProvisioned"_name: return integer_if_positive(get_provisioned().memory.count);
    case "CpusProvisioned"_name:
    case "MachineAttrCpus0"_name: return integer_if_positive(get_provisioned().cpus);
    default: return Value::make_absent();
  }
}

// An interval that includes the process's end also covers the state after its successful exit.
Value JobAd::find_exit_attribute(Name name) const {
  const ExitStatus status = job_.history->exit_status;
  const bool may_succeed = interval_.from < interval_.to && is_running() && job_.claim->is_launched &&
                           interval_.to >= job_.claim->process.get_end_time();
  if (name == "NumJobCompletions"_name)
    return Value::from_range(job_.history->completion_count,
                             job_.history->completion_count + (may_succeed ? 1 : 0));
  if (may_succeed && status >= ExitStatus::kFailure) return Value::make_unknown();
  if (name == "ExitBySignal"_name) return Value::from_boolean(status == ExitStatus::kKilled);
  if (name == "ExitSignal"_name) return integer_if_positive(status == ExitStatus::kKilled ? 9 : 0);
  if (status == ExitStatus::kSuccess || may_succeed)
    return Value::from_range(0, 0, status != ExitStatus::kSuccess);
  return integer_if_positive(status == ExitStatus::kFailure ? 1 : 0);
}

Value JobAd::find_standard(Name name) const {
  switch (name) {
    case "Owner"_name: return Value::from_string(&evaluator_.state.catalog.owners[job_.spec->owner]);
    case "User"_name:
      return evaluator_.make_string(evaluator_.state.catalog.owners[job_.spec->owner] + "@pool");
    case "ClusterId"_name:
    case "ProcId"_name:
      return parse_job_id_part(evaluator_.state.catalog.get_id(job_.spec->row), job_.workload_index,
                               name == "ProcId"_name);
    case "JobUniverse"_name: return Value::from_integer(5);
    case "Rank"_name: return Value::from_real(0);
    case "Requirements"_name: return Value::from_boolean(true);
    case "NiceUser"_name: return Value::from_boolean(false);
    case "JobPrio"_name:
    case "NumSystemHolds"_name:
    case "NumRestarts"_name:
    case "NumCkpts"_name:
    case "TransferInputSizeMB"_name: return Value::from_integer(0);
    case "RequestDisk"_name:
    case "DiskUsage"_name:
    case "DiskUsage_RAW"_name:
    case "ExecutableSize"_name: return Value::from_integer(1);
    default: return Value::make_absent();
  }
}

// A shadow starts from the queue's rounded value and raises it with each report. Only the schedd writes the
// _RAW attributes, and it never sends them to the shadow.
Value JobAd::get_reported_usage(Kib MemoryUsageSample::* metric, bool is_raw) const {
  const JobRetryState& retry_state = job_.get_retry_state();
  std::optional<Kib> queue_value;
  if (retry_state.has_usage)
    queue_value = (is_raw ? retry_state.raw_usage : retry_state.rounded_usage).*metric;
  if (metric == &MemoryUsageSample::image)
    queue_value =
        std::max(queue_value.value_or(Kib{}), Kib{find_declared("ImageSize"_name).to_integer().value_or(1)});

  std::optional<Sampler::Range> reported;
  if (!is_raw && is_running() && job_.claim->is_launched) {
    if (interval_.is_exact) evaluator_.state.update_samples(*job_.claim);
    reported = job_.claim->get_sampler().get_range(metric, interval_);
  }
  if (!reported) return queue_value ? Value::from_integer(queue_value->count) : Value::make_absent();
  const Kib floor = queue_value.value_or(Kib{});
  return Value::from_range(std::max(floor, reported->low).count, std::max(floor, reported->high).count,
                           reported->may_be_missing && !queue_value);
}

// The default MEMORY_USAGE_METRIC is undefined without ResidentSetSize, as the missing attribute would be. A
// site's own metric may not be, so the attribute is absent until the first report.
Value JobAd::get_memory_usage() const {
  const ScheddPolicy& schedd = evaluator_.state.pool.schedd;
  if (!job_.get_retry_state().has_usage && !is_running()) return Value::make_absent();
  if (schedd.has_custom_metric) {
    const Value resident = get_reported_usage(&MemoryUsageSample::resident, false);
    if (resident.is(Type::kAbsent)) return resident;
    if (resident.is(Type::kRange) && resident.may_be_absent()) return Value::make_unknown();
  }
  return Value::from_expression(schedd.memory_usage);
}

Value JobAd::get_holds_by_reason() const {
  Expr& cached = evaluator_.holds_by_reason_cache[job_.get_retry_state().holds_by_reason];
  if (cached) return Value::from_expression(cached);
  std::string record = "[";
  for (size_t i = 0; i < std::size(hold_code::kNames); ++i)
    if (const int count = job_.get_retry_state().holds_by_reason[i]; count > 0)
      record += fmt::format("{}={};", hold_code::kNames[i].second, count);
  return Value::from_expression(cached = evaluator_.interpreter.compile(record + "]"));
}

}  // namespace headroom::condor

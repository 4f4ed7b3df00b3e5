#include "io/trace/readers/job_commands.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "io/condor/job_predicates.h"
#include "io/text/csv_reader.h"
#include "io/text/text.h"
#include "io/trace/merge.h"
#include "models/classad/printer.h"
#include "models/condor/ads/attribute_names.h"

namespace headroom::io::trace {
namespace {

using classad::Value;

constexpr double kNewDefaultMib = 128;
constexpr size_t kMaxDefinitionCount = 32;
// The evaluator caches every compiled expression, so it is recreated to bound its memory.
constexpr int64_t kAdsPerEvaluator = 20'000;

bool is_old_default(const std::string& source) {
  const std::string key = CsvReader::normalize_header(source);
  for (const char* form :
       {"ifthenelsememoryusageundefinedmemoryusage", "ifthenelsememoryusageisntundefinedmemoryusage"})
    for (const char* fallback : {"imagesize10231024", "1"})
      if (key == std::string(form) + fallback) return true;
  return false;
}

// Output that evaluates attributes shows the old default as the job's final, rounded MemoryUsage.
bool is_old_default_evaluated(const RawAd& ad, const JobRecord& job) {
  const double request = job.request.mib, usage = ad.get_number("MemoryUsage"_name);
  if (request == 1) return true;
  if (request != usage && (has_value(usage) || job.is_peak_rounded)) return false;
  const double rounded =
      std::ceil(apply_schedd_rounding(job.is_peak_rounded ? request - 1 + 0x1p-10 : job.peak_mib));
  return request == rounded && request > 100 && std::fmod(request, 50) != 0 && std::fmod(request, 128) != 0;
}

bool has_128_mib_default(const std::string& release) {
  const std::vector<std::string> parts = split(release, ".");
  return parts.size() >= 2 &&
         std::pair(std::atoi(parts[0].c_str()), std::atoi(parts[1].c_str())) >= std::pair(25, 2);
}

}  // namespace

bool is_runtime_attribute(std::string_view attribute) {
  const std::string name = to_lower(attribute);
  const auto has_prefix = [&](const char* prefix) { return name.starts_with(prefix); };
  const auto has_suffix = [&](const char* suffix) { return name.ends_with(suffix); };
  constexpr const char* kPrefixes[] = {
      "numjob",      "numhold",    "numshadow", "numvacate", "numsystem",
      "numrestart",  "numckpt",    "last",      "remote",    "cumulative",
      "committed",   "exit",       "hold",      "vacate",    "match_",
      "machineattr", "bytes",      "block",     "recent",    "transfer",
      "jobcurrent",  "activation", "entered",   "totalsusp", "retryrequestmemoryindex"};
  constexpr const char* kSuffixes[] = {"date",        "usage",       "_raw",       "provisioned",
                                       "setsize",     "setsizekb",   "imagesize",  "jobstatus",
                                       "jobruncount", "currenttime", "servertime", "reason"};
  return std::ranges::any_of(kPrefixes, has_prefix) || std::ranges::any_of(kSuffixes, has_suffix);
}

bool is_set_by_simulation(classad::Name attribute) {
  constexpr classad::Name kFromColumns[] = {"Owner"_name,
                                            "User"_name,
                                            "RequestMemory"_name,
                                            "RequestCpus"_name,
                                            "AcctGroup"_name,
                                            "AcctGroupUser"_name,
                                            "AccountingGroup"_name,
                                            "JobPrio"_name,
                                            "Requirements"_name,
                                            "Rank"_name,
                                            "ClusterId"_name,
                                            "ProcId"_name,
                                            "PeriodicHold"_name,
                                            "PeriodicRelease"_name,
                                            "PeriodicRemove"_name,
                                            "JobUniverse"_name,
                                            classad::hash_name(workload::kTaskAttribute)};
  return condor::is_managed_by_htcondor(attribute) || std::ranges::contains(kFromColumns, attribute);
}

void SubmitCommandExtractor::extract_commands(const RawAd& ad, const std::string& release, JobRecord& job) {
  if (ad_count_++ % kAdsPerEvaluator == 0) evaluator_ = std::make_unique<classad::Evaluator>();
  defined_.clear();
  const double cpus =
      value_or(evaluate_at_submission(ad, "RequestCpus"_name), ad.get_number("CpusProvisioned"_name));
  if (has_value(cpus)) job.cpus = round_up_cpus(cpus);
  commands_.clear();
  defined_.clear();
  read_request(ad, release, job);
  // condor_submit writes no retry beside a request that is an expression.
  if (commands_.empty()) read_retries(ad, job);
  job.has_release_rule |= add_expression(ad, "periodic_release", "PeriodicRelease"_name);
  // A release rule may identify the job's own holds by their subcode.
  if (add_expression(ad, "periodic_hold", "PeriodicHold"_name) &&
      !add_expression(ad, "periodic_hold_subcode", "PeriodicHoldSubCode"_name) &&
      has_value(ad.get_number("PeriodicHoldSubCode"_name)))
    add_command("periodic_hold_subcode", ad.get_source("PeriodicHoldSubCode"_name));
  for (const auto& [rule, default_value] :
       {std::pair("OnExitHold"_name, "false"_name), {"OnExitRemove"_name, "true"_name}}) {
    if (!ad.has_attribute(rule) || classad::hash_name(ad.get_text(rule)) == default_value) continue;
    ++trace_.notes
          ["have `on_exit_*` or `max_retries` rules, and go without them, since exit codes are not replayed"];
    break;
  }
  add_expression(ad, "periodic_remove", "PeriodicRemove"_name);
  if (const double priority = ad.get_number("JobPrio"_name); has_value(priority) && priority != 0)
    add_command("priority", fmt::format("{}", priority));
  // Generated rules skip pilots, so the replay must recognize them too.
  for (const std::string_view name : get_pilot_attributes())
    if (const classad::Name key = classad::hash_name(name); ad.has_attribute(key))
      if (const classad::Expr value = evaluator_->compile(ad.get_source(key)))
        add_command(fmt::format("+{}", name), classad::to_source(value));
  add_submitter(ad, job);
  job.commands = trace_.intern_string(commands_);
}

// The `owner` column holds the accounting user, but policy expressions must see the ad's own Owner.
void SubmitCommandExtractor::add_submitter(const RawAd& ad, const JobRecord& job) {
  if (!ad.has_attribute("AcctGroupUser"_name) && !ad.has_attribute("AccountingGroup"_name)) return;
  const std::string unix_owner = ad.get_text("Owner"_name);
  const auto is_plain = [](std::string_view name) {
    return !name.empty() && name.find_first_of(";$\n\"\\") == std::string_view::npos;
  };
  if (unix_owner == job.owner || !is_plain(unix_owner) || !is_plain(job.owner)) return;
  add_command("accounting_group_user", std::string(job.owner));
  add_command("+Owner", classad::to_source(Value::from_string(&unix_owner)));
}

void SubmitCommandExtractor::read_request(const RawAd& ad, const std::string& release, JobRecord& job) {
  MemoryRequest& request = job.request;
  request.mib = ad.get_number("RequestMemory"_name);
  if (has_value(request.mib)) {
    const bool old_default = is_old_default_evaluated(ad, job);
    request.is_default = old_default || (request.mib == kNewDefaultMib && has_128_mib_default(release));
    if (old_default && trace_.old_default_request.empty()) trace_.old_default_request = kOldDefaultRequest;
    return;
  }
  const std::string source = ad.get_source("RequestMemory"_name);
  if (source.empty()) return;
  if (is_old_default(source)) {
    request.is_default = true;
    trace_.old_default_request = source;
    return;
  }
  const size_t before = commands_.size();
  request.mib = evaluate_at_submission(ad, "RequestMemory"_name);
  if (request.mib > 0) {
    add_command("request_memory", classad::to_source(evaluator_->compile(source)));
    return;
  }
  commands_.resize(before);
  request.mib = ad.get_number("MemoryProvisioned"_name);
  ++trace_.notes
        ["have a RequestMemory that cannot be worked out from their ad; their last slot's size, or else the "
         "default, stands in"];
}

void SubmitCommandExtractor::read_retries(const RawAd& ad, JobRecord& job) {
  if (const std::string list = ad.get_source("RetryRequestMemory"_name); list.size() > 2 && list[0] == '{') {
    add_command("retry_request_memory",
                fmt::format("{}", fmt::join(split(list.substr(1, list.size() - 2), ","), ", ")));
  } else if (ad.has_attribute("NextRequestMemory"_name) && ad.has_attribute("MaxRequestMemory"_name)) {
    add_command("retry_request_memory_increase", ad.get_source("NextRequestMemory"_name));
    add_command("retry_request_memory_max", ad.get_source("MaxRequestMemory"_name));
  }
  job.has_release_rule = !commands_.empty();
}

// Returns whether `ad` has a non-literal `attribute`.
bool SubmitCommandExtractor::add_expression(const RawAd& ad, const std::string& command,
                                            classad::Name attribute) {
  if (!ad.has_attribute(attribute)) return false;
  const classad::Expr expr = evaluator_->compile(ad.get_source(attribute));
  if (!expr) ++trace_.notes[fmt::format("have a `{}` that does not parse, and go without it", command)];
  if (!expr || expr->op == classad::Op::kLiteral) return false;
  add_definitions(ad, expr);
  add_command(command, classad::to_source(expr));
  return true;
}

void SubmitCommandExtractor::add_definitions(const RawAd& ad, classad::Expr expr) {
  classad::for_each_node(expr, [&](const classad::Node& node) {
    if (node.op != classad::Op::kAttribute || node.scope == classad::Scope::kTarget ||
        !ad.has_attribute(node.name))
      return;
    if (!defined_.find(node.name).is(classad::Type::kAbsent) ||
        defined_.get_entries().size() > kMaxDefinitionCount)
      return;
    const classad::Expr value =
        is_runtime_attribute(node.spelling) ? nullptr : evaluator_->compile(ad.get_source(node.name));
    if (!value) return;
    defined_.set(node.name, classad::to_attribute_value(value));
    add_definitions(ad, value);
    if (!is_set_by_simulation(node.name)) add_command("+" + node.spelling, classad::to_source(value));
  });
}

void SubmitCommandExtractor::add_command(const std::string& command, const std::string& value) {
  if (value.find_first_of(";\n") != std::string::npos || value.contains("$(")) {
    ++trace_.notes[format_dropped_command_note(command)];
    trace_.dropped_commands.insert(command);
    return;
  }
  commands_.append(commands_.empty() ? "" : "; ").append(command).append(" = ").append(value);
}

// Evaluating a request in the final ad would leak the job's peak into it.
double SubmitCommandExtractor::evaluate_at_submission(const RawAd& ad, classad::Name attribute) {
  const double literal = ad.get_number(attribute);
  const classad::Expr expr = has_value(literal) || !ad.has_attribute(attribute)
                                 ? nullptr
                                 : evaluator_->compile(ad.get_source(attribute));
  if (!expr) return literal;
  add_definitions(ad, expr);
  classad::Attributes initial_attributes = defined_;
  for (const classad::Name counter :
       {"NumJobStarts"_name, "NumRestarts"_name, "NumSystemHolds"_name, "NumJobCompletions"_name})
    initial_attributes.set(counter, Value::from_integer(0));
  initial_attributes.set("JobStatus"_name, Value::from_integer(1));
  initial_attributes.set("ImageSize"_name,
                         Value::from_integer(static_cast<int64_t>(
                             std::clamp(value_or(ad.get_number("ExecutableSize"_name), 1), 1.0, 1e12))));
  const Value value = evaluator_->evaluate(expr, {initial_attributes});
  return value.is_number() ? std::ceil(value.get_number()) : kUnknown;
}

}  // namespace headroom::io::trace

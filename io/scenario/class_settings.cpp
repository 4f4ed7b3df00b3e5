#include "io/scenario/class_settings.h"

#include <fmt/format.h>

#include "io/condor/submit.h"
#include "io/file/limits.h"
#include "io/text/quantities.h"

namespace headroom::io {
namespace {

using workload::Distribution;
using enum Distribution::Kind;

constexpr int64_t kJobsPerCurve = 25;  // A curve uses as much memory as this many jobs.

double read_seconds(const YamlNode& setting) { return sim::to_seconds(setting.as_duration()); }
double read_mib(const YamlNode& setting) { return sim::to_real_mib(setting.as_memory()); }

Distribution read_distribution(const YamlNode& setting, double (*parse_amount)(const YamlNode&),
                               Distribution::Kind scalar_kind = kFixed) {
  if (setting.kind != YamlNode::Kind::kMap) return {scalar_kind, parse_amount(setting)};
  const auto has_only = [&](std::initializer_list<const char*> keys) {
    return setting.children.size() == keys.size() &&
           std::ranges::all_of(keys, [&](const char* key) { return setting.find(key); });
  };
  if (has_only({"exactly"})) return {kFixed, parse_amount(*setting.find("exactly"))};
  if (has_only({"mean"})) return {kExponential, parse_amount(*setting.find("mean"))};
  if (has_only({"median", "sigma"}))
    return {kLogNormal, parse_amount(*setting.find("median")), setting.find("sigma")->as_number(0, 5)};
  if (!has_only({"from", "to"}))
    setting.throw_error(
        "must be a value, `{exactly}`, `{from, to}` (uniform), `{mean}` (exponential) or `{median, sigma}` "
        "(log-normal)");
  const Distribution range{kUniform, parse_amount(*setting.find("from")), parse_amount(*setting.find("to"))};
  if (range.first > range.second) setting.throw_error("must have `from` no larger than `to`");
  return range;
}

void add_commands(const YamlNode& setting, const std::string& text, workload::JobClass& target) {
  // Validated here, so that an error reports the scenario line.
  SubmitCommands commands;
  add_submit_commands(text, setting.origin, commands);
  classad::Arena arena;
  make_submission(commands, arena, classad::Dialect::kTightDefault);
  target.commands += text + ";";
}

void read_request(const YamlNode& setting, workload::JobClass& target) {
  if (!parse_mib(setting.as_string()))
    return add_commands(setting, "request_memory = " + setting.as_string(), target);
  target.request_mib = static_cast<int32_t>(sim::ceil_mib(setting.as_memory()).count);
}

constexpr KeyDefinition<workload::JobClass> kClassKeys[] = {
    {"name", "", "Jobs are NAME.1, NAME.2 and so on, with the attribute `Task`.",
     [](const YamlNode& s, workload::JobClass& t) { t.name = s.as_string(); }},
    {"owner", "", "By default the class's name.",
     [](const YamlNode& s, workload::JobClass& t) { t.owner = s.as_string(); }},
    {"count", "", "Jobs in all.",
     [](const YamlNode& s, workload::JobClass& t) { t.count = s.as_integer(0, limits::kMaxJobCount); }},
    {"start", "0s", "When the first is submitted.",
     [](const YamlNode& s, workload::JobClass& t) { t.start = s.as_duration(); }},
    {"every", "0s", "The time between bursts. A plain time is the mean of Poisson arrivals.",
     [](const YamlNode& s, workload::JobClass& t) {
       t.interarrival_s = read_distribution(s, read_seconds, kExponential);
     }},
    {"burst", "1", "Jobs submitted together.",
     [](const YamlNode& s, workload::JobClass& t) { t.burst_size = s.as_integer(1, limits::kMaxJobCount); }},
    {"request_cpus", "1", "Cores for each job.",
     [](const YamlNode& s, workload::JobClass& t) {
       t.cpus = static_cast<int32_t>(s.as_integer(1, limits::kMaxCpuCount));
     }},
    {"request_memory", "", "An amount or an expression. By default the pool's.", read_request},
    {"submit", "", "More submit commands, separated by `;`.",
     [](const YamlNode& s, workload::JobClass& t) { add_commands(s, s.as_string(), t); }},
    {"runtime", "", "A time or a distribution.",
     [](const YamlNode& s, workload::JobClass& t) { t.runtime_s = read_distribution(s, read_seconds); }},
    {"memory", "", "The plateau: an amount or a distribution.",
     [](const YamlNode& s, workload::JobClass& t) { t.plateau_mib = read_distribution(s, read_mib); }},
    {"ramp", "0s", "How long the climb to the plateau takes.",
     [](const YamlNode& s, workload::JobClass& t) { t.ramp = s.as_duration(); }},
    {"leak", "0", "Added each hour after the climb.",
     [](const YamlNode& s, workload::JobClass& t) { t.leak_mib_per_hour = read_mib(s); }},
    {"final_spike", "0", "Added just before the end: an amount or a distribution.",
     [](const YamlNode& s, workload::JobClass& t) { t.final_spike_mib = read_distribution(s, read_mib); }},
    {"final_spike_length", "5s", "How long before the end.",
     [](const YamlNode& s, workload::JobClass& t) { t.final_spike_length = s.as_duration(); }},
};

}  // namespace

std::span<const KeyDefinition<workload::JobClass>> get_class_keys() { return kClassKeys; }

std::vector<workload::JobClass> read_classes(const YamlNode& classes, double load) {
  if (classes.children.size() > limits::kMaxClassCount)
    classes.throw_error(
        fmt::format("has more than {} classes; use a job file instead", limits::kMaxClassCount));
  std::vector<workload::JobClass> job_classes;
  double jobs = 0;
  const bool is_list = classes.kind == YamlNode::Kind::kList;
  for (const YamlNode& entry : is_list ? classes.children : classes.get_entries()) {
    workload::JobClass job_class;
    job_class.name = is_list ? fmt::format("class{}", job_classes.size() + 1) : entry.key;
    read_keys(entry, get_class_keys(), job_class);
    for (const char* required_key : {"count", "runtime", "memory"})
      if (!entry.find(required_key)) entry.throw_error(fmt::format("needs `{}` in each class", required_key));
    if (std::ranges::contains(job_classes, job_class.name, &workload::JobClass::name))
      entry.throw_error(fmt::format("has two classes named `{}`", job_class.name));
    const bool has_curve = job_class.ramp.count() > 0 || job_class.leak_mib_per_hour > 0 ||
                           job_class.final_spike_mib != Distribution{};
    jobs += static_cast<double>(job_class.count) * std::max<double>(load, has_curve ? kJobsPerCurve : 1);
    if (jobs > limits::kMaxJobCount)
      entry.throw_error(fmt::format(
          "makes the classes exceed {} jobs, or {} with a ramp, leak or spike; lower `count` or `load`",
          limits::kMaxJobCount, limits::kMaxJobCount / kJobsPerCurve));
    if (job_class.owner.empty()) job_class.owner = job_class.name;
    if (job_class.count > 0) job_classes.push_back(std::move(job_class));
  }
  return job_classes;
}

}  // namespace headroom::io

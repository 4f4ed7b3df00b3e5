#include "io/scenario/workload_settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/scenario/class_settings.h"
#include "io/text/text.h"

namespace headroom::io {
namespace {

using workload::SpikeOptions;

constexpr std::string_view kShapes[] = {"flat", "borrowed", "unfavourable"};

constexpr KeyDefinition<SpikeOptions> kSpikeKeys[] = {
    {"factor", "1", "A spike reaches this multiple of the job's peak. 1 is no spike.",
     [](const YamlNode& s, SpikeOptions& t) { t.factor = s.as_number(1, 100); }},
    {"share", "1", "The share of jobs that have one.",
     [](const YamlNode& s, SpikeOptions& t) { t.job_fraction = s.as_number(0, 1); }},
    {"length", "5s", "How long it lasts.",
     [](const YamlNode& s, SpikeOptions& t) { t.length = s.as_duration(); }},
};

void read_warm_up(const YamlNode& setting, WorkloadSettings& target) {
  target.has_auto_warm_up = to_lower(setting.as_string()) == "auto";
  if (!*target.has_auto_warm_up && !setting.is_off()) target.options.warm_up = setting.as_duration();
}

void read_job_classes(const YamlNode& setting, WorkloadSettings& target) {
  target.options.classes = read_classes(setting, target.options.load);
  for (const workload::JobClass& job_class : target.options.classes) {
    const std::string memory = job_class.request_mib == workload::kNoRequest
                                   ? ""
                                   : fmt::format("request_memory = {};", job_class.request_mib);
    const bool plain = job_class.commands.empty() && target.files.submit_file.empty();
    target.files.class_commands.push_back(
        plain ? "" : fmt::format("request_cpus = {};{}{}", job_class.cpus, memory, job_class.commands));
  }
}

std::vector<std::string> read_strings(const YamlNode& setting) {
  std::vector<std::string> found;
  for (const YamlNode& item : setting.get_items()) found.push_back(item.as_string());
  return found;
}

constexpr KeyDefinition<WorkloadSettings> kWorkloadKeys[] = {
    {"jobs", "", "A job file or anything else that `import` reads, or a list of them.",
     [](const YamlNode& s, WorkloadSettings& t) { t.files.jobs = s.as_paths(); }},
    {"curves", "", "A curve file, or a list of them.",
     [](const YamlNode& s, WorkloadSettings& t) { t.files.curves = s.as_paths(); }},
    {"submit_file", "", "A submit file whose commands apply to every job, before the job's own columns.",
     [](const YamlNode& s, WorkloadSettings& t) { t.files.submit_file = s.as_path(); }},
    {"columns", "", "For `-af` output without a header: its attributes, in order.",
     [](const YamlNode& s, WorkloadSettings& t) {
       t.files.columns = fmt::format("{}", fmt::join(read_strings(s), " "));
     }},
    {"map", "", "For another table: what its columns hold, as `import --map` takes it.",
     [](const YamlNode& s, WorkloadSettings& t) { t.files.mapping = read_strings(s); }},
    {"keep", "", "Attributes to carry over from a site's job ads, for expressions to use.",
     [](const YamlNode& s, WorkloadSettings& t) { t.files.kept_attributes = read_strings(s); }},
    {"classes", "", "Classes of generated jobs, by name.", [](const YamlNode&, WorkloadSettings&) {}},
    {"load", "1", "This multiple of the jobs, over the same period.",
     [](const YamlNode& s, WorkloadSettings& t) {
       t.options.load = s.as_number(0.001, 100);
       t.load_origin = s.origin;
     }},
    {"resample", "true", "Whether replications after the first resample the jobs.",
     [](const YamlNode& s, WorkloadSettings& t) { t.options.resamples = s.as_bool(); }},
    {"shapes", "",
     "`flat`, `borrowed` or `unfavourable`: the curve of a job that has only a peak. Flat by default for job "
     "files.",
     [](const YamlNode& s, WorkloadSettings& t) {
       t.uses_template_curves = s.as_enum_index(kShapes) == 1;
       t.options.uses_unfavourable_curves = s.as_enum_index(kShapes) == 2;
     }},
    {"spikes", "", "What is assumed of the moments between samples.",
     [](const YamlNode& s, WorkloadSettings& t) {
       if (!s.is_off()) read_keys(s, get_spike_keys(), t.options.spikes);
     }},
    {"warm_up", "",
     "A time, or `auto`: jobs submitted so soon after the first are left out of the waits. None by default "
     "for job files.",
     read_warm_up},
    {"working_set_share", "0.7",
     "The share of resident memory that a job keeps using, where its curve has no `working_set_mib`.",
     [](const YamlNode& s, WorkloadSettings& t) { t.behaviour.working_set_fraction = s.as_number(0, 1); }},
    {"working_set_period", "10s", "How long a job takes to go through its working set once.",
     [](const YamlNode& s, WorkloadSettings& t) {
       t.working_set_period = std::max(s.as_duration(), sim::kClockResolution);
     }},
    {"largest_allocation", "0",
     "The largest single request that a job makes of the kernel; 0 is many small ones.",
     [](const YamlNode& s, WorkloadSettings& t) { t.behaviour.max_allocation = s.as_memory(); }},
    {"shutdown_time", "0s", "How long a job takes to exit after SIGTERM.",
     [](const YamlNode& s, WorkloadSettings& t) { t.behaviour.shutdown_time = s.as_duration(); }},
};

}  // namespace

std::span<const KeyDefinition<WorkloadSettings>> get_workload_keys() { return kWorkloadKeys; }

std::span<const KeyDefinition<SpikeOptions>> get_spike_keys() { return kSpikeKeys; }

WorkloadSettings read_workload_settings(const YamlNode& map) {
  WorkloadSettings settings;
  read_keys(map, get_workload_keys(), settings);
  // After the other keys, since they depend on `submit_file` and `load`.
  if (const YamlNode* classes = map.find("classes")) read_job_classes(*classes, settings);
  if (settings.files.jobs.empty() && settings.options.classes.empty())
    map.throw_error("needs `jobs`: the name of a job file; or `classes` of jobs to generate");
  return settings;
}

}  // namespace headroom::io

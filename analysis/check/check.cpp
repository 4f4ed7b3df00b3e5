#include "analysis/check/check.h"

#include <fmt/format.h>

#include "analysis/check/config_check.h"
#include "analysis/experiment/experiment.h"
#include "io/condor/submit.h"
#include "io/file/limits.h"
#include "io/file/line_reader.h"
#include "io/text/quantities.h"
#include "io/text/text.h"
#include "models/classad/printer.h"

namespace headroom::analysis {
namespace {

namespace fs = std::filesystem;

enum class FileKind { kScenario, kSubmit, kConfig };

FileKind detect_file_kind(const fs::path& path) {
  if (fs::is_directory(path)) return FileKind::kConfig;
  const std::string extension = io::to_lower(path.extension().string());
  if (extension == ".yaml" || extension == ".yml") return FileKind::kScenario;
  io::reject_pipe_or_device(path, {path.string()});
  const std::string text = io::to_lower(io::read_text(io::LineReader(path)));
  for (io::SourceLines lines(text, {}, true); const auto next = lines.read_line();) {
    const std::string_view line = *next;
    if (line.starts_with("pool:")) return FileKind::kScenario;
    if (line == "queue" || (line.starts_with("queue ") && !io::trim(line.substr(6)).starts_with('=')))
      return FileKind::kSubmit;
  }
  return extension == ".sub" || extension == ".submit" ? FileKind::kSubmit : FileKind::kConfig;
}

// Counts the jobs that never start.
class UnmatchedJobObserver final : public condor::Observer {
 public:
  void on_job_ended(const condor::JobRecord& job) override {
    if (job.final_state == condor::JobFinalState::kUnmatched && job.attempt_count == 0 && count++ == 0)
      example = job;
  }

  int64_t count = 0;
  condor::JobRecord example;
};

class Linter {
 public:
  LintResult result;

  template <class Step>
  void run_step(const Step& step) {
    try {
      step();
    } catch (const sim::InputError& error) {
      result.findings.push_back({Severity::kError, error.location, error.cause});
    }
  }

  void check_config(const io::Config& config, const CheckedMachine& machine) {
    list_knobs(config);
    for (const auto& [name, origin] : config.find_unsimulated_knobs())
      result.findings.push_back({Severity::kError, origin, io::format_unsimulated_error(name)});
    std::vector<condor::Warning> warnings = config.collect_warnings();
    classad::Arena arena;
    bool has_hard_limit = false;
    run_step([&] {
      condor::Hardware node{.name = "the node",
                            .cpus = machine.cpus,
                            .machine = {sim::to_kib(machine.memory)},
                            .platform = condor::find_platform("alma9"),
                            .release = machine.release,
                            .cgroups = {}};
      // The real node's memory is unknown, so use enough for any slot layout with absolute sizes.
      node.cpus = static_cast<int>(
          std::min(double{io::limits::kMaxCpuCount},
                   condor::KnobReader(config, "STARTD", arena, machine.release->get_dialect())
                       .get_number("NUM_CPUS", 0, 0)));
      if (!config.find("MEMORY")) node.machine.ram = sim::to_kib(sim::Mib{1 << 24});
      const condor::NodeGroup group = condor::make_node_group(node, config, arena, warnings);
      // A file without CGROUP_MEMORY_LIMIT_POLICY may be an access point's, which implies no node limit.
      has_hard_limit = kills_at_slot_size(group) &&
                       std::ranges::contains(config.get_assigned_names(), "CGROUP_MEMORY_LIMIT_POLICY");
    });
    run_step([&] { condor::read_schedd_policy(config, *machine.release, arena, warnings); });
    run_step([&] {
      condor::read_negotiator_policy({config, "NEGOTIATOR", arena, machine.release->get_dialect()});
    });
    run_step([&] {
      condor::read_defrag_policy({config, "DEFRAG", arena, machine.release->get_dialect()}, warnings);
    });
    run_step([&] { ConfigChecker(config, *machine.release, result.findings).check_knobs(has_hard_limit); });
    add_warnings(warnings);
  }

  void check_submit_file(const fs::path& path, const io::Config& config, const condor::Release& release) {
    ConfigChecker checker(config, release, result.findings);
    io::InputTracker inputs;
    for (const io::SubmitCommands& commands : io::read_submit_file(path, inputs)) {
      const io::JobDescription job = io::describe_job(commands);

      classad::Arena arena;
      const workload::Submission submission = io::make_submission(commands, arena, release.get_dialect());
      list_job(job, config);
      const auto get_origin = [&](classad::Name name) {
        return std::ranges::find(
                   job.attributes, name,
                   [](const io::JobAttribute& attribute) { return classad::hash_name(attribute.name); })
            ->origin;
      };
      checker.check_job(submission.attributes, submission.match_attributes, get_origin);
      for (const io::SubmitCommand& command : commands) {
        if (std::ranges::contains(job.unsimulated, io::to_lower(command.name)))
          result.findings.push_back(
              {Severity::kNote, command.origin, io::format_unsimulated_error(command.name)});
        if (io::to_lower(command.name).starts_with("request_") &&
            io::to_lower(command.value).ends_with("ib") && io::parse_mib(command.value))
          result.findings.push_back(
              {Severity::kError, command.origin,
               command.name +
                   ": condor_submit rejects units with an `i`; its MB and GB are already MiB and GiB"});
      }
    }
  }

  void check_scenario(const fs::path& path, const std::vector<std::string>& set_options) {
    // Compile every point, but check only each variant's first and last in full.
    Experiment experiment(path, set_options);
    add_warnings(experiment.get_file().get_warnings());
    const size_t stride = experiment.get_point_count() / experiment.get_file().get_variants().size();
    for (size_t index = 0; index < experiment.get_point_count(); ++index) {
      const SweepPoint point = experiment.get_point(index);
      run_step([&] {
        const CompiledScenario setup = experiment.compile_scenario(point.overrides);
        add_warnings(setup.built.warnings);
        if (index % stride == 0 || index % stride == stride - 1)
          check_setup(experiment, setup,
                      experiment.get_point_count() > 1 ? " in " + point.format_label() : "");
      });
    }
  }

 private:
  static bool kills_at_slot_size(const condor::NodeGroup& group) {
    return group.starter.enforcement == condor::Enforcement::kHard &&
           (group.starter.disable_swap || group.hardware.machine.swap == sim::Kib{});
  }

  void add_warnings(const std::vector<condor::Warning>& warnings) {
    for (const condor::Warning& warning : warnings)
      result.findings.push_back(
          {warning.is_minor ? Severity::kNote : Severity::kWarning, warning.location, warning.message});
  }

  void list_knobs(const io::Config& config) {
    config.check_expansion_cost();
    std::set<std::string> listed(result.changed_knobs.begin(), result.changed_knobs.end());
    const auto add_knob = [&](const std::string& name) {
      run_step([&] {
        const auto knob = config.find(name);
        if (knob && !knob->is_default && listed.insert(name).second)
          result.knobs[result.changed_knobs.emplace_back(name)] = knob->text;
        result.knobs.try_emplace(name, knob ? std::optional(knob->text) : std::nullopt);
      });
    };
    for (const std::string& name : config.get_assigned_names()) add_knob(name);
    for (const auto& default_entry : config.get_defaults()) add_knob(default_entry.first);
  }

  void list_job(const io::JobDescription& description, const io::Config& config) {
    auto& job = result.jobs.emplace_back();
    for (const auto& [attribute, knob] : {std::pair{"RequestMemory", "JOB_DEFAULT_REQUESTMEMORY"},
                                          {"RequestCpus", "JOB_DEFAULT_REQUESTCPUS"}})
      if (const auto fallback = config.find(knob))
        job[attribute] = condor::get_expression_source(knob, fallback->text);
    classad::Arena arena;
    for (const io::JobAttribute& attribute : description.attributes)
      job[attribute.name] = classad::to_source(classad::parse_expression(attribute.text, arena));
    std::string& requirements = job["Requirements"];
    requirements = (requirements.empty() ? "" : "(" + requirements + ") && ") +
                   "(TARGET.Memory >= RequestMemory)" +
                   (job["RequestCpus"] == "1" ? "" : " && (TARGET.Cpus >= RequestCpus)");
    if (result.jobs.size() == 1)
      for (const auto& [name, text] : job) result.knobs[io::to_upper(name)] = text;
  }

  void check_setup(Experiment& experiment, const CompiledScenario& setup, const std::string& point_suffix) {
    const condor::Pool& pool = setup.built.pool;
    const auto workload = experiment.get_workload(setup, 1);
    const workload::Catalog& catalog = *workload->catalog;
    constexpr size_t kMaxSubmissionCount = 2000;
    const std::span submissions(catalog.submissions.data(),
                                std::min(catalog.submissions.size(), kMaxSubmissionCount));
    const bool is_first = result.knobs.empty();
    for (const io::Config& config : setup.built.configs) {
      const size_t index = &config - setup.built.configs.data();
      const bool is_central = index == pool.groups.size();
      if (is_first) list_knobs(config);
      ConfigChecker checker(config,
                            is_central ? *setup.scenario.release : *pool.groups[index].hardware.release,
                            result.findings);
      for (const workload::Column& column : catalog.columns) checker.add_job_attribute(column.name);
      for (const workload::Submission& submission : submissions) {
        if (is_central)
          checker.check_job(submission.attributes, submission.match_attributes,
                            [&](classad::Name) { return submission.location; });
      }
      for (const workload::Submission& submission : submissions) {
        for (const auto& [name, value] : submission.attributes.get_entries()) {
          checker.add_job_attribute(name);
          if (name == classad::hash_name("RequestMemory") && value.is(classad::Type::kExpression))
            checker.requests.push_back(value.get_node());
        }
      }
      checker.check_knobs(std::ranges::all_of(pool.groups, kills_at_slot_size));
    }
    UnmatchedJobObserver unmatched;
    experiment.simulate(setup, *workload, experiment.make_run_options(setup, 1), {&unmatched});
    if (unmatched.count > 0)
      result.findings.push_back(
          {Severity::kWarning, setup.scenario.groups.front().origin,
           fmt::format("{} job(s) fit no node{}, and never start; one is job {}, which requests {} MiB and "
                       "{} core(s)",
                       unmatched.count, point_suffix, workload->get_job_id(*unmatched.example.job),
                       unmatched.example.first_request.count, unmatched.example.job->request_cpus)});
  }
};

}  // namespace

LintResult check_files(const std::vector<fs::path>& paths, const CheckedMachine& machine,
                       const std::vector<std::string>& set_options) {
  std::map<FileKind, std::vector<fs::path>> files;
  for (const fs::path& path : paths) files[detect_file_kind(path)].push_back(path);
  Linter linter;
  io::Config config(*machine.release, machine.cpus, machine.memory);
  if (!files[FileKind::kConfig].empty()) {
    linter.run_step([&] { config.read_files(files[FileKind::kConfig]); });
    linter.check_config(config, machine);
  }
  for (const fs::path& path : files[FileKind::kSubmit])
    linter.run_step([&] { linter.check_submit_file(path, config, *machine.release); });
  for (const fs::path& path : files[FileKind::kScenario])
    linter.run_step([&] { linter.check_scenario(path, set_options); });

  Findings& findings = linter.result.findings;
  const auto get_sort_key = [](const Finding& finding) {
    return std::tie(finding.origin.file, finding.origin.line, finding.message);
  };
  std::ranges::sort(findings, {}, get_sort_key);
  // A job file can produce the same finding on every row.
  std::set<std::pair<std::string, std::string>> reported;
  std::erase_if(findings, [&](const Finding& finding) {
    return !reported.emplace(finding.origin.file, finding.message).second;
  });
  return std::move(linter.result);
}

}  // namespace headroom::analysis

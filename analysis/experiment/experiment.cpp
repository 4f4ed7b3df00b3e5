#include "analysis/experiment/experiment.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/experiment/baseline.h"
#include "io/text/text.h"

namespace headroom::analysis {
namespace {

using namespace classad::literals;

constexpr int kDefaultMaxAttempts = 100, kDefaultMaxAttemptsWithUntil = 10'000;

void check_submissions(CompiledScenario& setup, const workload::Catalog& catalog) {
  const io::Scenario& scenario = setup.scenario;
  const condor::Release& release = *scenario.release;
  struct NewerCommand {
    classad::Name attribute;
    std::string_view command_and_effect;
    bool is_suppressed;
  } newer_commands[] = {
      {"TransformOnEvict"_name, "retry_request_memory, so these jobs are held instead",
       release.has_retry_request_memory()},
      {"PeriodicVacate"_name, "periodic_vacate, so it never fires", release.has_periodic_vacate()},
      {"AllowedJobDuration"_name, "allowed_job_duration, so it never fires", release.has_duration_limits()},
      {"AllowedExecuteDuration"_name, "allowed_execute_duration, so it never fires",
       release.has_duration_limits()}};
  for (const workload::Submission& submission : catalog.submissions) {
    for (const std::string& command : submission.unsimulated)
      if (!std::ranges::contains(scenario.policy.ignored_knobs, io::to_upper(command)))
        throw sim::InputError(submission.location, io::format_unsimulated_error(command));
    for (auto& [attribute, command_and_effect, is_suppressed] : newer_commands)
      if (!submission.attributes.find(attribute).is(classad::Type::kAbsent) &&
          !std::exchange(is_suppressed, true))
        setup.built.warnings.push_back(
            {submission.location, fmt::format("HTCondor {} has no {}", release.name, command_and_effect)});
  }
}

void check_users(CompiledScenario& setup, const workload::Catalog& catalog) {
  const condor::UserConfig& users = setup.built.pool.users;
  std::set<std::string_view> unresolved_ids;
  for (const condor::UserAction& action : users.actions)
    unresolved_ids.insert(action.job_ids.begin(), action.job_ids.end());
  for (uint32_t row = 0; row < catalog.get_row_count() && !unresolved_ids.empty(); ++row)
    unresolved_ids.erase(catalog.get_id(row));
  for (const condor::UserAction& action : users.actions)
    for (const std::string& id : action.job_ids)
      if (unresolved_ids.contains(id))
        throw sim::InputError(action.location, fmt::format("there is no job `{}`", id));

  // With accounting groups, submitter names differ from owner names.
  const auto has_accounting_group = [](const workload::Submission& submission) {
    return !submission.attributes.find("AccountingGroup"_name).is(classad::Type::kAbsent);
  };
  if (users.priority_factors.empty() || std::ranges::any_of(catalog.submissions, has_accounting_group))
    return;
  const std::set<std::string> owners(catalog.owners.begin(), catalog.owners.end());
  for (const auto& [name, factor] : users.priority_factors)
    if (!owners.contains(name) && !owners.contains(name.substr(name.rfind('.') + 1)))
      setup.built.warnings.push_back(
          {setup.scenario.users.origin, fmt::format("`{}` has a priority factor but owns no job{}", name,
                                                    io::format_suggestion(name, catalog.owners))});
}

bool references_file(const io::YamlNode& setting, const std::filesystem::path& file) {
  if (std::error_code error; setting.scalar.ends_with(file.filename().string()) &&
                             std::filesystem::equivalent(setting.directory / setting.scalar, file, error))
    return true;
  return std::ranges::any_of(setting.children,
                             [&](const io::YamlNode& child) { return references_file(child, file); });
}

}  // namespace

std::string SweepPoint::format_label() const {
  return swept_values.empty() ? variant : fmt::format("{} at {}", variant, fmt::join(swept_values, ", "));
}

Experiment::Experiment(const std::filesystem::path& path, const std::vector<std::string>& set_options,
                       io::Relocation relocation)
    : inputs_(std::make_shared<io::InputTracker>(std::move(relocation))),
      file_(inputs_->resolve_path({}, path), set_options, inputs_),
      document_(inputs_->has_opened_pipe() ? io::YamlNode{}
                                           : io::YamlNode::load_file(file_.get_path(), *inputs_)),
      baseline_index_(find_baseline(file_, document_)) {
  for (const condor::Warning& warning : file_.get_warnings())
    warnings_.insert(sim::InputError(warning.location, warning.message).what());
  if (file_.get_sampling().method == io::Sampling::Method::kGrid || file_.get_sweep().empty()) return;
  std::vector<int> sizes;
  for (const io::SweepAxis& axis : file_.get_sweep()) sizes.push_back(static_cast<int>(axis.values.size()));
  std::vector<io::Override> first = file_.get_variants().front().overrides;
  for (const io::SweepAxis& axis : file_.get_sweep()) first.push_back(axis.values.front());
  const sim::RandomStreams random{file_.resolve_scenario(first).seed};
  const bool is_sobol = file_.get_sampling().method == io::Sampling::Method::kSobol;
  sampled_points_ =
      (is_sobol ? sample_sobol : sample_latin_hypercube)(sizes, file_.get_sampling().points, random);
  std::ranges::sort(sampled_points_);
  sampled_points_.erase(std::unique(sampled_points_.begin(), sampled_points_.end()), sampled_points_.end());
}

bool Experiment::is_input(const std::filesystem::path& file) const {
  const auto has_reference = [&](const io::YamlNode& setting) { return references_file(setting, file); };
  return inputs_->contains(file) || has_reference(document_) ||
         std::ranges::any_of(file_.get_sweep(), [&](const io::SweepAxis& axis) {
           return std::ranges::any_of(axis.values, has_reference);
         });
}

size_t Experiment::get_point_count() const {
  size_t count = file_.get_variants().size();
  if (!sampled_points_.empty()) return count * sampled_points_.size();
  for (const io::SweepAxis& axis : file_.get_sweep()) count *= axis.values.size();
  return count;
}

SweepPoint Experiment::get_point(size_t index) const {
  size_t stride = get_point_count() / file_.get_variants().size();
  const io::Variant& variant = file_.get_variants()[index / stride];
  SweepPoint point{variant.name, {}, variant.overrides};
  for (const io::SweepAxis& axis : file_.get_sweep()) {
    stride /= axis.values.size();
    point.overrides.push_back(
        axis.values[sampled_points_.empty()
                        ? index / stride % axis.values.size()
                        : sampled_points_[index % sampled_points_.size()][point.swept_values.size()]]);
    point.swept_values.push_back(point.overrides.back().to_flow_yaml());
  }
  return point;
}

CompiledScenario Experiment::compile_scenario(std::span<const io::Override> overrides) {
  return compile_scenario(file_.resolve_scenario(overrides));
}

CompiledScenario Experiment::compile_scenario(io::Scenario scenario) {
  io::BuiltPool built = io::build_pool(scenario);
  CompiledScenario setup{std::move(scenario), std::move(built)};
  check_against_jobs(setup);
  const std::lock_guard lock(mutex_);
  if (are_warnings_overridden_) return setup;
  for (const condor::Warning& warning : setup.built.warnings)
    warnings_.insert(sim::InputError(warning.location, warning.message).what());
  return setup;
}

void Experiment::check_against_jobs(CompiledScenario& setup) {
  const auto source_workload = workloads_.get_source_workload(setup.scenario);
  for (const std::string& warning : workloads_.get_warnings(setup.scenario))
    setup.built.warnings.push_back({{}, warning});
  check_submissions(setup, *source_workload->catalog);
  check_users(setup, *source_workload->catalog);
  if (!setup.scenario.requests.empty())
    for (const std::string& warning : sized_jobs_.check_requests(setup.scenario, *source_workload->catalog))
      setup.built.warnings.push_back({{setup.scenario.requests.string()}, warning});
  const auto& until = setup.scenario.until;
  if (const sim::Time first = source_workload->jobs.front().submit; until && until->value < first)
    throw sim::InputError(
        until->origin,
        fmt::format("`until` is {:.0f} s, before the first job's `submit_s` of {:.0f} s; give a later time",
                    sim::to_seconds(until->value), sim::to_seconds(first)));
}

std::shared_ptr<const workload::Workload> Experiment::get_workload(const CompiledScenario& setup,
                                                                   int replication) {
  auto jobs = workloads_.get_run_workload(setup.scenario, replication);
  return setup.scenario.requests.empty()
             ? jobs
             : sized_jobs_.apply_requests(setup.scenario, setup.built.pool, *jobs);
}

condor::RunOptions Experiment::make_run_options(const CompiledScenario& setup, int replication) const {
  const io::Scenario& scenario = setup.scenario;
  return {.random = {scenario.seed, static_cast<uint64_t>(replication)},
          .until = scenario.until ? scenario.until->value : sim::kNever,
          .max_attempts = scenario.max_attempts.value_or(scenario.until ? kDefaultMaxAttemptsWithUntil
                                                                        : kDefaultMaxAttempts),
          .every_tick = every_tick};
}

Summary Experiment::simulate(const CompiledScenario& setup, const workload::Workload& workload,
                             const condor::RunOptions& options,
                             std::vector<condor::Observer*> observers) const {
  Summarizer summarizer(workload, setup.built.pool.count_cores());
  observers.push_back(&summarizer);
  condor::simulate_workload(setup.built.pool, workload, options, observers);
  return summarizer.get_summary();
}

Summary Experiment::simulate(const CompiledScenario& setup, int replication,
                             std::vector<condor::Observer*> observers) {
  return simulate(setup, *get_workload(setup, replication), make_run_options(setup, replication),
                  std::move(observers));
}

void Experiment::add_warning(const std::string& warning) {
  const std::lock_guard lock(mutex_);
  warnings_.insert(warning);
}

void Experiment::override_warnings(const std::vector<std::string>& warnings) {
  warnings_ = {warnings.begin(), warnings.end()};
  are_warnings_overridden_ = true;
}

std::vector<std::string> Experiment::get_warnings() const {
  const std::lock_guard lock(mutex_);
  return {warnings_.begin(), warnings_.end()};
}

}  // namespace headroom::analysis

#include "analysis/sizing/size.h"

#include <algorithm>
#include <deque>
#include <ranges>

#include "analysis/experiment/parallel.h"
#include "analysis/sizing/eligibility.h"
#include "analysis/sizing/peak_classes.h"
#include "analysis/sizing/pool_parameters.h"
#include "analysis/sizing/rule_text.h"
#include "analysis/sizing/verdict.h"
#include "io/text/csv_writer.h"

namespace headroom::analysis {
namespace {

constexpr size_t kMaxTrainingJobCount = 30'000;
constexpr int kTovarQuantumMib = 50, kTovarStepCount = 2;
constexpr double kMibPerGib = 1024;

SizingParameters choose_parameters(const condor::Pool& pool, const SizeOptions& options) {
  SizingParameters parameters = derive_parameters(pool);
  if (options.uses_tovar_cost) {
    parameters.quantum_mib = kTovarQuantumMib;
    parameters.max_fitted_steps = kTovarStepCount;
    parameters.smooths_peaks = false;
  }
  if (options.quantum_mib > 0) parameters.quantum_mib = options.quantum_mib;
  return parameters;
}

sim::Kib get_max_overhead(const condor::Pool& pool) {
  return std::ranges::max(pool.groups | std::views::transform(&condor::NodeGroup::hardware) |
                          std::views::transform(&condor::Hardware::job_overhead));
}

class FirstRequestObserver final : public condor::Observer {
 public:
  explicit FirstRequestObserver(uint32_t row_count) : mib_by_row(row_count, workload::kNoRequest) {}

  void on_job_ended(const condor::JobRecord& job) override {
    if (!job.is_rejected) mib_by_row[job.job->row] = static_cast<int32_t>(job.first_request.count);
  }

  std::vector<int32_t> mib_by_row;
};

struct SimulationResult {
  Summary summary;
  std::vector<int32_t> first_requests_mib;  // By job; kNoRequest if it never entered the queue.
};

// The rules learnt from one training set, and a single ladder for comparison.
struct Fit {
  JobList training_jobs, test_jobs;
  std::optional<SizingTree> tree{};
  std::optional<RuleSet> rules{};
  RequestModel single_ladder{};
};

class Sizer {
 public:
  Sizer(Experiment& experiment, const SizeOptions& options)
      : experiment_(experiment),
        options_(options),
        setup_(experiment.compile_scenario(experiment.get_file().get_variants().front().overrides)),
        pool_(setup_.built.pool),
        workload_(load_unscaled_workload()),
        parameters_(choose_parameters(pool_, options)),
        waste_model_(*workload_, get_max_overhead(pool_), options.uses_tovar_cost),
        selected_jobs_(select_jobs(*workload_, options.learn_from)),
        is_eligible_(find_eligible_jobs(*workload_, pool_.schedd, parameters_.max_request_mib)),
        is_measured_(
            find_measured_jobs(*workload_, *experiment.get_workloads().get_source_workload(setup_.scenario))),
        is_sized_(workload_->jobs.size()) {}

  Sizing size_jobs(io::OutputFile& requests) {
    simulate_baseline();
    features_ = extract_features(*workload_, baseline_requests_mib_, options_.predictor_names,
                                 *setup_.scenario.release);
    if (options_.uses_tovar_cost && options_.predictor_names.empty()) features_.predictors.clear();
    sizing_.job_count = static_cast<double>(workload_->jobs.size());
    for (const Feature& feature : features_.predictors) sizing_.attributes.push_back(feature.name);
    sizing_.ignored_attributes = features_.ignored;

    io::ConfigWriter config, submit;
    JobList jobs = selected_jobs_;
    std::erase_if(jobs, [&](uint32_t job) { return !is_measured_[job]; });
    if (!jobs.empty()) find_classes(waste_model_, features_.predictors, jobs, sizing_);
    sizing_.outcome = jobs.empty() ? SizingOutcome::kNoMeasurements : SizingOutcome::kNoEligibleJobs;
    std::erase_if(jobs, [&](uint32_t job) { return !is_eligible_[job]; });
    if (!jobs.empty()) {
      const RuleSet& rules =
          learn_rules(options_.uses_tovar_cost ? jobs : subsample_jobs(jobs, kMaxTrainingJobCount));
      config = write_config_rules(rules, pool_);
      submit = write_submit_rules(rules, pool_);
      simulate_rules(rules, config.get_text());
      describe_rules(rules);
      score_fits();
      sizing_.outcome = compare_with_baseline(sizing_, pool_);
    }
    sizing_.reason = describe_outcome(sizing_);
    sizing_.config_text = format_rules_file(sizing_, config);
    sizing_.submit_text = format_rules_file(sizing_, submit);
    write_requests(requests);
    return std::move(sizing_);
  }

 private:
  JobList list_all_jobs() const {
    return std::views::iota(0U, static_cast<uint32_t>(workload_->jobs.size())) | std::ranges::to<JobList>();
  }

  std::shared_ptr<const workload::Workload> load_unscaled_workload() {
    io::Scenario scenario = setup_.scenario;
    scenario.workload.options.load = 1;
    return experiment_.get_workloads().get_run_workload(scenario, 1);
  }

  SimulationResult simulate(const CompiledScenario& setup) {
    const auto jobs = experiment_.get_workloads().get_run_workload(setup.scenario, 1);
    FirstRequestObserver observer(workload_->catalog->get_row_count());
    condor::RunOptions options = experiment_.make_run_options(setup, 1);
    SimulationResult result{experiment_.simulate(setup, *jobs, options, {&observer}), {}};
    // A lower load or an `until` leaves jobs out of that run.
    if (setup.scenario.workload.options.load < 1 || setup.scenario.until) {
      options.until = std::max(options.until, workload_->jobs.back().submit + std::chrono::seconds(1));
      experiment_.simulate(setup, *workload_, options, {&observer});
    }
    for (const workload::Job& job : workload_->jobs)
      result.first_requests_mib.push_back(observer.mib_by_row[job.row]);
    return result;
  }

  void simulate_baseline() {
    SimulationResult result = simulate(setup_);
    sizing_.as_submitted = sizing_.as_sized = result.summary;
    baseline_requests_mib_ = std::move(result.first_requests_mib);
  }

  // A site's own transform can make a job ineligible, so the simulation decides which jobs are sized.
  void simulate_rules(const RuleSet& rules, const std::string& config_text) {
    io::Scenario& scenario = sizing_.proposed_scenario.emplace(setup_.scenario);
    scenario.installed_config = config_text;
    scenario.requests.clear();
    const SimulationResult result = simulate(experiment_.compile_scenario(scenario));
    sizing_.as_sized = result.summary;
    for (const uint32_t job : list_all_jobs()) {
      const io::RetrySchedule ladder = is_eligible_[job] ? rules.get_ladder(job) : io::RetrySchedule{};
      if (ladder.empty()) continue;
      is_sized_[job] = is_eligible_[job] = result.first_requests_mib[job] == ladder.front();
    }
  }

  const RuleSet& learn_rules(const JobList& training_jobs) {
    JobList other_jobs = list_all_jobs();
    std::erase_if(other_jobs, [&](uint32_t job) {
      return !is_measured_[job] || !is_eligible_[job] || std::ranges::binary_search(training_jobs, job);
    });
    sizing_.training_job_count = static_cast<double>(training_jobs.size());
    sizing_.is_cross_validated = other_jobs.empty() && training_jobs.size() > 1 && !options_.uses_tovar_cost;
    sizing_.is_scored_in_sample = other_jobs.empty() && !sizing_.is_cross_validated;
    fits_.push_back({training_jobs, sizing_.is_scored_in_sample ? training_jobs : other_jobs});
    for (size_t index = 0; sizing_.is_cross_validated && index < kFoldCount; ++index) {
      Fold fold = make_fold(training_jobs, index);
      fits_.push_back({std::move(fold.training_jobs), std::move(fold.test_jobs)});
    }
    run_in_parallel(fits_.size(), options_.thread_count, [&](size_t index) -> CompletionCallback {
      Fit& fit = fits_[index];
      fit.rules.emplace(fit.tree.emplace(waste_model_, features_.predictors, fit.training_jobs, parameters_),
                        features_, parameters_);
      fit.single_ladder = fit_requests(waste_model_, fit.training_jobs, nullptr, parameters_);
      return [] {};
    });
    return *fits_.front().rules;
  }

  void describe_rules(const RuleSet& rules) {
    for (const SizingRuleScope& rule : rules.get_rules()) {
      const RequestModel& model = rule.node->model;
      JobList by_peak = rule.node->training_jobs;
      std::ranges::stable_sort(by_peak, {}, [&](uint32_t job) { return waste_model_.get_peak_mib(job); });
      const uint32_t median_job = by_peak[by_peak.size() / 2];
      const io::RetrySchedule ladder = model.get_ladder(median_job, parameters_);
      sizing_.rules.push_back({.condition = format_rule_condition(rule),
                               .scales_with = model.scales_with ? model.scales_with->name : "",
                               .ladder_mib = {ladder.begin(), ladder.end()},
                               .training_job_count = static_cast<double>(by_peak.size()),
                               .median_peak_mib = waste_model_.get_peak_mib(median_job),
                               .max_peak_mib = waste_model_.get_peak_mib(by_peak.back())});
    }
    for (const uint32_t job : list_all_jobs())
      if (is_sized_[job]) ++sizing_.rules[*rules.find_rule(job)].job_count;
    sizing_.sized_job_count = static_cast<double>(std::ranges::count(is_sized_, true));
    for (const Feature* feature : rules.list_features()) {
      if (feature->is_custom) sizing_.required_attributes.push_back(feature->name);
      if (!feature->derivation.empty())
        sizing_.derived_attributes.emplace_back(feature->name, feature->derivation);
    }
    sizing_.notes = write_notes(sizing_, *workload_->catalog);
  }

  void score_fits() {
    for (const Fit& fit : fits_) {
      for (const uint32_t job : fit.test_jobs) {
        const io::RetrySchedule original = {baseline_requests_mib_[job]};
        const io::RetrySchedule learnt = is_eligible_[job] ? fit.rules->get_ladder(job) : io::RetrySchedule{};
        const double used_mib_hours = waste_model_.get_used_mib_hours(job);
        // In the order of SizingMethod.
        const WasteModel::Waste wastes[] = {
            waste_model_.compute_waste(job, original),
            waste_model_.compute_waste(job, fit.single_ladder.get_ladder(job, parameters_)),
            waste_model_.compute_waste(job, learnt.empty() ? original : learnt),
            {waste_model_.get_peak_mib(job) * waste_model_.get_runtime_hours(job) - used_mib_hours, 0}};
        for (auto [score, waste] : std::views::zip(sizing_.scores, wastes)) {
          score.waste_gib_hours += waste.mib_hours / kMibPerGib;
          score.retry_count += waste.retry_count;
        }
        sizing_.used_gib_hours += used_mib_hours / kMibPerGib;
        ++sizing_.scored_job_count;
      }
    }
  }

  // A job that is not sized has one row if its request is a plain number, and otherwise none.
  void write_requests(io::OutputFile& requests) const {
    requests.write("job_id,step,request_memory_mib\n");
    io::CsvWriter csv;
    for (const uint32_t job : list_all_jobs()) {
      const workload::Job& submitted = workload_->jobs[job];
      const io::RetrySchedule ladder = is_sized_[job] ? fits_.front().rules->get_ladder(job)
                                       : has_plain_request(*workload_->catalog, submitted)
                                           ? io::RetrySchedule{submitted.request_mib}
                                           : io::RetrySchedule{};
      csv.clear();
      for (const auto& [index, mib] : std::views::enumerate(ladder))
        csv.add_text(workload_->catalog->get_id(submitted.row))
            .add_integer(index + 1)
            .add_integer(mib)
            .end_row();
      requests.write(csv.get_text());
    }
  }

  Experiment& experiment_;
  const SizeOptions& options_;
  CompiledScenario setup_;
  const condor::Pool& pool_;
  std::shared_ptr<const workload::Workload> workload_;
  SizingParameters parameters_;
  WasteModel waste_model_;
  JobList selected_jobs_;
  std::vector<bool> is_eligible_, is_measured_, is_sized_;
  std::vector<int32_t> baseline_requests_mib_;
  Features features_;
  std::deque<Fit> fits_;  // The first is the final one; the others are cross-validation folds.
  Sizing sizing_;
};

}  // namespace

Sizing size_jobs(Experiment& experiment, const SizeOptions& options, io::OutputFile& requests) {
  return Sizer(experiment, options).size_jobs(requests);
}

}  // namespace headroom::analysis

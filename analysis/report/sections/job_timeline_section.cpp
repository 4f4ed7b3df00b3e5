#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/experiment/result_files.h"
#include "analysis/report/sections/sections.h"
#include "models/condor/state/sampler.h"

namespace headroom::analysis::report {
namespace {

using condor::AttemptRecord;
using sim::Duration;

constexpr size_t kMaxTimelineJobCount = 2, kMaxPanelCount = 6;
constexpr int64_t kMaxSampleCount = 120;

// Charts one job's attempts under one policy, concatenated on the time axis.
class JobTimelinePanel {
 public:
  JobTimelinePanel(const ChartData& chart_data, const SampledJob& job) : chart_data_(chart_data), job_(job) {
    for (const SampledAttempt& attempt : job.attempts) add_attempt(attempt);
    chart.caption = fmt::format("{}", fmt::join(sentences_, " "));
  }

  Chart chart{ChartKind::kJobTimeline, "", "", {}, {{"ends", {}}}};
  double max_mib = 0, end_s = 0;

 private:
  void add_point(const char* series, Duration time, sim::Kib level) {
    const double seconds = sim::to_seconds(offset_ + time);
    chart.data["rows"].push_back(
        {{"series", series}, {"attempt", attempt_number_}, {"t", seconds}, {"mib", sim::to_real_mib(level)}});
    max_mib = std::max(max_mib, sim::to_real_mib(level));
    end_s = std::max(end_s, seconds);
  }

  // Downsamples a long curve to the maximum of each bucket, so that spikes are preserved.
  void add_curve(const char* series, const condor::JobProcess& process, Duration from, Duration to) {
    const Duration bucket_width = (to - from) / kMaxSampleCount;
    for (Duration time = from; time < to;) {
      const size_t step = process.get_step_at(time);
      const Duration next = std::min(
          std::max({process.get_step_time(step + 1), time + bucket_width, time + sim::kClockResolution}), to);
      add_point(
          series, time,
          process.get_max_usage_between(workload::Channel::kResident, time, next - sim::kClockResolution));
      time = next;
    }
    add_point(series, to, process.get_usage(workload::Channel::kResident, process.get_step_at(to)));
  }

  // Returns the last reported resident size, if any.
  std::optional<sim::Kib> add_reports(const condor::JobProcess& process, const SampledAttempt& attempt,
                                      Duration duration) {
    condor::Sampler sampler;
    sampler.start(process, attempt.starter, attempt.record.limit);
    std::optional<sim::Kib> last;
    const sim::TickSchedule ticks = sampler.get_report_ticks();
    for (Duration time = ticks.first; time < duration;
         time = ticks.find_at_or_after(time + duration / kMaxSampleCount + sim::kClockResolution)) {
      sampler.sample_through(time);
      if (sampler.get_last_report() && last != sampler.get_last_report()->resident)
        add_point("reported", time, *(last = sampler.get_last_report()->resident));
    }
    // Unless the kernel killed the job, include a report at the end time: it may have triggered a rule.
    sampler.sample_through(
        attempt.record.kill_cause == condor::KillCause::kNone ? duration : duration - sim::kClockResolution);
    if (sampler.get_last_report())
      add_point("reported", duration, *(last = sampler.get_last_report()->resident));
    return last;
  }

  void add_attempt(const SampledAttempt& attempt) {
    const AttemptRecord& record = attempt.record;
    const Duration duration = record.end - record.start;
    if (duration <= record.stall_time) return;
    ++attempt_number_;
    condor::JobProcess process;
    process.start(chart_data_.catalog->curves[job_.job.curve], job_.job.get_usage(), attempt.speed,
                  attempt.overhead, {});
    if (record.stall_time.count() > 0)
      process.set_slowdown(sim::to_seconds(duration) / sim::to_seconds(duration - record.stall_time), {});
    add_curve("true", process, {}, duration);
    const bool is_interrupted = !is_useful_attempt(record);
    if (is_interrupted && job_.attempts.size() == 1 && process.get_end_time() > duration + duration / 20)
      add_curve("needed", process, duration, process.get_end_time());
    const std::optional<sim::Kib> reported = add_reports(process, attempt, duration);
    const sim::Kib slot = sim::to_kib(record.slot.memory);
    // A limit above 3 times the slot and the peak would compress the y axis.
    const bool is_limit_visible =
        record.limit < sim::Kib::unlimited() && record.limit <= std::max(slot, record.true_peak) * 3;
    const sim::Kib hold_threshold =
        sim::to_kib(record.request.memory).scale_by(chart_data_.hold_above.value_or(0));
    for (const Duration time : {Duration{}, duration}) {
      if (hold_threshold.count > 0 && hold_threshold < record.limit && hold_threshold <= record.true_peak * 3)
        add_point("rule", time, hold_threshold);
      if (record.limit != slot) add_point("slot", time, slot);
      if (is_limit_visible) add_point("limit", time, record.limit);
    }
    const bool is_killed_at_limit = record.kill_cause == condor::KillCause::kCgroupLimit && is_limit_visible;
    if (is_interrupted)
      chart.data["ends"].push_back(
          {{"t", sim::to_seconds(offset_ + duration)},
           {"mib", sim::to_real_mib(is_killed_at_limit ? record.limit
                                                       : process.get_usage(workload::Channel::kResident,
                                                                           process.get_step_at(duration)))},
           {"name", record.kill_cause == condor::KillCause::kNone
                        ? capitalize(std::string(get_outcome_label(record)))
                        : "Killed"}});
    describe_attempt(attempt, reported);
    offset_ += duration;
  }

  static std::string_view get_outcome_label(const AttemptRecord& record) {
    return record.outcome == condor::Outcome::kFailed ? "ended" : get_outcome_name(record.outcome);
  }

  void describe_attempt(const SampledAttempt& attempt, std::optional<sim::Kib> reported) {
    const AttemptRecord& record = attempt.record;
    const auto format_mib = [](sim::Kib amount) {
      return format_value(sim::to_real_mib(amount), Unit::kMib);
    };
    const std::string slot_memory = format_mib(sim::to_kib(record.slot.memory));
    const std::string elapsed = format_value(sim::to_seconds(record.end - record.start), Unit::kSeconds);
    const bool is_first = sentences_.empty();
    if (is_useful_attempt(record)) {
      const bool exceeds_slot = record.true_peak > sim::to_kib(record.slot.memory);
      sentences_.push_back(fmt::format(
          "{} {}, it peaks at {} and {}{}.", is_first ? "Given" : "Started again with", slot_memory,
          format_mib(record.true_peak),
          record.outcome == condor::Outcome::kCompleted ? "finishes" : "is still running at the end",
          exceeds_slot ? ", though that is more than it was given" : ""));
    } else if (is_first) {
      sentences_.push_back(fmt::format(
          "Given {}, it {} {} after {} and is stopped by {}{}. {}", slot_memory,
          record.kill_cause == condor::KillCause::kCgroupLimit ? "needs" : "has reached",
          format_mib(record.true_peak), elapsed, describe_cause(record.kill_cause, attempt.cause),
          record.outcome == condor::Outcome::kHeld ? ", then held" : "",
          reported
              ? fmt::format("HTCondor had reported {}{}.",
                            *reported < record.true_peak.scale_by(0.95) ? "only " : "", format_mib(*reported))
              : "HTCondor had reported nothing yet."));
    } else {
      const std::string retry_sentence =
          fmt::format("With {} it is {} again.", slot_memory, get_outcome_label(record));
      if (sentences_.back().starts_with(retry_sentence)) {
        sentences_.back() = retry_sentence + " And so on.";
      } else {
        sentences_.push_back(retry_sentence);
      }
    }
  }

  const ChartData& chart_data_;
  const SampledJob& job_;
  Duration offset_{};
  double attempt_number_ = 0;
  std::vector<std::string> sentences_;
};

const SampledJob* find_job(const PolicyResult& policy, ChartData::JobKey key, const std::string& id) {
  const auto found = policy.chart_data->jobs.find(key);
  return found != policy.chart_data->jobs.end() && found->second.id == id ? &found->second : nullptr;
}

// Returns the best example per interruption cause, most frequent first, or else a job that exceeded its slot.
std::vector<const SampledJob*> select_example_jobs(const ReportContext& context) {
  // Lexicographic: policies that recorded the job, has a curve, never stalled, ran long enough to be sampled.
  using Score = std::tuple<ptrdiff_t, bool, bool, bool>;
  struct Example {
    double count = 0;
    Score score{};
    const SampledJob* job = nullptr;
  };
  std::map<std::string, Example> examples;
  for (const PolicyResult* policy : context.charted_policies) {
    for (const auto& [cause, totals] : policy->chart_data->causes)
      examples[cause].count += totals.attempt_count;
    for (const auto& entry : policy->chart_data->jobs) {
      const SampledJob& job = entry.second;
      const AttemptRecord& first = job.attempts.front().record;
      const bool exceeds_slot = first.true_peak > sim::to_kib(first.slot.memory);
      if (first.end - first.start <= first.stall_time || (is_useful_attempt(first) && !exceeds_slot))
        continue;
      const Score score{std::ranges::count_if(
                            context.charted_policies,
                            [&](const PolicyResult* other) { return find_job(*other, entry.first, job.id); }),
                        job.job.curve != workload::kFlatCurve, first.stall_time.count() == 0,
                        first.end - first.start > std::chrono::minutes(10)};
      Example& best = examples[is_useful_attempt(first) ? "" : job.attempts.front().cause];
      if (score > best.score) best = {best.count, score, &job};
    }
  }
  std::vector<Example> ranked;
  for (const auto& [cause, example] : examples)
    if (example.job) ranked.push_back(example);
  std::ranges::stable_sort(ranked, std::greater{}, &Example::count);
  std::vector<const SampledJob*> jobs;
  for (const Example& example : ranked) {
    const auto is_same_job = [&](const SampledJob* job) { return job->id == example.job->id; };
    if (jobs.size() < kMaxTimelineJobCount && (jobs.empty() || example.count > 0) &&
        std::ranges::none_of(jobs, is_same_job))
      jobs.push_back(example.job);
  }
  return jobs;
}

// Policies with identical captions share a panel.
Charts make_job_timeline_charts(const ReportContext& context, const SampledJob& chosen) {
  Charts charts;
  double max_mib = 0, end_s = 0;
  for (const PolicyResult* policy : context.charted_policies) {
    const SampledJob* job = find_job(*policy, {chosen.job.row, chosen.job.copy}, chosen.id);
    if (!job) continue;
    JobTimelinePanel panel(*policy->chart_data, *job);
    if (!panel.chart.data.contains("rows")) continue;
    panel.chart.caption = context.anonymizer.anonymize_text(panel.chart.caption);
    if (const auto duplicate = std::ranges::find(charts, panel.chart.caption, &Chart::caption);
        duplicate != charts.end()) {
      duplicate->title += "; " + policy->label;
    } else if (charts.size() < kMaxPanelCount || job == &chosen) {
      panel.chart.title = policy->label;
      charts.push_back(std::move(panel.chart));
      max_mib = std::max(max_mib, panel.max_mib);
      end_s = std::max(end_s, panel.end_s);
    }
  }
  for (Chart& chart : charts) chart.options = {{"max_mib", max_mib}, {"end", end_s}};
  if (context.charted_policies.size() == 1) charts[0].title = "Memory over the job's run";
  return charts;
}

}  // namespace

Section make_job_timelines_section(const ReportContext& context) {
  Section section{"stories", "What happens to a single job"};
  for (const SampledJob* job : select_example_jobs(context)) {
    if (section.blocks.empty())
      section.add_block(Text{
          "The kernel acts on what a job really uses, at once. HTCondor sees only samples, minutes apart, so "
          "the figure it reports can miss the peak that kills a job."});
    const auto has_job = [&](const PolicyResult* policy) {
      return find_job(*policy, {job->job.row, job->job.copy}, job->id) == job;
    };
    const std::string owner =
        context.anonymizer.anonymize_name((*std::ranges::find_if(context.charted_policies, has_job))
                                              ->chart_data->catalog->owners[job->job.owner]);
    section.add_block(make_subheading(context.anonymizer.is_anonymizing()
                                          ? "A job of " + owner
                                          : fmt::format("Job {}, owned by {}", job->id, owner)));
    section.add_block(make_job_timeline_charts(context, *job));
  }
  return section;
}

}  // namespace headroom::analysis::report

#include "analysis/experiment/result_files.h"

#include <fmt/format.h>

#include "analysis/metrics/breakdown.h"
#include "analysis/metrics/statistics.h"

namespace headroom::analysis {
namespace {

constexpr int kSummaryPrecision = 13, kPrecision = 10;

io::CsvWriter format_point_header(const io::ScenarioFile& file,
                                  std::initializer_list<std::string_view> extra_columns) {
  io::CsvWriter csv;
  csv.add_text("variant");
  for (const io::SweepAxis& axis : file.get_sweep()) csv.add_text(axis.key);
  for (const std::string_view name : extra_columns) csv.add_text(name);
  return csv;
}

io::CsvWriter format_point_cells(const SweepPoint& point) {
  io::CsvWriter csv;
  csv.add_text(point.variant);
  for (const std::string& value : point.swept_values) csv.add_text(value);
  return csv;
}

class BreakdownRowWriter final : public RunObserver {
 public:
  BreakdownRowWriter(io::CsvWriter key_cells, const workload::Workload& workload, io::OutputFile& file)
      : key_cells_(std::move(key_cells)), observer_(workload), file_(file) {}

  void on_attempt_ended(const condor::AttemptRecord& attempt) override {
    observer_.on_attempt_ended(attempt);
  }
  void on_job_ended(const condor::JobRecord& job) override { observer_.on_job_ended(job); }
  void on_run_ended(sim::Time start, sim::Time end) override { observer_.on_run_ended(start, end); }
  void commit_results() override {
    for (const BreakdownRow& row : observer_.get_rows()) {
      io::CsvWriter csv = key_cells_;
      csv.add_text(get_dimension_name(row.dimension)).add_text(row.name);
      for (const BreakdownColumn& column : get_breakdown_columns())
        csv.add_number(row.*column.value, kPrecision);
      file_.write(csv.end_row().get_text());
    }
  }

 private:
  io::CsvWriter key_cells_;
  BreakdownObserver observer_;
  io::OutputFile& file_;
};

void add_interval(io::CsvWriter& csv, const Interval& interval) {
  csv.add_number(interval.mean, kPrecision);
  for (const double bound : {interval.low, interval.high})
    interval.sample_count > 1 ? csv.add_number(bound, kPrecision) : csv.add_text("");
}

}  // namespace

std::string format_summary_names() {
  std::string names;
  for (const SummaryColumn& column : get_summary_columns()) names += fmt::format(",{}", column.name);
  return names;
}

std::string format_summary_header(io::CsvWriter key_cells) {
  for (const SummaryColumn& column : get_summary_columns()) key_cells.add_text(column.name);
  return key_cells.end_row().get_text();
}

std::string format_summary_file_header(const io::ScenarioFile& file) {
  return format_summary_header(format_point_header(file, {"replication"}));
}

std::string format_attempts_header(const io::ScenarioFile& file) {
  return format_point_header(file, {"replication", "job_id", "owner", "attempt", "node", "slot_memory_mib",
                                    "start_s", "end_s", "outcome", "cause", "hold_code", "true_peak_mib",
                                    "reported_mib", "slot", "slot_cpus", "request_memory_mib", "stalled_s"})
      .end_row()
      .get_text();
}

io::CsvWriter format_key_cells(const SweepPoint& point, int replication) {
  return format_point_cells(point).add_integer(replication);
}

std::string format_summary_row(io::CsvWriter key_cells, const Summary& summary) {
  for (const SummaryColumn& column : get_summary_columns())
    key_cells.add_number(summary.*column.value, kSummaryPrecision);
  return key_cells.end_row().get_text();
}

std::string_view get_outcome_name(condor::Outcome outcome) {
  constexpr std::string_view kNames[] = {"completed", "failed", "held", "evicted", "removed", "unfinished"};
  return kNames[static_cast<size_t>(outcome)];
}

std::string format_breakdown_header(const io::ScenarioFile& file) {
  io::CsvWriter csv = format_point_header(file, {"replication", "by", "name"});
  for (const BreakdownColumn& column : get_breakdown_columns()) csv.add_text(column.name);
  return csv.end_row().get_text();
}

RunObserverFactory make_breakdown_writer(io::OutputFile& file) {
  return [&file](const Run& run, const SweepPoint& point, const CompiledScenario&,
                 const workload::Workload& workload) {
    return std::make_unique<BreakdownRowWriter>(format_key_cells(point, run.replication), workload, file);
  };
}

std::string format_intervals_csv(const Experiment& experiment, std::span<const Run> runs) {
  io::CsvWriter csv = format_point_header(
      experiment.get_file(),
      {"column", "replications", "mean", "low", "high", "difference", "difference_low", "difference_high"});
  csv.end_row();
  const std::vector<PointRuns> points = group_by_point(runs);
  for (const PointRuns& point : points) {
    const io::CsvWriter cells = format_point_cells(experiment.get_point(point.point));
    const std::vector<Summary>& baseline = points[get_reference_point(experiment, point.point)].summaries;
    for (const SummaryColumn& column : get_summary_columns()) {
      csv.add_cells(cells).add_text(column.name).add_integer(std::ssize(point.summaries));
      add_interval(csv, compute_column_interval(point.summaries, column.value));
      add_interval(csv, compute_paired_difference(point.summaries, baseline, column.value));
      csv.end_row();
    }
  }
  return csv.get_text();
}

}  // namespace headroom::analysis

#include "io/workload/workload_builder.h"

#include <fmt/format.h>

#include <charconv>

#include "io/file/limits.h"
#include "sim/memory.h"

namespace headroom::io {

using classad::Value;
using workload::Job;

WorkloadBuilder::WorkloadBuilder(const WorkloadFiles& files, classad::Dialect dialect, InputTracker& inputs)
    : dialect_(dialect) {
  for (const auto& path : files.curves) read_curves(inputs.open_file(path), *catalog_, curves_);
  if (!files.submit_file.empty()) common_commands_ = read_submit_commands(files.submit_file, inputs);
}

Job& WorkloadBuilder::add_job(std::string_view id, const sim::SourceLocation& origin) {
  const uint32_t row = catalog_->get_row_count();
  check_id(id, origin);
  if (row >= limits::kMaxJobCount)
    throw sim::InputError(
        origin, fmt::format("there are more than {} jobs; use a shorter period", limits::kMaxJobCount));
  catalog_->add_row(id);
  Job& job = sim::append_prefaulted(loaded.workload.jobs);
  job.row = row;
  return job;
}

uint32_t WorkloadBuilder::intern_owner(std::string_view name) {
  const auto [entry, is_new] = owners_.try_emplace(
      name.empty() ? "user" : absl::string_view(name.data(), name.size()), owners_.size());
  if (is_new) catalog_->owners.push_back(entry->first);
  return entry->second;
}

void WorkloadBuilder::check_id(std::string_view id, const sim::SourceLocation& origin) {
  const uint32_t row = catalog_->get_row_count();
  // Strictly increasing ids are unique, so most files never build `seen_ids_`.
  if (seen_ids_.empty()) {
    if (row == 0) return;
    const std::string_view previous = catalog_->get_id(row - 1);
    if (previous.size() != id.size() ? previous.size() < id.size() : previous < id) return;
    for (uint32_t earlier = 0; earlier < row; ++earlier) seen_ids_.emplace(catalog_->get_id(earlier));
  }
  if (!seen_ids_.emplace(id).second)
    throw sim::InputError(
        origin, fmt::format("job_id `{}` is used twice; make the ids unique, or remove the column", id));
}

void WorkloadBuilder::finalize_job(Job& job) {
  is_sorted_ &= job.submit >= std::exchange(last_submit_, job.submit);
  // A curve with zero duration or zero peak cannot be scaled to the job.
  const workload::Curve& curve = catalog_->curves[job.curve];
  if ((curve.get_length_ms() == 0 && job.runtime.count() > 0) ||
      (curve.get_peak().count == 0 && job.peak_kib > 0))
    job.curve = workload::kFlatCurve;
}

void WorkloadBuilder::add_history(const Job& job, workload::Censoring bound,
                                  const workload::RecordedOutcome& recorded) {
  if (bound != workload::Censoring::kNone) {
    catalog_->censoring.resize(job.row);
    catalog_->censoring.push_back(bound);
  }
  catalog_->recorded.resize(job.row);
  catalog_->recorded.push_back(recorded);
}

void WorkloadBuilder::set_submission(Job& job, std::string_view request_expression, std::string_view commands,
                                     bool has_cpus, const sim::SourceLocation& origin) {
  if (request_expression.empty() && commands.empty() && common_commands_.empty()) return;
  key_.clear();
  if (!request_expression.empty())
    fmt::format_to(std::back_inserter(key_), "request_memory = {};", request_expression);
  // Numeric requests stay out of the key where they can, so that rows share a submission.
  if (!common_commands_.empty() || commands.contains("_increase") || commands.contains("$(")) {
    if (job.request_mib != workload::kNoRequest)
      fmt::format_to(std::back_inserter(key_), "request_memory = {};", job.request_mib);
    if (has_cpus) fmt::format_to(std::back_inserter(key_), "request_cpus = {};", job.request_cpus);
  }
  key_ += commands;
  job.submission = intern_submission(key_, origin);
}

uint32_t WorkloadBuilder::intern_submission(const std::string& commands, const sim::SourceLocation& origin) {
  const auto [entry, is_new] = submissions_.try_emplace(commands, catalog_->submissions.size());
  if (is_new) {
    SubmitCommands all = common_commands_;
    add_submit_commands(commands, origin, all);
    for (const SubmitCommand& command : all) loaded.depends_on_dialect |= command.value.contains("?:");
    catalog_->submissions.push_back(make_submission(all, catalog_->arena, dialect_));
    catalog_->submissions.back().location = origin;
  }
  return entry->second;
}

size_t WorkloadBuilder::intern_column(const std::string& column_name) {
  auto& columns = catalog_->columns;
  const classad::Name name = classad::hash_name(column_name);
  const auto column =
      static_cast<size_t>(std::ranges::find(columns, name, &workload::Column::name) - columns.begin());
  if (column == columns.size()) columns.push_back({column_name, name, {}});
  return column;
}

void WorkloadBuilder::set_attribute(const Job& job, size_t column, Value value) {
  std::vector<Value>& cells = catalog_->columns[column].cells;
  cells.resize(job.row, Value::make_absent());
  cells.push_back(value);
}

Value WorkloadBuilder::parse_attribute_value(std::string_view text, std::optional<double> real) {
  int64_t integer = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), integer);
  const bool zero_padded = text.size() > 1 && text[0] == '0' && text[1] != '.' && text[1] != ',';
  if (zero_padded) return catalog_->arena.intern_string(text);
  if (error == std::errc() && end == text.data() + text.size()) return Value::from_integer(integer);
  if (real) return Value::from_real(*real);
  using namespace classad::literals;
  const classad::Name word = classad::hash_name(text);
  if (word == "true"_name || word == "false"_name) return Value::from_boolean(word == "true"_name);
  return word == "undefined"_name ? Value::make_absent() : catalog_->arena.intern_string(text);
}

LoadedWorkload WorkloadBuilder::build_workload() {
  std::vector<Job>& jobs = loaded.workload.jobs;
  for (workload::Column& column : catalog_->columns) column.cells.resize(jobs.size(), Value::make_absent());
  if (!is_sorted_) std::ranges::stable_sort(jobs, {}, &Job::submit);
  loaded.workload.catalog = catalog_;
  return std::move(loaded);
}

}  // namespace headroom::io

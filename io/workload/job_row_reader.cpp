#include "io/workload/job_row_reader.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <cmath>

#include "io/file/limits.h"
#include "io/text/quantities.h"
#include "io/text/text.h"

namespace headroom::io {
namespace {

using namespace job_columns;

// A spreadsheet's total row would otherwise be parsed as one very large job.
void reject_total_row(const CsvReader& table) {
  using namespace classad::literals;
  std::string_view label = table.get_cell(0);
  if (label.empty() || absl::ascii_isdigit(label[0])) return;
  if (label.ends_with(':')) label.remove_suffix(1);
  const classad::Name word = classad::hash_name(label);
  if (word == "total"_name || word == "totals"_name || word == "grand total"_name)
    table.throw_error("this row looks like a sum of the others; remove it or, if it is a job, rename it");
}

}  // namespace

JobRowReader::JobRowReader(LineReader lines)
    : table_(std::move(lines), std::span(kHeaders).first(kLowerBound)) {
  for (size_t field = 0; field < kFieldCount; ++field) {
    columns_[field] = table_.get_column_index(kHeaders[field]);
    has_history_ |= field >= kLowerBound && columns_[field] != CsvReader::kMissingColumn;
  }
  for (size_t column = 0; column < table_.get_header().size(); ++column) {
    if (table_.get_header()[column].empty() || std::ranges::contains(columns_, column)) continue;
    check_spelling(table_.get_header()[column]);
    attribute_columns_.push_back(column);
  }
  if (columns_[kCurve] == CsvReader::kMissingColumn &&
      (columns_[kRuntime] == CsvReader::kMissingColumn || columns_[kPeak] == CsvReader::kMissingColumn))
    table_.throw_error("a job file needs a column `curve`, or both `runtime_s` and `peak_memory_mib`");
}

// A misspelt `header` would otherwise become an attribute, and its column would silently take the default.
void JobRowReader::check_spelling(const std::string& header) const {
  const std::string header_key = CsvReader::normalize_header(header);
  for (size_t field = 0; field <= kSubmit; ++field) {
    const std::string field_key = CsvReader::normalize_header(kHeaders[field]);
    const size_t tolerance = field_key.size() > 9 ? 2 : 1;
    const bool other_unit =
        field == kSubmitTime && (header_key == "submittime" || header_key == "submittimes");
    if (columns_[field] == CsvReader::kMissingColumn &&
        (other_unit || compute_edit_distance(header_key, field_key) <= tolerance) &&
        !(field == kSubmit && columns_[kSubmitTime] != CsvReader::kMissingColumn))
      table_.throw_error(fmt::format("unknown column `{}`; did you mean `{}`? Rename it either way", header,
                                     kHeaders[field]));
  }
}

bool JobRowReader::read_row(JobRow& row) {
  if (!table_.read_row()) return false;
  reject_total_row(table_);
  row.id = get_cell(kId);
  row.owner = get_cell(kOwner);
  row.curve = get_cell(kCurve);
  row.submit_s = value_or(read_number(kSubmitTime, sim::to_seconds(kMaxDuration)), 0);
  row.runtime_s = read_number(kRuntime, sim::to_seconds(kMaxDuration));
  row.peak_mib = read_number(kPeak, sim::to_real_mib(workload::kMaxUsage));
  if (row.curve.empty() && (!has_value(row.runtime_s) || !has_value(row.peak_mib)))
    table_.throw_error("a job needs a `curve`, or both `runtime_s` and `peak_memory_mib`");
  read_requests(row);
  if (has_history_) read_history(row);
  return true;
}

void JobRowReader::read_requests(JobRow& row) {
  row.cpus = read_number(kCpus, limits::kMaxCpuCount);
  if (row.cpus < 1 || row.cpus > std::floor(row.cpus))
    table_.throw_error(fmt::format("`request_cpus` must be a whole number, 1 or more, not {}", row.cpus));
  row.commands = get_cell(kSubmit);
  // The writer puts an apostrophe before a leading `+Attribute`, so that no spreadsheet evaluates it.
  if (row.commands.starts_with("'+")) row.commands.remove_prefix(1);
  row.request_mib = read_number(kRequestMib, limits::kMaxMemoryMib);
  row.request_expression = {};
  const std::string_view request = get_cell(kRequest);
  if (request.empty()) return;
  if (has_value(row.request_mib))
    table_.throw_error("give `request_memory_mib` or `request_memory`, not both");
  row.request_mib = table_.try_read_number(columns_[kRequest])
                        .or_else([&] { return parse_mib(request); })
                        .value_or(kUnknown);
  if (has_value(row.request_mib)) {
    if (row.request_mib < 0 || row.request_mib > limits::kMaxMemoryMib)
      table_.throw_error(fmt::format("`request_memory` must be from 0 to {:.0f} MiB, not {}",
                                     limits::kMaxMemoryMib, request));
    return;
  }
  // A missing-value marker would parse as an expression that no slot matches.
  if (request != "undefined" && is_missing_value(request))
    table_.throw_error(
        fmt::format("`request_memory` is `{}`; give a size, or leave it empty for the default", request));
  row.request_expression = request;
}

void JobRowReader::read_history(JobRow& row) {
  const auto* bound = std::ranges::find(kLowerBoundNames, to_lower(get_cell(kLowerBound)));
  if (bound == std::end(kLowerBoundNames))
    table_.throw_error(
        fmt::format("`lower_bound` must be empty, `unmeasured`, `unfinished` or `killed`, not `{:.80}`",
                    get_cell(kLowerBound)));
  row.bound = static_cast<workload::Censoring>(bound - kLowerBoundNames);
  const auto read_value = [&](Field field) { return static_cast<float>(read_number(field, 1e12)); };
  row.recorded = {read_value(kRecordedWait), read_value(kRecordedStay),   read_value(kRecordedBusy),
                  read_value(kRecordedHeld), read_value(kSampleInterval), read_value(kSustained)};
  row.recorded_node_group = get_cell(kRecordedNodeGroup);
}

std::optional<double> JobRowReader::read_real(size_t column) {
  const std::string_view text = table_.get_cell(column);
  const bool is_integer = text.find_first_not_of("0123456789") == std::string_view::npos && text.size() <= 18;
  return !is_integer && text.find_first_of("-.0123456789") == 0 ? table_.try_read_number(column)
                                                                : std::nullopt;
}

}  // namespace headroom::io

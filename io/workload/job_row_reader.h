#pragma once

#include <array>
#include <optional>

#include "io/text/csv_reader.h"
#include "io/text/optional_number.h"
#include "io/workload/job_columns.h"

namespace headroom::io {

// The validated fields of one row of jobs.csv. Where a cell is empty, text is empty and a number is kUnknown.
// std::optional would double the time for a row, because GCC 16 copies it through the stack.
struct JobRow {
  std::string_view id, owner, curve, request_expression, commands, recorded_node_group;
  double submit_s = 0, runtime_s = kUnknown, peak_mib = kUnknown, request_mib = kUnknown, cpus = kUnknown;
  workload::Censoring bound = workload::Censoring::kNone;
  workload::RecordedOutcome recorded;
};

// The parser of jobs.csv, for both `run` and `import`. Throws InputError on an invalid header or row.
class JobRowReader {
 public:
  explicit JobRowReader(LineReader lines);

  // Overwrites `row`, whose views are valid until the next call. Returns false at the end of the file.
  bool read_row(JobRow& row);

  // Whether the file has `lower_bound` or a `recorded_` column.
  bool has_history() const { return has_history_; }

  // The indexes of the columns that are job attributes.
  const std::vector<size_t>& get_attribute_columns() const { return attribute_columns_; }

  // The value of the current row's cell in `column`, if it is a number that is not a plain integer.
  std::optional<double> read_real(size_t column);

  const CsvReader& get_table() const { return table_; }

 private:
  void check_spelling(const std::string& header) const;
  void read_requests(JobRow& row);
  void read_history(JobRow& row);
  std::string_view get_cell(job_columns::Field field) const { return table_.get_cell(columns_[field]); }
  [[gnu::always_inline]] double read_number(job_columns::Field field, double max) {
    return get_cell(field).empty() ? kUnknown : table_.read_number(columns_[field], max);
  }

  CsvReader table_;
  std::array<size_t, job_columns::kFieldCount> columns_{};
  std::vector<size_t> attribute_columns_;
  bool has_history_ = false;
};

}  // namespace headroom::io

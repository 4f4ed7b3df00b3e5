// Reads the files of `headroom record`.
#include "io/trace/readers/recording.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/record/recording_format.h"

namespace headroom::io::trace {
namespace {

using record::Event;

class RecordingParser {
 public:
  RecordingParser(TableReader& rows, Trace& trace, std::vector<RecordedAttempt>& attempts)
      : rows_(rows), trace_(trace), attempts_(attempts) {
    for (size_t column = 0; column < columns_.size(); ++column) {
      columns_[column] = rows.find_column({record::kColumnNames[column]});
      if (columns_[column] == CsvReader::kMissingColumn)
        throw sim::InputError(rows.get_location(),
                              fmt::format("a recording needs the column `{}`; import the file as `headroom "
                                          "record` wrote it",
                                          record::kColumnNames[column]));
    }
  }

  void parse_row() {
    const auto* const name = std::ranges::find(record::kEventNames, get_cell(record::kEvent));
    if (name == std::end(record::kEventNames)) return skip_row("`event` is unknown or truncated");
    const auto event = static_cast<Event>(name - record::kEventNames);
    const double time_s = rows_.read_time_s(columns_[record::kTime]);
    const double usage_mib = read_mib(record::kAnon) + read_mib(record::kShmem) + read_mib(record::kSwap),
                 cache_mib = read_mib(record::kCache);
    const double cpus = rows_.read_number(columns_[record::kCpus]),
                 request_mib = rows_.read_mib(columns_[record::kRequest], 1);
    if (rows_.has_invalid_value()) return;
    if (!has_value(time_s)) return skip_row("`time_s` is empty");
    last_time_s_ = std::fmax(last_time_s_, time_s);
    if (event == Event::kHeartbeat) return;
    if (!(usage_mib + cache_mib <= sim::to_real_mib(workload::kMaxUsage)))
      return skip_row("a memory value is empty or exceeds 4 TiB");

    const std::string inode(get_cell(record::kInode));
    if (event == Event::kStart || event == Event::kAttach) {
      open_indexes_[inode] = attempts_.size();
      attempts_.push_back(
          {.inode = inode, .has_start = event == Event::kStart, .origin = rows_.get_location()});
    }
    const auto open_index = open_indexes_.find(inode);
    if (open_index == open_indexes_.end()) return skip_row("no `start` or `attach` row precedes it");
    RecordedAttempt& attempt = attempts_[open_index->second];
    if (!attempt.steps.empty() && time_s < attempt.get_end_s()) return skip_row("`time_s` is out of order");
    attempt.steps.push_back({time_s, to_step_kib(usage_mib), to_step_kib(cache_mib)});
    if (event == Event::kEnd) {
      attempt.has_end = true;
      open_indexes_.erase(open_index);
    } else if (event != Event::kSample && event != Event::kSpike) {
      attempt.node = get_cell(record::kNode);
      attempt.cgroup = get_cell(record::kCgroup);
      attempt.global_id = get_cell(record::kJob);
      attempt.owner = get_cell(record::kOwner);
      attempt.request_cpus = cpus;
      attempt.request_mib = request_mib;
    }
  }

  // Only changes are stored, so a job without an end was unchanged until the file's last row.
  void extend_open_attempts() {
    for (const auto& [inode, index] : open_indexes_) {
      std::vector<RecordedAttempt::Step>& steps = attempts_[index].steps;
      if (steps.back().time_s < last_time_s_)
        steps.push_back({last_time_s_, steps.back().usage_kib, steps.back().cache_kib});
    }
  }

 private:
  std::string_view get_cell(record::Column column) const { return rows_.get_cell(columns_[column]); }
  double read_mib(record::Column column) {
    const double mib = rows_.read_mib(columns_[column], 0x1p-10);
    if (std::fmod(mib * 1024, 1) > 0)
      throw sim::InputError(rows_.get_location(),
                            fmt::format("`{}` must be whole KiB; save the file without thousands separators",
                                        record::kColumnNames[column]));
    return mib;
  }
  void skip_row(const std::string& detail) {
    trace_.skip_record("a row of a recording is invalid", rows_.get_location(), detail);
  }

  TableReader& rows_;
  Trace& trace_;
  std::vector<RecordedAttempt>& attempts_;
  std::array<size_t, record::kColumnCount> columns_{};
  absl::flat_hash_map<std::string, size_t> open_indexes_;  // By inode.
  double last_time_s_ = kUnknown;
};

}  // namespace

bool is_recording_header(const TableFormat& layout) {
  return std::ranges::all_of(
      std::array{record::kAnon, record::kInode, record::kEvent},
      [&](record::Column column) { return layout.has_column(record::kColumnNames[column]); });
}

void read_recording(TableReader& rows, Trace& trace, std::vector<RecordedAttempt>& attempts) {
  RecordingParser parser(rows, trace, attempts);
  rows.for_each_row(trace, [&] { parser.parse_row(); });
  parser.extend_open_attempts();
}

}  // namespace headroom::io::trace

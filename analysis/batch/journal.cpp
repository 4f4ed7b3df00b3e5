#include "analysis/batch/journal.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

namespace headroom::analysis::batch {
namespace {

// A line is `POINT REPLICATION SUMMARY... [finished [BYTES DIGEST]...] DIGEST_OF_THE_LINE`.
constexpr const char* kFinished = "finished";

std::optional<JournalEntry> parse_entry(const std::string& line) {
  const size_t end = line.rfind(' ');
  if (end == std::string::npos || line.substr(end + 1) != io::compute_digest(line.substr(0, end))) return {};
  const std::vector<std::string> tokens = absl::StrSplit(line.substr(0, end), ' ');
  JournalEntry entry{{.is_simulated = true}};
  auto token = tokens.begin();
  bool is_valid = tokens.size() >= 2 + get_summary_columns().size() &&
                  absl::SimpleAtoi(*token++, &entry.run.point) &&
                  absl::SimpleAtoi(*token++, &entry.run.replication);
  for (const SummaryColumn& column : get_summary_columns())
    is_valid = is_valid && absl::SimpleAtod(*token++, &(entry.run.summary.*column.value));
  entry.is_finished = token != tokens.end() && *token++ == kFinished;
  for (; is_valid && tokens.end() - token >= 2; token += 2)
    is_valid = absl::SimpleAtoi(token[0], &entry.checkpoints.emplace_back(FileCheckpoint{0, token[1]}).bytes);
  return is_valid ? std::optional(entry) : std::nullopt;
}

}  // namespace

FileCheckpoint read_journal(const std::filesystem::path& path,
                            const std::function<void(JournalEntry)>& on_entry) {
  std::ifstream file(path, std::ios::binary);
  io::Digest digest;
  uint64_t bytes = 0;
  for (std::string line; std::getline(file, line) && !file.eof();) {
    std::optional<JournalEntry> entry = parse_entry(line);
    if (!entry) break;
    on_entry(std::move(*entry));
    digest.add_bytes(line + "\n");
    bytes += line.size() + 1;
  }
  return {bytes, digest.to_hex()};
}

Journal::Journal(io::OutputFile& file, std::vector<io::OutputFile*> tables)
    : file_(file), tables_(std::move(tables)) {
  std::vector<FileCheckpoint> checkpoints;
  const FileCheckpoint end = read_journal(file_.get_temporary_path(), [&](JournalEntry entry) {
    summaries_[{entry.run.point, entry.run.replication}] = entry.run.summary;
    if (!entry.is_finished) return;
    ++finished_count_;
    checkpoints = std::move(entry.checkpoints);
  });
  bool is_valid =
      file_.resume(end.bytes, end.digest) && (finished_count_ == 0 || checkpoints.size() == tables_.size());
  for (size_t table = 0; is_valid && table < checkpoints.size(); ++table)
    is_valid = tables_[table]->resume(checkpoints[table].bytes, checkpoints[table].digest);
  if (is_valid) return;
  file_.clear();
  for (io::OutputFile* table : tables_) table->clear();
  summaries_.clear();
  finished_count_ = 0;
}

void Journal::restore_summaries(std::span<Run> runs) const {
  for (Run& run : runs)
    if (const auto cached = summaries_.find({run.point, run.replication}); cached != summaries_.end())
      run = {run.point, run.replication, cached->second, true};
}

void Journal::add_summary(const Run& run) {
  if (!summaries_.contains({run.point, run.replication})) append_entry(run, "");
}

void Journal::add_finished(const Run& run) {
  std::string checkpoints = fmt::format(" {}", kFinished);
  for (io::OutputFile* table : tables_) {
    table->flush();
    checkpoints += fmt::format(" {} {}", table->get_byte_count(), table->get_digest());
  }
  append_entry(run, checkpoints);
  ++finished_count_;
}

void Journal::append_entry(const Run& run, const std::string& checkpoints) {
  std::string line = fmt::format("{} {}", run.point, run.replication);
  for (const SummaryColumn& column : get_summary_columns())
    line += fmt::format(" {}", run.summary.*column.value);
  line += checkpoints;
  file_.write(fmt::format("{} {}\n", line, io::compute_digest(line)));
  file_.flush();
}

}  // namespace headroom::analysis::batch

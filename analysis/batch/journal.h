#pragma once

#include "analysis/experiment/sweep.h"
#include "io/file/output_file.h"

namespace headroom::analysis::batch {

// The length and digest of a prefix of a file such as attempts.csv.
struct FileCheckpoint {
  uint64_t bytes = 0;
  std::string digest;
};

struct JournalEntry {
  Run run;
  bool is_finished = false;                   // If false, the tables lack the run's rows.
  std::vector<FileCheckpoint> checkpoints{};  // One per table, after the run's rows.
};

// Reads up to the first truncated or corrupt line, and returns the checkpoint at that offset.
FileCheckpoint read_journal(const std::filesystem::path& path,
                            const std::function<void(JournalEntry)>& on_entry);

// An append-only log of each completed run's exact summary, for resuming a sweep and merging shards.
class Journal {
 public:
  // Resumes from the temporary files of `file` and `tables` that an interrupted sweep left.
  Journal(io::OutputFile& file, std::vector<io::OutputFile*> tables);

  // The number of leading runs whose rows are in the tables.
  size_t get_finished_count() const { return finished_count_; }
  size_t get_restored_count() const { return summaries_.size(); }

  // Copies the journaled summaries into `runs`.
  void restore_summaries(std::span<Run> runs) const;

  void add_summary(const Run& run);
  void add_finished(const Run& run);

 private:
  void append_entry(const Run& run, const std::string& checkpoints);

  io::OutputFile& file_;
  std::vector<io::OutputFile*> tables_;
  std::map<std::pair<size_t, int>, Summary> summaries_;
  size_t finished_count_ = 0;
};

}  // namespace headroom::analysis::batch

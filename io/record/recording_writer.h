#pragma once

#include <filesystem>

#include "io/record/file_descriptor.h"
#include "io/record/job_identity.h"
#include "io/record/memory_sample.h"
#include "io/record/recording_format.h"
#include "io/text/csv_writer.h"

namespace headroom::io::record {

// Appends rows to a new file. It never changes an earlier file, so a killed recorder loses one poll at most.
class RecordingWriter {
 public:
  // Throws InputError if `directory` is not writable, or another recorder of `node` is writing to it.
  RecordingWriter(const std::filesystem::path& directory, std::string node, int64_t start_ms);

  void add_sample(Event event, int64_t time_ms, ino_t inode, const MemorySample& sample);
  void add_identified_sample(Event event, int64_t time_ms, ino_t inode, const MemorySample& sample,
                             std::string_view cgroup, const JobIdentity& identity);
  void add_heartbeat(int64_t time_ms);

  bool has_pending_rows() const { return !rows_.get_text().empty(); }
  void flush();

  const std::filesystem::path& get_path() const { return path_; }

 private:
  void add_memory_cells(int64_t time_ms, ino_t inode, const MemorySample& sample);
  void end_row(Column first_empty_column, Event event);

  std::string node_;
  FileDescriptor lock_;
  std::filesystem::path path_;
  FileDescriptor file_;
  CsvWriter rows_;
};

}  // namespace headroom::io::record

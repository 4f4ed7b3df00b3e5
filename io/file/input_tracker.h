#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <set>
#include <vector>

#include "io/file/line_reader.h"

namespace headroom::io {

// The location of a user's files after they were copied, with their absolute paths, below another directory.
struct Relocation {
  std::filesystem::path root{};               // Empty if the files were not copied.
  std::filesystem::path working_directory{};  // The user's, at the time of the copy.
};

// Resolves and opens a command's input files, and records them. Resuming, shards and the protection of inputs
// from overwriting depend on that record. Thread-safe.
class InputTracker {
 public:
  explicit InputTracker(Relocation relocation = {}) : relocation_(std::move(relocation)) {}

  // The path that `name` means in a file in `directory`. Unlike `directory / name`, it applies the
  // relocation.
  std::filesystem::path resolve_path(const std::filesystem::path& directory,
                                     const std::filesystem::path& name);

  // Throws InputError if the file has changed since it was last opened, which would mix two scenarios.
  LineReader open_file(const std::filesystem::path& path);

  // Absolute and sorted.
  std::vector<std::filesystem::path> get_opened_files() const;

  // The opened files and all resolved paths. The latter may contain `..`, and need not exist.
  std::set<std::filesystem::path> get_referenced_paths() const;

  bool contains(const std::filesystem::path& file) const;
  bool has_opened_pipe() const;

  // Throws InputError if a file has been modified since it was first opened.
  void check_unchanged() const;

 private:
  struct FileStatus {
    uint64_t device = 0, inode = 0;
    int64_t bytes = 0, modified_s = 0, modified_ns = 0;
    bool is_regular = false;

    bool operator==(const FileStatus&) const = default;
  };
  static FileStatus get_status(const std::filesystem::path& path);

  Relocation relocation_;
  mutable std::mutex mutex_;
  std::map<std::filesystem::path, FileStatus> opened_files_;
  std::set<std::filesystem::path> resolved_paths_;
  std::set<std::pair<uint64_t, uint64_t>> inodes_;  // Device and inode of each opened or resolved path.
  bool has_opened_pipe_ = false;
};

}  // namespace headroom::io

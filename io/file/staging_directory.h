#pragma once

#include <cerrno>
#include <filesystem>
#include <memory>

namespace headroom::io {

// An exclusive flock(), which the kernel releases when the process exits.
class FileLock {
 public:
  // Creates `path` if it is missing. On a file system without locks, is_busy() is always false.
  enum class Wait : bool { kNo, kYes };
  FileLock(const std::filesystem::path& path, Wait wait);
  FileLock(const FileLock&) = delete;
  ~FileLock();

  bool is_busy() const { return error_ == EWOULDBLOCK; }
  bool is_acquired() const { return error_ == 0; }

 private:
  int descriptor_, error_ = 0;
};

// A hidden subdirectory of the output directory for one command's temporary files. The constructor removes
// those of killed commands.
class StagingDirectory {
 public:
  // A non-empty `resume_key` reopens the directory that was last kept under that key.
  StagingDirectory(const std::filesystem::path& parent, const std::string& resume_key);
  ~StagingDirectory();

  const std::filesystem::path& get_path() const { return path_; }

  // Keeps a resumable directory even if the command fails.
  void keep_for_resume() { is_kept_ = is_resumable_; }

  // Marks the command as complete, and removes the resumable directories that it supersedes.
  void mark_finished();

 private:
  void remove_abandoned(std::string_view prefix) const;

  std::filesystem::path path_;
  std::unique_ptr<FileLock> lock_;
  bool is_resumable_ = false, is_kept_ = false;
};

}  // namespace headroom::io

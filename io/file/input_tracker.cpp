#include "io/file/input_tracker.h"

#include <sys/stat.h>

#include "sim/input_error.h"

namespace headroom::io {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void throw_file_changed(const fs::path& path) {
  throw sim::InputError({path.string()},
                        "the file changed while Headroom was using it; run the command again");
}

}  // namespace

InputTracker::FileStatus InputTracker::get_status(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {};
  return {status.st_dev,         status.st_ino,          status.st_size,
          status.st_mtim.tv_sec, status.st_mtim.tv_nsec, S_ISREG(status.st_mode)};
}

std::vector<fs::path> InputTracker::get_opened_files() const {
  const std::lock_guard lock(mutex_);
  std::vector<fs::path> files;
  files.reserve(opened_files_.size());
  for (const auto& [path, status] : opened_files_) files.push_back(path);
  return files;
}

std::set<fs::path> InputTracker::get_referenced_paths() const {
  const std::lock_guard lock(mutex_);
  std::set<fs::path> paths = resolved_paths_;
  for (const auto& [path, status] : opened_files_) paths.insert(path);
  return paths;
}

bool InputTracker::contains(const fs::path& file) const {
  const FileStatus status = get_status(file);
  const std::lock_guard lock(mutex_);
  return status.is_regular && inodes_.contains({status.device, status.inode});
}

bool InputTracker::has_opened_pipe() const {
  const std::lock_guard lock(mutex_);
  return has_opened_pipe_;
}

void InputTracker::check_unchanged() const {
  const std::lock_guard lock(mutex_);
  for (const auto& [path, status] : opened_files_)
    if (status != get_status(path)) throw_file_changed(path);
}

fs::path InputTracker::resolve_path(const fs::path& directory, const fs::path& name) {
  fs::path path = directory / name;
  if (path.empty()) return path;
  if (!relocation_.root.empty() && (name.is_absolute() || directory.empty()))
    path = relocation_.root / (relocation_.working_directory / name).relative_path();
  const std::lock_guard lock(mutex_);
  if (resolved_paths_.insert(fs::absolute(path)).second) {
    const FileStatus status = get_status(path);
    inodes_.emplace(status.device, status.inode);
  }
  return path;
}

LineReader InputTracker::open_file(const fs::path& path) {
  const FileStatus status = get_status(path);
  std::unique_lock lock(mutex_);
  inodes_.emplace(status.device, status.inode);
  if (path == "-" || (status.inode != 0 && !status.is_regular)) {
    has_opened_pipe_ |= path != "/dev/null" && !fs::is_directory(path);
  } else if (status.is_regular &&
             opened_files_.try_emplace(fs::absolute(path), status).first->second != status) {
    throw_file_changed(path);
  }
  lock.unlock();
  return LineReader(path);
}

}  // namespace headroom::io

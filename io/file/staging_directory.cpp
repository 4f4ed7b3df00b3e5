#include "io/file/staging_directory.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <vector>

#include "sim/input_error.h"

namespace headroom::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kTemporaryPrefix = ".headroom-draft-", kResumablePrefix = ".headroom-unfinished-";

}  // namespace

FileLock::FileLock(const fs::path& path, Wait wait)
    : descriptor_(
          open(path.c_str(), O_CLOEXEC | (fs::is_directory(path) ? O_RDONLY : O_RDWR | O_CREAT), 0666)) {
  if (descriptor_ < 0 || flock(descriptor_, LOCK_EX | (wait == Wait::kYes ? 0 : LOCK_NB)) != 0)
    error_ = errno;
}

FileLock::~FileLock() {
  if (descriptor_ >= 0) close(descriptor_);
}

StagingDirectory::StagingDirectory(const fs::path& parent, const std::string& resume_key) {
  const auto throw_write_error = [&](std::error_code error) {
    const std::string message =
        fmt::format("cannot write here ({}); specify another output directory with -o", error.message());
    if (error == std::errc::no_space_on_device) throw std::runtime_error(parent.string() + ": " + message);
    throw sim::InputError({parent.string()}, message);
  };
  std::error_code error;
  fs::create_directories(parent, error);
  if (error) throw_write_error(error);
  // Prevents another process from removing the directory between its creation and its locking.
  const FileLock parent_lock(parent, FileLock::Wait::kYes);
  path_ = parent / kTemporaryPrefix;
  remove_abandoned(kTemporaryPrefix);
  for (int number = resume_key.empty() ? 1 : 0;; ++number) {
    is_resumable_ = number == 0;
    path_ = parent / (is_resumable_ ? std::string(kResumablePrefix) + resume_key
                                    : fmt::format("{}{}", kTemporaryPrefix, number));
    const bool is_new = fs::create_directory(path_, error);
    if (error) throw_write_error(error);
    if (!is_new && !is_resumable_) continue;
    is_kept_ = !is_new;
    lock_ = std::make_unique<FileLock>(path_ / "lock", FileLock::Wait::kNo);
    if (!lock_->is_busy()) return;
  }
}

StagingDirectory::~StagingDirectory() {
  if (is_kept_) return;
  // NFS cannot remove a directory that contains an open file.
  const FileLock parent_lock(path_.parent_path(), FileLock::Wait::kYes);
  lock_.reset();
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void StagingDirectory::mark_finished() {
  is_kept_ = false;
  if (is_resumable_) remove_abandoned(kResumablePrefix);
}

void StagingDirectory::remove_abandoned(std::string_view prefix) const {
  std::error_code ignored;
  std::vector<fs::path> found;
  for (const fs::directory_entry& entry : fs::directory_iterator(path_.parent_path(), ignored))
    if (entry.path() != path_ && entry.path().filename().string().starts_with(prefix)) found.push_back(entry);
  for (const fs::path& directory : found)
    if (FileLock(directory / "lock", FileLock::Wait::kNo).is_acquired()) fs::remove_all(directory, ignored);
}

}  // namespace headroom::io

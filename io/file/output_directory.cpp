#include "io/file/output_directory.h"

#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include <algorithm>
#include <csignal>

#include "sim/input_error.h"

namespace headroom::io {
namespace {

namespace fs = std::filesystem;

// The manifest has a header line, then `DIGEST NAME` for each file.
constexpr const char *kManifestName = ".headroom-files",
                     *kManifestHeader = "Files that Headroom wrote, format 1";

bool path_exists(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

// Defers SIGINT, SIGTERM and SIGHUP, on all threads, until destruction.
class SignalGuard {
 public:
  SignalGuard() {
    pending_signal_ = 0;
    for (const int signal : {SIGINT, SIGTERM, SIGHUP})
      handlers_[signal] = std::signal(signal, [](int number) { pending_signal_ = number; });
  }
  ~SignalGuard() {
    for (const auto& [signal, handler] : handlers_) std::signal(signal, handler);
    if (pending_signal_ != 0) std::raise(pending_signal_);
  }

 private:
  static inline volatile std::sig_atomic_t pending_signal_ = 0;
  std::map<int, void (*)(int)> handlers_;
};

struct Move {
  fs::path from, to;
};

void move_atomically(const std::vector<Move>& moves) {
  const SignalGuard signal_guard;
  for (auto next = moves.begin(); next != moves.end(); ++next) {
    std::error_code error, ignored;
    fs::create_directories(next->to.parent_path(), error);
    if (!error) fs::rename(next->from, next->to, error);
    if (!error) continue;
    const std::string message =
        fmt::format("cannot move {} to {}: {}", next->from.string(), next->to.string(), error.message());
    while (next != moves.begin()) {
      --next;
      fs::rename(next->to, next->from, ignored);
    }
    throw std::runtime_error(message);
  }
}

}  // namespace

Manifest read_manifest(const fs::path& directory) {
  Manifest manifest;
  std::ifstream manifest_file(directory / kManifestName);
  std::string line, name;
  if (!std::getline(manifest_file, line) || line != kManifestHeader) return manifest;
  for (std::string digest; manifest_file >> digest && std::getline(manifest_file.ignore(), line);)
    if (absl::CUnescape(line, &name) && fs::path(name).is_relative() &&
        !std::ranges::contains(fs::path(name), ".."))
      manifest[name] = digest;
  return manifest;
}

OutputDirectory::OutputDirectory(fs::path get_path, IsInput is_input, const std::string& resume_key)
    : path_(std::move(get_path)),
      is_input_(is_input ? std::move(is_input) : [](const fs::path&) { return false; }),
      staging_(path_, resume_key),
      manifest_(read_manifest(path_)) {}

void OutputDirectory::check_replaceable(const std::string& name) const {
  const fs::path file = path_ / name;
  if (!path_exists(file)) return;
  if (fs::is_directory(file))
    throw sim::InputError({file.string()},
                          "the output path is a directory; specify another output directory with -o");
  if (is_input_(file))
    throw sim::InputError(
        {file.string()},
        "the file is an input, which the results would replace; specify another output directory with -o");
}

OutputFile& OutputDirectory::open_file(const std::string& name) {
  check_replaceable(name);
  return files_.try_emplace(name, path_ / name, get_temporary_directory() / name).first->second;
}

OutputFile& OutputDirectory::open_editable(const std::string& name) {
  check_replaceable(name);
  if (!is_unmodified(name))
    throw sim::InputError({(path_ / name).string()},
                          "the file would be overwritten, and it has been edited or is not Headroom's; "
                          "specify another output directory with -o, or remove the file");
  return open_file(name);
}

bool OutputDirectory::is_unmodified(const std::string& name) const {
  const fs::path file = path_ / name;
  const auto entry = manifest_.find(name);
  return !path_exists(file) ||
         (entry != manifest_.end() && !is_input_(file) && entry->second == compute_file_digest(file));
}

void OutputDirectory::mark_stale(const std::string& name) { stale_names_.push_back(name); }

std::vector<std::string> OutputDirectory::find_stale_files(std::vector<std::string>& warnings) const {
  std::vector<std::string> names, stale;
  for (const std::string& name : stale_names_) {
    if (!fs::is_directory(path_ / name)) names.push_back(name);
    for (const auto& [written_name, digest] : manifest_)
      if (written_name.starts_with(name + "/")) names.push_back(written_name);
  }
  for (const std::string& name : names) {
    if (files_.contains(name) || !path_exists(path_ / name) || is_input_(path_ / name)) continue;
    if (is_unmodified(name)) {
      stale.push_back(name);
    } else {
      warnings.push_back(
          (path_ / name).string() +
          ": this is not part of these results. It has been edited or is not Headroom's, so it stays");
    }
  }
  return stale;
}

std::vector<std::string> OutputDirectory::commit() {
  const FileLock directory_lock(path_, FileLock::Wait::kYes);
  manifest_ = read_manifest(path_);
  std::vector<std::string> warnings;
  const std::vector<std::string> stale = find_stale_files(warnings);
  for (const std::string& name : stale) manifest_.erase(name);
  for (auto& [name, file] : files_) {
    check_replaceable(name);
    file.close();
    manifest_[name] = file.get_digest();
  }
  OutputFile& manifest_file = open_file(kManifestName);
  manifest_file.write(fmt::format("{}\n", kManifestHeader));
  for (const auto& [name, digest] : manifest_)
    manifest_file.write(fmt::format("{} {}\n", digest, absl::CEscape(name)));
  manifest_file.close();

  // Move all old files out before any new file in, so that even SIGKILL cannot leave a mixture.
  std::vector<Move> moves;
  const auto move_out = [&](const std::string& name) {
    if (path_exists(path_ / name))
      moves.push_back({path_ / name, get_scratch_directory() / fmt::format("old-{}", moves.size())});
  };
  for (const std::string& name : stale) move_out(name);
  for (const auto& [name, file] : files_) move_out(name);
  for (const auto& [name, file] : files_) moves.push_back({file.get_temporary_path(), path_ / name});
  move_atomically(moves);
  staging_.mark_finished();

  std::error_code not_empty;
  for (const std::string& name : stale)
    for (fs::path directory = fs::path(name).parent_path(); !directory.empty();
         directory = directory.parent_path())
      fs::remove(path_ / directory, not_empty);
  return warnings;
}

}  // namespace headroom::io

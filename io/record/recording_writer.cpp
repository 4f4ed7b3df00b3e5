#include "io/record/recording_writer.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>
#include <system_error>

#include "sim/input_error.h"

namespace headroom::io::record {
namespace {

FileDescriptor open_output_file(const std::filesystem::path& path, int flags) {
  FileDescriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC | flags, 0644));
  if (!file.is_valid())
    throw sim::InputError(
        {path.string()},
        fmt::format("cannot create the file: {}; give a writable directory with -o", std::strerror(errno)));
  return file;
}

// The lock is per node, so that nodes can share a directory. The kernel releases it if the process is killed.
FileDescriptor lock_directory(const std::filesystem::path& directory, const std::string& node) {
  std::error_code ignored;  // open_output_file() reports a failure.
  std::filesystem::create_directories(directory, ignored);
  FileDescriptor lock = open_output_file(directory / fmt::format(".{}.lock", node), 0);
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw sim::InputError(
        {directory.string()},
        "another `headroom record` on this node is writing to this directory; stop it first");
  return lock;
}

std::filesystem::path find_unused_path(const std::filesystem::path& directory, const std::string& node,
                                       int64_t start_ms) {
  for (int64_t suffix = start_ms / 1000;; ++suffix)
    if (auto path = directory / fmt::format("{}-{}.csv", node, suffix); !std::filesystem::exists(path))
      return path;
}

}  // namespace

RecordingWriter::RecordingWriter(const std::filesystem::path& directory, std::string node, int64_t start_ms)
    : node_(std::move(node)),
      lock_(lock_directory(directory, node_)),
      path_(find_unused_path(directory, node_, start_ms)),
      file_(open_output_file(path_, O_EXCL)) {
  for (const std::string_view name : kColumnNames) rows_.add_text(name);
  rows_.end_row();
  flush();
}

void RecordingWriter::add_sample(Event event, int64_t time_ms, ino_t inode, const MemorySample& sample) {
  add_memory_cells(time_ms, inode, sample);
  end_row(kNode, event);
}

void RecordingWriter::add_identified_sample(Event event, int64_t time_ms, ino_t inode,
                                            const MemorySample& sample, std::string_view cgroup,
                                            const JobIdentity& identity) {
  add_memory_cells(time_ms, inode, sample);
  rows_.add_text(node_).add_text(cgroup).add_text(identity.global_id).add_text(identity.owner);
  rows_.add_text(identity.request_cpus).add_text(identity.request_memory_mib);
  end_row(kEvent, event);
}

void RecordingWriter::add_heartbeat(int64_t time_ms) {
  rows_.add_thousandths(time_ms);
  end_row(kInode, Event::kHeartbeat);
}

void RecordingWriter::add_memory_cells(int64_t time_ms, ino_t inode, const MemorySample& sample) {
  rows_.add_thousandths(time_ms).add_integer(static_cast<int64_t>(inode));
  for (const int64_t kib : {sample.anon_kib, sample.shmem_kib, sample.swap_kib, sample.cache_kib})
    rows_.add_integer(kib);
}

void RecordingWriter::end_row(Column first_empty_column, Event event) {
  for (int column = first_empty_column; column < kEvent; ++column) rows_.add_text("");
  rows_.add_text(kEventNames[std::to_underlying(event)]).end_row();
}

void RecordingWriter::flush() {
  for (std::string_view text = rows_.get_text(); !text.empty();) {
    const ssize_t byte_count = write(file_.get(), text.data(), text.size());
    if (byte_count < 0)
      throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
    text.remove_prefix(byte_count);
  }
  rows_.clear();
}

}  // namespace headroom::io::record

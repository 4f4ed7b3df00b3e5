#include "io/record/file_descriptor.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>

namespace headroom::io::record {

FileDescriptor::~FileDescriptor() {
  if (is_valid()) close(descriptor_);
}

FileDescriptor open_directory(int parent, const char* path) {
  return FileDescriptor(openat(parent, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

std::vector<Subdirectory> list_subdirectories(int parent, const char* path) {
  std::vector<Subdirectory> subdirectories;
  // A directory with two links has no subdirectory. Listing a cgroup's files costs far more than this test.
  struct stat status{};
  if (fstatat(parent, path, &status, 0) != 0 || status.st_nlink == 2) return subdirectories;
  const int descriptor = openat(parent, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return subdirectories;
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(fdopendir(descriptor), closedir);
  if (!stream) {
    close(descriptor);
    return subdirectories;
  }
  while (const dirent* entry = readdir(stream.get()))
    if (entry->d_type == DT_DIR && entry->d_name[0] != '.')
      subdirectories.push_back({entry->d_name, entry->d_ino});
  std::ranges::sort(subdirectories, {}, &Subdirectory::name);
  return subdirectories;
}

std::string_view read_attribute_file(int parent, const char* path, std::span<char> buffer) {
  const FileDescriptor file(openat(parent, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  const ssize_t byte_count = file.is_valid() ? read(file.get(), buffer.data(), buffer.size()) : 0;
  return {buffer.data(), static_cast<size_t>(std::max<ssize_t>(byte_count, 0))};
}

std::string read_regular_file(int parent, const char* path, size_t max_bytes) {
  // Opening a device can have side effects, so the type is tested first.
  struct stat status{};
  if (fstatat(parent, path, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode)) return {};
  const FileDescriptor file(openat(parent, path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  std::string text;
  std::array<char, 1 << 14> buffer{};
  while (file.is_valid() && text.size() < max_bytes) {
    const ssize_t byte_count =
        read(file.get(), buffer.data(), std::min(buffer.size(), max_bytes - text.size()));
    if (byte_count <= 0) break;
    text.append(buffer.data(), byte_count);
  }
  return text;
}

}  // namespace headroom::io::record

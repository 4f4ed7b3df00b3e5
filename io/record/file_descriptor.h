#pragma once

#include <dirent.h>

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace headroom::io::record {

// Owns a POSIX file descriptor. A negative one is invalid.
class FileDescriptor {
 public:
  explicit FileDescriptor(int descriptor) : descriptor_(descriptor) {}
  FileDescriptor(FileDescriptor&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~FileDescriptor();

  int get() const { return descriptor_; }
  bool is_valid() const { return descriptor_ >= 0; }

 private:
  int descriptor_;
};

struct Subdirectory {
  std::string name;
  ino_t inode;
};

// In these functions `path` is relative to the descriptor `parent`, which may be AT_FDCWD.
FileDescriptor open_directory(int parent, const char* path);

// Sorted by name, without symbolic links. Empty if `path` cannot be read.
std::vector<Subdirectory> list_subdirectories(int parent, const char* path);

// Reads a kernel file into `buffer` with one system call. Empty on failure.
std::string_view read_attribute_file(int parent, const char* path, std::span<char> buffer);

// Reads the first `max_bytes` of a file whose path a job controls. Empty unless it is a regular file.
std::string read_regular_file(int parent, const char* path, size_t max_bytes);

}  // namespace headroom::io::record

#pragma once

#include <filesystem>
#include <fstream>
#include <string_view>

#include "io/file/digest.h"

namespace headroom::io {

// The temporary file behind one file of an OutputDirectory. Every write error throws.
class OutputFile {
 public:
  // Error messages name `path`. `temporary_path` is opened on first use.
  OutputFile(std::filesystem::path path, std::filesystem::path get_temporary_path)
      : path_(std::move(path)), temporary_path_(std::move(get_temporary_path)) {}

  void write(std::string_view text);
  void append_file(const std::filesystem::path& source, uint64_t offset = 0, uint64_t bytes = UINT64_MAX);

  // Flushes the stream, so that the data survives a killed process.
  void flush();
  void close();

  // Continues after the first `bytes` of an interrupted command's temporary file, if they match `digest`.
  bool resume(uint64_t bytes, const std::string& digest);

  // Discards the written data.
  void clear();

  uint64_t get_byte_count() const { return bytes_; }
  std::string get_digest() const { return digest_.to_hex(); }
  const std::filesystem::path& get_temporary_path() const { return temporary_path_; }

 private:
  void open();
  void check_stream();

  std::filesystem::path path_, temporary_path_;
  std::ofstream stream_;
  Digest digest_;
  uint64_t bytes_ = 0;
};

}  // namespace headroom::io

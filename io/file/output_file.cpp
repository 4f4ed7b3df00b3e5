#include "io/file/output_file.h"

#include <fmt/format.h>

#include <cstring>

namespace headroom::io {

namespace fs = std::filesystem;

void OutputFile::open() {
  if (stream_.is_open()) return;
  std::error_code ignored;
  fs::create_directories(temporary_path_.parent_path(), ignored);
  stream_.open(temporary_path_, std::ios::binary | (bytes_ > 0 ? std::ios::app : std::ios::trunc));
  check_stream();
}

void OutputFile::write(std::string_view text) {
  open();
  stream_ << text;
  check_stream();
  digest_.add_bytes(text);
  bytes_ += text.size();
}

void OutputFile::append_file(const fs::path& source, uint64_t offset, uint64_t bytes) {
  if (!read_chunks(source, [this](std::string_view chunk) { write(chunk); }, offset, bytes))
    throw std::runtime_error(fmt::format("cannot read {}: {}", source.string(), std::strerror(errno)));
}

void OutputFile::flush() {
  stream_.flush();
  check_stream();
}

void OutputFile::close() {
  open();
  stream_.close();
  check_stream();
}

bool OutputFile::resume(uint64_t bytes, const std::string& digest) {
  Digest actual_digest;
  read_chunks(temporary_path_, [&](std::string_view chunk) { actual_digest.add_bytes(chunk); }, 0, bytes);
  if (bytes == 0 || actual_digest.to_hex() != digest) return false;
  fs::resize_file(temporary_path_, bytes);
  digest_ = std::move(actual_digest);
  bytes_ = bytes;
  return true;
}

void OutputFile::clear() {
  stream_ = {};
  digest_ = {};
  bytes_ = 0;
}

void OutputFile::check_stream() {
  if (!stream_)
    throw std::runtime_error(fmt::format("cannot write {}: {}", path_.string(), std::strerror(errno)));
}

}  // namespace headroom::io

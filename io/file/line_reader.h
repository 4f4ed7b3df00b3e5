#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "sim/input_error.h"

struct archive;

namespace headroom::io {

// A file is not text, or is in no supported format.
struct UnknownFormatError : sim::InputError {
  using InputError::InputError;
};

// Streams the lines of a UTF-8 file, plain or compressed with gzip, bzip2, xz or zstd.
// The path `-` is standard input. Open a command's inputs through InputTracker::open_file().
class LineReader {
 public:
  // This many readable bytes follow each line, for vector loads.
  static constexpr size_t kPaddingBytes = 16;

  explicit LineReader(const std::filesystem::path& path);

  // `line` excludes the terminator, and is valid until the next call. If `break_after` is given, a very long
  // line is returned in chunks that end with it.
  bool read_line(std::string_view& line, std::string_view break_after = {});

  // The bytes that are buffered but not yet returned: the start of the file, before the first next().
  std::string_view peek_buffer() const { return {buffer_.data() + begin_, end_ - begin_}; }

  int64_t get_line_number() const { return origin_.line; }
  const sim::SourceLocation& get_location() const { return origin_; }

 private:
  bool refill_buffer();
  void check_decompression_bomb();

  sim::SourceLocation origin_;
  std::shared_ptr<archive> archive_;
  std::string buffer_;
  size_t begin_ = 0;
  size_t end_ = 0;
  char terminator_ = '\n';
  bool is_mid_line_ = false, is_bomb_checked_ = false;
};

// Reads a whole file of up to kMaxTextBytes, with `\n` line endings.
std::string read_text(LineReader lines);

}  // namespace headroom::io

#include "io/file/line_reader.h"

#include <archive.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "io/file/limits.h"

namespace headroom::io {
namespace {

constexpr size_t kChunkBytes = 1 << 18;

// Null for an empty file.
std::shared_ptr<archive> open_archive(const std::filesystem::path& path, const sim::SourceLocation& origin) {
  std::shared_ptr<archive> file(archive_read_new(), archive_read_free);
  for (const auto support :
       {archive_read_support_filter_gzip, archive_read_support_filter_bzip2, archive_read_support_filter_xz,
        archive_read_support_filter_zstd, archive_read_support_format_raw, archive_read_support_format_empty})
    // For a filter that is not built in, libarchive would run a program.
    if (support(file.get()) != ARCHIVE_OK)
      throw std::runtime_error("libarchive lacks gzip, bzip2, xz or zstd");
  archive_entry* entry = nullptr;
  int status = archive_read_open_filename(file.get(), path == "-" ? nullptr : path.c_str(), kChunkBytes);
  if (status == ARCHIVE_OK) status = archive_read_next_header(file.get(), &entry);
  if (status >= ARCHIVE_WARN) return status == ARCHIVE_EOF ? nullptr : file;
  const int code = archive_errno(file.get());
  const bool is_system_error = code == ENOENT || code == EACCES || code == ENOTDIR;
  throw sim::InputError(origin,
                        fmt::format("cannot read the file: {}",
                                    is_system_error ? std::strerror(code) : "it is truncated or corrupt"));
}

// Returns whether the ratio so far exceeds kMaxCompressionRatio. Throws InputError if the decompressed size
// also exceeds kMaxUncheckedBytes.
bool check_compression_ratio(archive* file, const sim::SourceLocation& origin) {
  const int64_t decompressed_bytes = archive_filter_bytes(file, 0);
  if (decompressed_bytes / limits::kMaxCompressionRatio <= archive_filter_bytes(file, -1)) return false;
  if (decompressed_bytes <= limits::kMaxUncheckedBytes) return true;
  throw sim::InputError(origin, fmt::format("the file decompresses to more than {} MiB and {} times its "
                                            "size; if it is a valid trace, decompress it first",
                                            limits::kMaxUncheckedBytes >> 20, limits::kMaxCompressionRatio));
}

}  // namespace

LineReader::LineReader(const std::filesystem::path& path)
    : origin_{path == "-" ? "standard input" : path.string()} {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored))
    throw sim::InputError(origin_, "the path is a directory; specify a file");
  archive_ = open_archive(path, origin_);
  refill_buffer();
  if (peek_buffer().starts_with("\xEF\xBB\xBF")) begin_ += 3;
  if (peek_buffer().substr(0, 4096).find('\0') != std::string_view::npos)
    throw UnknownFormatError(origin_,
                             "the file is not UTF-8 text (it may be UTF-16 or a workbook); save it as UTF-8");
  if (const size_t code = peek_buffer().substr(0, 4096).find("\x1b["); code != std::string_view::npos)
    throw sim::InputError(
        {origin_.file, 1 + std::ranges::count(peek_buffer().substr(0, code), '\n')},
        "the file contains terminal colour codes; redirect the command's output straight to the file");
  if (!peek_buffer().contains('\n') && peek_buffer().contains('\r')) terminator_ = '\r';
}

bool LineReader::read_line(std::string_view& line, std::string_view break_after) {
  size_t length = peek_buffer().find(terminator_);
  while (length == std::string_view::npos) {
    const size_t searched_bytes = peek_buffer().size();
    const size_t from = searched_bytes - std::min(searched_bytes, kChunkBytes);
    const size_t break_position = from == 0 || break_after.empty()
                                      ? std::string_view::npos
                                      : peek_buffer().substr(from).rfind(break_after);
    if (break_position != std::string_view::npos) {
      line = peek_buffer().substr(0, from + break_position + break_after.size());
      begin_ += line.size();
      if (!std::exchange(is_mid_line_, true)) ++origin_.line;
      return true;
    }
    if (!refill_buffer()) break;
    length = peek_buffer().find(terminator_, searched_bytes);
  }
  if (begin_ == end_) return false;
  line = peek_buffer().substr(0, length);
  begin_ = std::min(end_, begin_ + line.size() + 1);
  while (line.ends_with('\r')) line.remove_suffix(1);
  if (!std::exchange(is_mid_line_, false)) ++origin_.line;
  return true;
}

bool LineReader::refill_buffer() {
  if (!archive_) return false;
  if (end_ - begin_ > limits::kMaxLineBytes)
    throw sim::InputError(
        {origin_.file, origin_.line + (is_mid_line_ ? 0 : 1)},
        fmt::format("a line is longer than {} MiB; is this a text file?", limits::kMaxLineBytes >> 20));
  std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  buffer_.resize(std::max(buffer_.size(), end_ + kChunkBytes + kPaddingBytes));
  const auto bytes_read = archive_read_data(archive_.get(), buffer_.data() + end_, kChunkBytes);
  if (bytes_read < 0)
    throw sim::InputError(origin_, "the compressed file is truncated or corrupt; copy it again");
  if (bytes_read == 0) archive_.reset();
  if (bytes_read > 0 && check_compression_ratio(archive_.get(), {origin_.file, origin_.line + 1}))
    check_decompression_bomb();
  end_ += static_cast<size_t>(bytes_read);
  return bytes_read > 0;
}

// Decompresses without parsing or storing, which reaches the size limit much sooner.
void LineReader::check_decompression_bomb() {
  std::error_code ignored;
  if (std::exchange(is_bomb_checked_, true) || !std::filesystem::is_regular_file(origin_.file, ignored))
    return;
  const std::shared_ptr<archive> second_reader = open_archive(origin_.file, origin_);
  std::string chunk(kChunkBytes, '\0');
  while (second_reader && archive_read_data(second_reader.get(), chunk.data(), chunk.size()) > 0 &&
         archive_filter_bytes(second_reader.get(), -1) <=
             limits::kMaxUncheckedBytes / limits::kMaxCompressionRatio)
    check_compression_ratio(second_reader.get(), {origin_.file, origin_.line + 1});
}

std::string read_text(LineReader lines) {
  std::string text;
  for (std::string_view line; lines.read_line(line);) {
    text.append(line).push_back('\n');
    if (text.size() > limits::kMaxTextBytes)
      throw sim::InputError(
          lines.get_location(),
          fmt::format(
              "a scenario, configuration or submit file may not exceed {} MiB; is this the right file?",
              limits::kMaxTextBytes >> 20));
  }
  return text;
}

}  // namespace headroom::io

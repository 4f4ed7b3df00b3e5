#include "io/file/digest.h"

#define XXH_INLINE_ALL
#include <fmt/format.h>
#include <xxhash.h>

#include <fstream>

namespace headroom::io {
namespace {

std::string to_hex_string(XXH128_hash_t hash) {
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace

struct Digest::State : XXH3_state_t {};

Digest::Digest() : state_(std::make_unique<State>()) { XXH3_128bits_reset(state_.get()); }
Digest::Digest(Digest&&) noexcept = default;
Digest& Digest::operator=(Digest&&) noexcept = default;
Digest::~Digest() = default;

void Digest::add_bytes(std::string_view bytes) {
  XXH3_128bits_update(state_.get(), bytes.data(), bytes.size());
}

std::string Digest::to_hex() const { return to_hex_string(XXH3_128bits_digest(state_.get())); }

std::string compute_digest(std::string_view bytes) {
  return to_hex_string(XXH3_128bits(bytes.data(), bytes.size()));
}

std::string compute_file_digest(const std::filesystem::path& path) {
  Digest digest;
  return read_chunks(path, [&](std::string_view chunk) { digest.add_bytes(chunk); }) ? digest.to_hex() : "";
}

bool read_chunks(const std::filesystem::path& path, const std::function<void(std::string_view)>& on_chunk,
                 uint64_t offset, uint64_t bytes) {
  constexpr uint64_t kReadChunkBytes = 1 << 17;
  std::ifstream file(path, std::ios::binary);
  if (!file.seekg(static_cast<std::streamoff>(offset))) return false;
  std::string chunk(std::min(bytes, kReadChunkBytes), '\0');
  while (file.read(chunk.data(), static_cast<std::streamsize>(std::min(bytes, kReadChunkBytes))).gcount() >
         0) {
    on_chunk({chunk.data(), static_cast<size_t>(file.gcount())});
    bytes -= file.gcount();
  }
  return !file.bad();
}

}  // namespace headroom::io

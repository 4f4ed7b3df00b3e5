#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace headroom::io {

// A non-cryptographic 128-bit hash, for detecting corrupt or modified files.
class Digest {
 public:
  Digest();
  Digest(Digest&&) noexcept;
  Digest& operator=(Digest&&) noexcept;
  ~Digest();

  void add_bytes(std::string_view bytes);
  std::string to_hex() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

std::string compute_digest(std::string_view bytes);

// Empty if the file cannot be read.
std::string compute_file_digest(const std::filesystem::path& path);

// Passes up to `bytes` of the file, from `offset`, to `on_chunk`. Returns false on a read error.
bool read_chunks(const std::filesystem::path& path, const std::function<void(std::string_view)>& on_chunk,
                 uint64_t offset = 0, uint64_t bytes = UINT64_MAX);

}  // namespace headroom::io

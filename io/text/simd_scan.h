#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>

// Reads text a word at a time, so that no branch depends on the length of a cell. The text must be followed
// by LineReader::kPaddingBytes bytes that may be read, whatever they hold.
namespace headroom::io::padded {

constexpr uint64_t kByteBroadcast = 0x0101010101010101;

// The first character is in the lowest byte.
inline uint64_t load_word(const char* characters) {
  static_assert(std::endian::native == std::endian::little);
  uint64_t word = 0;
  std::memcpy(&word, characters, sizeof word);
  return word;
}

// GCC 16 passes a std::optional through the stack, which is slow.
constexpr int64_t kNotDigits = -1;

// `count` must be from 1 to 8.
inline int64_t parse_short_digits(const char* characters, size_t count) {
  uint64_t word = (load_word(characters) ^ kByteBroadcast * '0') << (64 - 8 * count);
  if ((((word + kByteBroadcast * (0x80 - 10)) | word) & kByteBroadcast * 0x80) != 0) return kNotDigits;
  word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
  word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF;
  return static_cast<int64_t>((word * 10'000 + (word >> 32)) & 0xFFFFFFFF);
}

// kNotDigits unless the text is one to fifteen digits.
[[gnu::always_inline]] inline int64_t parse_digits(std::string_view text) {
  if (text.size() - 1 < 8) return parse_short_digits(text.data(), text.size());
  if (text.size() - 1 >= 15) return kNotDigits;
  const auto high = parse_short_digits(text.data(), text.size() - 8),
             low = parse_short_digits(&text[text.size() - 8], 8);
  return high == kNotDigits || low == kNotDigits ? kNotDigits : high * 100'000'000 + low;
}

// A collision-free key for text of up to kMaxKeyLength characters.
using PackedKey = std::pair<uint64_t, uint64_t>;
constexpr size_t kMaxKeyLength = 15;
inline PackedKey pack_key(std::string_view text) {
  __extension__ using Uint128 = unsigned __int128;
  const Uint128 mask = (Uint128{1} << 8 * text.size()) - 1;
  return {load_word(text.data()) & static_cast<uint64_t>(mask),
          (load_word(text.data() + 8) & static_cast<uint64_t>(mask >> 64)) | text.size() << 56};
}

using ByteVector = uint8_t __attribute__((vector_size(16)));

// Returns one bit for each byte of a vector comparison's result.
inline uint64_t to_bit_mask(ByteVector matches) {
#ifdef __SSE2__
  using CharVector = char __attribute__((vector_size(16)));
  return static_cast<uint32_t>(__builtin_ia32_pmovmskb128(std::bit_cast<CharVector>(matches)));
#else
  using WordVector = uint64_t __attribute__((vector_size(16)));
  const WordVector bits = std::bit_cast<WordVector>(matches) & 0x8040201008040201;
  return bits[0] * kByteBroadcast >> 56 | bits[1] * kByteBroadcast >> 56 << 8;
#endif
}

// The result of scanning 1 to 64 characters.
struct ScanResult {
  uint64_t separators = 0;  // One bit per character.
  bool has_whitespace_or_quote = false;
};
inline ScanResult scan_block(std::string_view text, char separator) {
  uint64_t separators = 0, special_bytes = 0;
  for (size_t offset = 0; offset < text.size(); offset += sizeof(ByteVector)) {
    ByteVector characters;
    std::memcpy(&characters, text.data() + offset, sizeof characters);
    separators |= to_bit_mask(std::bit_cast<ByteVector>(characters == static_cast<uint8_t>(separator)))
                  << offset;
    special_bytes |= to_bit_mask(std::bit_cast<ByteVector>(characters <= '"')) << offset;
  }
  const uint64_t in_text = ~uint64_t{0} >> (64 - text.size());
  return {separators & in_text, (special_bytes & ~separators & in_text) != 0};
}

}  // namespace headroom::io::padded

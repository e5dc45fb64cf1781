// UTF-8 and the properties of characters. write_unicode_table.py makes the table at build time.
#pragma once

#include <cstddef>
#include <cstdint>

namespace skipvec {

extern const uint16_t kUnicodePageOf[];
extern const uint32_t kUnicodePages[];

// Letters include digits. Joiners stay inside a word when they stand between two letters.
enum class Kind : uint8_t { kSpace, kInvisible, kLetter, kMark, kHan, kPunctuation, kJoiner, kInvisibleJoiner };

class Character {
 public:
  explicit Character(uint32_t code) : entry_(kUnicodePages[(kUnicodePageOf[code / 128] * 128) + (code % 128)]) {}

  [[nodiscard]] Kind kind() const { return static_cast<Kind>(entry_ & 7); }
  [[nodiscard]] bool ends_sentence() const { return (entry_ & 8) != 0; }
  [[nodiscard]] bool is_digit() const { return (entry_ & 16) != 0; }
  // NFC may reorder two such characters in a row.
  [[nodiscard]] bool combines() const { return (entry_ & 32) != 0; }
  // Whether its token's spelling may change in a way that replacing it by lower() does not cover.
  [[nodiscard]] bool unstable(bool lowercase) const { return (entry_ & (lowercase ? 128 : 64)) != 0; }
  // A different lower-case character of the same length in UTF-8, or 0.
  [[nodiscard]] uint32_t lower() const { return entry_ >> 8; }

 private:
  uint32_t entry_;
};

struct Decoded {
  uint32_t code;
  uint32_t size;  // 0 if the bytes are not a character
};

constexpr bool is_continuation(uint8_t byte) { return (byte & 0xC0) == 0x80; }
constexpr bool is_surrogate(uint32_t code) { return (code & ~0x7FFU) == 0xD800; }

// Reads no further than the first byte that does not fit. Surrogates are decoded.
inline Decoded decode_utf8(const uint8_t* text) {
  const uint32_t lead = text[0];
  if (lead < 0x80) return {.code = lead, .size = 1};
  if (lead < 0xC2 || !is_continuation(text[1])) return {};
  uint32_t code = (lead << 6) | (text[1] & 0x3F);
  if (lead < 0xE0) return {.code = code & 0x7FF, .size = 2};
  if (!is_continuation(text[2])) return {};
  code = (code << 6) | (text[2] & 0x3F);
  if (lead < 0xF0) return (code & 0xFFFF) < 0x800 ? Decoded{} : Decoded{.code = code & 0xFFFF, .size = 3};
  if (lead > 0xF4 || !is_continuation(text[3])) return {};
  code = ((code << 6) | (text[3] & 0x3F)) & 0x1FFFFF;
  return code < 0x10000 || code > 0x10FFFF ? Decoded{} : Decoded{.code = code, .size = 4};
}

// Overwrites a character of `size` bytes, two or more, with another as long.
inline void encode_utf8(uint8_t* text, uint32_t code, uint32_t size) {
  for (uint32_t at = size - 1; at > 0; --at, code >>= 6) text[at] = 0x80 | (code & 0x3F);
  text[0] = (0xF00 >> size) | code;
}

}  // namespace skipvec

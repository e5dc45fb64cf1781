#include "text/rules.h"

#include "text/unicode.h"

namespace skipvec {
namespace {

constexpr size_t kLongestCharacter = 4;

// Whether the characters on the two sides of `at`, which starts one, cannot affect each other.
bool separates(const Rules& rules, std::span<const uint8_t> text, size_t at) {
  size_t previous = at - 1;
  while (previous > 0 && at - previous < kLongestCharacter && is_continuation(text[previous])) --previous;
  const Decoded left = decode_utf8(&text[previous]);
  const Decoded right = decode_utf8(&text[at]);
  if (right.size == 0) return true;  // a document's end, or an error that is best met soon
  const Kind left_kind = Character(left.code).kind();
  const Kind right_kind = Character(right.code).kind();
  if (left_kind == Kind::kSpace) return left.code != '\r' || right.code != '\n';
  if (rules.whitespace) return false;
  if (right_kind != Kind::kLetter) return right_kind == Kind::kHan;
  if (left.code == ',') return !Character(right.code).is_digit();
  if (left.code == '.' || left.code == '\'') return false;
  return left_kind == Kind::kHan || left_kind == Kind::kPunctuation || left_kind == Kind::kInvisible;
}

}  // namespace

size_t Rules::last_cut(std::span<const uint8_t> text) const {
  for (size_t at = text.size(); at > 0; --at) {
    const uint8_t before = text[at - 1];
    if (before == ' ' || before == '\n' || before == kDocumentEnd) return at;
    if (at + kLongestCharacter <= text.size() && !is_continuation(text[at]) && separates(*this, text, at)) return at;
  }
  return 0;
}

}  // namespace skipvec

#include "vectors/vector_text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <cstring>
#ifdef __APPLE__
#include <xlocale.h>
#endif

namespace skipvec {
namespace {

constexpr size_t kMostFastDigits = 15;  // such an integer and its power of ten are exact doubles

constexpr auto kPowersOfTen = [] {
  std::array<double, kMostFastDigits + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

bool is_blank(char byte) { return byte == ' ' || byte == '\t' || byte == '\r'; }

uint64_t load_word(const char* text) {
  uint64_t word = 0;
  std::memcpy(&word, text, sizeof word);
  return word;
}

// Up to eight decimal digits, read all at once.
struct Digits {
  uint64_t value;
  size_t count;

  explicit Digits(const char* text) {
    const uint64_t bytes = load_word(text) ^ 0x3030303030303030;
    count = std::countr_zero((bytes | (bytes + 0x7676767676767676)) & 0x8080808080808080) / 8;
    value = count == 0 ? 0 : bytes << (64 - (8 * count));
    value = ((value * 10) + (value >> 8)) & 0x00FF00FF00FF00FF;
    value = ((value * 100) + (value >> 16)) & 0x0000FFFF0000FFFF;
    value = ((value * 10000) + (value >> 32)) & 0xFFFFFFFF;
  }
};

// Reads a number such as -0.123456, with 19 readable bytes. Returns its end, or null for any other shape.
const char* parse_plain_number(const char* text, float& value) {
  const bool negative = *text == '-';
  text += negative;
  uint64_t digits = static_cast<uint8_t>(text[0] - '0');
  if (digits > 9 || text[1] != '.') return nullptr;
  const Digits first(text + 2);
  size_t decimals = first.count;
  digits = (digits * static_cast<uint64_t>(kPowersOfTen[first.count])) + first.value;
  if (first.count == 8) {
    const Digits second(text + 10);
    decimals += second.count;
    if (decimals >= kMostFastDigits) return nullptr;
    digits = (digits * static_cast<uint64_t>(kPowersOfTen[second.count])) + second.value;
  }
  const char* end = text + 2 + decimals;
  if (!is_blank(*end) && *end != '\n') return nullptr;
  const auto size = static_cast<float>(static_cast<double>(static_cast<int64_t>(digits)) / kPowersOfTen[decimals]);
  value = std::bit_cast<float>(std::bit_cast<uint32_t>(size) | (static_cast<uint32_t>(negative) << 31));
  return end;
}

// Returns the number's end, or null if there is none.
const char* parse_any_number(const char* text, const char* line_end, double& value) {
#ifdef __cpp_lib_to_chars
  const auto [stop, error] = std::from_chars(text, line_end, value);
  return error == std::errc() ? stop : nullptr;
#else  // libc++, as on macOS, has no from_chars for floats
  static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
  const std::string field(text, std::find_if(text, line_end, is_blank));
  char* stop = nullptr;
  value = strtod_l(field.c_str(), &stop, plain);
  return stop == field.c_str() ? nullptr : text + (stop - field.c_str());
#endif
}

// Reads the field at `at`. Returns its end, or null if it is not a finite number.
const char* parse_number(const char* at, const char* line_end, const char* text_end, float& value) {
  constexpr ptrdiff_t kReadAhead = 20;
  const char* end = text_end - at > kReadAhead ? parse_plain_number(at, value) : nullptr;
  if (end != nullptr) return end;
  double wide = 0;
  const char* stop = parse_any_number(at + (*at == '+'), line_end, wide);
  value = static_cast<float>(wide);
  return stop != nullptr && std::isfinite(value) && (stop == line_end || is_blank(*stop)) ? stop : nullptr;
}

// Whether exactly values.size() numbers follow `at` on the line, which has no trailing blanks.
bool parse_numbers(const char* at, const char* line_end, const char* text_end, std::span<float> values) {
  for (float& value : values) {
    if (at == line_end) return false;
    do {
      ++at;
    } while (is_blank(*at));
    at = parse_number(at, line_end, text_end, value);
    if (at == nullptr) return false;
  }
  return at == line_end;
}

// Where the word ends if the last `dim` fields are numbers, or npos.
size_t word_end_from_right(std::string_view line, size_t dim) {
  size_t end = line.size();
  for (size_t field = 0; field < dim; ++field) {
    while (end > 0 && !is_blank(line[end - 1])) --end;
    if (end == 0) return std::string_view::npos;
    while (end > 0 && is_blank(line[end - 1])) --end;
  }
  return end;
}

}  // namespace

ParsedRows parse_rows(std::string_view text, size_t dim) {
  ParsedRows rows;
  rows.values.reserve(text.size() / 6);
  const char* text_end = text.data() + text.size();
  for (; !text.empty(); ++rows.lines) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    while (!line.empty() && is_blank(line.back())) line.remove_suffix(1);
    if (line.empty()) continue;
    rows.values.resize((rows.words.size() + 1) * dim);
    const auto parse_from = [&](size_t word_end) {
      return word_end < line.size() && parse_numbers(line.data() + word_end, line.data() + line.size(), text_end,
                                                     std::span(rows.values).last(dim));
    };
    size_t word_end = line.find_first_of(" \t");
    if (!parse_from(word_end)) {
      word_end = word_end_from_right(line, dim);
      if (!parse_from(word_end)) {
        rows.stopped = true;
        break;
      }
    }
    rows.words.push_back(line.substr(0, word_end));
  }
  rows.values.resize(rows.words.size() * dim);
  return rows;
}

void format_row(std::span<const float> values, std::string& out) {
  std::array<char, 32> field{' '};
  for (const float value : values) {
    out.append(field.data(), std::to_chars(field.data() + 1, field.data() + field.size(), value).ptr);
  }
  out += '\n';
}

}  // namespace skipvec

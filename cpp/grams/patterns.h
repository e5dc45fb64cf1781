// The gap patterns of k-skip-n-grams. A pattern is n rising offsets that start at 0 and end before n + k.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <vector>

namespace skipvec {

template <class Offset>
void first_pattern(Offset* offsets, size_t n) {
  for (size_t word = 0; word < n; ++word) offsets[word] = static_cast<Offset>(word);
}

// Steps to the next pattern in lexicographic order whose offsets are all below `reach`. False after the last.
template <class Offset>
bool next_pattern(Offset* offsets, size_t n, size_t reach) {
  for (size_t word = n - 1; word > 0; --word) {
    if (offsets[word] + (n - word) < reach) {
      ++offsets[word];
      for (size_t later = word + 1; later < n; ++later) offsets[later] = offsets[later - 1] + 1;
      return true;
    }
  }
  return false;
}

inline constexpr size_t kMostPatterns = size_t{1} << 20;

// In lexicographic order.
inline std::vector<std::vector<uint16_t>> all_patterns(size_t n, size_t k) {
  if (n == 0 || n > UINT16_MAX || k > UINT16_MAX - n) throw std::invalid_argument("n or k is out of range");
  std::vector<std::vector<uint16_t>> patterns;
  std::vector<uint16_t> pattern(n);
  first_pattern(pattern.data(), n);
  do {
    if (patterns.size() == kMostPatterns) throw std::invalid_argument("n and k give too many patterns");
    patterns.push_back(pattern);
  } while (next_pattern(pattern.data(), n, n + k));
  return patterns;
}

}  // namespace skipvec

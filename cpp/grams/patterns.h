// The gap patterns of k-skip-n-grams. A pattern is n rising offsets that start at 0 and end before n + k.
#pragma once

#include <cstddef>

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

}  // namespace skipvec

// One pass of a radix sort.
#pragma once

#include <array>
#include <numeric>

#include "base/buffer.h"

namespace skipvec {

// Sorts stably by digit_of(value), which is below `digits`. `scratch` is overwritten.
template <size_t digits, class T, class DigitOf>
void sort_by_digit(Buffer<T>& values, Buffer<T>& scratch, const DigitOf& digit_of) {
  std::array<size_t, digits> starts{};
  for (const T& value : values) ++starts[digit_of(value)];
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), size_t{0});
  scratch.resize(values.size());
  T* sorted = scratch.data();
  for (const T& value : values) sorted[starts[digit_of(value)]++] = value;
  values.swap(scratch);
}

}  // namespace skipvec

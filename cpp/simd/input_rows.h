// The input vectors of a batch's words. Part of the training race: see predictor.h.
#pragma once

#include "simd/train_types.h"
#include "simd/vector.h"

namespace skipvec::simd {
namespace {

void prefetch_row(const float* row, size_t width) {
  for (size_t column = 0; column < width; column += kRowMultiple) __builtin_prefetch(row + column, 1);
}

// Each word has one row.
class PlainRows {
 public:
  explicit PlainRows(const WindowBatch& batch) : input_(batch.weights.input), words_(batch.words), batch_(batch) {}

  void move_to(size_t centre) {
    const size_t stop = smaller(centre + batch_.reach + kLookAhead, batch_.word_count);
    for (; prefetched_ < stop; ++prefetched_) prefetch_row(row(prefetched_), input_.width);
  }
  [[nodiscard]] float* row(size_t position) const { return input_.row(words_[position]); }
  void finish() {}

 private:
  Matrix input_;
  const uint32_t* words_;
  const WindowBatch& batch_;
  size_t prefetched_ = 0;
};

}  // namespace
}  // namespace skipvec::simd

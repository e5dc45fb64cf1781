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

// destination += scale * source
void add_row(float* destination, const float* source, float scale, size_t width) {
  for (size_t column = 0; column < width; column += kLanes) {
    store_floats(destination + column, load_floats(destination + column) + (scale * load_floats(source + column)));
  }
}

// Sets both `mean` and `copy` to the mean of row(0) to row(count - 1).
template <class RowAt>
void average_rows(const RowAt& row, size_t count, size_t width, float* mean, float* copy) {
  const float share = 1.0F / static_cast<float>(count);
  for (size_t column = 0; column < width; column += kLanes) store_floats(mean + column, Floats{});
  for (size_t i = 0; i < count; ++i) add_row(mean, row(i), share, width);
  for (size_t column = 0; column < width; column += kLanes) store_floats(copy + column, load_floats(mean + column));
}

// Adds what `mean` has gained over `copy`, undivided, to each of the rows, which thus keep it as their mean.
template <class RowAt>
void spread_change(const RowAt& row, size_t count, size_t width, float* mean, const float* copy) {
  add_row(mean, copy, -1, width);
  for (size_t i = 0; i < count; ++i) add_row(row(i), mean, 1, width);
}

// A word is the mean of many rows. It is composed once as it comes within reach, learns in a ring of scratch rows,
// and its change is written back once as it leaves.
class ComposedRows {
 public:
  explicit ComposedRows(const WindowBatch& batch)
      : input_(batch.weights.input), subwords_(batch.weights.subwords), batch_(batch) {}

  void move_to(size_t centre) {
    while (left_ + batch_.reach < centre) {
      if (left_ == entered_) enter();
      leave();
    }
    while (entered_ < smaller(centre + batch_.reach + 1, batch_.word_count)) enter();
  }
  [[nodiscard]] float* row(size_t position) const {
    return batch_.scratch + ((kScratchRows + (2 * (position & (batch_.ring_size - 1)))) * input_.width);
  }
  void finish() {
    while (left_ < entered_) leave();
  }

 private:
  struct Parts {
    Matrix input;
    const uint32_t* rows;
    size_t count;

    float* operator()(size_t i) const { return input.row(rows[i]); }
  };

  [[nodiscard]] Parts parts_at(size_t position) const {
    const int64_t* ends = subwords_.ends + batch_.words[position];
    return {.input = input_, .rows = subwords_.rows + ends[0], .count = static_cast<size_t>(ends[1] - ends[0])};
  }

  void enter() {
    __builtin_prefetch(subwords_.ends + batch_.words[entered_ + 3]);
    __builtin_prefetch(parts_at(entered_ + 2).rows);
    __builtin_prefetch(parts_at(entered_ + 2).rows + kRowMultiple);
    const Parts coming = parts_at(entered_ + 1);
    for (size_t i = 0; i < coming.count; ++i) prefetch_row(coming(i), input_.width);
    const Parts parts = parts_at(entered_);
    average_rows(parts, parts.count, input_.width, row(entered_), row(entered_) + input_.width);
    ++entered_;
  }

  void leave() {
    const Parts parts = parts_at(left_);
    spread_change(parts, parts.count, input_.width, row(left_), row(left_) + input_.width);
    ++left_;
  }

  Matrix input_;
  Subwords subwords_;
  const WindowBatch& batch_;
  size_t entered_ = 0;
  size_t left_ = 0;
};

}  // namespace
}  // namespace skipvec::simd

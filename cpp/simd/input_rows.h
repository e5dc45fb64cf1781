// The input vectors of a batch's words. Part of the training race: see predictor.h.
#pragma once

#include "base/prefetch.h"
#include "simd/train_types.h"
#include "simd/vector.h"

namespace skipvec::simd {
namespace {

// Asking for a row as a writer takes it from the other cores at once, rather than in a second step.
template <bool for_writing = true>
void prefetch_row(const float* row, size_t width) {
  for (size_t column = 0; column < width; column += kRowMultiple) prefetch_line<for_writing>(row + column);
}

// Each word has one row.
template <bool frozen>
class PlainRows {
 public:
  explicit PlainRows(const WindowBatch& batch) : input_(batch.weights.input), words_(batch.words), batch_(batch) {}

  // Makes ready the contexts of the centres from first to last. Calls come in rising order.
  void cover(size_t /*first*/, size_t last) {
    const size_t stop = smaller(last + batch_.reach + kLookAhead, batch_.word_count);
    for (; prefetched_ < stop; ++prefetched_) prefetch_row<!frozen>(row(prefetched_), input_.width);
  }
  [[nodiscard]] float* row(size_t position) const { return input_.row(words_[position]); }
  void finish() {}

 private:
  Matrix input_;
  const uint32_t* words_;
  const WindowBatch& batch_;
  size_t prefetched_ = 0;
};

// Calls step.run<n>(first column) for blocks of n vectors, which fit in registers, across a row.
template <size_t strips = 8, class Step>
[[gnu::always_inline]] inline void for_column_blocks(size_t width, Step step, size_t column = 0) {
  for (; column + (strips * kLanes) <= width; column += strips * kLanes) step.template run<strips>(column);
  if constexpr (strips > 1) {
    if (column < width) for_column_blocks<strips - 1>(width, step, column);
  }
}

// Sets both `mean` and `copy` to the mean of rows[0] to rows[count - 1].
template <class Rows>
struct Average {
  Rows rows;
  size_t count;
  float* mean;
  float* copy;

  template <size_t strips>
  [[gnu::always_inline]] void run(size_t column) const {
    Floats sums[strips];
    add_strips<strips>(sums, rows[0] + column, true);
    for (size_t i = 1; i < count; ++i) add_strips<strips>(sums, rows[i] + column, false);
    const float share = 1.0F / static_cast<float>(count);
#pragma GCC unroll 8
    for (size_t strip = 0; strip < strips; ++strip) {
      store_floats(mean + column + (strip * kLanes), sums[strip] * share);
      store_floats(copy + column + (strip * kLanes), sums[strip] * share);
    }
  }

  template <size_t strips>
  [[gnu::always_inline]] static void add_strips(Floats* sums, const float* source, bool first) {
#pragma GCC unroll 8
    for (size_t strip = 0; strip < strips; ++strip) {
      const Floats values = load_floats(source + (strip * kLanes));
      sums[strip] = first ? values : sums[strip] + values;
    }
  }
};

// Adds what `mean` has gained over `copy`, undivided, to each of the rows, which thus keep it as their mean.
template <class Rows>
struct Spread {
  Rows rows;
  size_t count;
  const float* mean;
  const float* copy;

  template <size_t strips>
  [[gnu::always_inline]] void run(size_t column) const {
    Floats change[strips];
#pragma GCC unroll 8
    for (size_t strip = 0; strip < strips; ++strip) {
      change[strip] = load_floats(mean + column + (strip * kLanes)) - load_floats(copy + column + (strip * kLanes));
    }
    for (size_t i = 0; i < count; ++i) {
      float* target = rows[i] + column;
#pragma GCC unroll 8
      for (size_t strip = 0; strip < strips; ++strip) {
        store_floats(target + (strip * kLanes), load_floats(target + (strip * kLanes)) + change[strip]);
      }
    }
  }
};

// In these two, the copy of the mean is the row after it.
template <class Rows>
void average_rows(Rows rows, size_t count, size_t width, float* mean) {  // NOLINT(readability-non-const-parameter)
  for_column_blocks(width, Average<Rows>{.rows = rows, .count = count, .mean = mean, .copy = mean + width});
}

template <class Rows>
void spread_change(Rows rows, size_t count, size_t width, const float* mean) {
  for_column_blocks(width, Spread<Rows>{.rows = rows, .count = count, .mean = mean, .copy = mean + width});
}

// A word is the mean of many rows. It is composed as it comes within reach, learns in a ring of scratch rows, and its
// change is written back as it leaves. Frequent words instead keep a composed row of this thread's own (see OwnRows).
class ComposedRows {
 public:
  explicit ComposedRows(const WindowBatch& batch)
      : input_(batch.weights.input), subwords_(batch.weights.subwords), own_(batch.own_rows), batch_(batch) {}

  void cover(size_t first, size_t last) {
    while (left_ + batch_.reach < first) {
      if (left_ == entered_) enter();
      leave();
    }
    while (entered_ < smaller(last + batch_.reach + 1, batch_.word_count)) enter();
  }

  [[nodiscard]] float* row(size_t position) const {
    const size_t word = batch_.words[position];
    const size_t pair = word < own_.words ? batch_.ring_size + word : position & (batch_.ring_size - 1);
    return batch_.scratch + ((kScratchRows + (2 * pair)) * input_.width);
  }

  void finish() {
    while (left_ < entered_) leave();
    for (uint32_t word = 0; word < own_.words && own_.give_back; ++word) {
      if (own_.uses[word] != 0)
        write_back(word, batch_.scratch + ((kScratchRows + (2 * (batch_.ring_size + word))) * input_.width));
      own_.uses[word] = 0;
    }
  }

 private:
  struct Parts {
    Matrix input;
    const uint32_t* rows;
    size_t count;

    float* operator[](size_t i) const { return input.row(rows[i]); }
  };

  [[nodiscard]] Parts parts_of(uint32_t word) const {
    const int64_t* ends = subwords_.ends + word;
    return {.input = input_, .rows = subwords_.rows + ends[0], .count = static_cast<size_t>(ends[1] - ends[0])};
  }
  [[nodiscard]] bool is_fresh(uint32_t word) const {
    return word < own_.words && own_.uses[word] % kUsesOfAnOwnRow != 0;
  }

  void write_back(uint32_t word, const float* composed) const {
    const Parts parts = parts_of(word);
    spread_change(parts, parts.count, input_.width, composed);
  }

  void prefetch() const {
    const uint32_t* words = batch_.words + entered_;
    prefetch_line(subwords_.ends + words[5]);
    prefetch_line(parts_of(words[4]).rows);
    prefetch_line(parts_of(words[4]).rows + kRowMultiple);
    if (words[2] < own_.words) prefetch_row(row(entered_ + 2), input_.width);
    if (is_fresh(words[2])) return;
    const Parts parts = parts_of(words[2]);
    for (size_t i = 0; i < parts.count; ++i) prefetch_row(parts[i], input_.width);
  }

  void enter() {
    prefetch();
    const uint32_t word = batch_.words[entered_];
    float* composed = row(entered_++);
    if (is_fresh(word)) {
      ++own_.uses[word];
      return;
    }
    if (word < own_.words) {
      if (own_.uses[word] != 0) write_back(word, composed);
      own_.uses[word] = 1;
    }
    const Parts parts = parts_of(word);
    average_rows(parts, parts.count, input_.width, composed);
  }

  void leave() {
    if (batch_.words[left_] >= own_.words) write_back(batch_.words[left_], row(left_));
    ++left_;
  }

  Matrix input_;
  Subwords subwords_;
  OwnRows own_;
  const WindowBatch& batch_;
  size_t entered_ = 0;
  size_t left_ = 0;
};

}  // namespace
}  // namespace skipvec::simd

// What a racing thread keeps to itself: copies of rows, and composed words. Part of the training race: see predictor.h.
#pragma once

#include "simd/row_means.h"
#include "simd/train_types.h"
#include "simd/vector.h"

namespace skipvec::simd {
namespace {

// Gives each shared row what its copy has learnt, and copies it afresh. Where other threads have already moved the row
// that way, it goes no further than `gain` times the copy's change.
void settle_rows(const OwnRow* rows, size_t count, size_t width) {
  for (size_t i = 0; i < count; ++i) {
    const OwnRow coming = rows[smaller(i + kLookAhead, count - 1)];
    prefetch_row(coming.shared, width);
    prefetch_row(coming.copy, 2 * width);
    const auto [shared, copy, gain] = rows[i];
    float* original = copy + width;
    Floats own{};
    Floats others{};
    for (size_t column = 0; column < width; column += kLanes) {
      const Floats change = load_floats(copy + column) - load_floats(original + column);
      own += change * change;
      others += change * (load_floats(shared + column) - load_floats(original + column));
    }
    const float share = smaller(1.0F, larger(0.0F, gain - (sum_lanes(others) / (sum_lanes(own) + 1e-30F))));
    for (size_t column = 0; column < width; column += kLanes) {
      const Floats change = load_floats(copy + column) - load_floats(original + column);
      const Floats settled = load_floats(shared + column) + (share * change);
      store_floats(shared + column, settled);
      store_floats(copy + column, settled);
      store_floats(original + column, settled);
    }
  }
}

// Gives a composed word's change to its subwords.
void write_back(const Subwords& subwords, uint32_t word, const float* composed) {
  const Parts parts(subwords, word);
  spread_change(parts, parts.count, subwords.input.width, composed);
}

// Composes a batch's words as they come within reach, and writes their changes back as they leave, while the rows of
// their subwords are still in the cache.
class Composer {
 public:
  explicit Composer(const WindowBatch& batch) : composition_(*batch.composition), batch_(batch) {}

  // Makes ready the contexts of the centres from first to last. Calls come in rising order.
  void cover(size_t first, size_t last) {
    while (left_ + batch_.reach < first) {
      if (left_ == entered_) enter();
      leave();
    }
    while (entered_ < smaller(last + batch_.reach + 1, batch_.word_count)) enter();
  }

  void finish() {
    while (left_ < entered_) leave();
  }

 private:
  [[nodiscard]] bool is_kept(uint32_t word) const { return word < composition_.kept_words; }
  [[nodiscard]] bool is_fresh(uint32_t word) const {
    return is_kept(word) && composition_.uses[word] % kUsesOfAKeptWord != 0;
  }

  void prefetch() const {
    const uint32_t* words = composition_.words + entered_;
    prefetch_parts(composition_.subwords, words[4], words[5]);
    if (is_kept(words[2])) prefetch_row(batch_.words[entered_ + 2], batch_.width);
    if (is_fresh(words[2])) return;
    const Parts parts(composition_.subwords, words[2]);
    for (size_t i = 0; i < parts.count; ++i) prefetch_row(parts[i], batch_.width);
  }

  void enter() {
    if (entered_ + 5 < batch_.word_count) prefetch();
    const uint32_t word = composition_.words[entered_];
    float* composed = batch_.words[entered_++];
    if (is_fresh(word)) {
      ++composition_.uses[word];
      return;
    }
    if (is_kept(word)) {
      if (composition_.uses[word] != 0) write_back(composition_.subwords, word, composed);
      composition_.uses[word] = 1;
    }
    const Parts parts(composition_.subwords, word);
    average_rows(parts, parts.count, parts.input.width, composed);
  }

  void leave() {
    const uint32_t word = composition_.words[left_];
    if (!is_kept(word)) write_back(composition_.subwords, word, batch_.words[left_]);
    ++left_;
  }

  Composition composition_;
  const WindowBatch& batch_;
  size_t entered_ = 0;
  size_t left_ = 0;
};

}  // namespace
}  // namespace skipvec::simd

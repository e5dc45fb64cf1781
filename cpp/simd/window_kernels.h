// The models that learn from windows, each a short loop over the shared update.
#pragma once

#include "simd/predictor.h"
#include "simd/racing_kernels.h"
#include "simd/row_means.h"

namespace skipvec::simd {
namespace {

size_t context_size(Window window) { return window.last - window.first - 1; }

// Copies whole eights, since a loop that seldom repeats is cheaper than a mispredicted one.
void copy_pointers(float* const* from, size_t count, float** to) {
  constexpr size_t kAtOnce = 8;
  static_assert(kAtOnce <= kLookAhead);
  __builtin_memcpy(static_cast<void*>(to), static_cast<const void*>(from), kAtOnce * sizeof(float*));
  for (size_t i = kAtOnce; i < count; ++i) to[i] = from[i];
}

// Stands in for a Composer where the words' rows are ready, and need only be fetched.
template <bool frozen>
class Fetcher {
 public:
  explicit Fetcher(const WindowBatch& batch) : batch_(batch) {}

  void cover(size_t /*first*/, size_t last) {
    const size_t stop = smaller(last + batch_.reach + kLookAhead, batch_.word_count);
    for (; fetched_ < stop; ++fetched_) prefetch_row<!frozen>(batch_.words[fetched_], batch_.width);
  }
  void finish() {}

 private:
  const WindowBatch& batch_;
  size_t fetched_ = 0;
};

template <bool frozen, class Words>
class BatchTrainer {
 public:
  explicit BatchTrainer(const WindowBatch& batch)
      : batch_(batch), predictor_(batch.width, batch.negatives, batch.scratch), words_(batch) {}

  Loss run() {
    const Objective objective =
        frozen && batch_.objective == Objective::kDbowWords ? Objective::kDbow : batch_.objective;
    const float rate_step = (batch_.last_rate - batch_.first_rate) / static_cast<float>(batch_.window_count);
    for (size_t first = 0, stop = 0; first < batch_.window_count; first = stop) {
      // Words that are only context lie between some centres; a group must not span those, or a Composer's ring
      // overflows.
      stop = smaller(first + kWindowsAtOnce, batch_.window_count);
      while (batch_.windows[stop - 1].centre >= batch_.windows[first].centre + kWindowsAtOnce) --stop;
      predictor_.set_rate(batch_.first_rate + (rate_step * static_cast<float>(first)));
      if (objective == Objective::kSkipGram || objective == Objective::kDbowWords) {
        for (size_t number = first; number < stop; ++number) predict_from_each_word(number);
      } else if (objective == Objective::kDbow) {
        for (size_t number = first; number < stop; ++number) prefetch_outputs(number);
      }
      if (objective == Objective::kCbow || objective == Objective::kDm) predict_from_means(first, stop);
      if (objective == Objective::kDbow || objective == Objective::kDbowWords) predict_from_documents(first, stop);
    }
    words_.finish();
    return predictor_.loss();
  }

 private:
  void predict_from_each_word(size_t number) {
    const Window window = batch_.windows[number];
    prefetch_outputs(number);
    words_.cover(window.centre, window.centre);
    list_context(window, batch_.row_lists);
    for (size_t first = 0; first < context_size(window); first += kMostInputs) {
      predictor_.train_together(batch_.row_lists + first, smaller(kMostInputs, context_size(window) - first),
                                target(number));
    }
  }

  void predict_from_means(size_t first, size_t stop) {
    const size_t width = batch_.width;
    const size_t documents = batch_.objective == Objective::kDm ? 1 : 0;
    words_.cover(batch_.windows[first].centre, batch_.windows[stop - 1].centre);
    float** lists[kWindowsAtOnce];
    size_t sizes[kWindowsAtOnce];
    Target targets[kWindowsAtOnce];
    float* means[kWindowsAtOnce];
    size_t count = 0;
    for (size_t number = first; number < stop; ++number) {
      const Window window = batch_.windows[number];
      lists[count] = batch_.row_lists + (count * ((2 * batch_.reach) + kLookAhead));
      sizes[count] = documents + context_size(window);
      targets[count] = target(number);
      means[count] = batch_.scratch + ((1 + (2 * count)) * width);
      if (documents == 1) lists[count][0] = batch_.documents[number];
      list_context(window, lists[count] + documents);
      count += sizes[count] != 0;
    }
    for (size_t i = 0; i < stop - first; ++i) {
      prefetch_outputs(first + i);
      if (i < count) average_rows(lists[i], sizes[i], width, means[i]);
    }
    predictor_.train_each(means, count, targets);
    for (size_t i = 0; i < count; ++i) spread_change(lists[i], frozen ? documents : sizes[i], width, means[i]);
  }

  void list_context(Window window, float** list) const {
    const size_t before = window.centre - window.first;
    copy_pointers(batch_.words + window.first, before, list);
    copy_pointers(batch_.words + window.centre + 1, window.last - window.centre - 1, list + before);
  }

  void predict_from_documents(size_t first, size_t stop) {
    Target targets[kWindowsAtOnce];
    for (size_t number = first; number < stop; ++number) targets[number - first] = target(number);
    predictor_.train_each(batch_.documents + first, stop - first, targets);
  }

  [[nodiscard]] Target target(size_t number) const {
    return {.row = batch_.targets[number], .negatives = batch_.negatives.rows + (number * batch_.negatives.stride)};
  }

  void prefetch_outputs(size_t number) const {
    const Negatives& negatives = batch_.negatives;
    const Target coming = target(number + kLookAhead);
    prefetch_row<!frozen>(coming.row, batch_.width);
    if (negatives.reused_late) {
      for (size_t j = 0; j < negatives.count; ++j)
        prefetch_row<!frozen>(coming.negatives[negatives.offsets[j]], batch_.width);
    } else {
      for (size_t i = 0; i < negatives.stride; ++i)
        prefetch_row<!frozen>(coming.negatives[negatives.fresh + i], batch_.width);
    }
  }

  const WindowBatch& batch_;
  Predictor<frozen> predictor_;
  Words words_;
};

Loss train_windows(const WindowBatch& batch) {
  if (batch.frozen) return BatchTrainer<true, Fetcher<true>>(batch).run();
  if (batch.composition != nullptr) return BatchTrainer<false, Composer>(batch).run();
  return BatchTrainer<false, Fetcher<false>>(batch).run();
}

}  // namespace
}  // namespace skipvec::simd

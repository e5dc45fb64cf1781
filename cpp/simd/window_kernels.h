// The models that learn from windows, each a short loop over the shared update.
#pragma once

#include "simd/input_rows.h"
#include "simd/predictor.h"

namespace skipvec::simd {
namespace {

size_t context_size(Window window) { return window.last - window.first - 1; }

template <bool frozen, class Rows>
class BatchTrainer {
 public:
  explicit BatchTrainer(const WindowBatch& batch)
      : batch_(batch), predictor_(batch.weights.output, batch.negatives, batch.scratch), rows_(batch) {}

  Loss run() {
    const Objective objective =
        frozen && batch_.objective == Objective::kDbowWords ? Objective::kDbow : batch_.objective;
    const float rate_step = (batch_.last_rate - batch_.first_rate) / static_cast<float>(batch_.window_count);
    for (size_t first = 0, stop = 0; first < batch_.window_count; first = stop) {
      // Words that are only context lie between some centres; a group must not span those, or the ring overflows.
      stop = smaller(first + kWindowsAtOnce, batch_.window_count);
      while (batch_.windows[stop - 1].centre >= batch_.windows[first].centre + kWindowsAtOnce) --stop;
      predictor_.set_rate(batch_.first_rate + (rate_step * static_cast<float>(first)));
      if (objective == Objective::kSkipGram || objective == Objective::kDbowWords) {
        for (size_t number = first; number < stop; ++number) predict_from_each_word(number);
      } else {
        for (size_t number = first; number < stop; ++number) prefetch_outputs(number);
      }
      if (objective == Objective::kCbow || objective == Objective::kDm) predict_from_means(first, stop);
      if (objective == Objective::kDbow || objective == Objective::kDbowWords) predict_from_documents(first, stop);
    }
    rows_.finish();
    return predictor_.loss();
  }

 private:
  void predict_from_each_word(size_t number) {
    const Window window = batch_.windows[number];
    prefetch_outputs(number);
    rows_.cover(window.centre, window.centre);
    list_context(window, batch_.row_lists);
    for (size_t first = 0; first < context_size(window); first += kMostInputs) {
      predictor_.train_together(batch_.row_lists + first, smaller(kMostInputs, context_size(window) - first),
                                target(number));
    }
  }

  void predict_from_means(size_t first, size_t stop) {
    const size_t width = batch_.weights.output.width;
    const size_t documents = batch_.objective == Objective::kDm ? 1 : 0;
    rows_.cover(batch_.windows[first].centre, batch_.windows[stop - 1].centre);
    float** lists[kWindowsAtOnce];
    size_t sizes[kWindowsAtOnce];
    Target targets[kWindowsAtOnce];
    float* means[kWindowsAtOnce];
    size_t count = 0;
    for (size_t number = first; number < stop; ++number) {
      const Window window = batch_.windows[number];
      lists[count] = batch_.row_lists + (count * ((2 * batch_.reach) + 1));
      sizes[count] = documents + context_size(window);
      targets[count] = target(number);
      means[count] = batch_.scratch + ((1 + (2 * count)) * width);
      if (documents == 1) lists[count][0] = batch_.weights.documents.row(window.run);
      list_context(window, lists[count] + documents);
      count += sizes[count] != 0;
    }
    for (size_t i = 0; i < count; ++i) average_rows(lists[i], sizes[i], width, means[i]);
    predictor_.train_each(means, count, targets);
    for (size_t i = 0; i < count; ++i) spread_change(lists[i], frozen ? documents : sizes[i], width, means[i]);
  }

  // Fills in the widest context's worth of rows: a loop of fixed length is cheaper than a mispredicted one.
  void list_context(Window window, float** list) const {
    for (size_t i = 0; i < 2 * batch_.reach; ++i) {
      list[i] = rows_.row(smaller<size_t>(window.first + i + (window.first + i >= window.centre), window.last - 1));
    }
  }

  void predict_from_documents(size_t first, size_t stop) {
    Target targets[kWindowsAtOnce];
    float* documents[kWindowsAtOnce];
    for (size_t number = first; number < stop; ++number) {
      targets[number - first] = target(number);
      documents[number - first] = batch_.weights.documents.row(batch_.windows[number].run);
    }
    predictor_.train_each(documents, stop - first, targets);
  }

  [[nodiscard]] Target target(size_t number) const {
    return {.word = batch_.words[batch_.windows[number].centre],
            .negatives = batch_.negatives.words + (number * batch_.negatives.stride)};
  }

  void prefetch_outputs(size_t number) const {
    const Matrix output = batch_.weights.output;
    const Negatives& negatives = batch_.negatives;
    prefetch_row<!frozen>(output.row(batch_.words[batch_.windows[number].centre + kLookAhead]), output.width);
    const uint32_t* coming = negatives.words + ((number + kLookAhead) * negatives.stride);
    if (negatives.reused_late) {
      for (size_t j = 0; j < negatives.count; ++j)
        prefetch_row<!frozen>(output.row(coming[negatives.offsets[j]]), output.width);
    } else {
      for (size_t i = 0; i < negatives.stride; ++i)
        prefetch_row<!frozen>(output.row(coming[negatives.fresh + i]), output.width);
    }
  }

  const WindowBatch& batch_;
  Predictor<frozen> predictor_;
  Rows rows_;
};

Loss train_windows(const WindowBatch& batch) {
  if (batch.frozen) return BatchTrainer<true, PlainRows<true>>(batch).run();
  if (batch.weights.subwords.ends != nullptr) return BatchTrainer<false, ComposedRows>(batch).run();
  return BatchTrainer<false, PlainRows<false>>(batch).run();
}

}  // namespace
}  // namespace skipvec::simd

// The models that learn from windows, each a short loop over the shared update.
#pragma once

#include "simd/input_rows.h"
#include "simd/predictor.h"

namespace skipvec::simd {
namespace {

// The position of the window's context word number i.
size_t context_position(Window window, size_t i) { return window.first + i + (window.first + i >= window.centre); }
size_t context_size(Window window) { return window.last - window.first - 1; }

template <class Rows>
void skip_gram(Predictor<false>& predictor, const Rows& rows, Window window) {
  for (size_t first = 0; first < context_size(window); first += kMostInputs) {
    float* inputs[kMostInputs];
    for (size_t i = 0; i < kMostInputs; ++i) {
      inputs[i] = rows.row(smaller<size_t>(context_position(window, first + i), window.last - 1));
    }
    predictor.train(inputs, smaller(kMostInputs, context_size(window) - first));
  }
}

Loss train_windows(const WindowBatch& batch) {
  const Matrix output = batch.weights.output;
  const Negatives negatives = batch.negatives;
  const float rate_step = (batch.last_rate - batch.first_rate) / static_cast<float>(batch.window_count);
  Predictor<false> predictor(output, negatives, batch.scratch);
  PlainRows rows(batch);
  for (size_t number = 0; number < batch.window_count; ++number) {
    const Window window = batch.windows[number];
    prefetch_row(output.row(batch.words[window.centre + kLookAhead]), output.width);
    const uint32_t* coming = negatives.words + ((number + kLookAhead) * negatives.stride) + negatives.fresh;
    for (size_t i = 0; i < negatives.stride; ++i) prefetch_row(output.row(coming[i]), output.width);
    rows.move_to(window.centre);
    predictor.aim(batch.words[window.centre], number, batch.first_rate + (rate_step * static_cast<float>(number)));
    skip_gram(predictor, rows, window);
  }
  rows.finish();
  return predictor.loss();
}

}  // namespace
}  // namespace skipvec::simd

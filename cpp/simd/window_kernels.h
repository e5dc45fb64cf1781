// The models that learn from windows, each a short loop over the shared update.
#pragma once

#include "simd/input_rows.h"
#include "simd/predictor.h"

namespace skipvec::simd {
namespace {

// The position of the window's context word number i.
size_t context_position(Window window, size_t i) { return window.first + i + (window.first + i >= window.centre); }
size_t context_size(Window window) { return window.last - window.first - 1; }

template <class Learner, class Rows>
void predict_from_each(Learner& predictor, const Rows& rows, Window window) {
  for (size_t first = 0; first < context_size(window); first += kMostInputs) {
    float* inputs[kMostInputs];
    for (size_t i = 0; i < kMostInputs; ++i) {
      inputs[i] = rows.row(smaller<size_t>(context_position(window, first + i), window.last - 1));
    }
    predictor.train(inputs, smaller(kMostInputs, context_size(window) - first));
  }
}

// `document` is null, or one more row in the mean.
template <bool frozen, class Rows>
void predict_from_mean(Predictor<frozen>& predictor, const Rows& rows, Window window, float* document,
                       const WindowBatch& batch) {
  const size_t with_document = document == nullptr ? 0 : 1;
  const size_t count = context_size(window) + with_document;
  if (count == 0) return;
  const auto row = [&](size_t i) {
    return i < with_document ? document : rows.row(context_position(window, i - with_document));
  };
  const size_t width = batch.weights.output.width;
  float* mean = batch.scratch + width;
  average_rows(row, count, width, mean, mean + width);
  predictor.train(&mean, 1);
  spread_change(row, frozen ? with_document : count, width, mean, mean + width);
}

template <bool frozen, class Rows>
void train_window(Predictor<frozen>& predictor, const Rows& rows, Window window, const WindowBatch& batch) {
  const Matrix documents = batch.weights.documents;
  float* document = documents.data == nullptr ? nullptr : documents.row(window.run);
  switch (batch.objective) {
    case Objective::kCbow:
    case Objective::kDm:
      predict_from_mean(predictor, rows, window, document, batch);
      break;
    case Objective::kSkipGram:
      predict_from_each(predictor, rows, window);
      break;
    case Objective::kDbowWords:
      if constexpr (!frozen) predict_from_each(predictor, rows, window);
      [[fallthrough]];
    case Objective::kDbow:
      predictor.train(&document, 1);
  }
}

template <bool frozen, class Rows>
Loss train_batch(const WindowBatch& batch) {
  const Matrix output = batch.weights.output;
  const Negatives negatives = batch.negatives;
  const float rate_step = (batch.last_rate - batch.first_rate) / static_cast<float>(batch.window_count);
  const bool reads_words = batch.objective != Objective::kDbow;
  Predictor<frozen> predictor(output, negatives, batch.scratch);
  Rows rows(batch);
  for (size_t number = 0; number < batch.window_count; ++number) {
    const Window window = batch.windows[number];
    prefetch_row(output.row(batch.words[window.centre + kLookAhead]), output.width);
    const uint32_t* coming = negatives.words + ((number + kLookAhead) * negatives.stride) + negatives.fresh;
    for (size_t i = 0; i < negatives.stride; ++i) prefetch_row(output.row(coming[i]), output.width);
    if (reads_words) rows.move_to(window.centre);
    predictor.aim(batch.words[window.centre], number, batch.first_rate + (rate_step * static_cast<float>(number)));
    train_window(predictor, rows, window, batch);
  }
  rows.finish();
  return predictor.loss();
}

Loss train_windows(const WindowBatch& batch) {
  if (batch.frozen) return train_batch<true, PlainRows>(batch);
  if (batch.weights.subwords.ends != nullptr) return train_batch<false, ComposedRows>(batch);
  return train_batch<false, PlainRows>(batch);
}

}  // namespace
}  // namespace skipvec::simd

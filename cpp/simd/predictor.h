// The negative-sampling update that all word2vec-style models share.
//
// The training race: without a seed, threads read and write rows of the shared weights here, in row_means.h and in
// racing_kernels.h, without locks ("Hogwild"). An update lost now and then is noise far below that of SGD, and locks
// would cost more than the work.
#pragma once

#include "simd/train_types.h"
#include "simd/vector.h"

namespace skipvec::simd {
namespace {

// Rows updated together. With their deltas, the outputs fill the 16 registers of the narrowest sets. More inputs would
// sum more stale gradients into one step.
constexpr size_t kOutputs = 6;
constexpr size_t kMostInputs = 10;
constexpr size_t kScoreSlots = 8;  // kOutputs, rounded up so that inputs line up with vectors

// e^-x for x in [0, 30], with a relative error under 3e-7.
Floats exp_of_negative(Floats x) {
  constexpr float kRoundingShift = 0x1.8p23F;  // adding it leaves the nearest integer in the low bits
  const Floats shifted = (x * -1.44269504F) + kRoundingShift;
  const Floats r = ((kRoundingShift - shifted) * 0.693147181F) - x;
  const Floats r2 = r * r;
  const Floats series =
      (1.0F + (r * 0.9999997F)) + (r2 * ((0.4999915F + (r * 0.16667636F)) + (r2 * (0.04189793F + (r * 0.008290315F)))));
  return bits_as<Floats>(bits_as<Uints>(series) + (bits_as<Uints>(shifted) << 23));
}

// Sums ln(1 + e^-margin) = max(0, -margin) + ln(1 + e^-|margin|). The second terms are kept as one running product.
class LossSum {
 public:
  void add(Floats hinge, Floats factor) {
    hinge_ += hinge;
    product_ *= factor;
  }

  // Must be called at least once in 100 calls of add(), or the product may overflow.
  void rescale() {
    const auto bits = bits_as<Uints>(product_);
    doublings_ += (bits >> 23) - 127;
    product_ = bits_as<Floats>((bits & 0x007FFFFF) | 0x3F800000);
  }

  [[nodiscard]] double total() const {
    double sum = 0;
    for (size_t lane = 0; lane < kLanes; ++lane) {
      sum += hinge_[lane] + __builtin_log(product_[lane]) + (0.6931471805599453 * doublings_[lane]);
    }
    return sum;
  }

 private:
  Floats hinge_{};
  Floats product_ = splat(1);
  Uints doublings_{};
};

// Adds the lanes of inputs[i] . outputs[j] to sums[i * kScoreSlots + j], for one or two inputs.
template <size_t input_count>
[[gnu::always_inline]] inline void add_products(float* const* inputs, float* const* outputs, size_t width,
                                                Floats* sums) {
  for (size_t column = 0; column < width; column += kLanes) {
    Floats input[input_count];
    for (size_t i = 0; i < input_count; ++i) input[i] = load_floats(inputs[i] + column);
    for (size_t j = 0; j < kOutputs; ++j) {
      const Floats output = in_register(load_floats(outputs[j] + column));
      for (size_t i = 0; i < input_count; ++i) sums[(i * kScoreSlots) + j] += input[i] * output;
    }
  }
}

template <size_t input_count>
[[gnu::always_inline]] inline void store_scores(const Floats* sums, float* scores) {
#pragma GCC unroll 4
  for (size_t slot = 0; slot < input_count * kScoreSlots; slot += kLanes)
    store_floats(scores + slot, sum_each(sums + slot));
}

template <size_t input_count>
[[gnu::always_inline]] inline void score(float* const* inputs, float* const* outputs, size_t width, float* scores) {
  Floats sums[2 * kScoreSlots] = {};
  add_products<input_count>(inputs, outputs, width, sums);
  store_scores<input_count>(sums, scores);
}

// One pass over the rows, a strip of columns at a time. Deltas are added to what memory holds by then, so that a row
// which appears twice gets both updates.
template <size_t input_count, bool frozen>
[[gnu::always_inline]] inline void update(float* const* inputs, float* const* outputs, size_t width,
                                          const float* steps) {
  for (size_t column = 0; column < width; column += kLanes) {
    Floats output[kOutputs];
    Floats delta[kOutputs];
    for (size_t j = 0; j < kOutputs; ++j) output[j] = load_floats(outputs[j] + column);
#pragma GCC unroll 10
    for (size_t i = 0; i < input_count; ++i) {
      const Floats input = load_floats(inputs[i] + column);
      Floats updated = input;
      for (size_t j = 0; j < kOutputs; ++j) {
        const Floats step = splat(steps[(i * kScoreSlots) + j]);
        updated += step * output[j];
        delta[j] = i == 0 ? step * input : delta[j] + (step * input);
      }
      store_floats(inputs[i] + column, updated);
    }
    if constexpr (!frozen) {
      for (size_t j = 0; j < kOutputs; ++j)
        store_floats(outputs[j] + column, load_floats(outputs[j] + column) + delta[j]);
    }
  }
}

// A word to tell from its negatives.
struct Target {
  float* row;
  float* const* negatives;
};

// Trains input rows to predict targets. `frozen` leaves the output rows unchanged.
template <bool frozen>
class Predictor {
 public:
  // `zero_row` fills the unused places in a group of outputs.
  Predictor(size_t width, Negatives negatives, float* zero_row)
      : width_(width), negatives_(negatives), zero_row_(zero_row) {}

  void set_rate(float rate) { rate_ = rate; }

  // Up to kMostInputs rows that all have the same target.
  void train_together(float* const* inputs, size_t count, Target target) {
    predictions_ += count;
    for (size_t first = 0; first <= negatives_.count; first += kOutputs) {
      float* outputs[kOutputs];
      const Labels labels = choose_outputs(target, first, outputs);
      train_group_of<kMostInputs>(inputs, count, outputs, labels);
    }
  }

  // Up to kWindowsAtOnce rows with a target each. One alone would be a long chain of dependent steps.
  void train_each(float* const* inputs, size_t count, const Target* targets) {
    predictions_ += count;
    for (size_t first = 0; first <= negatives_.count; first += kOutputs) {
      float* outputs[kWindowsAtOnce][kOutputs];
      alignas(64) float steps[kWindowsAtOnce * kScoreSlots] = {};
      Labels labels{};
      for (size_t i = 0; i < count; ++i) {
        const Labels own = choose_outputs(targets[i], first, outputs[i]);
        labels.used |= own.used << (i * kScoreSlots);
        labels.positive |= own.positive << (i * kScoreSlots);
      }
      for (size_t i = 0; i < count; i += 2) {
        Floats sums[2 * kScoreSlots] = {};
        add_products<1>(inputs + i, outputs[i], width_, sums);
        if (i + 1 < count) add_products<1>(inputs + i + 1, outputs[i + 1], width_, sums + kScoreSlots);
        store_scores<2>(sums, steps + (i * kScoreSlots));
      }
      scores_to_steps<kWindowsAtOnce, kWindowsAtOnce * kScoreSlots>(steps, labels);
      for (size_t i = 0; i < count; ++i) update<1, frozen>(inputs + i, outputs[i], width_, steps + (i * kScoreSlots));
    }
  }

  [[nodiscard]] Loss loss() const { return {.total = loss_.total(), .predictions = predictions_}; }

 private:
  // One bit for each score slot.
  struct Labels {
    uint32_t used;
    uint32_t positive;
  };

  // Output 0 is the target, and the negatives follow. A negative that equals the target is left out.
  Labels choose_outputs(Target target, size_t first, float** outputs) const {
    Labels labels{.used = 0, .positive = first == 0};
    for (size_t j = 0; j < kOutputs; ++j) {
      const size_t number = first + j;
      const bool is_negative = number > 0 && number <= negatives_.count;
      float* row = is_negative ? target.negatives[negatives_.offsets[number - 1]] : target.row;
      const bool in_use = number == 0 || row != target.row;
      outputs[j] = in_use ? row : zero_row_;
      labels.used |= static_cast<uint32_t>(in_use) << j;
    }
    return labels;
  }

  // Each count has its own unrolled code: loops this short would end in a mispredicted branch.
  template <size_t most>
  [[gnu::always_inline]] void train_group_of(float* const* inputs, size_t count, float* const* outputs, Labels labels) {
    if (count == most) {
      train_group<most>(inputs, outputs, labels);
    } else if constexpr (most > 1) {
      train_group_of<most - 1>(inputs, count, outputs, labels);
    }
  }

  template <size_t count>
  [[gnu::noinline]] void train_group(float* const* inputs, float* const* outputs, Labels labels) {
    alignas(64) float steps[kMostInputs * kScoreSlots];
    for (size_t i = 0; i + 2 <= count; i += 2) score<2>(inputs + i, outputs, width_, steps + (i * kScoreSlots));
    if constexpr (count % 2 == 1) score<1>(inputs + count - 1, outputs, width_, steps + ((count - 1) * kScoreSlots));
    scores_to_steps<count, kScoreSlots>(steps, labels);
    update<count, frozen>(inputs, outputs, width_, steps);
  }

  // Replaces each score by rate * (label - sigmoid(score)), and adds up the loss. The labels repeat every `period`
  // slots.
  template <size_t count, uint32_t period>
  [[gnu::always_inline]] void scores_to_steps(float* scores, Labels labels) {
    LossSum loss = loss_;
#pragma GCC unroll 5
    for (uint32_t first = 0; first < count * kScoreSlots; first += kLanes) {
      const Uints slot = lane_numbers(EachLane{}) + first;
      const Uints slot_bit = (Uints{} + 1) << (slot % period);
      const Ints in_use = ((slot_bit & labels.used) != 0) & (slot < uint32_t{count * kScoreSlots});
      const Floats sign = (slot_bit & labels.positive) != 0 ? splat(1) : splat(-1);
      const Floats margin = load_floats(scores + first) * sign;
      const Floats size = margin < 0 ? -margin : margin;
      const Floats decay = in_use ? exp_of_negative(size < 30 ? size : splat(30)) : Floats{};
      const Floats wrong = (margin < 0 ? splat(1) : decay) / (1.0F + decay);  // unused slots score 0
      store_floats(scores + first, wrong * (sign * rate_));
      loss.add((size - margin) * 0.5F, 1.0F + decay);
    }
    loss.rescale();
    loss_ = loss;
  }

  size_t width_;
  Negatives negatives_;
  float* zero_row_;
  float rate_ = 0;
  uint64_t predictions_ = 0;
  LossSum loss_;
};

}  // namespace
}  // namespace skipvec::simd

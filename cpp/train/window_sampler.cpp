#include "train/window_sampler.h"

#include <algorithm>
#include <bit>

#include "simd/kernels.h"

namespace skipvec {
namespace {

// Each word drawn as a negative serves this many windows while its row is in the cache. Unless the window is very wide,
// they lie too far apart to share context words, so an input still meets independent draws.
constexpr uint32_t kUsesOfANegative = 5;
constexpr uint32_t kLongestLag = 32;
constexpr uint32_t kLagBetweenDocuments = 128;  // a document is an input too, and a block of it is seldom longer
constexpr size_t kMostOwnRows = 4096;

// Without contexts the order of windows is free, and mixing a batch's documents lets negatives be reused soon.
bool shuffles(const WindowModel& model) { return model.objective == simd::Objective::kDbow && !model.frozen; }

}  // namespace

WindowSampler::WindowSampler(const WindowModel& model)
    : model_(model),
      ring_size_(std::bit_ceil((size_t{2} * model.window) + simd::kWindowsAtOnce)),
      // Late updates are stable while prompt ones outweigh them, so own rows get under half of the kept words.
      own_uses_(model.weights.subwords.ends == nullptr ? 0 : std::min(kMostOwnRows, model.distribution->first_half()),
                0),
      row_lists_(simd::kWindowsAtOnce * ((2 * model.window) + 1)),
      scratch_(
          (simd::kScratchRows + (model.weights.subwords.ends == nullptr ? 0 : 2 * (ring_size_ + own_uses_.size()))) *
              model.weights.output.width,
          0) {
  // In inference all windows have the one document for input, so none may share a negative.
  const uint32_t uses = model.frozen ? 1 : std::min(model.negative, kUsesOfANegative);
  const uint32_t stride = (model.negative + uses - 1) / uses;
  const bool reused_late = model.weights.documents.data != nullptr && !shuffles(model);
  const uint32_t lag = (reused_late ? kLagBetweenDocuments : std::min((2 * model.window) + 1, kLongestLag)) * stride;
  for (uint32_t j = 0; j < model.negative; ++j) negative_offsets_.push_back((j % uses * lag) + (j / uses));
  negatives_.offsets = negative_offsets_.data();
  negatives_.reused_late = reused_late;
  negatives_.count = model.negative;
  negatives_.stride = stride;
  negatives_.fresh = size_t{uses - 1} * lag;
}

void WindowSampler::add(Runs corpus, Range range, uint64_t seed) {
  for (; range.begin < range.end; ++range.run) {
    const size_t stop = std::min(range.end, corpus.end(range.run));
    add_within_run(corpus, {.run = range.run, .begin = range.begin, .end = stop}, seed);
    range.begin = stop;
  }
}

void WindowSampler::add_within_run(Runs corpus, Range range, uint64_t seed) {
  const auto [run, begin, end] = range;
  const WordDistribution& distribution = *model_.distribution;
  const uint32_t window = model_.window;
  uint32_t* reaches = at_least(reaches_, end - begin);
  uint32_t* kept_words = at_least(kept_words_, end - begin);
  uint32_t* kept_reaches = at_least(kept_reaches_, end - begin);
  // Two loops, so that the look-ups of the first overlap instead of waiting for the addresses of the second.
  for (size_t position = begin; position < end; ++position) {
    const uint64_t bits = random_at(seed, position);
    reaches[position - begin] = (1 + scale_down(bits >> 32, window)) * distribution.keeps(corpus.ids[position], bits);
  }
  uint32_t centres = 0;
  for (size_t i = 0; i < end - begin; ++i) {
    kept_words[centres] = corpus.ids[begin + i];
    kept_reaches[centres] = reaches[i];
    centres += reaches[i] != 0;
  }
  if (centres == 0) return;

  const auto add_if_kept = [&](size_t position) {
    if (distribution.keeps(corpus.ids[position], random_at(seed, position))) words_.push_back(corpus.ids[position]);
  };
  const uint32_t first = words_.size();
  for (size_t position = begin; position > corpus.start(run) && words_.size() < first + window;)
    add_if_kept(--position);
  std::reverse(words_.begin() + first, words_.end());
  const uint32_t first_centre = words_.size();
  words_.resize(first_centre + centres);
  std::copy_n(kept_words, centres, &words_[first_centre]);
  for (size_t position = end; position < corpus.end(run) && words_.size() < first_centre + centres + window;) {
    add_if_kept(position++);
  }
  const uint32_t last = words_.size();

  windows_.resize(windows_.size() + centres);
  simd::Window* windows = &windows_[windows_.size() - centres];
  for (uint32_t i = 0; i < centres; ++i) {
    const uint32_t centre = first_centre + i;
    windows[i] = {.centre = centre,
                  .first = centre - std::min(kept_reaches[i], centre - first),
                  .last = std::min(centre + kept_reaches[i] + 1, last),
                  .run = static_cast<uint32_t>(run)};
  }
}

simd::Loss WindowSampler::train(double first_rate, double last_rate, uint64_t seed) {
  return windows_.empty() ? simd::Loss{} : run_batch(first_rate, last_rate, seed, false);
}

void WindowSampler::finish() { run_batch(0, 0, 0, true); }

void WindowSampler::shuffle_centres(Random& random) {
  for (uint32_t i = 0; i < windows_.size(); ++i) {
    words_[i] = words_[windows_[i].centre];
    windows_[i] = {.centre = i, .first = i, .last = i + 1, .run = windows_[i].run};
    const uint32_t other = random.below(i + 1);
    std::swap(words_[i], words_[other]);
    std::swap(windows_[i].run, windows_[other].run);
  }
}

simd::Loss WindowSampler::run_batch(double first_rate, double last_rate, uint64_t seed, bool give_back) {
  negative_words_.resize(((windows_.size() + simd::kLookAhead) * negatives_.stride) + negatives_.fresh);
  Random random(seed);
  for (uint32_t& word : negative_words_) word = model_.distribution->draw(random.next());
  negatives_.words = negative_words_.data();
  if (shuffles(model_)) shuffle_centres(random);
  const size_t word_count = words_.size();
  words_.resize(word_count + simd::kLookAhead, 0);

  const simd::Loss loss = simd::kernels().train_windows(
      {.objective = model_.objective,
       .frozen = model_.frozen,
       .weights = model_.weights,
       .words = words_.data(),
       .word_count = word_count,
       .windows = windows_.data(),
       .window_count = windows_.size(),
       .reach = model_.window,
       .negatives = negatives_,
       .first_rate = static_cast<float>(first_rate),
       .last_rate = static_cast<float>(last_rate),
       .ring_size = ring_size_,
       .own_rows = {.words = own_uses_.size(), .uses = own_uses_.data(), .give_back = give_back},
       .row_lists = row_lists_.data(),
       .scratch = scratch_.data()});
  words_.clear();
  windows_.clear();
  return loss;
}

}  // namespace skipvec

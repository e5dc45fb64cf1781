#include "train/window_sampler.h"

#include <algorithm>

#include "simd/kernels.h"

namespace skipvec {
namespace {

// Each word drawn as a negative serves this many windows while its row is in the cache. Unless the window is very wide,
// they lie too far apart to share context words, so an input still meets independent draws.
constexpr uint32_t kUsesOfANegative = 5;
constexpr uint32_t kLongestLag = 32;
constexpr uint32_t kLagBetweenDocuments = 128;  // a document is an input too, and a block of it is seldom longer
constexpr uint32_t kFurthestReach = 1U << 30;

// Without contexts the order of windows is free, and mixing a batch's documents lets negatives be reused soon.
bool shuffles(const WindowModel& model) { return model.objective == simd::Objective::kDbow && !model.frozen; }

uint32_t widest_reach(const WindowModel& model) {
  if (model.window != kWholeRun) return model.window;
  return model.objective == simd::Objective::kDbow ? 1 : kFurthestReach;  // it uses no context
}

}  // namespace

void find_rows(Matrix weights, std::span<const uint32_t> rows, Buffer<float*>& addresses) {
  addresses.resize(rows.size());
  std::ranges::transform(rows, addresses.begin(), [weights](uint32_t row) { return weights.row(row); });
}

WindowSampler::WindowSampler(const WindowModel& model)
    : model_(model), scratch_(simd::kScratchRows * model.width(), 0) {
  // In inference all windows have the one document for input, so none may share a negative.
  const uint32_t uses = model.frozen ? 1 : std::min(model.negative, kUsesOfANegative);
  const uint32_t stride = (model.negative + uses - 1) / uses;
  const bool reused_late = model.has_documents() && !shuffles(model);
  const uint32_t lag =
      (reused_late ? kLagBetweenDocuments : std::min((2 * widest_reach(model)) + 1, kLongestLag)) * stride;
  for (uint32_t j = 0; j < model.negative; ++j) negative_offsets_.push_back((j % uses * lag) + (j / uses));
  negatives_.reused_late = reused_late;
  negatives_.count = model.negative;
  negatives_.stride = stride;
  negatives_.fresh = size_t{uses - 1} * lag;
  fewest_negatives_ = uses == 1 ? 1 : uses * lag;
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
  const uint32_t widest = widest_reach(model_);
  const uint32_t narrowest = model_.window == kWholeRun ? widest : 1;
  uint32_t* reaches = at_least(reaches_, end - begin);
  for (size_t position = begin; position < end; ++position) {
    const uint64_t bits = random_at(seed, position);
    reaches[position - begin] =
        (narrowest + scale_down(bits >> 32, model_.window)) * distribution.keeps(corpus.ids[position], bits);
  }

  Buffer<uint32_t>& words = rows_[kInput];
  const auto add_if_kept = [&](size_t position) {
    if (distribution.keeps(corpus.ids[position], random_at(seed, position))) words.push_back(corpus.ids[position]);
  };
  const uint32_t first = words.size();
  for (size_t position = begin; position > corpus.start(run) && words.size() < first + widest;) add_if_kept(--position);
  std::reverse(words.begin() + first, words.end());

  // A loop of its own, so that the look-ups above overlap instead of waiting for the addresses here.
  const uint32_t first_centre = words.size();
  words.resize(first_centre + end - begin);
  uint32_t* kept_words = words.data() + first_centre;
  uint32_t* kept_reaches = at_least(kept_reaches_, end - begin);
  uint32_t centres = 0;
  for (size_t i = 0; i < end - begin; ++i) {
    kept_words[centres] = corpus.ids[begin + i];
    kept_reaches[centres] = reaches[i];
    centres += reaches[i] != 0;
  }
  words.resize(centres == 0 ? first : first_centre + centres);
  if (centres == 0) return;

  for (size_t position = end; position < corpus.end(run) && words.size() < first_centre + centres + widest;) {
    add_if_kept(position++);
  }
  const uint32_t last = words.size();
  reach_ = std::max<size_t>(reach_, std::min(widest, last - first));

  windows_.resize(windows_.size() + centres);
  simd::Window* windows = &windows_[windows_.size() - centres];
  for (uint32_t i = 0; i < centres; ++i) {
    const uint32_t centre = first_centre + i;
    windows[i] = {.centre = centre,
                  .first = centre - std::min(kept_reaches[i], centre - first),
                  .last = std::min(centre + kept_reaches[i] + 1, last)};
  }
  if (model_.has_documents()) add_documents(run, centres, random_at(~seed, begin));
}

void WindowSampler::add_documents(size_t run, size_t windows, uint64_t seed) {
  Buffer<uint32_t>& documents = rows_[kDocuments];
  if (model_.tags.empty()) {
    documents.insert(documents.end(), windows, run);
    return;
  }
  const std::span tags = model_.tags.of(run);
  Random random(seed);
  for (size_t i = 0; i < windows; ++i) documents.push_back(tags[random.below(tags.size())]);
}

void WindowSampler::close(uint64_t seed) {
  if (windows_.empty()) return;
  const size_t count = windows_.size();
  Buffer<uint32_t>& outputs = rows_[kOutput];
  outputs.resize(count + std::max(count * negatives_.stride, fewest_negatives_));
  for (size_t i = 0; i < count; ++i) outputs[i] = rows_[kInput][windows_[i].centre];
  Random random(seed);
  model_.distribution->draw(std::span(outputs).subspan(count), random);
  if (shuffles(model_)) shuffle_centres(random);
}

void WindowSampler::shuffle_centres(Random& random) {
  rows_[kInput].clear();
  for (uint32_t i = 0; i < windows_.size(); ++i) {
    windows_[i] = {.centre = i, .first = i, .last = i + 1};
    const uint32_t other = random.below(i + 1);
    std::swap(rows_[kOutput][i], rows_[kOutput][other]);
    std::swap(rows_[kDocuments][i], rows_[kDocuments][other]);
  }
}

simd::Loss WindowSampler::train(RowAddresses& addresses, Rates rates, const simd::Composition* composition) {
  if (windows_.empty()) return {};
  // The negatives form a ring: the last windows share theirs with the first.
  Buffer<float*>& outputs = addresses[kOutput];
  const size_t drawn = outputs.size();
  outputs.resize(drawn + negatives_.fresh + (simd::kLookAhead * negatives_.stride));
  for (size_t i = drawn; i < outputs.size(); ++i) outputs[i] = outputs[i - drawn + windows_.size()];
  addresses[kInput].resize(addresses[kInput].size() + simd::kLookAhead, nullptr);
  negatives_.rows = outputs.data() + windows_.size();
  negatives_.offsets = negative_offsets_.data();

  const size_t step = simd::kernels().vector_bytes / sizeof(float);
  const simd::Loss loss = simd::kernels().train_windows(
      {.objective = model_.objective,
       .frozen = model_.frozen,
       .width = (model_.dim + step - 1) / step * step,
       .words = addresses[kInput].data(),
       .word_count = rows_[kInput].size(),
       .composition = composition,
       .windows = windows_.data(),
       .targets = outputs.data(),
       .documents = addresses[kDocuments].data(),
       .window_count = windows_.size(),
       .reach = reach_,
       .negatives = negatives_,
       .first_rate = static_cast<float>(rates.first),
       .last_rate = static_cast<float>(rates.last),
       .row_lists = at_least(row_lists_, simd::kWindowsAtOnce * ((2 * reach_) + simd::kLookAhead)),
       .scratch = scratch_.data()});
  for (Buffer<uint32_t>& rows : rows_) rows.clear();
  windows_.clear();
  reach_ = 0;
  return loss;
}

}  // namespace skipvec

// Training on threads that share the weights without locks.
#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>
#include <vector>

#include "simd/kernels.h"
#include "train/epoch.h"
#include "train/own_rows.h"
#include "train/window_training.h"

namespace skipvec {
namespace {

constexpr size_t kBatchWindows = 4096;
constexpr size_t kBatchWindowsWithCopies = 1024;  // they are settled between batches
constexpr size_t kMostOwnRows = 4096;
constexpr size_t kWordsForAnOwnRow = 1024;  // in a thread's share of an epoch
constexpr float kLargestPullWithCopies = 0.33F;

// A thread sees changes to a copied row late. That cost no quality with two threads and a small pull, but did with
// more.
size_t own_rows_for(const WindowModel& model, const Epoch& epoch, unsigned threads) {
  if (threads != 2 || epoch.pull(0) > kLargestPullWithCopies) return 0;
  return std::min({kMostOwnRows, epoch.words() / threads / kWordsForAnOwnRow, model.distribution->size()});
}

// Where one thread's composed words live: frequent ones in places of their own, and the others in a ring.
class OwnWords {
 public:
  explicit OwnWords(const WindowModel& model)
      : subwords_(model.subword_rows()), uses_(model.kept_words(), 0), kept_(uses_.size() * 2 * model.width()) {}

  simd::Composition find(const WindowSampler& sampler, Buffer<float*>& addresses) {
    const std::span words = sampler.rows(kInput);
    const size_t ring_size = std::bit_ceil((2 * sampler.reach()) + simd::kWindowsAtOnce);
    const size_t step = 2 * subwords_.input.width;
    float* const starts[]{at_least(ring_, ring_size * step), kept_.data()};
    addresses.resize(words.size());
    for (size_t position = 0; position < words.size(); ++position) {
      const size_t places[]{position & (ring_size - 1), words[position]};
      const bool is_kept = words[position] < uses_.size();
      addresses[position] = starts[is_kept] + (places[is_kept] * step);
    }
    return {.subwords = subwords_, .words = words.data(), .kept_words = uses_.size(), .uses = uses_.data()};
  }

  void settle_all() {
    for (size_t word = 0; word < uses_.size(); ++word) {
      if (uses_[word] != 0) simd::kernels().write_back(subwords_, word, &kept_[word * 2 * subwords_.input.width]);
    }
  }

 private:
  simd::Subwords subwords_;
  std::vector<uint8_t> uses_;
  Buffer<float> kept_;
  Buffer<float> ring_;
};

simd::Loss race(const WindowModel& model, const Epoch& epoch, size_t own_rows, Tasks& batches) {
  const bool has_plain_words = model.subwords.empty() && model.objective != simd::Objective::kDbow;
  ByLayer<OwnRows> layers{OwnRows(model.weights[kInput], has_plain_words ? own_rows : 0),
                          OwnRows(model.weights[kOutput], own_rows), OwnRows(model.weights[kDocuments], 0)};
  std::optional<OwnWords> words;
  if (!model.subwords.empty()) words.emplace(model);
  WindowSampler sampler(model);
  RowAddresses addresses;
  simd::Loss loss;
  for (uint64_t batch = 0; batches.take(batch);) {
    epoch.sample(batch, sampler);
    for (const Layer layer : kLayers) layers[layer].find(sampler.rows(layer), addresses[layer]);
    const simd::Composition composition = words ? words->find(sampler, addresses[kInput]) : simd::Composition{};
    loss = loss + sampler.train(addresses, epoch.rates(batch, batch + 1), words ? &composition : nullptr);
    for (OwnRows& rows : layers) rows.settle(epoch.pull(batch));
  }
  for (OwnRows& rows : layers) rows.settle_all(epoch.pull(epoch.batches()));
  if (words) words->settle_all();
  return loss;
}

}  // namespace

simd::Loss race_epoch(const WindowModel& model, Runs corpus, Rates rates, uint64_t seed, const ThreadTeam& team) {
  Epoch epoch(model, corpus, rates, seed, kBatchWindows);
  const size_t own_rows = own_rows_for(model, epoch, team.threads);
  if (own_rows > 0) epoch = Epoch(model, corpus, rates, seed, kBatchWindowsWithCopies);
  std::vector<simd::Loss> losses(team.threads);
  team.run(epoch.batches(),
           [&](Tasks& batches, unsigned thread) { losses[thread] = race(model, epoch, own_rows, batches); });
  return std::accumulate(losses.begin(), losses.end(), simd::Loss{});
}

}  // namespace skipvec

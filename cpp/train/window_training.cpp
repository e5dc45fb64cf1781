#include "train/window_training.h"

#include <algorithm>
#include <vector>

namespace skipvec {
namespace {

constexpr size_t kBlockWords = 128;

// Blocks start with a run where one starts nearby, so that few windows need words from another block.
size_t block_start(Runs corpus, size_t block) {
  const size_t position = block * kBlockWords;
  if (position >= corpus.ids.size()) return corpus.ids.size();
  const size_t run_start = corpus.start(corpus.run_at(position));
  return position - run_start < kBlockWords ? run_start : position;
}

// Enough to make the cost of starting a batch small, and few enough that Ctrl-C is prompt.
size_t blocks_per_batch(const WindowModel& model) {
  const size_t work_per_word = size_t{model.window} * (model.negative + 1) * model.weights.output.width;
  return std::clamp<size_t>((size_t{1} << 20) / work_per_word, 1, 32);
}

}  // namespace

simd::Loss train_epoch(const WindowModel& model, Runs corpus, Rates rates, uint64_t seed, const Crew& crew) {
  const size_t blocks = (corpus.ids.size() + kBlockWords - 1) / kBlockWords;
  const size_t batch_blocks = blocks_per_batch(model);
  const Permutation order(blocks, random_at(seed, 0));
  const uint64_t word_seed = random_at(seed, 1);
  const uint64_t negative_seed = random_at(seed, 2);
  const auto rate_at = [&](size_t turn) { return rates.at(static_cast<double>(turn) / static_cast<double>(blocks)); };

  std::vector<simd::Loss> losses(crew.threads);
  crew.run((blocks + batch_blocks - 1) / batch_blocks, [&](Tasks& tasks, unsigned thread) {
    WindowSampler sampler(model);
    for (uint64_t batch = 0; tasks.take(batch);) {
      const size_t first = batch * batch_blocks;
      const size_t last = std::min(first + batch_blocks, blocks);
      for (size_t turn = first; turn < last; ++turn) {
        const size_t block = order[turn];
        sampler.add(corpus, block_start(corpus, block), block_start(corpus, block + 1), word_seed);
      }
      const simd::Loss loss = sampler.train(rate_at(first), rate_at(last), random_at(negative_seed, batch));
      losses[thread].total += loss.total;
      losses[thread].predictions += loss.predictions;
    }
  });

  simd::Loss sum;
  for (const simd::Loss& loss : losses) {
    sum.total += loss.total;
    sum.predictions += loss.predictions;
  }
  return sum;
}

}  // namespace skipvec

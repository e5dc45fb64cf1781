// Turns ranges of a corpus into batches of windows and negatives, and trains on them. One for each thread.
#pragma once

#include "simd/train_types.h"
#include "text/encoded.h"
#include "train/word_distribution.h"

namespace skipvec {

struct WindowModel {
  simd::Objective objective;
  simd::Weights weights;
  const WordDistribution* distribution;
  uint32_t window;
  uint32_t negative;
  bool frozen = false;  // only the documents learn
};

// Positions in a corpus, and the run that holds the first.
struct Range {
  size_t run;
  size_t begin;
  size_t end;
};

class WindowSampler {
 public:
  explicit WindowSampler(const WindowModel& model);

  // Adds the windows centred in the range; their contexts reach beyond. Whether a word is kept, and how wide its
  // window is, follow from the seed and its position, so neighbouring ranges agree on the words that they share.
  void add(Runs corpus, Range range, uint64_t seed);
  // Points the windows of run 0 at another document row.
  void set_documents(Matrix documents) { model_.weights.documents = documents; }
  // Trains on the windows added, at a rate that moves linearly, and forgets them.
  simd::Loss train(double first_rate, double last_rate, uint64_t seed);
  // Gives what this thread alone has learnt to the shared weights.
  void finish();

 private:
  simd::Loss run_batch(double first_rate, double last_rate, uint64_t seed, bool give_back);
  void shuffle_centres(Random& random);
  void add_within_run(Runs corpus, Range range, uint64_t seed);

  WindowModel model_;
  Buffer<uint32_t> words_;
  Buffer<simd::Window> windows_;
  Buffer<uint32_t> reaches_;  // for each position of a range, the reach of its window, or 0 if its word is dropped
  Buffer<uint32_t> kept_words_;
  Buffer<uint32_t> kept_reaches_;
  Buffer<uint32_t> negative_words_;
  Buffer<uint32_t> negative_offsets_;
  simd::Negatives negatives_{};
  size_t ring_size_;
  std::vector<uint8_t> own_uses_;
  Buffer<float*> row_lists_;
  Buffer<float> scratch_;
};

}  // namespace skipvec

// What training derives from word counts: which occurrences to keep, and how to draw negatives.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "base/buffer.h"
#include "base/random.h"

namespace skipvec {

class WordDistribution {
 public:
  // A word of frequency f is kept with probability sqrt(t / f) + t / f, where t is `subsample`; t = 0 keeps all.
  // Negatives are drawn in proportion to count ^ negative_power.
  WordDistribution(std::span<const int64_t> counts, double subsample, double negative_power);

  [[nodiscard]] size_t size() const { return aliases_.size(); }
  // How many of the first words together make up at most half of the occurrences kept.
  [[nodiscard]] size_t first_half() const { return first_half_; }
  [[nodiscard]] bool keeps(uint32_t word, uint32_t random_bits) const {
    return random_bits <= keep_up_to_[std::min<size_t>(word, keep_up_to_.size() - 1)];
  }

  [[nodiscard]] uint32_t draw(uint64_t random_bits) const {
    const uint32_t word = scale_down(random_bits >> 32, aliases_.size());
    const Alias alias = aliases_[word];
    const uint32_t stays = static_cast<uint32_t>(random_bits) < alias.stay_below;
    return alias.other + (stays * (word - alias.other));  // a branch here would be mispredicted half the time
  }

 private:
  // One column of Walker's alias table.
  struct Alias {
    uint32_t stay_below;
    uint32_t other;
  };

  Buffer<uint32_t> keep_up_to_;  // the last entry stands for all later words, which keeps the table in the cache
  Buffer<Alias> aliases_;
  size_t first_half_;
};

}  // namespace skipvec

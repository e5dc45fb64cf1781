// What training derives from word counts: which occurrences to keep, and how to draw negatives.
#pragma once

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

  [[nodiscard]] size_t size() const { return keep_up_to_.size(); }
  [[nodiscard]] bool keeps(uint32_t word, uint32_t random_bits) const { return random_bits <= keep_up_to_[word]; }

  [[nodiscard]] uint32_t draw(uint64_t random_bits) const {
    const uint32_t word = scale_down(random_bits >> 32, aliases_.size());
    const Alias alias = aliases_[word];
    return static_cast<uint32_t>(random_bits) < alias.stay_below ? word : alias.other;
  }

 private:
  // One column of Walker's alias table.
  struct Alias {
    uint32_t stay_below;
    uint32_t other;
  };

  Buffer<uint32_t> keep_up_to_;
  Buffer<Alias> aliases_;
};

}  // namespace skipvec

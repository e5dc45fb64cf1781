// Finds a test text's n-grams among the k-skip-n-grams of other text: two vector filters, then an exact look-up.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "grams/gram_index.h"
#include "simd/kernels.h"

namespace skipvec {

// Passes all the grams that it was built for, and few others.
class GramFilter {
 public:
  GramFilter(const GramIndex& index, std::span<const uint32_t> grams);

  [[nodiscard]] simd::BitFilter by_prefix() const { return view(by_prefix_); }
  [[nodiscard]] simd::BitFilter by_gram() const { return view(by_gram_); }

 private:
  static simd::BitFilter view(const Buffer<uint32_t>& words) {
    return {.words = words.data(), .mask = static_cast<uint32_t>(words.size() - 1)};
  }

  Buffer<uint32_t> by_prefix_;
  Buffer<uint32_t> by_gram_;
};

struct Match {
  uint32_t gram;
  uint32_t skip;
  size_t position;
};

// Constant once built, so threads may share it. The index must outlive it.
class GramMatcher {
 public:
  GramMatcher(const GramIndex& index, size_t k);
  GramMatcher(const GramMatcher&) = delete;
  GramMatcher& operator=(const GramMatcher&) = delete;

  // Reports every occurrence, within a sentence, of the grams that `filter` was built for, and perhaps of other test
  // grams. Ids are those of the test text, or kAbsent.
  void find(Runs sentences, const GramFilter& filter, const std::function<void(std::span<const Match>)>& report) const;

 private:
  const GramIndex& index_;
  size_t reach_;
  std::vector<uint16_t> offsets_;  // n for each pattern
  std::vector<simd::PatternGroup> groups_;
};

}  // namespace skipvec

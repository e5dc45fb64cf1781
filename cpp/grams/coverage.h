// The smallest skip with which each n-gram of a test text occurs in the training text.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "grams/gram_matcher.h"

namespace skipvec {

// Any number of threads may scan at once, in any order; scanning the same text twice changes nothing.
class CoverageScan {
 public:
  static constexpr uint8_t kUncovered = UINT8_MAX;

  // The index must outlive the scan.
  CoverageScan(const GramIndex& index, size_t k);

  void scan(Runs sentences);
  // By gram number.
  [[nodiscard]] Buffer<uint8_t> smallest_skips() const;

 private:
  // A filter of the grams that can still improve. Leaving out those already met without a skip, the frequent ones
  // above all, is what keeps exact look-ups rare.
  std::shared_ptr<const GramFilter> current_filter();

  const GramIndex& index_;
  GramMatcher matcher_;
  std::vector<std::atomic<uint8_t>> smallest_skips_;
  std::atomic<size_t> wasted_matches_ = 0;  // of finished grams, since the filter was built
  std::mutex filter_mutex_;
  std::shared_ptr<const GramFilter> filter_;
};

}  // namespace skipvec

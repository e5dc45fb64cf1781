#include "grams/coverage.h"

#include <stdexcept>

namespace skipvec {

CoverageScan::CoverageScan(const GramIndex& index, size_t k)
    : index_(index), matcher_(index, k), smallest_skips_(index.size()) {
  if (k >= kUncovered) throw std::invalid_argument("k is too large");
  for (auto& skip : smallest_skips_) skip.store(kUncovered, std::memory_order_relaxed);
}

std::shared_ptr<const GramFilter> CoverageScan::current_filter() {
  std::unique_lock lock(filter_mutex_);
  // A rebuild costs about as much as one wasted match for every two grams.
  if (filter_ != nullptr && wasted_matches_ <= (index_.size() / 2) + 1024) return filter_;
  wasted_matches_ = 0;
  if (filter_ != nullptr) lock.unlock();  // the other threads go on with the old filter
  Buffer<uint32_t> unfinished(index_.size());
  size_t count = 0;
  for (uint32_t gram = 0; gram < index_.size(); ++gram) {
    unfinished[count] = gram;
    count += smallest_skips_[gram].load(std::memory_order_relaxed) != 0;
  }
  auto filter = std::make_shared<const GramFilter>(index_, std::span(unfinished).first(count));
  if (!lock.owns_lock()) lock.lock();
  return filter_ = filter;
}

void CoverageScan::scan(Runs sentences) {
  size_t wasted = 0;
  matcher_.find(sentences, *current_filter(), [&](std::span<const Match> matches) {
    for (const Match& match : matches) wasted += lower_to<uint8_t>(smallest_skips_[match.gram], match.skip) == 0;
  });
  wasted_matches_ += wasted;
}

Buffer<uint8_t> CoverageScan::smallest_skips() const { return {smallest_skips_.begin(), smallest_skips_.end()}; }

}  // namespace skipvec

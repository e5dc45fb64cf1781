#include "grams/ranked_scan.h"

#include <numeric>

#include "base/prefetch.h"

namespace skipvec {
namespace {

Buffer<uint32_t> all_grams(const GramIndex& index) {
  Buffer<uint32_t> grams(index.size());
  std::iota(grams.begin(), grams.end(), 0);
  return grams;
}

}  // namespace

RankedScan::RankedScan(const GramIndex& index, size_t k)
    : skips_(k + 1), matcher_(index, k), filter_(index, all_grams(index)), lowest_(index.size() * skips_) {
  for (auto& rank : lowest_) rank.store(kNever, std::memory_order_relaxed);
}

Buffer<int64_t> RankedScan::scan(Runs sentences, std::span<const int64_t> stretch_ends,
                                 std::span<const int64_t> ranks) {
  const Runs stretches{.ids = sentences.ids, .ends = stretch_ends};
  Buffer<int64_t> improving;
  size_t stretch = 0;
  matcher_.find(sentences, filter_, [&](std::span<const Match> matches) {
    for (const Match& match : matches) prefetch_line(&lowest_[(match.gram * skips_) + match.skip]);
    for (const Match& match : matches) {
      stretch = stretches.run_near(match.position, stretch);
      if (lower_to(lowest_[(match.gram * skips_) + match.skip], ranks[stretch]) > ranks[stretch]) {
        improving.push_back(static_cast<int64_t>(stretch));
      }
    }
  });
  return improving;
}

}  // namespace skipvec

#include "vectors/best_rows.h"

#include <algorithm>
#include <limits>

namespace skipvec {
namespace {

constexpr float kNoScore = -std::numeric_limits<float>::infinity();
constexpr size_t kStrip = 64;

constexpr auto kIsBetter = [](const BestRows::Entry& a, const BestRows::Entry& b) {
  return a.score > b.score || (a.score == b.score && a.row < b.row);
};

// Calls `visit` for each place in [begin, end) that `passes`. Few do, so strips are first tried in a vectorised loop.
template <class Passes, class Visit>
void for_each_passing(size_t begin, size_t end, const Passes& passes, const Visit& visit) {
  for (; begin < end; begin += kStrip) {
    const size_t stop = std::min(end, begin + kStrip);
    int found = 0;
    for (size_t at = begin; at < stop; ++at) found += passes(at);
    for (size_t at = begin; found != 0 && at < stop; ++at) {
      if (passes(at)) visit(at);
    }
  }
}

}  // namespace

BestRows::BestRows(size_t queries, size_t top, bool among_itself)
    : top_(top),
      among_itself_(among_itself),
      heaps_(queries * top, {.score = kNoScore, .row = -1}),
      thresholds_(queries, kNoScore) {}

void BestRows::offer(size_t query, size_t row, float score) {
  const auto heap = std::span(heaps_).subspan(query * top_, top_);
  const Entry entry{.score = score, .row = static_cast<int64_t>(row)};
  if (heap.empty() || !kIsBetter(entry, heap.front())) return;
  std::ranges::pop_heap(heap, kIsBetter);
  heap.back() = entry;
  std::ranges::push_heap(heap, kIsBetter);
  thresholds_[query] = heap.front().score;
}

void BestRows::add(const ScoreBlock& block) {
  const size_t rows = block.row_scales.size();
  for (size_t number = 0; number < block.query_scales.size(); ++number) {
    if (block.query_scales[number] == 0) continue;
    const size_t query = block.first_query + number;
    const float* scores = block.scores + (number * rows);
    const size_t begin = among_itself_ && query >= block.first_row ? query + 1 - block.first_row : 0;
    for_each_passing(
        begin, rows, [&](size_t at) { return scores[at] >= thresholds_[query]; },
        [&](size_t at) {
          if (block.row_scales[at] != 0) offer(query, block.first_row + at, scores[at]);
        });
    if (!among_itself_) continue;
    for_each_passing(
        begin, rows, [&](size_t at) { return scores[at] >= thresholds_[block.first_row + at]; },
        [&](size_t at) {
          if (block.row_scales[at] != 0) offer(block.first_row + at, query, scores[at]);
        });
  }
}

std::span<const BestRows::Entry> BestRows::finish() {
  for (size_t query = 0; query < queries(); ++query) {
    std::ranges::sort_heap(std::span(heaps_).subspan(query * top_, top_), kIsBetter);
  }
  return heaps_;
}

}  // namespace skipvec

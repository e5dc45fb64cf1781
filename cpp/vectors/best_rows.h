// The rows with the highest scores for each query, gathered from blocks of scores.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/buffer.h"

namespace skipvec {

// The scores of consecutive queries against consecutive rows, query after query.
struct ScoreBlock {
  const float* scores;
  size_t first_query;
  size_t first_row;
  std::span<const float> query_scales;  // a scale of 0 marks a vector of zeros, which neither finds nor is found
  std::span<const float> row_scales;
};

// Ties go to the earlier row.
class BestRows {
 public:
  struct Entry {
    float score;
    int64_t row;
  };

  // With `among_itself`, query i is row i. A score then counts for both, and those with row <= query are passed over.
  BestRows(size_t queries, size_t top, bool among_itself);

  void add(const ScoreBlock& block);
  // `top` entries for each query, best first; those left over hold -inf and -1. Nothing may be added afterwards.
  std::span<const Entry> finish();

  [[nodiscard]] size_t queries() const { return thresholds_.size(); }
  [[nodiscard]] size_t top() const { return top_; }
  [[nodiscard]] bool among_itself() const { return among_itself_; }

 private:
  void offer(size_t query, size_t row, float score);

  size_t top_;
  bool among_itself_;
  Buffer<Entry> heaps_;       // one for each query, with the worst entry first
  Buffer<float> thresholds_;  // those entries' scores
};

}  // namespace skipvec

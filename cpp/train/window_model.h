// A model that learns from windows, as the native code sees it.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "base/matrix.h"
#include "simd/train_types.h"
#include "train/word_distribution.h"

namespace skipvec {

// The matrices of a model. Whatever is done for rows is done for each of them alike.
enum Layer : uint8_t { kInput, kOutput, kDocuments };
inline constexpr std::array kLayers{kInput, kOutput, kDocuments};

template <class T>
using ByLayer = std::array<T, kLayers.size()>;

// The rows that stand for each word or document: rows[edges[i] .. edges[i + 1]). Empty if each has just its own.
struct RowLists {
  std::span<const int64_t> edges;
  std::span<const uint32_t> rows;

  [[nodiscard]] bool empty() const { return edges.empty(); }
  [[nodiscard]] std::span<const uint32_t> of(size_t i) const { return rows.subspan(edges[i], edges[i + 1] - edges[i]); }
};

// As a window, this makes every other word of a sentence the context.
inline constexpr uint32_t kWholeRun = 0;

struct WindowModel {
  simd::Objective objective;
  ByLayer<Matrix> weights;
  RowLists subwords;  // a word is the mean of its input rows
  RowLists tags;      // each window trains one of its document's rows
  const WordDistribution* distribution;
  uint32_t window;
  uint32_t negative;
  size_t dim;           // the rest of a row is padding
  bool frozen = false;  // only the documents learn

  [[nodiscard]] size_t width() const { return weights[kOutput].width; }
  [[nodiscard]] simd::Subwords subword_rows() const {
    return {.input = weights[kInput], .edges = subwords.edges.data(), .rows = subwords.rows.data()};
  }
  // How many of the first words stay composed between uses. Their late updates are stable while prompt ones outweigh
  // them.
  [[nodiscard]] size_t kept_words() const { return std::min<size_t>(4096, distribution->first_half()); }
  [[nodiscard]] bool has_documents() const {
    return objective != simd::Objective::kSkipGram && objective != simd::Objective::kCbow;
  }
};

}  // namespace skipvec

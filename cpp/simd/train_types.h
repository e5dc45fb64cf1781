// What the training kernels read and write.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/matrix.h"

namespace skipvec::simd {

enum class Objective : uint8_t {
  kSkipGram,  // each context word predicts the centre
  kCbow,      // the mean of the context predicts the centre
  kDm,        // the mean of the context and the document predicts the centre
  kDbow,      // the document predicts the centre
  kDbowWords  // kDbow and kSkipGram together
};

// Positions in a batch's words. The context is [first, last) without the centre.
struct Window {
  uint32_t centre;
  uint32_t first;
  uint32_t last;
  uint32_t run;  // the number of its sentence or document
};

// The input rows whose mean is a word's vector: rows[ends[word] .. ends[word + 1]). Null for plain words.
struct Subwords {
  const int64_t* ends = nullptr;
  const uint32_t* rows = nullptr;
};

struct Weights {
  Matrix input;
  Matrix output;
  Matrix documents;
  Subwords subwords;
};

// Kernels read this many entries past the last window's negatives and past the last word, to prefetch.
inline constexpr size_t kLookAhead = 10;

// Negative j of window w is words[w * stride + offsets[j]].
struct Negatives {
  const uint32_t* words;
  const uint32_t* offsets;
  size_t count;
  size_t stride;
  size_t fresh;      // words[w * stride + fresh ..] holds the `stride` words that no earlier window used
  bool reused_late;  // so late that the others may have left the cache too
};

// Models that make one prediction for each window make this many at once, from the same weights.
inline constexpr size_t kWindowsAtOnce = 4;
// A row of zeros, and for each of those windows a mean and a copy of it.
inline constexpr size_t kScratchRows = 1 + (2 * kWindowsAtOnce);

// With subwords, a thread keeps the first `words` words composed, and settles each with the shared rows once in this
// many uses. Their rows are the ones that threads would most often take from each other's caches.
inline constexpr uint8_t kUsesOfAnOwnRow = 8;
struct OwnRows {
  size_t words;
  uint8_t* uses;   // since the word was composed, or 0 if it is not
  bool give_back;  // settle them all after this batch
};

struct WindowBatch {
  Objective objective;
  bool frozen;  // only the documents learn
  Weights weights;
  const uint32_t* words;
  size_t word_count;
  const Window* windows;  // by rising centre
  size_t window_count;
  size_t reach;  // no context word is further from its centre
  Negatives negatives;
  float first_rate;
  float last_rate;
  size_t ring_size;  // a power of two, at least 2 * reach + kWindowsAtOnce
  OwnRows own_rows;
  float** row_lists;  // room for kWindowsAtOnce * (2 * reach + 1)
  float* scratch;     // kScratchRows rows, and with subwords 2 * (ring_size + own_rows.words) more
};

// A cell of the co-occurrence matrix, by its rows within two blocks of words.
struct Cell {
  uint16_t first;
  uint16_t second;
  float log_count;
  float weight;
};

// One block of GloVe's word or context vectors. A row holds a vector and then its AdaGrad sums.
struct GloveBlock {
  Matrix rows;
  float* biases;  // for each row, the bias and its AdaGrad sum
};

struct CellBatch {
  const Cell* cells;
  size_t count;
  GloveBlock first;
  GloveBlock second;
  bool skip_diagonal;  // leave out the cells whose two rows have the same number
  float rate;
};

struct Loss {
  double total = 0;
  uint64_t predictions = 0;

  Loss operator+(Loss other) const {
    return {.total = total + other.total, .predictions = predictions + other.predictions};
  }
};

}  // namespace skipvec::simd

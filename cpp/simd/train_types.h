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
};

// Kernels read this many pointers past the end of each list of rows, to prefetch and to copy whole vectors.
inline constexpr size_t kLookAhead = 10;

// Negative j of window w is rows[w * stride + offsets[j]].
struct Negatives {
  float* const* rows;
  const uint32_t* offsets;
  size_t count;
  size_t stride;
  size_t fresh;      // rows[w * stride + fresh ..] holds the `stride` rows that no earlier window used
  bool reused_late;  // so late that the others may have left the cache too
};

// Models that make one prediction for each window make this many at once, from the same weights.
inline constexpr size_t kWindowsAtOnce = 4;
// A row of zeros, and for each of those windows a mean and a copy of it.
inline constexpr size_t kScratchRows = 1 + (2 * kWindowsAtOnce);

// A word is the mean of input.row(rows[i]) for i in [edges[word], edges[word + 1]).
struct Subwords {
  Matrix input;
  const int64_t* edges = nullptr;
  const uint32_t* rows = nullptr;
};

// A frequent word stays composed, and settles with the rows of its subwords once in this many uses.
inline constexpr uint8_t kUsesOfAKeptWord = 8;

// How a racing thread composes words as it goes. It keeps the first `kept_words` composed.
struct Composition {
  Subwords subwords;
  const uint32_t* words;  // at each position
  size_t kept_words;
  uint8_t* uses;  // since each of those was composed, or 0 if it is not
};

// Rows are given by address, so the kernel does not know the model's own from a private copy or a composed word.
struct WindowBatch {
  Objective objective;
  bool frozen;          // only the documents learn
  size_t width;         // of a row, as far as whole vectors are needed to cover its numbers
  float* const* words;  // the input row at each position
  size_t word_count;
  const Composition* composition;  // null if those rows are ready
  const Window* windows;           // by rising centre
  float* const* targets;           // the output row of each window's centre
  float* const* documents;         // a row for each window, if the objective has them
  size_t window_count;
  size_t reach;  // no context word is further from its centre
  Negatives negatives;
  float first_rate;
  float last_rate;
  float** row_lists;  // room for kWindowsAtOnce * (2 * reach + kLookAhead)
  float* scratch;     // kScratchRows rows
};

// Group i is rows[edges[i] .. edges[i + 1]), and belongs to owners[i].
struct RowGroups {
  float* const* owners;
  const uint32_t* edges;
  float* const* rows;
  size_t count;
  size_t width;
};

// A racing thread's copy of a shared row, followed by the row as it was when copied.
struct OwnRow {
  float* shared;
  float* copy;
  float gain;  // see settle_rows
};

// Some columns of composed words. At vectors[i] word i has two rows: as it learns, and as it was composed.
struct WordColumns {
  Subwords subwords;
  const float* shares;  // for each of subwords.rows, how much of its word's change it takes
  const uint32_t* words;
  size_t count;
  float* const* vectors;
  size_t first_column;
  size_t columns;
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

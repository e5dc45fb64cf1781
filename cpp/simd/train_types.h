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
inline constexpr size_t kLookAhead = 4;

// Negative j of window w is words[w * stride + offsets[j]].
struct Negatives {
  const uint32_t* words;
  const uint32_t* offsets;
  size_t count;
  size_t stride;
  size_t fresh;  // words[w * stride + fresh ..] holds the `stride` words that no earlier window used
};

// A row of zeros, a mean, and a copy of the mean.
inline constexpr size_t kScratchRows = 3;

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
  size_t ring_size;  // a power of two above 2 * reach
  float* scratch;    // kScratchRows rows, and with subwords 2 * ring_size more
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

  Loss operator+(Loss other) const { return {.total = total + other.total, .predictions = predictions + other.predictions}; }
};

}  // namespace skipvec::simd

// Word rows to sentence vectors. For kernels.cpp alone.
#pragma once

#include "base/prefetch.h"
#include "simd/pool_types.h"
#include "simd/vector.h"

namespace skipvec::simd {
namespace {

constexpr size_t kMostPoolSums = kVectorBytes == 64 ? 24 : 13;  // what the registers hold
constexpr size_t kRowsAhead = 8;
constexpr size_t kWordsInASum = 1024;  // one running sum of a whole book would round away its later words
constexpr size_t kVectorsInLine = 64 / kVectorBytes;

// One document's words.
struct PoolSpan {
  size_t start;
  size_t end;
  float share;  // 1 over the number of them that have a row
};

// Null if there is none.
const float* pooled_row(const PoolJob& job, size_t row) {
  const PoolTable& table = job.table;
  if (row < table.rows) [[likely]] {
    return table.matrix + (row * table.dim);
  }
  return row - table.rows < job.extra_rows ? job.extra + ((row - table.rows) * table.dim) : nullptr;
}

// The weighted mean, or the sum of squares, of `count` vectors of columns from `first`, which stay in registers. The
// last vector ends with the row at the latest, and may overlap the one before it.
template <bool squares, size_t count = kMostPoolSums>
void pool_columns(const PoolJob& job, PoolSpan words, size_t first, size_t wanted, float* out) {
  if constexpr (count > 1) {
    if (wanted < count) return pool_columns<squares, count - 1>(job, words, first, wanted, out);
  }
  const PoolTable& table = job.table;
  const size_t last = smaller(first + ((count - 1) * kLanes), table.dim - kLanes);
  const size_t final_word = job.ends[job.documents - 1] - 1;
  Floats totals[count] = {};
  for (size_t start = words.start; start < words.end; start += kWordsInASum) {
    Floats sums[count] = {};
    for (size_t at = start; at < smaller(start + kWordsInASum, words.end); ++at) {
      const size_t coming = job.rows[smaller(at + kRowsAhead, final_word)];
      const float* ahead = table.matrix + (coming < table.rows ? coming * table.dim : 0);
      const float* row = pooled_row(job, job.rows[at]);
      if (row == nullptr) continue;
      const Floats weight = splat(table.weights[smaller<size_t>(job.rows[at], table.rows)]);
#pragma GCC unroll 32
      for (size_t sum = 0; sum < count; ++sum) {
        const size_t column = sum + 1 < count ? first + (sum * kLanes) : last;
        if (sum % kVectorsInLine == 0) prefetch_line(ahead + column);
        const Floats values = load_floats(row + column);
        sums[sum] += values * (squares ? values : weight);
      }
      prefetch_line(ahead + last + kLanes - 1);
    }
#pragma GCC unroll 32
    for (size_t sum = 0; sum < count; ++sum) totals[sum] += sums[sum];
  }
#pragma GCC unroll 32
  for (size_t sum = 0; sum < count; ++sum) {
    store_floats(out + (sum + 1 < count ? first + (sum * kLanes) : last), totals[sum] * (squares ? 1 : words.share));
  }
}

template <bool squares>
void pool_words(const PoolJob& job, PoolSpan words, float* out) {
  const PoolTable& table = job.table;
  if (table.dim >= kLanes) {
    const size_t vectors = (table.dim + kLanes - 1) / kLanes;
    const size_t passes = (vectors + kMostPoolSums - 1) / kMostPoolSums;
    const size_t each = (vectors + passes - 1) / passes;
    for (size_t done = 0; done < vectors; done += each) {
      pool_columns<squares>(job, words, done * kLanes, smaller(each, vectors - done), out);
    }
    return;
  }
  for (size_t column = 0; column < table.dim; ++column) {
    double sum = 0;
    for (size_t at = words.start; at < words.end; ++at) {
      if (const float* row = pooled_row(job, job.rows[at])) {
        sum += row[column] * (squares ? row[column] : table.weights[smaller<size_t>(job.rows[at], table.rows)]);
      }
    }
    out[column] = static_cast<float>(sum) * (squares ? 1 : words.share);
  }
}

float dot_product(const float* first, const float* second, size_t size) {
  Floats sums{};
  size_t at = 0;
  for (; at + kLanes <= size; at += kLanes) sums += load_floats(first + at) * load_floats(second + at);
  float sum = sum_lanes(sums);
  for (; at < size; ++at) sum += first[at] * second[at];
  return sum;
}

void remove_components(const PoolTable& table, float* shares, float* vector) {
  const size_t dim = table.dim;
  for (size_t number = 0; number < table.component_count; ++number) {
    shares[number] = dot_product(vector, table.components + (number * dim), dim) * table.strengths[number];
  }
  for (size_t number = 0; number < table.component_count; ++number) {
    const float share = shares[number];
    const float* component = table.components + (number * dim);
    for (size_t column = 0; column < dim; ++column) vector[column] -= share * component[column];
  }
}

// Returns how many of the words had a row.
size_t pool_documents(const PoolJob& job) {
  const PoolTable& table = job.table;
  const size_t dim = table.dim;
  size_t used = 0;
  size_t start = 0;
  for (size_t document = 0; document < job.documents; ++document) {
    const size_t end = job.ends[document];
    size_t count = 0;
    for (size_t at = start; at < end; ++at) count += job.rows[at] < table.rows + job.extra_rows;
    const PoolSpan words{.start = start, .end = end, .share = 1 / static_cast<float>(larger<size_t>(count, 1))};
    float* out = job.out + (document * dim);
    pool_words<false>(job, words, out);
    if (table.scale_dimensions) {
      float* squares = job.scratch;
      pool_words<true>(job, words, squares);
      for (size_t column = 0; column < dim; ++column) {
        out[column] /= __builtin_sqrtf(squares[column] > 0 ? squares[column] : __builtin_inff());
      }
    }
    remove_components(table, job.scratch + dim, out);
    if (const float square = table.normalize ? dot_product(out, out, dim) : 0; square > 0) {
      const float scale = 1 / __builtin_sqrtf(square);
      for (size_t column = 0; column < dim; ++column) out[column] *= scale;
    }
    used += count;
    start = end;
  }
  return used;
}

}  // namespace
}  // namespace skipvec::simd

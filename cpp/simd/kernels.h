// The table of kernels for one instruction set, and the choice among the sets.
#pragma once

#include "simd/gram_types.h"
#include "simd/key_types.h"
#include "simd/minhash_types.h"
#include "simd/pool_types.h"
#include "simd/text_types.h"
#include "simd/train_types.h"
#include "simd/word_types.h"

namespace skipvec::simd {

struct Kernels {
  const char* level;
  size_t vector_bytes;

  size_t (*count_lines)(const uint8_t* text, size_t size);
  bool (*find_string_stops)(const uint8_t* text, size_t size, uint64_t* stops);
  size_t (*classify_ascii)(const TextChunk&, const AsciiRules&);
  TokenCounts (*find_tokens)(const TextChunk&, bool join_words);
  size_t (*find_words)(const WordTable&, const WordBatch&);

  void (*prepare_tile)(const GramTile&);
  size_t (*start_grams)(const GramTile&, size_t start, size_t enough, Candidates&);
  void (*filter_grams)(BitFilter, Candidates&, uint32_t* scratch);
  void (*extend_grams)(const GramTile&, size_t length, Candidates, Candidates& longer);
  size_t (*scrambled_keys)(const KeyPattern&);

  TokensLeft (*hash_tokens)(const TokenHashJob&);
  RecordSummary (*min_hash)(const MinHashJob&);

  size_t (*pool_documents)(const PoolJob&);

  Loss (*train_windows)(const WindowBatch&);
  void (*settle_rows)(const OwnRow*, size_t count, size_t width);
  void (*write_back)(const Subwords&, uint32_t word, const float* composed);
  void (*copy_rows)(float* const* rows, size_t count, size_t width, float* copies);
  void (*merge_copies)(const RowGroups&, const float* gains, float* scratch_row);
  void (*compose_words)(const WordColumns&);
  void (*spread_words)(const WordColumns&);
  Loss (*train_cells)(const CellBatch&);
};

// The widest set that the processor runs, or the one that SKIPVEC_SIMD names. Decided once.
const Kernels& kernels();

extern const Kernels baseline_kernels;
extern const Kernels avx2_kernels;
extern const Kernels avx512_kernels;

}  // namespace skipvec::simd

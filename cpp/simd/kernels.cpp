// Compiled once for each instruction set, which SKIPVEC_LEVEL names.
//
// All code here is in an anonymous namespace and calls no inline function from outside it, the standard library's
// included: the linker could otherwise give baseline callers the AVX-512 copy of such a function.
#include "simd/kernels.h"

#include "simd/glove_kernels.h"
#include "simd/gram_kernels.h"
#include "simd/json_kernels.h"
#include "simd/key_kernels.h"
#include "simd/minhash_kernels.h"
#include "simd/pool_kernels.h"
#include "simd/round_kernels.h"
#include "simd/text_kernels.h"
#include "simd/window_kernels.h"
#include "simd/word_kernels.h"

#define SKIPVEC_DEFINE_KERNELS(level) level##_kernels = kernel_table(#level)
#define SKIPVEC_EXPAND(macro, argument) macro(argument)

namespace skipvec::simd {
namespace {

constexpr Kernels kernel_table(const char* level) noexcept {
  return {
      .level = level,
      .vector_bytes = kVectorBytes,
      .count_lines = count_lines,
      .find_string_stops = find_string_stops,
      .classify_ascii = classify_ascii,
      .find_tokens = find_tokens,
      .find_words = find_words,
      .prepare_tile = prepare_tile,
      .start_grams = start_grams,
      .filter_grams = filter_grams,
      .extend_grams = extend_grams,
      .scrambled_keys = scrambled_keys,
      .hash_tokens = hash_tokens,
      .min_hash = min_hash,
      .pool_documents = pool_documents,
      .train_windows = train_windows,
      .settle_rows = settle_rows,
      .write_back = write_back,
      .copy_rows = copy_rows,
      .merge_copies = merge_copies,
      .compose_words = compose_words,
      .spread_words = spread_words,
      .train_cells = train_cells,
  };
}

}  // namespace

const Kernels SKIPVEC_EXPAND(SKIPVEC_DEFINE_KERNELS, SKIPVEC_LEVEL);

}  // namespace skipvec::simd

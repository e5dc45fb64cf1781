// Exact counts of skip-grams within a memory budget.
#pragma once

#include "base/threads.h"
#include "grams/gram_keys.h"

namespace skipvec {

struct CountOptions {
  uint64_t min_count;
  size_t memory;
  bool ids_are_mapped;  // from a file, so that their pages can be given back after use
  int spill_descriptor;
  int key_descriptor;    // gets the scrambled keys, in rising order
  int count_descriptor;  // gets their counts
  bool wide_counts;      // as uint64, not uint32
};

// Returns the occurrences of all grams, those under min_count included.
uint64_t count_grams(Runs sentences, const GramKeys& keys, const CountOptions& options, const Crew& crew);

}  // namespace skipvec

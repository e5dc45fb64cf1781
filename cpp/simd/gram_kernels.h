// Finds the skip-grams of a text that may be among a set of n-grams. It never misses one.
#pragma once

#include "base/prefetch.h"
#include "simd/gram_types.h"
#include "simd/vector.h"

namespace skipvec::simd {
namespace {

Uints filter_words(BitFilter filter, Uints hashes) { return gather(filter.words, hashes & filter.mask); }
bool outgrows_cache(BitFilter filter) { return filter.mask >> 19 != 0; }
void prefetch_words(BitFilter filter, Uints hashes) {
  for (size_t lane = 0; lane < kLanes; ++lane) prefetch_line(filter.words + (hashes[lane] & filter.mask));
}
unsigned absent_lanes(Uints ids) { return has_all(ids, ~Uints{}); }

// Appends the candidates that start in one vector of positions. One gather serves a whole group of patterns.
// With `only_prefetch`, it just asks for the filter words that it will need there.
template <bool only_prefetch>
size_t filter_by_prefix(const GramScan& scan, size_t position, size_t found) {
  const uint32_t* ids = scan.ids + position;
  const uint32_t* id_bits = scan.id_bits + position;
  const Uints positions = lane_numbers(EachLane{}) + static_cast<uint32_t>(position);
  const size_t last = scan.n - 1;
  Uints hash[kLongestGram];  // of the first i words
  unsigned alive[kLongestGram];
  hash[0] = Uints{};
  alive[0] = (1U << kLanes) - 1;
  for (size_t next = 0; next < scan.group_count;) {
    const PatternGroup group = scan.groups[next++];
    size_t word = group.shared_words;
    for (; word < last; ++word) {
      const auto word_ids = load<Uints>(ids + group.offsets[word]);
      hash[word + 1] = extend_hash(hash[word], word_ids);
      alive[word + 1] = alive[word] & ~absent_lanes(word_ids);
      if (word + 1 == kPruningLength && last > kPruningLength) {
        alive[word + 1] &= has_all(filter_words(scan.by_gram, hash[word + 1]), filter_bits(hash[word + 1]));
        if (alive[word + 1] == 0) break;
      }
    }
    if (word < last) {
      next = group.next_unpruned;
      continue;
    }
    const Uints prefix_hash = hash[last];
    const unsigned prefix_alive = alive[last];
    if constexpr (only_prefetch) {
      prefetch_words(scan.by_prefix, prefix_hash);
      continue;
    }
    const Uints last_words = filter_words(scan.by_prefix, prefix_hash);
    const size_t first_offset = group.offsets[last];
    for (uint32_t member = 0; member < group.patterns; ++member) {
      const unsigned passed = prefix_alive & has_all(last_words, load<Uints>(id_bits + first_offset + member));
      store_picked(scan.hashes + found, extend_hash(prefix_hash, load<Uints>(ids + first_offset + member)), passed);
      found +=
          store_picked(scan.candidates + found, positions + ((group.first_pattern + member) << kPositionBits), passed);
    }
  }
  return found;
}

// Keeps the candidates that also pass the filter of whole grams.
size_t filter_by_gram(const GramScan& scan, size_t found) {
  size_t kept = 0;
  for (size_t at = 0; at < found; at += kLanes) {
    if (outgrows_cache(scan.by_gram)) prefetch_words(scan.by_gram, load<Uints>(scan.hashes + smaller(at + 64, found)));
    const auto hashes = load<Uints>(scan.hashes + at);
    const auto candidates = load<Uints>(scan.candidates + at);
    const unsigned in_range = (1U << smaller(kLanes, found - at)) - 1;
    const unsigned passed = in_range & has_all(filter_words(scan.by_gram, hashes), filter_bits(hashes));
    store_picked(scan.hashes + kept, hashes, passed);
    kept += store_picked(scan.candidates + kept, candidates, passed);
  }
  return kept;
}

// Lists the candidates from position `start` on, sets `found` to their number, and returns the position reached.
size_t filter_grams(const GramScan& shared_scan, size_t start, size_t stop, size_t& found) {
  const GramScan scan = shared_scan;  // a copy, which stores cannot alias
  if (start == 0) {
    for (size_t at = 0; at < stop + scan.reach + kLanes; at += kLanes) {
      const auto ids = load<Uints>(scan.ids + at);
      store(scan.id_bits + at, filter_bits(ids) | bits_as<Uints>(ids == ~Uints{}));
    }
  }
  size_t count = 0;
  size_t position = start;
  for (; position < stop && count < scan.enough; position += kLanes) {
    if (outgrows_cache(scan.by_prefix) && position + 16 < stop) filter_by_prefix<true>(scan, position + 16, count);
    count = filter_by_prefix<false>(scan, position, count);
  }
  found = filter_by_gram(scan, count);
  return position;
}

}  // namespace
}  // namespace skipvec::simd

// What the skip-gram filter kernel reads and writes, and the hashes that it shares with the filter's builder.
#pragma once

#include <cstddef>
#include <cstdint>

namespace skipvec::simd {

inline constexpr size_t kLongestGram = 128;
// Long grams are also tested at this length, which rules out most of their patterns early.
inline constexpr size_t kPruningLength = 4;

// These take a uint32_t or a vector of them. They are static so that each instruction set gets its own copy.
template <class Number>
static inline Number extend_hash(Number hash, Number id) {
  hash = (hash + id + 1) * 0x9E3779B1U;
  return hash ^ (hash >> 15);
}

// Two of 32 bits.
template <class Number>
static inline Number filter_bits(Number value) {
  const Number one = Number{} + 1;
  value *= 0x85EBCA6BU;
  return (one << (value >> 27)) | (one << ((value >> 22) & 31));
}

// A blocked Bloom filter: a hash picks one word, in which two bits stand for each member.
struct BitFilter {
  const uint32_t* words;
  uint32_t mask;
};

// Patterns that differ in their last offset alone, in lexicographic order.
struct PatternGroup {
  const uint16_t* offsets;  // of the group's first pattern
  uint32_t first_pattern;   // its number
  uint16_t shared_words;    // how many offsets equal those of the group before
  uint16_t patterns;        // how many the group has; the last offset rises by one in each
  uint32_t next_unpruned;   // the next group that differs within kPruningLength words
};

// A candidate is pattern number << kPositionBits | position.
inline constexpr uint32_t kPositionBits = 12;

struct GramScan {
  size_t n;
  const PatternGroup* groups;
  size_t group_count;
  BitFilter by_prefix;  // the hash of all words but the last picks the word, and the last word the bits
  BitFilter by_gram;    // the hash of the whole gram picks both
  size_t reach;         // n + k
  const uint32_t* ids;  // UINT32_MAX for words outside the test text; padded with that, by reach + 32
  uint32_t* id_bits;    // scratch space as long
  uint32_t* hashes;     // of the candidates
  uint32_t* candidates;
  size_t enough;  // the kernel returns early once it has this many; both arrays hold 16 more for each pattern, and 16
};

}  // namespace skipvec::simd

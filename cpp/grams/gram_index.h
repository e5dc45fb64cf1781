// The distinct adjacent n-grams of a test text, numbered in order of first occurrence.
#pragma once

#include <cstdint>
#include <span>

#include "base/buffer.h"
#include "base/threads.h"
#include "text/encoded.h"

namespace skipvec {

class GramIndex {
 public:
  // The ids must outlive the index.
  GramIndex(Runs sentences, size_t n, const Poll& poll);

  [[nodiscard]] size_t n() const { return n_; }
  [[nodiscard]] size_t size() const { return first_positions_.size(); }
  [[nodiscard]] std::span<const uint32_t> words(uint32_t gram) const {
    return ids_.subspan(first_positions_[gram], n_);
  }
  [[nodiscard]] std::span<const uint32_t> first_positions() const { return first_positions_; }
  [[nodiscard]] std::span<const uint32_t> occurrences() const { return occurrences_; }
  // For each position of the test text, the gram that starts there, or kAbsent.
  [[nodiscard]] std::span<const uint32_t> gram_at() const { return gram_at_; }

  static uint32_t hash_of(std::span<const uint32_t> words);
  // Fetches what finding these hashes will read, a step at a time so that the cache misses overlap.
  void prefetch(std::span<const uint32_t> hashes) const;
  // The gram made of ids[offsets[0]], ids[offsets[1]] and so on, whose hash is given, or kAbsent.
  [[nodiscard]] uint32_t find(uint32_t hash, const uint32_t* ids, const uint16_t* offsets) const {
    return slots_[slot_of(hash, ids, offsets)].gram;
  }

 private:
  struct Slot {
    uint32_t hash;
    uint32_t gram;  // kAbsent where empty
  };

  [[nodiscard]] size_t slot_of(uint32_t hash, const uint32_t* ids, const uint16_t* offsets) const {
    const size_t mask = slots_.size() - 1;
    for (size_t slot = hash & mask;; slot = (slot + 1) & mask) {
      if (slots_[slot].gram == kAbsent) return slot;
      if (slots_[slot].hash != hash) continue;
      const auto known = words(slots_[slot].gram);
      size_t word = 0;
      while (word < n_ && known[word] == ids[offsets[word]]) ++word;
      if (word == n_) return slot;
    }
  }

  std::span<const uint32_t> ids_;
  size_t n_;
  Buffer<Slot> slots_;
  Buffer<uint32_t> first_positions_;
  Buffer<uint32_t> occurrences_;
  Buffer<uint32_t> gram_at_;
};

}  // namespace skipvec

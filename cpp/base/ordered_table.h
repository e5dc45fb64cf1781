// A hash table of sums whose slots follow the order of the keys, so that it gives them sorted almost for free.
#pragma once

#include <cstdint>
#include <span>

#include "base/buffer.h"

namespace skipvec {

// A record is a key of `width` numbers, whose first is spread evenly over all 64-bit values.
struct RecordShape {
  size_t width = 1;
  // This many low bits of the first number are no part of the key: they pick the record's positive weight.
  unsigned tag_bits = 0;
  std::span<const uint64_t> weights;
};

// The keys whose first `bits` bits are `prefix`.
struct KeyRange {
  uint64_t prefix;
  unsigned bits;
};

class OrderedTable {
 public:
  explicit OrderedTable(RecordShape shape) : shape_(shape) {}

  [[nodiscard]] size_t bytes_with(unsigned slot_bits) const;
  // Empties the table and makes it ignore the records outside `range`.
  void reset(KeyRange range, unsigned slot_bits);
  void add(std::span<const uint64_t> records);
  // If so, records were lost: try again with more slots or a narrower range.
  [[nodiscard]] bool overflowed() const { return overflowed_; }
  // Entries of width + 1 numbers, a key and its sum, by rising key. They last until the next reset.
  std::span<uint64_t> sorted_entries();

 private:
  template <size_t fixed_width>
  void add_records(std::span<const uint64_t> records);
  template <size_t fixed_width>
  std::span<uint64_t> sort_entries();

  RecordShape shape_;
  KeyRange range_{};
  unsigned slot_bits_ = 0;
  bool overflowed_ = false;
  Buffer<uint64_t> entries_;  // a sum of 0 marks an empty slot
};

}  // namespace skipvec

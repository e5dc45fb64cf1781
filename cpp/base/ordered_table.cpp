#include "base/ordered_table.h"

#include <algorithm>

namespace skipvec {
namespace {

// Probing never wraps around, and gives up after this many slots, which a table under 2/3 full hardly ever needs.
constexpr size_t kLongestProbe = 96;

}  // namespace

size_t OrderedTable::bytes_with(unsigned slot_bits) const {
  return ((size_t{1} << slot_bits) + kLongestProbe) * (shape_.width + 1) * sizeof(uint64_t);
}

void OrderedTable::reset(KeyRange range, unsigned slot_bits) {
  range_ = range;
  slot_bits_ = slot_bits;
  overflowed_ = false;
  const size_t size = bytes_with(slot_bits) / sizeof(uint64_t);
  if (size > entries_.capacity()) entries_ = Buffer<uint64_t>();  // never hold the old and the new at once
  entries_.resize(size);
  std::ranges::fill(entries_, 0);
}

void OrderedTable::add(std::span<const uint64_t> records) {
  if (overflowed_) return;
  if (shape_.width == 1) {
    add_records<1>(records);
  } else {
    add_records<0>(records);
  }
}

template <size_t fixed_width>
void OrderedTable::add_records(std::span<const uint64_t> records) {
  const size_t width = fixed_width == 0 ? shape_.width : fixed_width;
  const uint64_t tag_mask = (uint64_t{1} << shape_.tag_bits) - 1;
  const uint64_t* weights = shape_.weights.data();
  const KeyRange range = range_;
  const unsigned slot_shift = 64 - slot_bits_;
  uint64_t* entries = entries_.data();
  const auto home = [&](uint64_t head) { return entries + (((head << range.bits) >> slot_shift) * (width + 1)); };
  for (size_t at = 0; at < records.size(); at += width) {
    __builtin_prefetch(home(records[std::min(at + (16 * width), records.size() - width)]), 1);
    const uint64_t* record = &records[at];
    const uint64_t head = record[0] & ~tag_mask;
    if (head >> 1 >> (63 - range.bits) != range.prefix) continue;
    uint64_t* entry = home(head);
    // One test for "empty or equal": which of the two it is cannot be predicted.
    for (size_t probes = 1; std::min(entry[width], entry[0] ^ head) != 0 ||
                            (width > 1 && entry[width] != 0 && !std::equal(record + 1, record + width, entry + 1));
         ++probes, entry += width + 1) {
      if (probes == kLongestProbe) {
        overflowed_ = true;
        return;
      }
    }
    entry[0] = head;
    std::copy(record + 1, record + width, entry + 1);
    entry[width] += weights[record[0] & tag_mask];
  }
}

std::span<uint64_t> OrderedTable::sorted_entries() { return shape_.width == 1 ? sort_entries<1>() : sort_entries<0>(); }

template <size_t fixed_width>
std::span<uint64_t> OrderedTable::sort_entries() {
  const size_t width = fixed_width == 0 ? shape_.width : fixed_width;
  const size_t stride = width + 1;
  uint64_t* const first = entries_.data();
  uint64_t* const stop = first + entries_.size();
  uint64_t* last = first;
  for (const uint64_t* entry = first; entry < stop; entry += stride) {
    const bool used = entry[width] != 0;
    for (size_t part = 0; part < stride; ++part) last[part] = entry[part];
    last += used * stride;
  }
  // Only keys that collided are out of order, and not by far.
  for (uint64_t* next = first + stride; next < last; next += stride) {
    for (uint64_t* entry = next;
         entry > first && std::lexicographical_compare(entry, entry + width, entry - stride, entry - 1);
         entry -= stride) {
      std::swap_ranges(entry, entry + stride, entry - stride);
    }
  }
  return {first, last};
}

}  // namespace skipvec

#include "grams/gram_index.h"

#include <array>
#include <bit>
#include <stdexcept>

#include "grams/patterns.h"
#include "simd/gram_types.h"

namespace skipvec {

uint32_t GramIndex::hash_of(std::span<const uint32_t> words) {
  uint32_t hash = 0;
  for (const uint32_t id : words) hash = simd::extend_hash(hash, id);
  return hash;
}

GramIndex::GramIndex(Runs sentences, size_t n, const Poll& poll) : ids_(sentences.ids), n_(n) {
  if (n == 0 || n > simd::kLongestGram) throw std::invalid_argument("n is out of range");
  if (ids_.size() > INT32_MAX) {
    throw std::length_error("the test text has more than 2^31 words; measure its coverage in parts");
  }
  slots_.assign(std::bit_ceil(ids_.size() + (ids_.size() / 2) + 1), {.hash = 0, .gram = kAbsent});
  gram_at_.assign(ids_.size(), kAbsent);
  first_positions_.reserve(ids_.size());
  std::array<uint16_t, simd::kLongestGram> adjacent{};
  first_pattern(adjacent.data(), n);

  constexpr size_t kLookAhead = 16;
  constexpr size_t kPollEvery = size_t{1} << 20;
  size_t sentence = 0;
  for (size_t position = 0; position + n <= ids_.size(); ++position) {
    if (position % kPollEvery == kPollEvery - 1) poll(static_cast<double>(position) / static_cast<double>(ids_.size()));
    if (position + kLookAhead + n <= ids_.size()) prefetch(hash_of(ids_.subspan(position + kLookAhead, n)));
    sentence = sentences.run_near(position, sentence);
    if (position + n > sentences.end(sentence)) continue;
    const uint32_t hash = hash_of(ids_.subspan(position, n));
    Slot& slot = slots_[slot_of(hash, &ids_[position], adjacent.data())];
    if (slot.gram == kAbsent) {
      slot = {.hash = hash, .gram = static_cast<uint32_t>(size())};
      first_positions_.push_back(position);
    }
    gram_at_[position] = slot.gram;
  }
}

}  // namespace skipvec

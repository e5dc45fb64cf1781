#include "grams/gram_index.h"

#include <algorithm>
#include <array>
#include <bit>
#include <stdexcept>

#include "base/prefetch.h"
#include "grams/patterns.h"
#include "simd/gram_types.h"

namespace skipvec {
namespace {

constexpr size_t kBatch = 128;
constexpr size_t kPollEvery = size_t{1} << 20;
constexpr size_t kFewestUncachedGrams = size_t{1} << 19;

}  // namespace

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

  std::array<uint32_t, kBatch> hashes{};
  size_t sentence = 0;
  for (size_t first = 0; first + n <= ids_.size(); first += kBatch) {
    if (first % kPollEvery == 0) poll(static_cast<double>(first) / static_cast<double>(ids_.size()));
    const size_t count = std::min(kBatch, ids_.size() - n + 1 - first);
    for (size_t i = 0; i < count; ++i) hashes[i] = hash_of(ids_.subspan(first + i, n));
    prefetch(std::span(hashes).first(count));
    for (size_t position = first; position < first + count; ++position) {
      sentence = sentences.run_near(position, sentence);
      if (position + n > sentences.end(sentence)) continue;
      Slot& slot = slots_[slot_of(hashes[position - first], &ids_[position], adjacent.data())];
      if (slot.gram == kAbsent) {
        slot = {.hash = hashes[position - first], .gram = static_cast<uint32_t>(size())};
        first_positions_.push_back(position);
      }
      gram_at_[position] = slot.gram;
    }
  }
  occurrences_.assign(size(), 0);
  for (const uint32_t gram : gram_at_) {
    if (gram != kAbsent) ++occurrences_[gram];
  }
}

void GramIndex::prefetch(std::span<const uint32_t> hashes) const {
  const auto home = [&](uint32_t hash) -> const Slot& { return slots_[hash & (slots_.size() - 1)]; };
  for (const uint32_t hash : hashes) prefetch_line(&home(hash));
  if (size() < kFewestUncachedGrams) return;
  const auto likely_gram = [&](uint32_t hash) {
    return std::min<size_t>(home(hash).gram * size_t{home(hash).hash == hash}, size() - 1);
  };
  for (const uint32_t hash : hashes) prefetch_line(&first_positions_[likely_gram(hash)]);
  for (const uint32_t hash : hashes) prefetch_line(&ids_[first_positions_[likely_gram(hash)]]);
}

}  // namespace skipvec

#include "grams/gram_matcher.h"

#include <array>
#include <bit>

#include "base/prefetch.h"
#include "grams/patterns.h"

namespace skipvec {
namespace {

constexpr size_t kTile = size_t{1} << simd::kPositionBits;
static_assert(kMostPatterns <= size_t{1} << (32 - simd::kPositionBits));
constexpr size_t kWidestVector = 16;
constexpr size_t kEnoughCandidates = 1024;

size_t filter_size(size_t members) { return std::bit_ceil(std::max<size_t>(1024, members / 3)); }

}  // namespace

GramFilter::GramFilter(const GramIndex& index, std::span<const uint32_t> grams) {
  const bool prunes = index.n() > simd::kPruningLength + 1;
  by_prefix_.assign(filter_size(grams.size()), 0);
  by_gram_.assign(filter_size(grams.size() * (prunes ? 8 : 1)), 0);
  // Bits are set a little after their words were asked for, so that the cache misses of a large filter overlap.
  std::array<std::pair<uint32_t*, uint32_t>, 64> waiting;
  waiting.fill({by_gram_.data(), 0});
  size_t added = 0;
  const auto add = [&](Buffer<uint32_t>& filter, uint32_t hash, uint32_t member) {
    auto& [word, bits] = waiting[added++ % waiting.size()];
    *word |= bits;
    word = &filter[hash & (filter.size() - 1)];
    bits = simd::filter_bits(member);
    prefetch_line<true>(word);
  };
  for (const uint32_t gram : grams) {
    const auto words = index.words(gram);
    const uint32_t prefix_hash = GramIndex::hash_of(words.first(words.size() - 1));
    const uint32_t hash = simd::extend_hash(prefix_hash, words.back());
    add(by_prefix_, prefix_hash, words.back());
    add(by_gram_, hash, hash);
    if (prunes) {
      const uint32_t start_hash = GramIndex::hash_of(words.first(simd::kPruningLength));
      add(by_gram_, start_hash, start_hash);
    }
  }
  for (const auto& [word, bits] : waiting) *word |= bits;
}

GramMatcher::GramMatcher(const GramIndex& index, size_t k) : index_(index), reach_(index.n() + k) {
  const size_t n = index.n();
  for (const auto& pattern : all_patterns(n, k)) offsets_.insert(offsets_.end(), pattern.begin(), pattern.end());

  for (uint32_t number = 0; number < offsets_.size() / n; ++number) {
    const uint16_t* offsets = &offsets_[number * n];
    const size_t shared = number == 0 ? 0 : std::mismatch(offsets, offsets + n, offsets - n).first - offsets;
    if (number > 0 && shared == n - 1) {
      ++groups_.back().patterns;
    } else {
      groups_.push_back({.offsets = offsets,
                         .first_pattern = number,
                         .shared_words = static_cast<uint16_t>(shared),
                         .patterns = 1,
                         .next_unpruned = 0});
    }
  }
  for (size_t group = groups_.size(), next = group; group-- > 0;) {
    groups_[group].next_unpruned = next;
    if (groups_[group].shared_words < simd::kPruningLength) next = group;
  }
}

void GramMatcher::find(Runs sentences, const GramFilter& filter,
                       const std::function<void(std::span<const Match>)>& report) const {
  const size_t n = index_.n();
  const size_t candidate_room = kEnoughCandidates + (kWidestVector * ((offsets_.size() / n) + 1));
  Buffer<uint32_t> ids(kTile + reach_ + (2 * kWidestVector));
  Buffer<uint32_t> id_bits(ids.size());
  Buffer<uint32_t> hashes(candidate_room, 0);
  Buffer<uint32_t> candidates(candidate_room, 0);
  std::vector<Match> matches;
  const simd::GramScan scan{.n = n,
                            .groups = groups_.data(),
                            .group_count = groups_.size(),
                            .by_prefix = filter.by_prefix(),
                            .by_gram = filter.by_gram(),
                            .reach = reach_,
                            .ids = ids.data(),
                            .id_bits = id_bits.data(),
                            .hashes = hashes.data(),
                            .candidates = candidates.data(),
                            .enough = kEnoughCandidates};

  for (size_t tile = 0; tile < sentences.ids.size(); tile += kTile) {
    const auto rest = sentences.ids.subspan(tile);
    const size_t stop = std::min(kTile, rest.size());
    std::fill(std::ranges::copy(rest.first(std::min(ids.size(), rest.size())), ids.begin()).out, ids.end(), kAbsent);
    size_t sentence = sentences.run_at(tile);
    for (size_t start = 0, found = 0; start < stop;) {
      start = simd::kernels().filter_grams(scan, start, stop, found);
      index_.prefetch(std::span(hashes).first(found));
      for (size_t i = 0; i < found; ++i) {
        const size_t position = tile + (candidates[i] % kTile);
        const uint16_t* offsets = &offsets_[candidates[i] / kTile * n];
        const uint32_t gram = index_.find(hashes[i], &ids[position - tile], offsets);
        if (gram == kAbsent) continue;
        sentence = sentences.run_near(position, sentence);  // candidates come nearly in order
        if (position + offsets[n - 1] >= sentences.end(sentence)) continue;
        matches.push_back({.gram = gram, .skip = static_cast<uint32_t>(offsets[n - 1] + 1 - n), .position = position});
      }
      report(matches);
      matches.clear();
    }
  }
}

}  // namespace skipvec

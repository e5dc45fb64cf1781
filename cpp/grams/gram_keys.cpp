#include "grams/gram_keys.h"

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "base/random.h"
#include "grams/patterns.h"

namespace skipvec {

GramKeys::GramKeys(const std::vector<Order>& orders, uint32_t largest_id)
    : bits_(std::bit_width(uint64_t{largest_id} + 1)), words_in_part_(64 / bits_) {
  if (orders.empty()) throw std::invalid_argument("there must be an order of grams");
  for (const auto [n, k] : orders) {
    for (auto& pattern : all_patterns(n, k)) patterns_.push_back(std::move(pattern));
    longest_ = std::max(longest_, n);
  }
  width_ = part_of(longest_ - 1) + 1;
}

size_t GramKeys::batch_positions() const { return std::max<size_t>(1, 4096 / (patterns_.size() * width_)); }

void GramKeys::enumerate(Runs sentences, size_t begin, size_t end, Buffer<uint64_t>& keys) const {
  keys.resize((end - begin) * patterns_.size() * width_);
  uint64_t* out = keys.data();
  for (size_t sentence = sentences.run_at(begin); begin < end; ++sentence) {
    const size_t room = sentences.end(sentence) - begin;
    const uint32_t* ids = sentences.ids.data() + begin;
    for (const auto& pattern : patterns_) {
      if (pattern.back() >= room) continue;
      const size_t count = std::min(end - begin, room - pattern.back());
      std::fill_n(out, count * width_, 0);
      for (size_t word = 0, part = 0, shift = words_in_part_ * bits_; word < pattern.size(); ++word) {
        if (shift == 0) {
          ++part;
          shift = words_in_part_ * bits_;
        }
        shift -= bits_;
        const uint32_t* column = ids + pattern[word];
        if (width_ == 1) {  // the same as below, in a form that the compiler vectorises
          for (size_t i = 0; i < count; ++i) out[i] |= uint64_t{column[i] + 1} << shift;
        } else {
          for (size_t i = 0, width = width_; i < count; ++i)
            out[(i * width) + part] |= uint64_t{column[i] + 1} << shift;
        }
      }
      out += count * width_;
    }
    begin += room;
  }
  keys.resize(out - keys.data());
}

void GramKeys::pack(const uint32_t* ids, uint64_t* key) const {
  std::fill_n(key, width_, 0);
  for (size_t word = 0; word < longest_; ++word) key[part_of(word)] |= uint64_t{ids[word] + 1} << shift_of(word);
}

void GramKeys::unpack(const uint64_t* key, uint32_t* ids) const {
  const uint64_t mask = (uint64_t{1} << bits_) - 1;
  for (size_t word = 0; word < longest_; ++word) ids[word] = ((key[part_of(word)] >> shift_of(word)) & mask) - 1;
}

inline uint64_t GramKeys::hash_of_tail(const uint64_t* key) const {
  uint64_t hash = 0;
  for (size_t part = 1; part < width_; ++part) hash = random_at(hash, key[part]);
  return hash;
}

void GramKeys::scramble(std::span<uint64_t> keys) const {
  if (width_ == 1) {
    for (uint64_t& key : keys) key = mix(key);
  } else {
    for (size_t at = 0; at < keys.size(); at += width_) keys[at] = mix(keys[at] ^ hash_of_tail(&keys[at]));
  }
}

void GramKeys::unscramble(std::span<uint64_t> keys) const {
  for (size_t at = 0; at < keys.size(); at += width_) keys[at] = unmix(keys[at]) ^ hash_of_tail(&keys[at]);
}

}  // namespace skipvec

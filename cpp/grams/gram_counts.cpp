#include "grams/gram_counts.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "base/tally.h"

namespace skipvec {
namespace {

constexpr size_t kBatchesInTask = 64;
constexpr size_t kReleasedBytes = size_t{2} << 20;

// Drops from this process's memory the pages of a mapped file that lie well before `position`. They can still be read.
void release_before(std::span<const uint32_t> ids, size_t previous, size_t position) {
  const size_t stretch = position * sizeof(uint32_t) / kReleasedBytes;
  if (stretch == previous * sizeof(uint32_t) / kReleasedBytes || stretch < 2) return;
  auto* start = const_cast<uint32_t*>(ids.data()) + ((stretch - 2) * kReleasedBytes / sizeof(uint32_t));
  madvise(start, kReleasedBytes, MADV_DONTNEED);
}

// Packs the keys of the entries that are frequent enough at the front, and returns their counts.
template <class Count>
Buffer<Count> keep_frequent(std::span<uint64_t> entries, size_t width, uint64_t min_count) {
  Buffer<Count> counts(entries.size() / (width + 1));
  size_t kept = 0;
  for (size_t at = 0; at < entries.size(); at += width + 1) {
    const uint64_t count = entries[at + width];
    entries[kept * width] = entries[at];
    for (size_t part = 1; part < width; ++part) entries[(kept * width) + part] = entries[at + part];
    counts[kept] = count;
    kept += count >= min_count;
  }
  counts.resize(kept);
  return counts;
}

// Appends to a file, or to memory if the descriptor is negative.
class Output {
 public:
  Output(int descriptor, size_t most_bytes) : file_(descriptor), is_file_(descriptor >= 0) {
    if (!is_file_) memory_.reserve(most_bytes);  // pages that stay unused cost nothing
  }

  template <class T>
  void append(std::span<T> values) {
    if (is_file_) {
      file_.append_values(values);
    } else if (!values.empty()) {
      memory_.resize(memory_.size() + values.size_bytes());
      std::memcpy(&memory_[memory_.size() - values.size_bytes()], values.data(), values.size_bytes());
    }
  }
  Buffer<uint8_t> take() { return std::move(memory_); }

 private:
  ScratchFile file_;
  bool is_file_;
  Buffer<uint8_t> memory_;
};

template <class Count>
Counted count_as(Runs sentences, const GramKeys& keys, const CountOptions& options, const Crew& crew) {
  const size_t words = sentences.ids.size();
  const size_t batch = keys.batch_positions();
  const size_t task_words = batch * kBatchesInTask;
  std::atomic<uint64_t> total = 0;
  const auto produce = [&](uint64_t task, Partitions& out) {
    Buffer<uint64_t> records;
    const size_t end = std::min<size_t>(words, (task + 1) * task_words);
    for (size_t begin = task * task_words; begin < end; begin += batch) {
      keys.enumerate(sentences, begin, std::min(end, begin + batch), records);
      keys.scramble(records);
      out.add(records);
      total.fetch_add(records.size() / keys.width(), std::memory_order_relaxed);
    }
    if (options.ids_are_mapped) release_before(sentences.ids, task * task_words, end);
  };

  const size_t most_records = words * keys.pattern_count();
  Output key_output(options.key_descriptor, most_records * keys.width() * sizeof(uint64_t));
  Output count_output(options.count_descriptor, most_records * sizeof(Count));
  const auto consume = [&](std::span<uint64_t> entries) {
    return [&, entries, counts = keep_frequent<Count>(entries, keys.width(), options.min_count)]() mutable {
      key_output.append(entries.first(counts.size() * keys.width()));
      count_output.append(std::span(counts));
    };
  };
  const uint64_t one = 1;
  const Tally tally{.shape = {.width = keys.width(), .tag_bits = 0, .weights = {&one, 1}},
                    .most_records = most_records,
                    .memory = options.memory,
                    .spill_descriptor = options.spill_descriptor,
                    .task_count = (words + task_words - 1) / task_words,
                    .produce = produce,
                    .consume = consume};
  static_cast<void>(tally.run(crew));
  return {.total = total, .keys = key_output.take(), .counts = count_output.take()};
}

}  // namespace

Counted count_grams(Runs sentences, const GramKeys& keys, const CountOptions& options, const Crew& crew) {
  return (options.wide_counts ? count_as<uint64_t> : count_as<uint32_t>)(sentences, keys, options, crew);
}

}  // namespace skipvec

#include "base/tally.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>

namespace skipvec {
namespace {

constexpr uint64_t kRecordsInPartition = 1 << 15;  // its table then stays in the second-level cache
constexpr unsigned kMostPartitionBits = 12;        // and so do the write positions of all partitions
constexpr unsigned kFewestSlotBits = 8;
constexpr size_t kLeastThreadMemory = size_t{256} << 10;
constexpr size_t kRecordsRead = 2048;

// Lets the partitions hand over their results in order.
class Turns {
 public:
  // False if the job was stopped first.
  bool await(uint64_t turn, const Tasks& tasks) {
    std::unique_lock lock(mutex_);
    while (turn_ != turn && !tasks.stopped()) changed_.wait_for(lock, std::chrono::milliseconds(20));
    return turn_ == turn;
  }

  void finish(uint64_t turn) {
    const std::scoped_lock lock(mutex_);
    turn_ = turn + 1;
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  uint64_t turn_ = 0;
};

// One thread's share of the second phase.
class Merger {
 public:
  Merger(const Tally& tally, const std::deque<Partitions>& sources, size_t memory, Turns& turns, const Tasks& tasks)
      : tally_(tally),
        sources_(sources),
        memory_(memory),
        turns_(turns),
        tasks_(tasks),
        table_(tally.shape),
        scratch_(kRecordsRead * tally.shape.width) {}

  void merge(uint64_t partition, unsigned partition_bits) {
    std::vector<KeyRange> ranges{{.prefix = partition, .bits = partition_bits}};
    while (!ranges.empty() && !tasks_.stopped()) {
      const KeyRange range = ranges.back();
      if (fill_table(partition, range)) {
        ranges.pop_back();
        const auto entries = table_.sorted_entries();
        // Probes get long well before a table overflows.
        if (20 * entries.size() / (tally_.shape.width + 1) > size_t{9} << slot_bits_) grow();
        const auto hand_over = tally_.consume(entries);
        if (!turns_.await(partition, tasks_)) return;
        hand_over();
      } else if (!grow()) {
        // Too many distinct keys for the budget: read the partition once for each half of the range.
        ranges.back() = {.prefix = (2 * range.prefix) + 1, .bits = range.bits + 1};
        ranges.push_back({.prefix = 2 * range.prefix, .bits = range.bits + 1});
      }
    }
    if (ranges.empty()) turns_.finish(partition);
  }

 private:
  bool fill_table(uint64_t partition, KeyRange range) {
    table_.reset(range, slot_bits_);
    for (const Partitions& source : sources_) {
      source.read(partition, scratch_, [&](std::span<const uint64_t> records) { table_.add(records); });
    }
    return !table_.overflowed();
  }

  bool grow() {
    if (table_.bytes_with(slot_bits_ + 1) > memory_) return false;
    ++slot_bits_;
    return true;
  }

  const Tally& tally_;
  const std::deque<Partitions>& sources_;
  size_t memory_;
  Turns& turns_;
  const Tasks& tasks_;
  OrderedTable table_;
  unsigned slot_bits_ = kFewestSlotBits;  // kept from one partition to the next, as they are much alike
  Buffer<uint64_t> scratch_;
};

}  // namespace

size_t Tally::run(const Crew& crew) const {
  const unsigned threads = std::clamp<size_t>(memory / kLeastThreadMemory, 1, crew.threads);
  const size_t table_bytes = memory / threads / 8;  // as much again is left for what `consume` makes of a table
  size_t pool_bytes = (memory / threads) - (2 * table_bytes);
  const uint64_t partitions = std::min<uint64_t>(2 * most_records / kRecordsInPartition,
                                                 pool_bytes / Partitions::least_bytes_each(shape.width));
  const unsigned bits = std::min<unsigned>(kMostPartitionBits, std::bit_width(partitions / 2));
  const double most_needed =
      1.5 * static_cast<double>(most_records) * static_cast<double>(shape.width * sizeof(uint64_t));
  pool_bytes = static_cast<size_t>(std::min(static_cast<double>(pool_bytes), most_needed));

  ScratchFile file(spill_descriptor);
  std::deque<Partitions> sources;
  for (unsigned thread = 0; thread < std::min<uint64_t>(threads, task_count); ++thread) {
    sources.emplace_back(shape.width, bits, pool_bytes, file);
  }
  const bool is_brief = most_records < kRecordsInPartition;
  const Crew producers{.threads = threads, .poll = [&](double share) { crew.poll(share / 2); }, .is_brief = is_brief};
  producers.run(task_count, [&](Tasks& tasks, unsigned thread) {
    for (uint64_t task = 0; tasks.take(task);) produce(task, sources[thread]);
  });

  Turns turns;
  const Crew mergers{
      .threads = threads, .poll = [&](double share) { crew.poll((1 + share) / 2); }, .is_brief = is_brief};
  mergers.run(uint64_t{1} << bits, [&](Tasks& tasks, unsigned /*thread*/) {
    Merger merger(*this, sources, table_bytes, turns, tasks);
    for (uint64_t partition = 0; tasks.take(partition);) merger.merge(partition, bits);
  });

  size_t spills = 0;
  for (const Partitions& source : sources) spills += source.spill_count();
  return spills;
}

}  // namespace skipvec

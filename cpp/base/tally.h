// Sums records by key within a memory budget: partition, spill, merge. It serves skip-gram counts and GloVe.
#pragma once

#include <functional>

#include "base/ordered_table.h"
#include "base/partitions.h"
#include "base/threads.h"

namespace skipvec {

struct Tally {
  RecordShape shape;
  uint64_t most_records;  // an upper bound, from which the partitions are sized
  size_t memory;          // in bytes, for all threads together
  int spill_descriptor;

  // produce(task, partitions) adds that task's records.
  uint64_t task_count;
  std::function<void(uint64_t, Partitions&)> produce;
  // Is given sorted entries (see OrderedTable) on any thread, and may overwrite them. The functions that it returns
  // are called one at a time and by rising key, while their entries are still valid.
  std::function<std::function<void()>(std::span<uint64_t>)> consume;

  // Returns the number of spills. The entries and their order depend on neither the budget nor the threads.
  [[nodiscard]] size_t run(const Crew& crew) const;
};

}  // namespace skipvec

// Text as word ids: what every counter, trainer and encoder reads.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "text/tokenizer.h"

namespace skipvec {

struct EncodedText {
  Buffer<uint32_t> ids;
  Boundaries boundaries;
};

// A view of ids in runs, which are sentences or documents. `ends` is sorted; ids after the last end form an open run.
struct Runs {
  std::span<const uint32_t> ids;
  std::span<const int64_t> ends;

  // The number of the run that holds `position`.
  [[nodiscard]] size_t run_at(size_t position) const {
    return std::ranges::upper_bound(ends, static_cast<int64_t>(position)) - ends.begin();
  }
  // The same, found by stepping from a run that is close to it.
  [[nodiscard]] size_t run_near(size_t position, size_t run) const {
    while (start(run) > position) --run;
    while (end(run) <= position) ++run;
    return run;
  }
  [[nodiscard]] size_t start(size_t run) const { return run == 0 ? 0 : ends[run - 1]; }
  [[nodiscard]] size_t end(size_t run) const { return run < ends.size() ? ends[run] : ids.size(); }
};

// A hash of the ids in each run, all of which are closed.
Buffer<uint64_t> hash_runs(Runs runs, uint64_t seed);

// Replaces each id by new_ids[id] and leaves out those that become kAbsent.
EncodedText renumber(Runs sentences, std::span<const int64_t> document_ends, std::span<const uint32_t> new_ids);

}  // namespace skipvec

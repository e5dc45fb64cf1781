// One racing thread's view of a layer, in which the first rows are copies of its own. Cores that share no cache would
// otherwise take the rows of frequent words from each other all the time, and two would be no faster than one.
#pragma once

#include <span>

#include "base/buffer.h"
#include "simd/train_types.h"

namespace skipvec {

class OwnRows {
 public:
  OwnRows(Matrix shared, size_t count);

  // Sets addresses[i] to the row that this thread trains for rows[i].
  void find(std::span<const uint32_t> rows, Buffer<float*>& addresses);
  // Exchanges changes with the shared rows, for the copies that have had enough uses. `pull` is that of Epoch.
  void settle(float pull);
  void settle_all(float pull);

 private:
  Matrix shared_;
  size_t count_;
  Buffer<float> copies_;
  Buffer<uint32_t> uses_;  // since each copy was settled; the last entry takes those of all other rows
  Buffer<uint32_t> due_;
  Buffer<simd::OwnRow> settling_;
};

}  // namespace skipvec

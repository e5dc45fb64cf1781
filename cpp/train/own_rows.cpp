#include "train/own_rows.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "simd/kernels.h"

namespace skipvec {
namespace {

constexpr uint32_t kUsesOfACopy = 16;

// The threads' changes add up, unless so many uses have gone into a copy that it has corrected the whole error alone.
float settling_gain(float pull) { return 1 + (5 / std::max(pull, 1.0F)); }

}  // namespace

OwnRows::OwnRows(Matrix shared, size_t count)
    : shared_(shared), count_(count), copies_(2 * count * shared.width, 0), uses_(count + 1, 0) {
  settle_all(0);  // with no change to give, this only copies
}

void OwnRows::find(std::span<const uint32_t> rows, Buffer<float*>& addresses) {
  addresses.resize(rows.size());
  due_.resize(rows.size() + 1);
  const size_t count = count_;
  const size_t width = shared_.width;
  float* const starts[]{shared_.data, copies_.data()};
  size_t due = 0;
  for (size_t i = 0; i < rows.size(); ++i) {  // without a branch, which could not be predicted
    const uint32_t row = rows[i];
    const size_t is_own = row < count;
    addresses[i] = starts[is_own] + ((row * width) << is_own);
    due_[due] = row;
    due += is_own & static_cast<size_t>(++uses_[std::min<size_t>(row, count)] == kUsesOfACopy);
  }
  due_.resize(due);
}

void OwnRows::settle(float pull) {
  settling_.clear();
  for (const uint32_t row : due_) {
    settling_.push_back({.shared = shared_.row(row),
                         .copy = &copies_[size_t{2} * row * shared_.width],
                         .gain = settling_gain(pull * static_cast<float>(std::exchange(uses_[row], 0)))});
  }
  simd::kernels().settle_rows(settling_.data(), settling_.size(), shared_.width);
}

void OwnRows::settle_all(float pull) {
  due_.resize(count_);
  std::iota(due_.begin(), due_.end(), 0);
  settle(pull);
}

}  // namespace skipvec

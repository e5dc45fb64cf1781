// A view of row-major float32 weights. NumPy owns the memory.
#pragma once

#include <cstddef>

namespace skipvec {

// Rows start on cache lines and are padded with zeros to a multiple of this, so kernels have no ragged tail.
inline constexpr size_t kRowMultiple = 16;

struct Matrix {
  float* data = nullptr;
  size_t rows = 0;
  size_t width = 0;

  // Always inlined because the per-ISA kernels call it: no copy of it may be left for the linker to choose.
  [[nodiscard, gnu::always_inline]] float* row(size_t index) const { return data + (index * width); }
};

}  // namespace skipvec

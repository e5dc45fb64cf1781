// Prefetching that the optimiser keeps.
#pragma once

namespace skipvec {

// Static, since the kernels of each instruction set need their own copy.
template <bool for_writing = false>
[[gnu::always_inline]] static inline void prefetch_line(const void* address) {
  __builtin_prefetch(address, for_writing);
  asm volatile("");  // GCC deletes calls to a function that does nothing but prefetch
}

}  // namespace skipvec

// A std::vector for bulk numbers: aligned to cache lines, not zeroed by resize(n), on huge pages when large.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <new>
#include <vector>

namespace skipvec {

inline constexpr size_t kCacheLine = 64;

template <class T>
struct BulkAllocator {
  using value_type = T;
  // From this size memory comes straight from the kernel, so that freeing it gives it back at once.
  static constexpr size_t kMappedBytes = size_t{4} << 20;

  BulkAllocator() = default;
  template <class U>
  explicit BulkAllocator(const BulkAllocator<U>& /*other*/) {}
  bool operator==(const BulkAllocator&) const = default;

  T* allocate(size_t count) {
    const size_t bytes = count * sizeof(T);
    if (bytes < kMappedBytes) {
      // Aligned by hand, with the shift kept in the byte before: glibc's aligned allocation fragments the heap.
      auto* block = static_cast<uint8_t*>(::operator new(bytes + kCacheLine));
      const size_t shift = kCacheLine - (reinterpret_cast<uintptr_t>(block) % kCacheLine);
      block[shift - 1] = shift;
      return reinterpret_cast<T*>(block + shift);
    }
    void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
    madvise(memory, bytes, MADV_HUGEPAGE);
#endif
    return static_cast<T*>(memory);
  }

  void deallocate(T* memory, size_t count) {
    if (count * sizeof(T) < kMappedBytes) {
      auto* start = reinterpret_cast<uint8_t*>(memory);
      ::operator delete(start - *(start - 1));
    } else {
      munmap(static_cast<void*>(memory), count * sizeof(T));
    }
  }

  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
};

template <class T>
using Buffer = std::vector<T, BulkAllocator<T>>;

// Makes scratch space hold at least `size` elements and returns it.
template <class T>
T* at_least(Buffer<T>& scratch, size_t size) {
  if (scratch.size() < size) scratch.resize(size);
  return scratch.data();
}

}  // namespace skipvec

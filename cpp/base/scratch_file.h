// Positioned reads and appends on a temporary file that the caller opened and will close. Failures throw
// std::system_error. Any thread may call any method.
#pragma once

#include <sys/uio.h>

#include <atomic>
#include <cstdint>
#include <span>

namespace skipvec {

class ScratchFile {
 public:
  explicit ScratchFile(int descriptor) : descriptor_(descriptor) {}

  // Writes the pieces one after another, and returns the offset of the first.
  uint64_t append(std::span<iovec> pieces);
  template <class T>
  uint64_t append_values(std::span<T> values) {
    iovec piece{.iov_base = values.data(), .iov_len = values.size_bytes()};
    return append({&piece, 1});
  }
  void read(uint64_t offset, void* destination, size_t bytes) const;

 private:
  int descriptor_;
  std::atomic<uint64_t> size_ = 0;
};

}  // namespace skipvec

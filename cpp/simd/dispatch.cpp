#include <cstdlib>
#include <stdexcept>
#include <string>
#include <vector>

#include "simd/kernels.h"

namespace skipvec::simd {
namespace {

// Narrowest first.
std::vector<const Kernels*> supported_kernels() {
  std::vector<const Kernels*> supported{&baseline_kernels};
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")) {
    supported.push_back(&avx2_kernels);
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl")) {
      supported.push_back(&avx512_kernels);
    }
  }
#endif
  return supported;
}

const Kernels& choose_kernels() {
  const auto supported = supported_kernels();
  const char* variable = std::getenv("SKIPVEC_SIMD");
  const std::string wanted = variable == nullptr ? "" : variable;
  if (wanted.empty()) return *supported.back();
  std::string levels;
  for (const Kernels* candidate : supported) {
    if (wanted == candidate->level) return *candidate;
    levels += std::string(" ") + candidate->level;
  }
  throw std::invalid_argument("SKIPVEC_SIMD=" + wanted + " is not a level that this processor runs; unset it or use" +
                              " one of:" + levels);
}

}  // namespace

const Kernels& kernels() {
  static const Kernels& chosen = choose_kernels();
  return chosen;
}

}  // namespace skipvec::simd

#include "bindings/conversions.h"
#include "simd/kernels.h"

PYBIND11_MODULE(_core, module) {
  module.doc() = "The native engine of skipvec. Not a public interface.";
  module.attr("SIMD_LEVEL") = skipvec::simd::kernels().level;
  skipvec::bind_text(module);
  skipvec::bind_grams(module);
  skipvec::bind_training(module);
}

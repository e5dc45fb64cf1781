#include "bindings/conversions.h"
#include "grams/coverage.h"

namespace skipvec {

void bind_grams(py::module_& module) {
  using py::literals::operator""_a;

  py::class_<GramIndex>(module, "GramIndex")
      .def(py::init([](const Array<uint32_t>& ids, const Array<int64_t>& ends, size_t n, const py::function& report) {
             const Runs sentences = runs_of(ids, ends, kAbsent);
             return unlocked([&] { return GramIndex(sentences, n, poll_of(report)); });
           }),
           "ids"_a.noconvert(), "ends"_a, "n"_a, "report"_a, py::keep_alive<1, 2>())
      .def("__len__", &GramIndex::size)
      .def("gram_at", [](const GramIndex& self) { return copy_to_array(self.gram_at()); });

  py::class_<CoverageScan>(module, "CoverageScan")
      .def(py::init<const GramIndex&, size_t>(), py::keep_alive<1, 2>())
      .def("scan",
           [](CoverageScan& self, const Array<uint32_t>& ids, const Array<int64_t>& ends) {
             const Runs sentences = runs_of(ids, ends);
             unlocked([&] { self.scan(sentences); });
           })
      .def("smallest_skips", [](const CoverageScan& self) { return to_array(self.smallest_skips()); });
  module.attr("UNCOVERED") = CoverageScan::kUncovered;
  module.attr("LONGEST_GRAM") = simd::kLongestGram;
}

}  // namespace skipvec

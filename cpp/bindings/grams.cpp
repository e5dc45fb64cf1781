#include "bindings/conversions.h"
#include "grams/coverage.h"
#include "grams/ranked_scan.h"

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
      .def("first_positions", [](const GramIndex& self) { return copy_to_array(self.first_positions()); })
      .def("gram_at", [](const GramIndex& self) { return copy_to_array(self.gram_at()); });

  py::class_<CoverageScan>(module, "CoverageScan")
      .def(py::init<const GramIndex&, size_t>(), py::keep_alive<1, 2>())
      .def("scan",
           [](CoverageScan& self, const Array<uint32_t>& ids, const Array<int64_t>& ends) {
             const Runs sentences = runs_of(ids, ends);
             unlocked([&] { self.scan(sentences); });
           })
      .def("smallest_skips", [](const CoverageScan& self) { return to_array(self.smallest_skips()); });

  py::class_<RankedScan>(module, "RankedScan")
      .def(py::init<const GramIndex&, size_t>(), py::keep_alive<1, 2>())
      .def("scan",
           [](RankedScan& self, const Array<uint32_t>& ids, const Array<int64_t>& ends,
              const Array<int64_t>& stretch_ends, const Array<int64_t>& ranks) {
             const Runs sentences = runs_of(ids, ends);
             const Runs stretches = runs_of(ids, stretch_ends);
             require(ranks.size() == stretch_ends.size() && stretches.start(ranks.size()) == stretches.ids.size(),
                     "each word needs a rank");
             return to_array(unlocked([&] { return self.scan(sentences, stretches.ends, view(ranks)); }));
           })
      .def("lowest_ranks", [](const RankedScan& self) { return to_array(self.lowest_ranks()); });

  module.attr("NEVER") = RankedScan::kNever;
  module.attr("UNCOVERED") = CoverageScan::kUncovered;
  module.attr("LONGEST_GRAM") = simd::kLongestGram;
}

}  // namespace skipvec

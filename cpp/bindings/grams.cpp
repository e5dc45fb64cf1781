#include "bindings/conversions.h"
#include "grams/coverage.h"
#include "grams/ranked_scan.h"

namespace skipvec {
namespace {

// A view that keeps the index alive.
template <std::span<const uint32_t> (GramIndex::*part)() const>
Array<uint32_t> index_array(const py::object& index) {
  const auto values = (index.cast<const GramIndex&>().*part)();
  return Array<uint32_t>(static_cast<py::ssize_t>(values.size()), values.data(), index);
}

}  // namespace

void bind_grams(py::module_& module) {
  using py::literals::operator""_a;

  py::class_<GramIndex>(module, "GramIndex")
      .def(py::init([](const Array<uint32_t>& ids, const Array<int64_t>& ends, size_t n, const py::function& report) {
             const Runs sentences = runs_of(ids, ends, kAbsent);
             return unlocked([&] { return GramIndex(sentences, n, poll_of(report)); });
           }),
           "ids"_a.noconvert(), "ends"_a, "n"_a, "report"_a, py::keep_alive<1, 2>())
      .def("__len__", &GramIndex::size)
      .def("first_positions", index_array<&GramIndex::first_positions>)
      .def("occurrences", index_array<&GramIndex::occurrences>)
      .def("gram_at", index_array<&GramIndex::gram_at>);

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

#include <pybind11/stl.h>

#include <cstring>
#include <utility>

#include "bindings/conversions.h"
#include "text/subwords.h"
#include "vectors/vector_text.h"

namespace skipvec {
namespace {

// Words that a file stored as invalid UTF-8 hash as the bytes that it held.
std::string stored_bytes(py::handle word) {
  PyObject* bytes = PyUnicode_AsEncodedString(word.ptr(), "utf-8", "surrogateescape");
  if (bytes != nullptr) return py::reinterpret_steal<py::bytes>(bytes);
  PyErr_Clear();
  return to_utf8(word);
}

// The buckets of all words' n-grams, and 0 followed by where each word's end.
py::tuple subword_buckets(const py::iterable& words, uint32_t min_n, uint32_t max_n, uint32_t buckets) {
  const SubwordHasher hasher{.min_n = min_n, .max_n = max_n, .buckets = buckets};
  Buffer<uint32_t> found;
  Buffer<int64_t> edges{0};
  for (const py::handle word : words) {
    hasher.append_buckets(stored_bytes(word), found);
    edges.push_back(static_cast<int64_t>(found.size()));
  }
  return py::make_tuple(to_array(std::move(found)), to_array(std::move(edges)));
}

// Adds each run of rows to its row of `sums`, skipping kAbsent. The matrix may be strided, and mapped at any offset.
void add_rows(const py::array_t<float, 0>& matrix, const Array<uint32_t>& rows, const Array<int64_t>& ends,
              Array<float> sums) {
  const Runs runs = runs_of(rows, ends);
  require(matrix.ndim() == 2 && sums.ndim() == 2 && sums.shape(1) == matrix.shape(1) && sums.shape(0) == ends.size() &&
              (matrix.strides(1) == sizeof(float) || matrix.shape(1) == 1 || matrix.size() == 0),
          "the sums do not fit the matrix");
  const auto* bytes = static_cast<const char*>(matrix.py::array::data());
  const size_t dim = matrix.shape(1);
  const py::ssize_t row_count = matrix.shape(0);
  const py::ssize_t stride = matrix.strides(0);
  float* sum = sums.mutable_data();
  unlocked([&] {
    for (size_t run = 0; run < runs.ends.size(); ++run, sum += dim) {
      for (const uint32_t row : runs.ids.subspan(runs.start(run), runs.end(run) - runs.start(run))) {
        if (row == kAbsent) continue;
        require(row < row_count, "a row is out of range");
        for (size_t column = 0; column < dim; ++column) {
          float value = 0;
          std::memcpy(&value, bytes + (row * stride) + (column * sizeof value), sizeof value);
          sum[column] += value;
        }
      }
    }
  });
}

// The words, their values in one flat array, the lines read, and whether a line that is no row stopped the reading.
py::tuple parse_text_rows(const py::bytes& text, size_t dim, const std::string& encoding) {
  const std::string_view bytes = text;
  ParsedRows rows = unlocked([&] { return parse_rows(bytes, dim); });
  py::list words;
  for (const std::string_view word : rows.words) {
    PyObject* decoded =
        PyUnicode_Decode(word.data(), static_cast<py::ssize_t>(word.size()), encoding.c_str(), "surrogateescape");
    if (decoded == nullptr) throw py::error_already_set();
    words.append(py::reinterpret_steal<py::str>(decoded));
  }
  return py::make_tuple(words, to_array(std::move(rows.values)), rows.lines, rows.stopped);
}

py::bytes format_text_rows(const std::vector<std::string>& words, const Array<float>& matrix) {
  require(matrix.ndim() == 2 && std::cmp_equal(matrix.shape(0), words.size()), "each word needs a row");
  const size_t dim = matrix.shape(1);
  const auto values = view(matrix);
  return unlocked([&] {
    std::string text;
    for (size_t row = 0; row < words.size(); ++row) format_row(values.subspan(row * dim, dim), text += words[row]);
    return text;
  });
}

}  // namespace

void bind_vectors(py::module_& module) {
  using py::literals::operator""_a;
  module.def("subword_buckets", subword_buckets);
  module.def("parse_rows", parse_text_rows);
  module.def("format_rows", format_text_rows);
  module.def("add_rows", add_rows, "matrix"_a.noconvert(), "rows"_a, "ends"_a, "sums"_a.noconvert());
}

}  // namespace skipvec

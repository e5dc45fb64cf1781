#include <pybind11/native_enum.h>

#include "bindings/conversions.h"
#include "train/window_training.h"

namespace skipvec {
namespace {

using py::literals::operator""_a;

// Keeps the arrays that a WindowModel points into alive.
class BoundWindowModel {
 public:
  BoundWindowModel(simd::Objective objective, Array<float> input, Array<float> output, const Array<int64_t>& counts,
                   uint32_t window, uint32_t negative, double subsample, double negative_power)
      : input_(std::move(input)),
        output_(std::move(output)),
        distribution_(view(counts), subsample, negative_power),
        model_{.objective = objective,
               .weights = {.input = padded_matrix(input_), .output = padded_matrix(output_), .documents = {}, .subwords = {}},
               .distribution = &distribution_,
               .window = window,
               .negative = negative} {
    const simd::Weights& weights = model_.weights;
    require(window > 0 && negative > 0, "window and negative must be positive");
    require(weights.input.width == weights.output.width && weights.input.rows >= distribution_.size() &&
                weights.output.rows == distribution_.size(),
            "the weights do not fit the vocabulary");
  }

  py::tuple train(const Array<uint32_t>& ids, const Array<int64_t>& ends, double first_rate, double last_rate,
                  uint64_t seed, unsigned threads, const py::function& report) const {
    const Runs corpus = runs_of(ids, ends, distribution_.size());
    const Crew crew{.threads = threads, .poll = poll_of(report)};
    const simd::Loss loss =
        unlocked([&] { return train_epoch(model_, corpus, {.first = first_rate, .last = last_rate}, seed, crew); });
    return py::make_tuple(loss.total, loss.predictions);
  }

 private:
  Array<float> input_;
  Array<float> output_;
  WordDistribution distribution_;
  WindowModel model_;
};

}  // namespace

void bind_training(py::module_& module) {
  module.attr("ROW_MULTIPLE") = kRowMultiple;
  py::native_enum<simd::Objective>(module, "Objective", "enum.Enum")
      .value("SKIPGRAM", simd::Objective::kSkipGram)
      .finalize();

  py::class_<BoundWindowModel>(module, "WindowModel")
      .def(py::init<simd::Objective, Array<float>, Array<float>, const Array<int64_t>&, uint32_t, uint32_t, double, double>(),
           "objective"_a, "input"_a.noconvert(), "output"_a.noconvert(), "counts"_a, "window"_a, "negative"_a,
           "subsample"_a, "negative_power"_a)
      .def("train", &BoundWindowModel::train);
}

}  // namespace skipvec

#include <pybind11/native_enum.h>
#include <pybind11/stl.h>

#include <optional>

#include "bindings/conversions.h"
#include "train/glove_training.h"
#include "train/window_training.h"

namespace skipvec {
namespace {

using py::literals::operator""_a;
using simd::Objective;

py::tuple to_tuple(simd::Loss loss) { return py::make_tuple(loss.total, loss.predictions); }

// Like runs_of with a bound, but it polls on its way through the ids, which may be a file far larger than memory.
Runs polled_runs(const Array<uint32_t>& ids, const Array<int64_t>& ends, size_t bound, const ThreadTeam& team) {
  constexpr size_t kIdsAtOnce = size_t{1} << 20;
  const Runs runs = runs_of(ids, ends);
  for (size_t begin = 0; begin < runs.ids.size(); begin += kIdsAtOnce) {
    uint32_t largest = 0;
    for (const uint32_t id : runs.ids.subspan(begin, std::min(kIdsAtOnce, runs.ids.size() - begin))) {
      largest = std::max(largest, id);
    }
    require(largest < bound, "a word id is out of range");
    team.poll(0);
  }
  return runs;
}

// Keeps the arrays that a WindowModel points into alive.
class BoundWindowModel {
 public:
  BoundWindowModel(Objective objective, Array<float> input, Array<float> output, const Array<int64_t>& counts,
                   uint32_t window, uint32_t negative, double subsample, double negative_power, size_t dim)
      : input_(std::move(input)),
        output_(std::move(output)),
        distribution_(view(counts), subsample, negative_power),
        model_{.objective = objective,
               .weights = {padded_matrix(input_), padded_matrix(output_)},
               .subwords = {},
               .tags = {},
               .distribution = &distribution_,
               .window = window,
               .negative = negative,
               .dim = std::min(dim, padded_matrix(output_).width)} {
    const auto& weights = model_.weights;
    require(negative > 0, "negative must be positive");
    require(weights[kInput].width == weights[kOutput].width && weights[kInput].rows >= distribution_.size() &&
                weights[kOutput].rows == distribution_.size(),
            "the weights do not fit the vocabulary");
  }

  void use_subwords(const Array<uint32_t>& rows, const Array<int64_t>& edges) {
    model_.subwords = kept_lists(rows, edges);
    require(fit(model_.subwords, distribution_.size(), model_.weights[kInput]), "each word needs rows");
  }

  void use_tags(const Array<uint32_t>& rows, const Array<int64_t>& edges) { model_.tags = kept_lists(rows, edges); }

  py::tuple train(const Array<uint32_t>& ids, const Array<int64_t>& ends, std::optional<Array<float>> documents,
                  std::pair<double, double> rates, uint64_t seed, unsigned threads, const py::function& report,
                  bool in_lanes) const {
    const ThreadTeam team{.threads = threads, .poll = poll_of(report)};
    const Runs corpus = polled_runs(ids, ends, distribution_.size(), team);
    const WindowModel model = with_documents(model_, documents, corpus);
    const Rates span{.first = rates.first, .last = rates.second};
    return to_tuple(unlocked([&] {
      return in_lanes ? train_epoch_in_lanes(model, corpus, span, seed, team)
                      : race_epoch(model, corpus, span, seed, team);
    }));
  }

  void infer(const Array<uint32_t>& ids, const Array<int64_t>& ends, std::optional<Array<float>> documents,
             uint32_t epochs, std::pair<double, double> rates, uint64_t seed, unsigned threads,
             const py::function& report) const {
    const ThreadTeam team{.threads = threads, .poll = poll_of(report)};
    const Runs corpus = polled_runs(ids, ends, distribution_.size(), team);
    require(documents.has_value() && model_.tags.empty(), "inference needs documents, and no tags");
    const WindowModel model = with_documents(model_, documents, corpus);
    unlocked([&] { infer_documents(model, corpus, epochs, {.first = rates.first, .last = rates.second}, seed, team); });
  }

 private:
  RowLists kept_lists(const Array<uint32_t>& rows, const Array<int64_t>& edges) {
    const Runs lists = runs_of(rows, edges);
    lists_.push_back(py::make_tuple(rows, edges));
    return {.edges = lists.ends, .rows = lists.ids};
  }

  // Whether there are `count` lists, none empty, of rows that `weights` has.
  static bool fit(RowLists lists, size_t count, Matrix weights) {
    return lists.edges.size() == count + 1 && std::ranges::adjacent_find(lists.edges) == lists.edges.end() &&
           std::ranges::all_of(lists.rows, [&](uint32_t row) { return row < weights.rows; });
  }

  static WindowModel with_documents(WindowModel model, std::optional<Array<float>>& documents, Runs corpus) {
    require(documents.has_value() == model.has_documents(), "only the objectives of doc2vec take documents");
    if (documents.has_value()) {
      const Matrix rows = model.weights[kDocuments] = padded_matrix(*documents);
      const size_t count = corpus.ends.size();
      require(rows.width == model.width() && rows.rows <= UINT32_MAX && corpus.start(count) == corpus.ids.size() &&
                  (model.tags.empty() ? rows.rows == count : fit(model.tags, count, rows)),
              "each document needs a row");
    }
    return model;
  }

  Array<float> input_;
  Array<float> output_;
  std::vector<py::object> lists_;
  WordDistribution distribution_;
  WindowModel model_;
};

class BoundCooccurrences {
 public:
  BoundCooccurrences(Runs sentences, size_t block_rows, const CooccurrenceOptions& options, const ThreadTeam& team)
      : block_rows_(block_rows), cells_(sentences, options, team) {}

  static auto count(const Array<uint32_t>& ids, const Array<int64_t>& ends, uint32_t blocks, size_t block_rows,
                    uint32_t window, double x_max, double alpha, size_t memory, int spill_descriptor,
                    int cell_descriptor, unsigned threads, const py::function& report) {
    require(blocks > 0 && blocks <= kMostBlocks && block_rows <= kMostBlockRows && window <= kWidestGloveWindow,
            "the blocks or the window are out of range");
    const ThreadTeam team{.threads = threads, .poll = poll_of(report)};
    const Runs sentences = polled_runs(ids, ends, blocks * block_rows, team);
    const CooccurrenceOptions options{.blocks = blocks,
                                      .window = window,
                                      .x_max = x_max,
                                      .alpha = alpha,
                                      .memory = memory,
                                      .spill_descriptor = spill_descriptor,
                                      .cell_descriptor = cell_descriptor};
    return unlocked([&] { return std::make_unique<BoundCooccurrences>(sentences, block_rows, options, team); });
  }

  [[nodiscard]] const Cooccurrences& cells() const { return cells_; }

  py::tuple train(Array<float> rows, Array<float> biases, float rate, uint64_t seed, unsigned threads,
                  const py::function& report) const {
    const simd::GloveBlock weights{.rows = padded_matrix(rows), .biases = biases.mutable_data()};
    require(weights.rows.rows == 2 * block_rows_ * cells_.blocks() && weights.rows.width % (2 * kRowMultiple) == 0 &&
                view(biases).size() == 2 * weights.rows.rows,
            "the weights do not fit the blocks");
    const ThreadTeam team{.threads = threads, .poll = poll_of(report)};
    return to_tuple(unlocked([&] { return train_glove_epoch(cells_, weights, rate, seed, team); }));
  }

 private:
  size_t block_rows_;
  Cooccurrences cells_;
};

}  // namespace

void bind_training(py::module_& module) {
  module.attr("ROW_MULTIPLE") = kRowMultiple;
  py::native_enum<Objective>(module, "Objective", "enum.Enum")
      .value("SKIPGRAM", Objective::kSkipGram)
      .value("CBOW", Objective::kCbow)
      .value("DM", Objective::kDm)
      .value("DBOW", Objective::kDbow)
      .value("DBOW_WORDS", Objective::kDbowWords)
      .finalize();

  py::class_<BoundWindowModel>(module, "WindowModel")
      .def(py::init<Objective, Array<float>, Array<float>, const Array<int64_t>&, uint32_t, uint32_t, double, double,
                    size_t>(),
           "objective"_a, "input"_a.noconvert(), "output"_a.noconvert(), "counts"_a, "window"_a, "negative"_a,
           "subsample"_a, "negative_power"_a, "dim"_a = SIZE_MAX)
      .def("use_subwords", &BoundWindowModel::use_subwords)
      .def("use_tags", &BoundWindowModel::use_tags)
      .def("train", &BoundWindowModel::train)
      .def("infer", &BoundWindowModel::infer);

  module.attr("MOST_BLOCKS") = kMostBlocks;
  module.attr("MOST_BLOCK_ROWS") = kMostBlockRows;
  py::class_<BoundCooccurrences>(module, "Cooccurrences")
      .def(py::init(&BoundCooccurrences::count), "ids"_a, "ends"_a, "blocks"_a, "block_rows"_a, "window"_a, "x_max"_a,
           "alpha"_a, "memory"_a, "spill_descriptor"_a, "cell_descriptor"_a, "threads"_a, "report"_a)
      .def("__len__", [](const BoundCooccurrences& self) { return self.cells().size(); })
      .def("spills", [](const BoundCooccurrences& self) { return self.cells().spills(); })
      .def("train", &BoundCooccurrences::train);
}

}  // namespace skipvec

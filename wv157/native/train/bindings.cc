// The trainer, for Python. Python owns the arrays; each object here keeps those that it uses alive.
#include "common/bytes.h"
#include "common/python.h"
#include "learner.h"
#include "reader.h"
#include "rows.h"
#include "schedule.h"

namespace wv157 {

void bind_text(nb::module_& m);

namespace {

using Matrix = Array<float, 2>;
using Int64s = Array<const int64_t>;
using Int32s = Array<const int32_t>;
using Floats = Array<const float>;

struct OwnedModel : Model {
  OwnedModel(Architecture architecture, int negatives, Matrix input, Matrix output, Matrix positions,
             Int64s row_starts, Int32s rows)
      : Model{architecture, int(input.shape(1)), int(positions.shape(0) / 2), negatives, output.shape(0),
              input.data(), output.data(), positions.data(), row_starts.data(), rows.data()},
        matrices{input, output, positions},
        starts(row_starts),
        row_numbers(rows) {
    require(stride % kLineFloats == 0 && int(output.shape(1)) == stride && int(positions.shape(1)) == stride,
            "rows must have one length, a multiple of ROW_PADDING");
    require(words >= 2 && window >= 1 && negatives >= 1, "too few words, positions or negatives");
    require(row_starts.size() == words + 1 && size_t(row_starts(words)) == rows.size(), "wrong row_starts");
    for (size_t i = 0; i < rows.size(); i++) require(size_t(rows(i)) < input.shape(0), "no such input row");
  }

  void set_row_rates(Floats rates) {
    require(rates.size() == matrices[0].shape(0), "one rate an input row is needed");
    owned_rates = rates;
    row_rates = rates.data();
  }

  Matrix matrices[3];
  Floats owned_rates;
  Int64s starts;
  Int32s row_numbers;
};

// A row's values depend only on the seed and its number in the .bin, wherever and whenever it is made.
class RandomRows {
 public:
  RandomRows(size_t dim, float bound, uint64_t seed)
      : dim_(dim), scale_(0x1p-15f * bound), seed_(seed), bits_((dim + 3) / 4) {}

  void fill(float* row, int64_t number) {
    Random random(seed_, ~uint64_t(number));
    for (uint64_t& four : bits_) four = random.next();
    const char* bytes = reinterpret_cast<const char*>(bits_.data());
    const float scale = scale_;
    for (size_t column = 0; column < dim_; column++) row[column] = (read<int16_t>(bytes + 2 * column) + 0.5f) * scale;
  }

 private:
  const size_t dim_;
  const float scale_;
  const uint64_t seed_;
  std::vector<uint64_t> bits_;
};

void randomize(Matrix matrix, Int64s numbers, size_t dim, float bound, uint64_t seed) {
  require(numbers.size() == matrix.shape(0) && dim <= matrix.shape(1), "wrong shape");
  const nb::gil_scoped_release release;
  RandomRows random(dim, bound, seed);
  for (size_t r = 0; r < numbers.size(); r++) random.fill(&matrix(r, 0), numbers(r));
}

// The .bin's rows from `first` on: those with the rising `numbers` are `trained`, and the others random.
void spread_rows(Matrix trained, Int64s numbers, int64_t first, Matrix out, float bound, uint64_t seed) {
  const size_t dim = out.shape(1);
  require(numbers.size() == trained.shape(0) && dim <= trained.shape(1), "wrong shape");
  const nb::gil_scoped_release release;
  RandomRows random(dim, bound, seed);
  size_t next = std::lower_bound(numbers.data(), numbers.data() + numbers.size(), first) - numbers.data();
  for (size_t r = 0; r < out.shape(0); r++) {
    const int64_t number = first + r;
    if (next < numbers.size() && numbers(next) == number) {
      std::copy_n(&trained(next++, 0), dim, &out(r, 0));
    } else {
      random.fill(&out(r, 0), number);
    }
  }
}

// out[i] = the mean of the input rows of word first + i
void mean_rows(const OwnedModel& model, size_t first, Matrix out) {
  require(first + out.shape(0) <= model.words && int(out.shape(1)) <= model.stride, "wrong shape");
  const nb::gil_scoped_release release;
  const size_t dim = out.shape(1);
  std::vector<const float*> rows;
  for (int64_t r = model.row_starts[first]; r < model.row_starts[first + out.shape(0)]; r++)
    rows.push_back(model.input + size_t(model.rows[r]) * model.stride);
  Prefetcher ahead(rows, model.input);
  const float* const* next = rows.data();
  for (size_t i = 0; i < out.shape(0); i++) {
    const int64_t* starts = model.row_starts + first + i;
    float* mean = &out(i, 0);
    std::fill_n(mean, dim, 0.0f);
    for (int64_t r = starts[0]; r < starts[1]; r++) {
      ahead.use(1, model.stride);
      const float* row = *next++;
      for (size_t column = 0; column < dim; column++) mean[column] += row[column];
    }
    const float scale = 1.0f / (starts[1] - starts[0]);
    for (size_t column = 0; column < dim; column++) mean[column] *= scale;
  }
}

// These two do one step of `Schedule::work` each, so that tests can compare it with a reference.
Span first_span(const Sampler& sampler, const std::vector<int32_t>& ids, uint64_t seed) {
  Span span;
  Random random(seed, 0);
  sampler.fill(span, ids.data(), ids.data() + ids.size(), random);
  return span;
}

void learn(const OwnedModel& model, const Span& span, float rate, bool portable) {
  Loss loss;
  Learner::create(model, portable)->learn(span, rate, model.positions, loss);
}

void init_sampler(Sampler* self, const OwnedModel& model, Int64s counts, Floats keep, int32_t line_end) {
  require(counts.size() == model.words && keep.size() == model.words, "one value a word is needed");
  new (self) Sampler(model, counts.data(), keep.data(), line_end);
}

}  // namespace
}  // namespace wv157

NB_MODULE(_train, m) {
  using namespace wv157;
  m.attr("ROW_PADDING") = kLineFloats;
  m.def("randomize", randomize, "matrix"_a.noconvert(), "numbers"_a, "dim"_a, "bound"_a, "seed"_a);
  m.def("spread_rows", spread_rows, "trained"_a.noconvert(), "numbers"_a, "first"_a, "out"_a.noconvert(), "bound"_a,
        "seed"_a);
  bind_text(m);
  nb::class_<Span>(m, "Span")
      .def_ro("words", &Span::words)
      .def_ro("radii", &Span::radii)
      .def_ro("outputs", &Span::outputs);
  nb::enum_<Architecture>(m, "Architecture")
      .value("positional", Architecture::positional)
      .value("cbow", Architecture::cbow)
      .value("skipgram", Architecture::skipgram);
  nb::class_<OwnedModel>(m, "OwnedModel")
      .def(nb::init<Architecture, int, Matrix, Matrix, Matrix, Int64s, Int32s>(), "architecture"_a,
           "negatives"_a, "input"_a.noconvert(), "output"_a.noconvert(), "positions"_a.noconvert(),
           "row_starts"_a, "rows"_a)
      .def("set_row_rates", &OwnedModel::set_row_rates, "rates"_a.noconvert())
      .def("mean_rows", mean_rows, "first"_a, "out"_a.noconvert())
      .def("learn", learn, "span"_a, "rate"_a, "portable"_a = false);
  nb::class_<Sampler>(m, "Sampler")
      .def("__init__", init_sampler, "model"_a, "counts"_a, "keep"_a, "line_end"_a)
      .def("first_span", first_span, "ids"_a, "seed"_a);
  nb::class_<Schedule>(m, "Schedule")
      .def(
          "__init__",
          [](Schedule* self, const OwnedModel& model, const Sampler& sampler, nb::handle source, int64_t size,
             int epochs, float rate, uint64_t seed) {
            new (self) Schedule(model, sampler, reader_of(source), size, epochs, rate, seed);
          },
          "model"_a, "sampler"_a, "source"_a, "size"_a, "epochs"_a, "rate"_a, "seed"_a, nb::keep_alive<1, 2>(),
          nb::keep_alive<1, 3>(), nb::keep_alive<1, 4>())
      .def("work", &Schedule::work, "threads"_a, nb::call_guard<nb::gil_scoped_release>())
      .def("stop", &Schedule::stop)
      .def("resume_at", &Schedule::resume_at)
      .def("chunk_of", &Schedule::chunk_of)
      .def_prop_ro("jobs", &Schedule::jobs)
      .def_prop_ro("next_job", &Schedule::next_job)
      .def("take_loss", [](Schedule& schedule) {
        const Loss loss = schedule.take_loss();
        return nb::make_tuple(loss.sum, loss.predictions);
      });
}

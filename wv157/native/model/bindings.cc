// The loops of wv157.model that run once per word or per number.
#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

#include "common/python.h"
#include "decimal.h"
#include "dictionary.h"
#include "sentences.h"
#include "subwords.h"

namespace wv157 {
namespace {

template <class Emit>
void for_each_bucket(std::string_view word, int minn, int maxn, uint32_t bucket, std::string& wrapped, Emit emit) {
  if (bucket == 0 || word == kEndOfLine) return;
  wrapped.assign("<").append(word).append(">");
  for_each_ngram(wrapped, minn, maxn, [&](uint32_t hash) { emit(hash % bucket); });
}

nb::tuple subword_table(nb::iterable words, int minn, int maxn, uint32_t bucket) {
  std::vector<int64_t> offsets{0};
  std::vector<int32_t> buckets;
  std::string wrapped;
  for (nb::handle word : words) {
    for_each_bucket(view(nb::cast<nb::bytes>(word)), minn, maxn, bucket, wrapped,
                    [&](uint32_t found) { buckets.push_back(found); });
    offsets.push_back(buckets.size());
  }
  return nb::make_tuple(to_numpy(std::move(offsets)), to_numpy(std::move(buckets)));
}

// For each row of an unpruned input matrix that goes into a vector: which word it is for, and the row.
nb::tuple input_rows(nb::list words, Array<const int64_t> ids, int64_t nwords, int minn, int maxn, uint32_t bucket) {
  require(words.size() == ids.size(), "one number per word is needed");
  std::vector<int64_t> owners, rows;
  std::string wrapped;
  for (size_t i = 0; i < ids.size(); ++i) {
    if (ids(i) >= 0) rows.push_back(ids(i));
    for_each_bucket(view(nb::cast<nb::bytes>(words[i])), minn, maxn, bucket, wrapped,
                    [&](uint32_t found) { rows.push_back(nwords + found); });
    owners.resize(rows.size(), i);
  }
  return nb::make_tuple(to_numpy(std::move(owners)), to_numpy(std::move(rows)));
}

// An entry is a NUL-ended word, an int64 count and a type byte. Returns fewer than `entries` + 1 offsets
// when the file ends first.
auto entry_offsets(Array<const uint8_t> file, size_t start, size_t entries) {
  std::vector<int64_t> offsets{static_cast<int64_t>(start)};
  offsets.reserve(std::min(entries, file.size() / kEntryTail) + 1);
  while (offsets.size() <= entries && start < file.size()) {
    const void* nul = std::memchr(file.data() + start, 0, file.size() - start);
    if (!nul) break;
    start = static_cast<const uint8_t*>(nul) - file.data() + kEntryTail;
    if (start <= file.size()) offsets.push_back(start);
  }
  return to_numpy(std::move(offsets));
}

// The offsets are those of `entry_offsets`.
void init_finder(WordFinder* self, Array<const uint8_t> file, Array<const int64_t> offsets) {
  require(offsets.size() > 0 && size_t(offsets(offsets.size() - 1)) <= file.size(), "the words leave the file");
  new (self) WordFinder(reinterpret_cast<const char*>(file.data()), offsets.data(), offsets.size() - 1);
}

auto find_words(WordFinder& self, nb::iterable words) {
  std::vector<int64_t> ids;
  for (nb::handle word : words) ids.push_back(self.find(view(nb::cast<nb::bytes>(word))));
  return to_numpy(std::move(ids));
}

// Each word and its NUL: Python decodes one long text much faster than many short ones.
nb::bytes joined_words(const WordFinder& self, size_t start, size_t stop) {
  std::string text;
  for (size_t id = start; id < std::min(stop, self.size()); ++id) text.append(self.word(id)).push_back(0);
  return nb::bytes(text.data(), text.size());
}

void sentence_means(SentenceMeans& self, const std::vector<std::string_view>& lines, nb::callable rows_of,
                    Array<float, 2> means) {
  require(means.shape(0) == lines.size() && means.shape(1) == self.dim(), "one row per line is needed");
  const auto make_rows = [&](const std::vector<std::string_view>& tokens, float* out) {
    const nb::object made = rows_of(tokens);
    const auto vectors = nb::cast<Array<const float, 2>>(made[0]);
    const auto weights = nb::cast<Array<const float>>(made[1]);
    require(vectors.shape(0) == tokens.size() && weights.size() == tokens.size() && vectors.shape(1) == self.dim(),
            "one vector and one weight per token are needed");
    for (size_t i = 0; i < tokens.size(); ++i) {
      out = std::copy_n(&vectors(i, 0), self.dim(), out);
      *out++ = weights(i);
    }
  };
  self.compute(lines, make_rows, means.data());
}

constexpr size_t kRowsAhead = 3;

// A matrix comes as bytes because a mapped file does not align its floats.
void add_row(const uint8_t* __restrict source, float* __restrict sum, size_t dim) {
  for (size_t j = 0; j < dim; ++j) sum[j] += read<float>(source + j * sizeof(float));
}

void divide(float* sum, size_t dim, size_t count) {
  const float scale = 1.0 / std::max<size_t>(count, 1);
  for (size_t j = 0; j < dim; ++j) sum[j] *= scale;
}

void add_rows(Array<const uint8_t, 2> matrix, Array<const int64_t> targets, Array<const int64_t> rows,
              Array<float, 2> sums) {
  const size_t dim = sums.shape(1);
  require(matrix.shape(1) == dim * sizeof(float) && targets.size() == rows.size(), "the shapes do not match");
  nb::gil_scoped_release unlocked;
  for (size_t i = 0; i < rows.size(); ++i) {
    const size_t row = rows(i), target = targets(i);
    if (row >= matrix.shape(0) || target >= sums.shape(0)) throw std::out_of_range("no such row");
    if (i + kRowsAhead < rows.size() && size_t(rows(i + kRowsAhead)) < matrix.shape(0)) {
      const uint8_t* coming = &matrix(rows(i + kRowsAhead), 0);
      for (size_t at = 0; at < matrix.shape(1); at += 64) __builtin_prefetch(coming + at, 0, 2);
    }
    add_row(&matrix(row, 0), &sums(target, 0), dim);
  }
}

// `means` starts as zeros, and a target without rows stays so.
void mean_rows(Array<const uint8_t, 2> matrix, Array<const int64_t> targets, Array<const int64_t> rows,
               Array<float, 2> means) {
  add_rows(matrix, targets, rows, means);
  std::vector<size_t> counts(means.shape(0));
  for (size_t i = 0; i < targets.size(); ++i) ++counts[targets(i)];
  for (size_t i = 0; i < counts.size(); ++i) divide(&means(i, 0), means.shape(1), counts[i]);
}

// For a loop that asks for a word at a time. False unless it is among the `first` words, with a finite vector.
bool known_vector(WordFinder& self, nb::bytes word, size_t first, Array<const uint8_t, 2> matrix, int minn, int maxn,
                  uint32_t bucket, Array<float> mean) {
  const size_t id = self.find(view(word)), dim = mean.size();
  require(matrix.shape(0) == self.size() + bucket && matrix.shape(1) == dim * sizeof(float), "the shapes do not match");
  if (id >= first) return false;
  size_t rows = 0;
  const auto add = [&](size_t row) { add_row(&matrix(row, 0), mean.data(), dim), ++rows; };
  std::string wrapped;
  add(id);
  for_each_bucket(view(word), minn, maxn, bucket, wrapped, [&](uint32_t found) { add(self.size() + found); });
  divide(mean.data(), dim, rows);
  return std::all_of(mean.data(), mean.data() + dim, [](float value) { return std::isfinite(value); });
}

nb::bytearray format_rows(nb::list words, Array<const float, 2> vectors) {
  require(words.size() == vectors.shape(0), "one vector per word is needed");
  std::vector<std::string_view> names;
  size_t capacity = vectors.size() * (kLongestDecimal + 1) + kDecimalSlack;
  for (nb::handle word : words) capacity += names.emplace_back(view(nb::cast<nb::bytes>(word))).size() + 2;
  nb::bytearray text;
  text.resize(capacity);
  char *const start = static_cast<char*>(text.data()), *out = start;
  {
    nb::gil_scoped_release unlocked;
    const float* value = vectors.data();
    for (std::string_view name : names) {
      out = std::copy(name.begin(), name.end(), out);
      *out++ = ' ';
      out = write_decimals(value, vectors.shape(1), out);
      value += vectors.shape(1);
      *out++ = '\n';
    }
  }
  text.resize(out - start);
  return text;
}

}  // namespace
}  // namespace wv157

NB_MODULE(_model, m) {
  m.def("subword_table", &wv157::subword_table);
  m.def("entry_offsets", &wv157::entry_offsets);
  m.def("add_rows", &wv157::add_rows);
  m.def("input_rows", &wv157::input_rows);
  m.def("mean_rows", &wv157::mean_rows);
  m.def("format_rows", &wv157::format_rows);
  namespace nb = nanobind;
  nb::set_leak_warnings(false);  // A model may live until the process ends.
  nb::class_<wv157::WordFinder>(m, "WordFinder")
      .def("__init__", &wv157::init_finder, nb::arg().noconvert(), nb::arg().noconvert(), nb::keep_alive<1, 2>(),
           nb::keep_alive<1, 3>())
      .def("find", &wv157::find_words)
      .def("known_vector", &wv157::known_vector)
      .def("joined", &wv157::joined_words);
  nb::class_<wv157::SentenceMeans>(m, "SentenceMeans")
      .def(nb::init<size_t, size_t>())
      .def("compute", &wv157::sentence_means);
}

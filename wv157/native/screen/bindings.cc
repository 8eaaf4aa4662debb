#include <nanobind/stl/shared_ptr.h>

#include "common/python.h"
#include "lexicon.h"
#include "line_buffers.h"
#include "noise.h"
#include "shortlist.h"
#include "stretches.h"

using namespace wv157;

namespace {

constexpr char kUnequal[] = "the arrays differ in length";

template <typename T, int Columns>
using Matrix = nb::ndarray<T, nb::shape<-1, Columns>, nb::c_contig, nb::device::cpu>;

void survey(const Characters& characters, const LineBuffers& lines, Matrix<uint8_t, 4> out) {
  require(out.shape(0) == lines.size(), kUnequal);
  Surveyor surveyor(characters);
  for (size_t i = 0; i < lines.size(); ++i) {
    const LineSurvey found = surveyor.survey(lines[i]);
    out(i, 0) = found.noise;
    out(i, 1) = found.script;
    out(i, 2) = found.capitals;
    out(i, 3) = found.decomposed;
  }
}

nb::dict count_words(const WordSplitter& splitter, const LineBuffers& lines) {
  HashTable<uint32_t> numbers;
  std::vector<std::pair<std::u32string, size_t>> counts;
  for (size_t i = 0; i < lines.size(); ++i) {
    splitter.split(lines[i], [&](const Word& word) {
      uint32_t& number = numbers[word.hash];
      if (!number) {
        counts.emplace_back(word.letters, 0);
        number = counts.size();
      }
      ++counts[number - 1].second;
    });
  }
  nb::dict found;
  for (const auto& [letters, count] : counts) found[to_str(letters)] = count;
  return found;
}

// The offsets and the bytes of a new array of strings.
nb::tuple excerpts(const LineBuffers& lines, Array<const int64_t> rows) {
  size_t most = 0;
  for (size_t i = 0; i < rows.size(); ++i) most += std::min(lines[rows(i)].size(), kLongestWholeLine + kStretches);
  std::vector<int64_t> ends{0};
  std::vector<uint8_t> text;
  text.reserve(most);
  const auto append = [&](std::string_view part) {
    const auto* first = reinterpret_cast<const uint8_t*>(part.data());
    text.insert(text.end(), first, first + part.size());
  };
  for (size_t i = 0; i < rows.size(); ++i) {
    const std::string_view line = lines[rows(i)];
    if (line.size() <= kLongestWholeLine) {
      append(line);
    } else {
      each_stretch(line, [&](std::string_view stretch) { append(stretch), append(" "); });
    }
    ends.push_back(text.size());
  }
  return nb::make_tuple(to_numpy(std::move(ends)), to_numpy(std::move(text)));
}

// Row i of `out` gets the three fields that `score` gives for line rows[i].
template <class Scorer, auto score, class T>
void score_rows(const Scorer& scorer, const LineBuffers& lines, Array<const uint8_t> scripts,
                Array<const int64_t> rows, Matrix<T, 3> out) {
  require(scripts.size() == lines.size() && out.shape(0) == rows.size(), kUnequal);
  for (size_t i = 0; i < rows.size(); ++i) {
    const std::string_view line = lines[rows(i)];
    const auto [first, second, third] = (scorer.*score)(line, scripts(rows(i)));
    out(i, 0) = first;
    out(i, 1) = second;
    out(i, 2) = third;
  }
}

}  // namespace

NB_MODULE(_screen, m) {
  nb::class_<LineBuffers>(m, "LineBuffers").def(nb::init<Array<const int64_t>, Array<const uint8_t>>());
  m.def("excerpts", &excerpts);

  nb::class_<Characters>(m, "Characters")
      .def("__init__",
           [](Characters* self, Matrix<const uint32_t, 2> table) {
             require(table.size(), "the table is empty");
             std::vector<Character> all(table.shape(0));
             for (size_t i = 0; i < all.size(); ++i) all[i] = {table(i, 0), table(i, 1)};
             new (self) Characters(std::move(all));
           })
      .def("survey", &survey);

  nb::class_<WordSplitter>(m, "WordSplitter")
      .def(nb::init<std::shared_ptr<const Characters>, bool>())
      .def("count_words", &count_words);

  nb::class_<Lexicon>(m, "Lexicon")
      .def("__init__",
           [](Lexicon* self, const WordSplitter& splitter, nb::bytes spaced, Array<const int64_t> counts,
              int64_t tokens) {
             const Decoded decoded(view(spaced));
             require(counts.size() == decoded.words().size(), kUnequal);
             new (self) Lexicon(splitter, decoded.words(), counts.data(), tokens);
           })
      .def("measure", &score_rows<Lexicon, &Lexicon::measure, float>);

  nb::class_<Shortlist>(m, "Shortlist")
      .def("__init__",
           [](Shortlist* self, const WordSplitter& splitter, nb::bytes spaced, Array<const int32_t> languages,
              Array<const float> votes) {
             const Decoded decoded(view(spaced));
             const WordList words = languages.size() ? decoded.words() : WordList{};
             require(languages.size() == words.size() && votes.size() == words.size(), kUnequal);
             for (size_t i = 0; i < words.size(); ++i) require(languages(i) > 0, "a language is unnumbered");
             new (self) Shortlist(splitter, words, languages.data(), votes.data());
           })
      .def("best", &score_rows<Shortlist, &Shortlist::best, int32_t>);

  nb::class_<RankedWords>(m, "RankedWords")
      .def("__init__",
           [](RankedWords* self, const WordSplitter& splitter, nb::bytes spaced) {
             new (self) RankedWords(splitter, Decoded(view(spaced)).words());
           })
      .def("match", &score_rows<RankedWords, &RankedWords::match, int32_t>);
}

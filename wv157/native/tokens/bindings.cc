#include "common/python.h"
#include "rules.h"

namespace wv157 {
namespace {

// Code points are copied as they are: a codec would fail on the surrogates that we must count.
std::u32string& load(nb::handle string, std::u32string& text) {
  if (!PyUnicode_Check(string.ptr())) throw nb::type_error("a line must be a str");
  text.resize(PyUnicode_GetLength(string.ptr()));
  if (!PyUnicode_AsUCS4(string.ptr(), reinterpret_cast<Py_UCS4*>(text.data()), text.size(), 0)) {
    throw nb::python_error();
  }
  return text;
}

SpellingRules load_spelling(nb::handle from) {
  const auto flag = [&](const char* name) { return nb::cast<bool>(from.attr(name)); };
  const auto words = [&](const char* name) {
    Words loaded;
    std::u32string word;
    for (nb::handle string : from.attr(name)) loaded.insert(load(string, word));
    return loaded;
  };
  return {words("abbreviations"), words("elisions"), words("clitics"), words("clipped"),
          flag("any_elision"), flag("any_clitic"), flag("keeps_apostrophes"), flag("glottal_capitals"),
          flag("colon_suffixes")};
}

Alphabet load_alphabet(nb::bytes table) {
  require(table.size() == kCodePoints, "the table needs a byte for each code point");
  return Alphabet({table.c_str(), table.c_str() + table.size()});
}

// Holds one batch's buffers and its count of dropped tokens.
class Splitter {
 public:
  Splitter(const Alphabet& alphabet, nb::handle spelling, size_t max_length)
      : alphabet_(alphabet), spelling_(load_spelling(spelling)), max_length_(max_length) {}

  nb::list split_plain(nb::iterable lines) {
    nb::list results;
    for (nb::handle line : lines) {
      results.append(alphabet_.is_plain(load(line, text_)) ? tokens({}, true) : nb::none());
    }
    return results;
  }

  nb::object clean(nb::handle line) {
    alphabet_.clean(load(line, text_));
    return to_str(text_);
  }

  bool has_unspaced(nb::handle line) { return alphabet_.has_unspaced(load(line, text_)); }

  nb::object split(nb::handle line, const std::vector<size_t>& cuts, bool rules) {
    load(line, text_);
    return tokens(cuts, rules);
  }

  size_t long_tokens = 0;

 private:
  nb::object tokens(const std::vector<size_t>& cuts, bool by_rules) {
    alphabet_.read(text_, cuts, clusters_);
    TokenRules rules(spelling_, text_, clusters_);
    if (output_.size() < 2 * text_.size()) output_.resize(2 * text_.size());
    char32_t* out = output_.data();
    for (size_t start = 1; start + 1 < clusters_.size();) {
      if (clusters_[start].kind == Kind::Space) {
        ++start;
        continue;
      }
      const size_t end = by_rules ? rules.token_end(start) : rules.segment_end(start);
      out = write(start, end, out);
      start = end;
    }
    const size_t size = out - output_.data();
    return to_str({output_.data(), size ? size - 1 : 0});
  }

  // A token past the cap is cut between clusters, so that only a cluster past the cap is lost.
  char32_t* write(size_t start, size_t end, char32_t* out) {
    while (start < end) {
      const size_t from = clusters_[start].start;
      size_t stop = std::min(end, start + max_length_);
      while (stop > start && clusters_[stop].start - from > max_length_) --stop;
      if (stop == start) {
        ++long_tokens;
      } else {
        out += text_.copy(out, clusters_[stop].start - from, from);
        *out++ = U' ';
      }
      start = std::max(stop, start + 1);
    }
    return out;
  }

  const Alphabet& alphabet_;
  const SpellingRules spelling_;
  const size_t max_length_;
  std::u32string text_, output_;
  std::vector<Grapheme> clusters_;
};

}  // namespace
}  // namespace wv157

NB_MODULE(_tokens, m) {
  using namespace wv157;
  m.attr("UNSTABLE") = kUnstable;
  nb::enum_<Kind>(m, "Kind", nb::is_arithmetic())
      .value("SPACE", Kind::Space)
      .value("INVISIBLE", Kind::Invisible)
      .value("SURROGATE", Kind::Surrogate)
      .value("JOINER", Kind::Joiner)
      .value("MARK", Kind::Mark)
      .value("LINKER", Kind::Linker)
      .value("PREPEND", Kind::Prepend)
      .value("SYMBOL", Kind::Symbol)
      .value("PICTOGRAPH", Kind::Pictograph)
      .value("REGIONAL", Kind::Regional)
      .value("DIGIT", Kind::Digit)
      .value("LOWER", Kind::Lower)
      .value("UPPER", Kind::Upper)
      .value("CASELESS", Kind::Caseless)
      .value("HEBREW", Kind::Hebrew)
      .value("UNSPACED", Kind::Unspaced);
  nb::class_<Alphabet>(m, "Alphabet").def(nb::new_(&load_alphabet), "table"_a);
  nb::class_<Splitter>(m, "Splitter")
      .def(nb::init<const Alphabet&, nb::handle, size_t>(), "alphabet"_a, "spelling"_a, "max_length"_a,
           nb::keep_alive<1, 2>())
      .def("split_plain", &Splitter::split_plain, "lines"_a)
      .def("clean", &Splitter::clean, "line"_a)
      .def("has_unspaced", &Splitter::has_unspaced, "line"_a)
      .def("split", &Splitter::split, "line"_a, "cuts"_a, "rules"_a)
      .def_ro("long_tokens", &Splitter::long_tokens);
}

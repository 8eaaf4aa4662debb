#include <nanobind/stl/array.h>
#include <nanobind/stl/function.h>

#include "common/python.h"
#include "election.h"
#include "judge.h"

using namespace wv157;

namespace {

// Sketches cross as rows of 64-bit words.
template <class Word>
auto* sketches_of(const Array<Word, 2>& rows) {
  require(rows.shape(1) * sizeof(Word) == sizeof(Sketch), "these are not sketches");
  return reinterpret_cast<std::conditional_t<std::is_const_v<Word>, const Sketch, Sketch>*>(rows.data());
}

using Sketches = Array<const uint64_t, 2>;

}  // namespace

NB_MODULE(_near, m) {
  nb::set_leak_warnings(false);  // A cached Sketcher lives until the process ends.
  m.attr("BINS") = kBins;
  m.attr("KEYS") = kKeys;

  nb::class_<Sketcher>(m, "Sketcher")
      .def(nb::init<Sketcher::Fold>())
      .def("sketch", [](Sketcher& self, Array<const uint8_t> text, Array<const int64_t> offsets, uint64_t salt,
                        Array<uint64_t, 2> out) {
        require(offsets.size() == out.shape(0) + 1, "the shapes do not match");
        Sketch* sketches = sketches_of(out);
        for (size_t row = 0; row < out.shape(0); ++row) {
          const size_t begin = offsets(row), end = offsets(row + 1);
          require(begin <= end && end <= text.size(), "a line lies outside the text");
          self.sketch({reinterpret_cast<const char*>(text.data()) + begin, end - begin}, salt, sketches[row]);
        }
      });

  nb::class_<NearRule>(m, "NearRule")
      .def(nb::init<float, float, float, float, int>(), "copy_resemblance"_a, "excerpt_share"_a, "formula_share"_a,
           "formula_own_runs"_a, "formula_lines"_a)
      .def("judge",
           [](const NearRule& self, Sketches lines, Array<const bool> judged) {
             require(judged.size() == lines.shape(0), "the shapes do not match");
             Findings found = judge(sketches_of(lines), judged.size(), judged.data(), self);
             return nb::make_tuple(to_numpy(std::move(found.surplus)), to_numpy(std::move(found.copies)),
                                   to_numpy(std::move(found.originals)));
           })
      .def("likeness", [](const NearRule& self, Sketches one, Sketches others) {
        require(one.shape(0) == 1, "give one line");
        const Sketch& line = *sketches_of(one);
        std::vector<float> found;
        for (size_t row = 0; row < others.shape(0); ++row) {
          const Sketch& other = sketches_of(others)[row];
          const float alike = line.keys[0] == other.keys[0] ? 1 : resemblance(line, other);
          found.push_back(self.is_copy(line, other, alike) || self.same_formula(line, other, alike) ? alike : 0);
        }
        return to_numpy(std::move(found));
      });

  m.def("are_leaders", [](Array<const uint64_t> keys) {
    const Buckets buckets(keys.size(), [&](size_t row) { return keys(row); });
    std::vector<uint8_t> leads(keys.size());
    for (int32_t row = 0; size_t(row) < keys.size(); ++row) {
      int better = 0;
      buckets.each_leader(row, [&](int32_t) { ++better; });
      leads[row] = keys(row) && better < kLeaders;
    }
    return to_numpy(std::move(leads));
  });

  m.def("elect", [](Array<const uint64_t, 2> pairs, Array<const uint32_t> holders, size_t tasks) {
    require(pairs.shape(0) == holders.size() && pairs.shape(1) == 2, "the shapes do not match");
    for (size_t i = 0; i < holders.size(); ++i) require(holders(i) < tasks, "no such task");
    const auto nominee_at = [&](size_t i) { return Nominee{pairs(i, 0), pairs(i, 1), holders(i)}; };
    std::vector<uint64_t> loans;
    each_loan(by_key_and_rank(holders.size(), nominee_at), tasks, [&](const Nominee& leader, uint32_t borrower) {
      loans.insert(loans.end(), {leader.rank, borrower, leader.key, leader.holder});
    });
    return to_numpy(std::move(loans));
  });
}

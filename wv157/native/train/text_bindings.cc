// Counting words and encoding text, for Python.
#include <algorithm>
#include <deque>
#include <numeric>

#include "common/python.h"
#include "ranking.h"
#include "reader.h"
#include "scan.h"
#include "word_table.h"

namespace wv157 {
namespace {

using Hashed = WordTable::Hashed;
using Bytes = Array<const uint8_t>;

std::string_view view(const Bytes& bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

// Calls `visit` on each token without the GIL. Returns their number, and the dropped ones by reason.
template <class Visit>
std::pair<int64_t, nb::dict> scan_block(const WordTable& table, const Bytes& block, Visit visit) {
  DroppedTokens dropped;
  int64_t tokens = 0;
  {
    const nb::gil_scoped_release release;
    Lookups lookups(table, visit);
    scan(view(block), dropped, [&](std::string_view token) {
      lookups.add(token);
      tokens++;
    });
    lookups.finish();
  }
  nb::dict reasons;
  reasons["invalid_utf8"] = dropped.invalid_utf8;
  reasons["label"] = dropped.label;
  reasons["too_long"] = dropped.too_long;
  return {tokens, reasons};
}

void add_words(WordTable& table, const nb::list& words) {
  Lookups lookups(table, [&](const Hashed& word) { table.insert(word); });
  for (const nb::handle word : words) lookups.add(nb::cast<std::string_view>(word));
  lookups.finish();
}

nb::tuple count(WordTable& table, const Bytes& block) {
  auto [tokens, reasons] = scan_block(table, block, [&](const Hashed& token) { table.count(table.insert(token))++; });
  return nb::make_tuple(tokens, reasons);
}

void add_counts(WordTable& table, WordTable& other, bool new_words) {
  const nb::gil_scoped_release release;
  size_t from = 0;
  Lookups lookups(table, [&](const Hashed& word) {
    const int32_t id = new_words ? table.insert(word) : table.find(word);
    if (id >= 0) table.count(id) += other.count(from);
    from++;
  });
  for (size_t id = 0; id < other.size(); id++) lookups.add(other.word(id));
  lookups.finish();
}

// Adds the rows of Arrow columns whose words fall to one of so many shares.
void add_columns(WordTable& table, const Bytes& text, Array<const int64_t> offsets, Array<const int64_t> counts,
                 uint32_t share, uint32_t shares) {
  require(offsets.size() == counts.size() + 1 && share < shares, "the columns or shares do not agree");
  std::deque<int64_t> waiting;
  Lookups lookups(table, [&](const Hashed& word) {
    table.count(table.insert(word)) += waiting.front();
    waiting.pop_front();
  });
  for (size_t row = 0; row < counts.size(); row++) {
    const size_t begin = offsets(row), end = offsets(row + 1);
    require(begin <= end && end <= text.size() && end - begin <= kLongestToken, "a word lies outside the text");
    const Hashed word = view(text).substr(begin, end - begin);
    if (uint32_t(word.hash) / 256 % shares != share) continue;  // The table goes by the high half.
    waiting.push_back(counts(row));
    lookups.add(word);
  }
  lookups.finish();
}

// The text, the offsets and the counts, as Arrow lays them out.
nb::tuple columns(const WordTable& table, bool ranked) {
  const auto order = ranking(
      ranked ? table.size() : 0, [&](size_t id) { return table.word(id); }, [&](size_t id) { return table.count(id); });
  std::vector<uint8_t> text;
  std::vector<int64_t> offsets{0}, counts;
  for (size_t row = 0; row < table.size(); row++) {
    const size_t id = ranked ? order[row].number : row;
    text.insert(text.end(), table.word(id).begin(), table.word(id).end());
    offsets.push_back(text.size());
    counts.push_back(table.count(id));
  }
  return nb::make_tuple(to_numpy(std::move(text)), to_numpy(std::move(offsets)), to_numpy(std::move(counts)));
}

nb::tuple encode(const WordTable& table, const Bytes& block) {
  std::string ids;
  int64_t unknown = 0;
  auto [tokens, reasons] = scan_block(table, block, [&](const Hashed& token) {
    const int32_t id = table.find(token);
    if (id >= 0) append_id(ids, id);
    unknown += id < 0;
  });
  reasons["rare_word"] = unknown;
  return nb::make_tuple(nb::bytes(ids.data(), ids.size()), tokens, reasons);
}

void keep_most_frequent(WordTable& table, size_t size) {
  if (table.size() <= size) return;
  std::vector<int32_t> order(table.size());
  std::iota(order.begin(), order.end(), 0);
  std::nth_element(order.begin(), order.begin() + size, order.end(), [&](int32_t a, int32_t b) {
    return table.count(a) != table.count(b) ? table.count(a) > table.count(b) : table.word(a) < table.word(b);
  });
  WordTable kept;
  for (size_t i = 0; i < size; i++) kept.count(kept.insert(table.word(order[i]))) = table.count(order[i]);
  table = std::move(kept);
}

int64_t count_of(WordTable& table, std::string_view word) {
  const int32_t id = table.find(word);
  return id < 0 ? 0 : table.count(id);
}

nb::dict counts(WordTable& table, int64_t min_count) {
  nb::dict result;
  for (size_t id = 0; id < table.size(); id++)
    if (table.count(id) >= min_count) result[nb::cast(table.word(id))] = table.count(id);
  return result;
}

// The words and their counts, in the order of `ranking`.
// The strings are new, so that they lie in that order in memory too, and later passes do not miss the cache.
template <class CountOf>
nb::tuple in_ranking(const std::vector<std::string_view>& words, CountOf count_of) {
  const auto ranked = ranking(words.size(), [&](size_t w) { return words[w]; }, count_of);
  nb::list ranked_words;
  std::vector<int64_t> ranked_counts;
  constexpr size_t kAhead = 16;
  for (size_t w = 0; w < ranked.size(); w++) {
    if (w + 2 * kAhead < ranked.size()) {
      __builtin_prefetch(&words[ranked[w + 2 * kAhead].number]);
      __builtin_prefetch(words[ranked[w + kAhead].number].data());
    }
    ranked_words.append(words[ranked[w].number]);
    ranked_counts.push_back(ranked[w].count);
  }
  return nb::make_tuple(ranked_words, to_numpy(std::move(ranked_counts)));
}

nb::tuple rank_words(const std::vector<std::string_view>& words, Array<const int64_t> counts) {
  require(words.size() == counts.size(), "one count a word is needed");
  return in_ranking(words, [&](size_t w) { return counts(w); });
}

nb::tuple ranked(const WordTable& table, int64_t min_count) {
  std::vector<std::string_view> words;
  std::vector<int64_t> counts;
  for (size_t id = 0; id < table.size(); id++)
    if (table.count(id) >= min_count) words.push_back(table.word(id)), counts.push_back(table.count(id));
  return in_ranking(words, [&](size_t w) { return counts[w]; });
}

}  // namespace

void bind_text(nb::module_& m) {
  m.attr("LONGEST_TOKEN") = kLongestToken;
  m.def("rank_words", rank_words, "words"_a, "counts"_a);
  m.def("after_last_separator", [](const Bytes& text) { return after_last_separator(view(text)); });
  m.def(
      "read_ids", [](nb::handle source, int64_t start, int64_t end) { return read_ids(reader_of(source), start, end); },
      "source"_a, "start"_a, "end"_a);
  nb::class_<WordTable>(m, "WordTable")
      .def(nb::init<>())
      .def("__len__", &WordTable::size)
      .def("add_words", add_words)
      .def("count", count)
      .def("add_counts", add_counts, "other"_a, "new_words"_a)
      .def("add_columns", add_columns, "text"_a, "offsets"_a, "counts"_a, "share"_a, "shares"_a)
      .def("columns", columns, "ranked"_a)
      .def("encode", encode)
      .def("count_of", count_of)
      .def("keep_most_frequent", keep_most_frequent)
      .def("ranked", ranked, "min_count"_a)
      .def("counts", counts, "min_count"_a = 1);
}

}  // namespace wv157

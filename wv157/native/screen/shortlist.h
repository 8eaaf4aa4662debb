// One pass over a line's words names the few languages that are worth measuring it against.
#pragma once

#include <array>
#include <cmath>

#include "words.h"

namespace wv157 {

class Shortlist {
 public:
  static constexpr size_t kPlaces = 3;
  using Languages = std::array<int32_t, kPlaces>;  // the likeliest first; 0 is none

  // Word i gives votes[i] to languages[i].
  Shortlist(WordSplitter splitter, const std::vector<std::u32string>& words, const int32_t* languages,
            const float* votes)
      : splitter_(std::move(splitter)), ballots_(words.size()) {
    for (const auto& word : words) ++spans_[hash_of(word)].size;
    uint32_t free = 0;
    for (size_t i = 0; i < words.size(); ++i) {
      Span& span = spans_[hash_of(words[i])];
      if (!span.end) span.end = span.filled = free += span.size;
      ballots_[--span.filled] = {static_cast<uint32_t>(languages[i]), votes[i]};
      totals_.resize(std::max<size_t>(totals_.size(), languages[i] + 1));
    }
  }

  Languages best(std::string_view line, uint8_t script) const {
    std::fill(totals_.begin(), totals_.end(), 0);
    splitter_.split(line.substr(0, kEnoughBytes), [&](const Word& word) {
      if (const Span* span = word.is_outside(script) ? nullptr : spans_.find(word.hash)) {
        for (uint32_t i = span->filled; i < span->end; ++i) totals_[ballots_[i].language] += ballots_[i].votes;
      }
    });
    Languages found{};
    float least = 0;
    for (int32_t& place : found) {
      const auto most = std::max_element(totals_.begin(), totals_.end());
      if (*most <= least) break;
      place = most - totals_.begin();
      least = std::max(least, kRivalShare * *most);
      *most = 0;
    }
    return found;
  }

 private:
  static constexpr float kRivalShare = 0.7f;  // of the leader's votes

  struct Ballot {
    uint32_t language;
    float votes;
  };
  struct Span {
    uint32_t size = 0, filled = 0, end = 0;  // a word's ballots are filled in from the end
  };

  WordSplitter splitter_;
  HashTable<Span> spans_;
  std::vector<Ballot> ballots_;
  mutable std::vector<float> totals_ = std::vector<float>(1);
};

}  // namespace wv157

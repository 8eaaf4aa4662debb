// Draws negatives in proportion to the square root of their counts, as fastText does.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "huge_pages.h"
#include "random.h"

namespace wv157 {

// Walker's alias method needs 8 bytes an item, where fastText's table takes 40 MB and rounds the rarest words.
class AliasTable {
 public:
  explicit AliasTable(std::vector<double> share) : size_(share.size()), cells_(size_) {
    double sum = 0;
    for (const double weight : share) sum += weight;
    std::vector<int32_t> light, heavy;
    for (size_t item = 0; item < size_; item++) {
      share[item] *= size_ / sum;
      cells_[item] = {0, int32_t(item)};
      (share[item] < 1 ? light : heavy).push_back(item);
    }
    while (!light.empty() && !heavy.empty()) {
      const int32_t item = light.back(), donor = heavy.back();
      light.pop_back();
      cells_[item] = {uint32_t(share[item] * 0x1p32), donor};
      share[donor] = (share[donor] + share[item]) - 1;
      if (share[donor] < 1) {
        heavy.pop_back();
        light.push_back(donor);
      }
    }
  }

  int32_t draw(Random& random) const {
    // The rows push the table out of the cache, so ask for the cell of a later draw.
    __builtin_prefetch(&cells_[cell_of(random.peek(kDrawsAhead))]);
    const uint64_t bits = random.next();
    const int32_t item = cell_of(bits);
    const Cell cell = cells_[item];
    // A mask, since a branch on this coin would be mispredicted and stall the table's cache misses.
    const int32_t own = -int32_t(uint32_t(bits) < cell.threshold);
    return (item & own) | (cell.alias & ~own);
  }

 private:
  static constexpr int kDrawsAhead = 24;

  int32_t cell_of(uint64_t bits) const { return (bits >> 32) * size_ >> 32; }

  struct Cell {
    uint32_t threshold;
    int32_t alias;
  };
  size_t size_;
  HugeVector<Cell> cells_;
};

// In a large vocabulary most negatives are rare words, and finding each one's page of memory is slow. So words
// of the same count are drawn in runs of neighbours. A run starts anywhere among them and wraps around, and all
// runs are equally long, so each word keeps its exact chance at every draw.
class NegativeSampler {
  // Words in a row that have the same count.
  struct Tie {
    int32_t first, size;
  };

  static constexpr int kRunLength = 8;
  // Runs take turns, so that neighbouring words are seldom negatives for the same context.
  static constexpr int kOpenRuns = 32;
  // The rows of so many words are quick to find.
  static constexpr int32_t kLeastSingleWords = 1 << 16;

 public:
  // What the draws for one span remember.
  class Runs {
    friend NegativeSampler;
    struct Run {
      Tie tie;
      int32_t place, left;
    };
    std::array<Run, kOpenRuns> open_{};
    uint32_t turn_ = 0;
  };

  NegativeSampler(const int64_t* counts, int32_t words)
      : ties_(last_ties(counts, words)), singles_(ties_.empty() ? words : ties_.back().first), table_(weights(counts)) {}

  int32_t draw(Random& random, Runs& runs) const {
    const int32_t item = table_.draw(random);
    if (item < singles_) return item;
    Runs::Run& run = runs.open_[runs.turn_++ % kOpenRuns];
    if (run.left == 0) {
      const Tie tie = ties_[item - singles_];
      run = {tie, int32_t(random.below(tie.size)), kRunLength};
    }
    run.left--;
    if (++run.place == run.tie.size) run.place = 0;
    return run.tie.first + run.place;
  }

 private:
  // From the last word back, for as long as each can hold a run.
  static std::vector<Tie> last_ties(const int64_t* counts, int32_t end) {
    std::vector<Tie> ties;
    for (int32_t first = end;; end = first) {
      while (first > kLeastSingleWords && counts[first - 1] == counts[end - 1]) first--;
      if (end - first < kRunLength) return ties;
      ties.push_back({first, end - first});
    }
  }

  std::vector<double> weights(const int64_t* counts) const {
    std::vector<double> weights;
    for (int32_t word = 0; word < singles_; word++) weights.push_back(std::sqrt(double(counts[word])));
    for (const Tie tie : ties_) weights.push_back(tie.size * std::sqrt(double(counts[tie.first])));
    return weights;
  }

  const std::vector<Tie> ties_;
  const int32_t singles_;  // the table's items are so many single words, and then the ties
  const AliasTable table_;
};

}  // namespace wv157

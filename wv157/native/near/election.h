// An umpire's work in the search across tasks: who must lend which line to whom. See corpus/near/exchange.py.
#pragma once

#include <numeric>
#include <tuple>

#include "judge.h"

namespace wv157 {

struct Nominee {
  uint64_t key, rank;
  uint32_t holder;

  bool operator<(const Nominee& other) const { return std::tie(key, rank) < std::tie(other.key, other.rank); }
};

// Keys are hashes, so their first bits divide the nominees into shares that are sorted within the cache.
template <class NomineeAt>
std::vector<Nominee> by_key_and_rank(size_t count, NomineeAt nominee_at) {
  constexpr int kBits = 14;
  std::vector<size_t> next((1 << kBits) + 1);
  for (size_t i = 0; i < count; ++i) ++next[(nominee_at(i).key >> (64 - kBits)) + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<Nominee> sorted(count);
  for (size_t i = 0; i < count; ++i) sorted[next[nominee_at(i).key >> (64 - kBits)]++] = nominee_at(i);
  size_t start = 0;
  for (const size_t end : next) std::sort(sorted.begin() + std::exchange(start, end), sorted.begin() + end);
  return sorted;
}

// Calls lend(leader, borrower) once for each other task that holds a nominee whom the leader outranks.
template <class Lend>
void each_loan(const std::vector<Nominee>& sorted, size_t tasks, Lend lend) {
  std::vector<size_t> last_lent(tasks, sorted.size());
  for (size_t first = 0, leader = 0; leader < sorted.size(); ++leader) {
    const uint64_t key = sorted[leader].key;
    if (key != sorted[first].key) first = leader;
    if (leader - first >= kLeaders) continue;
    last_lent[sorted[leader].holder] = leader;
    for (size_t other = leader + 1; other < sorted.size() && sorted[other].key == key; ++other) {
      if (std::exchange(last_lent[sorted[other].holder], leader) != leader) lend(sorted[leader], sorted[other].holder);
    }
  }
}

}  // namespace wv157

// Seeded random numbers that are the same on every platform.
#pragma once

#include <cstdint>

namespace wv157 {

// SplitMix64. Each (seed, stream) pair starts its own sequence, so no state needs a checkpoint.
class Random {
 public:
  Random(uint64_t seed, uint64_t stream) : state_(mix(mix(seed) + stream)) {}

  uint64_t next() { return mix(state_ += kStep); }
  uint64_t peek(int ahead) const { return mix(state_ + ahead * kStep); }
  uint32_t below(uint32_t bound) { return (next() >> 32) * bound >> 32; }
  float uniform() { return float(next() >> 40) * 0x1p-24f; }

 private:
  static constexpr uint64_t kStep = 0x9E3779B97F4A7C15;

  static uint64_t mix(uint64_t x) {
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
    x = (x ^ x >> 27) * 0x94D049BB133111EB;
    return x ^ x >> 31;
  }

  uint64_t state_;
};

}  // namespace wv157

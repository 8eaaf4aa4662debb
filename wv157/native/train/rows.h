// Arithmetic on rows, written once for any vector width. All of it is inlined into a caller whose target
// attribute picks the instructions.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/exp.h"
#include "model.h"

namespace wv157 {

// This many target words are predicted together, so that each position vector is loaded once for all.
constexpr int kBlock = 8;

using Index = std::ptrdiff_t;

// Training is bound by memory: most rows that a step touches are in no cache. Their order is known in
// advance, so each loop over a row also asks for a coming row, one cache line at a time.
class Prefetcher {
 public:
  Prefetcher(const std::vector<const float*>& rows, const float* idle)
      : next_(rows.data()), used_(next_), located_(next_), end_(next_ + rows.size()), idle_(idle) {}

  // The row to prefetch now. When we are far enough ahead, it is `idle`, which is already in the cache.
  const float* next() { return next_ < end_ && next_ - used_ < kLongestLead ? *next_++ : idle_; }

  // A quick loop asks for only a half or a quarter of a row. More would make it wait for memory, while the
  // slow loops had nothing left to ask for.
  template <int Parts>
  const float* next_part(Index stride) {
    if (quarters_asked_ >= 4) quarters_asked_ = 0, in_parts_ = next();
    return in_parts_ + std::exchange(quarters_asked_, quarters_asked_ + 4 / Parts) * stride / 4;
  }

  // The next `count` rows of the list are about to be used. If the loops have fallen behind, catch up.
  void use(int count, int stride) {
    used_ += count;
    if (located_ - used_ < kLongestLead + kShortestLead) locate(stride);
    for (; next_ < end_ && next_ - used_ < kShortestLead; next_++)
      for (int column = 0; column < stride; column += kLineFloats) __builtin_prefetch(*next_ + column);
  }

 private:
  // In a large model, most rows miss the TLB too, and a prefetch holds up the loop around it until the page
  // is found. The CPU looks for several pages at once, so ask for both ends of many rows together.
  void locate(int stride) {
    for (const float* const* last = located_ + std::min(end_ - located_, kLocatedTogether); located_ < last;
         located_++) {
      __builtin_prefetch(*located_);
      __builtin_prefetch(*located_ + stride - 1);
    }
  }

  static constexpr Index kLocatedTogether = 192;
  // In rows: far enough ahead to hide the memory's latency, and near enough to stay in the L2 cache.
  static constexpr int kShortestLead = 4, kLongestLead = 80;

  const float *const *next_, *const *used_, *const *located_, *const *end_;
  const float *idle_, *in_parts_ = nullptr;
  int quarters_asked_ = 4;
};

// The types are wrapped because GCC mishandles a vector whose size depends on a template parameter.
struct FourLanes {
  typedef float Vector __attribute__((vector_size(16), aligned(4)));
};

struct EightLanes {
  typedef float Vector __attribute__((vector_size(32), aligned(4)));
};

template <class Lanes>
struct Rows {
  using Vector = typename Lanes::Vector;
  static constexpr int Width = sizeof(Vector) / sizeof(float);

  static WV157_INLINE Vector& at(float* row, Index column) { return *reinterpret_cast<Vector*>(row + column); }

  // out = scale * the sum of the rows
  static WV157_INLINE void sum(float* out, float* const* rows, int count, float scale, Index stride) {
    Index column = 0;
    for (; column + 8 * Width <= stride; column += 8 * Width) sum_tile<8>(out, rows, count, scale, column);
    for (; column < stride; column += 2 * Width) sum_tile<2>(out, rows, count, scale, column);
  }

  // row += share * step
  static WV157_INLINE void add(float* row, float* step, Index stride, Prefetcher& ahead, float share = 1) {
    const float* coming = ahead.next_part<4>(stride);
    for (Index column = 0; column < stride; column += 2 * Width) {
      __builtin_prefetch(coming + size_t(column) / 4);
      at(row, column) += share * at(step, column);
      at(row, column + Width) += share * at(step, column + Width);
    }
  }

  // out[j] = scales[j] * the sum over offsets p of weights[p] * rows[j + p], for a block of j.
  // `rows` starts `window` before the block; `weights` has no row for offset 0.
  static WV157_INLINE void convolve(float* const* out, float* const* weights, float* const* rows,
                                    const float* scales, int window, Index stride, Prefetcher& ahead) {
    const float* coming[kBlock];
    for (const float*& row : coming) row = ahead.next();
    for (Index column = 0; column < stride; column += Width) {
      prefetch_share(coming, column);
      Vector sums[kBlock] = {};
      for (int side = 0; side < 2; side++) {
        float *const *weight = weights + side * window, *const *row = rows + side * (window + 1);
        int p = 0;
        for (; p + 5 <= window; p += 5) add_taps<5>(sums, weight + p, row + p, column);
        for (; p < window; p++) add_taps<1>(sums, weight + p, row + p, column);
      }
      for (int j = 0; j < kBlock; j++) at(out[j], column) = sums[j] * scales[j];
    }
  }

  // weights[p] += the sum over a block of j of scales[j] * steps[j] * rows[j + p], within bounds
  static WV157_INLINE void correlate(float* const* weights, float* const* steps, float* const* rows,
                                     const float* scales, float largest_step, int window, Index stride,
                                     Prefetcher& ahead) {
    const float* coming[kBlock];
    for (const float*& row : coming) row = ahead.next();
    for (Index column = 0; column < stride; column += Width) {
      prefetch_share(coming, column);
      Vector scaled[kBlock];
      for (int j = 0; j < kBlock; j++) scaled[j] = at(steps[j], column) * scales[j];
      for (int p = 0; p < 2 * window; p++) {
        float* const* shifted = rows + p + (p >= window);
        Vector sum = {};
        for (int j = 0; j < kBlock; j++) sum += scaled[j] * at(shifted[j], column);
        clamp(sum, largest_step);
        sum += at(weights[p], column);
        clamp(sum, kLargestPosition);
        at(weights[p], column) = sum;
      }
    }
  }

  // scores[k] = rows[k] . hidden
  template <int Count>
  static WV157_INLINE void score(float* scores, float* const* rows, float* hidden, Index stride,
                                 Prefetcher& ahead) {
    const float* coming = ahead.next_part<2>(stride);
    Vector even[Count] = {}, odd[Count] = {};
    for (Index column = 0; column < stride; column += 2 * Width) {
      __builtin_prefetch(coming + size_t(column) / 2);
      for (int k = 0; k < Count; k++) {
        even[k] += at(rows[k], column) * at(hidden, column);
        odd[k] += at(rows[k], column + Width) * at(hidden, column + Width);
      }
    }
    for (int k = 0; k < Count; k++) {
      const Vector lanes = even[k] + odd[k];
      float halves[Width / 2];
      for (int lane = 0; lane < Width / 2; lane++) halves[lane] = lanes[lane] + lanes[lane + Width / 2];
      scores[k] = halves[0];
      for (int lane = 1; lane < Width / 2; lane++) scores[k] += halves[lane];
    }
  }

  // Scales the row down to `length`, if it is longer.
  static WV157_INLINE void shorten(float* row, float length, Index stride, Prefetcher& ahead) {
    float square;
    score<1>(&square, &row, row, stride, ahead);
    if (square > length * length) sum(row, &row, 1, length / std::sqrt(square), stride);
  }

  // step += errors[k] * rows[k], then rows[k] += errors[k] * hidden
  template <int Count>
  static WV157_INLINE void correct(float* step, float* const* rows, const float* errors, float* hidden,
                                   Index stride, Prefetcher& ahead) {
    const float* coming = ahead.next();
    float* row[Count];
    float error[Count];
    for (int k = 0; k < Count; k++) row[k] = rows[k], error[k] = errors[k];
    for (Index column = 0; column < stride; column += 2 * Width) {
      __builtin_prefetch(coming + column);
      for (int v = 0; v < 2; v++) {
        const Index half = column + v * Width;
        const Vector input = at(hidden, half);
        Vector sum = at(step, half);
        for (int k = 0; k < Count; k++) {
          const Vector old = at(row[k], half);
          sum += error[k] * old;
          at(row[k], half) = old + error[k] * input;
        }
        at(step, half) = sum;
      }
    }
  }

  // out[k] = -rate * sigmoid(scores[k]), to 5 digits. Both arrays are padded to whole vectors.
  static WV157_INLINE void negative_errors(float* out, float* scores, int count, float rate) {
    for (int k = 0; k < count; k += Width) {
      Vector power = at(scores, k) * -1.44269504f;  // exp(-x) = 2 ^ power
      clamp(power, 30);
      exponentiate(power);
      at(out, k) = -rate / (1.0f + power);
    }
  }

 private:
  static WV157_INLINE void clamp(Vector& values, float bound) {
    const Vector limit = Vector{} + bound;
    values = values < limit ? values : limit;
    values = values > -limit ? values : -limit;
  }

  // The weights and sums stay in registers, so each row is loaded once for up to `Taps` products.
  template <int Taps>
  static WV157_INLINE void add_taps(Vector* sums, float* const* weights, float* const* rows, Index column) {
    Vector weight[Taps];
    for (int p = 0; p < Taps; p++) weight[p] = at(weights[p], column);
#pragma GCC unroll 16
    for (int r = 0; r < kBlock + Taps - 1; r++) {
      const Vector row = at(rows[r], column);
#pragma GCC unroll 16
      for (int p = 0; p < Taps; p++)
        if (r >= p && r - p < kBlock) sums[r - p] += weight[p] * row;
    }
  }

  // A cache line holds several vectors, so the coming rows are shared out among the steps within one line.
  static WV157_INLINE void prefetch_share(const float* const* rows, Index column) {
    constexpr int kRows = kBlock * Width / kLineFloats;
    for (int r = 0; r < kRows; r++) __builtin_prefetch(rows[column % kLineFloats / Width * kRows + r] + column);
  }

  template <int Vectors>
  static WV157_INLINE void sum_tile(float* out, float* const* rows, int count, float scale, Index column) {
    Vector sums[Vectors] = {};
    for (int r = 0; r < count; r++)
      for (int v = 0; v < Vectors; v++) sums[v] += at(rows[r], column + v * Width);
    for (int v = 0; v < Vectors; v++) at(out, column + v * Width) = sums[v] * scale;
  }
};

}  // namespace wv157

#include "learner.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "rows.h"

namespace wv157 {
namespace {

// The loss is slow to compute and only feeds reports and the check for divergence, so it is sampled.
constexpr int kLossEvery = 16;
constexpr int kUsualWindow = 5;
// The position weights learn from one block in four, with a step four times as large.
constexpr int kPositionsEvery = 4;
// Their learning rate, as a multiple of the rows'.
constexpr float kPositionRate = 4;
// Rows and position weights amplify each other's steps, above all in repetitive text, so steps are capped.
// The caps are multiples of the learning rate, so they do not hide a rate that is too high.
constexpr float kLargestPositionStep = 1, kLongestWordStep = 30;

// The CBOW models slide a window over the span, a block at a time. A word's input rows are summed once,
// as it enters, and get the steps of all its contexts at once, as it leaves.
template <class Lanes>
class Steps : public Learner {
  using Math = Rows<Lanes>;

 public:
  explicit Steps(const Model& model)
      : model_(model),
        stride_(model.stride),
        window_(model.window),
        outputs_(model.negatives + 1),
        cold_outputs_(1 + fresh_negatives(model)),
        scores_(outputs_ + Math::Width),
        errors_(outputs_ + Math::Width),
        picked_(2 * window_) {
    const int reach = kBlock + 2 * window_;
    // One row more than needed, so that the first can start on a cache line.
    storage_.resize(size_t(2 * reach + kBlock + 1) * stride_);
    float* row = storage_.data() + -reinterpret_cast<uintptr_t>(storage_.data()) / sizeof(float) % kLineFloats;
    for (auto [list, count] : {std::pair{&sums_, reach}, {&steps_, reach}, {&block_, kBlock}})
      for (int i = 0; i < count; i++, row += stride_) list->push_back(row);
  }

 protected:
  WV157_INLINE void run(const Span& span, float rate, float* positions, Loss& loss) {
    rate_ = rate;
    loss_ = &loss;
    lay_out(span);
    Prefetcher ahead(cold_, block_[0]);
    next_row_ = queue_.data();
    if (model_.architecture == Architecture::skipgram) return skipgram(ahead);

    forward_.clear();
    for (int p = 0; p < 2 * window_; p++) forward_.push_back(positions + p * stride_);
    backward_.assign(forward_.rbegin(), forward_.rend());
    std::fill(storage_.begin(), storage_.end(), 0.0f);
    for (int first = begin_; first < end_; first += kBlock) {
      enter(first + window_, ahead);
      predict_block(first, ahead);
      leave(first - window_, ahead);
      std::rotate(sums_.begin(), sums_.begin() + kBlock, sums_.end());
      std::rotate(steps_.begin(), steps_.begin() + kBlock, steps_.end());
    }
  }

 private:
  struct Slot {
    const int32_t* rows = nullptr;
    int size = 0;  // 0 in a gap
    int radius = 0;
    int context = 0;  // the number of input rows within the radius, or of words for skip-gram
    float* const* inputs = nullptr;  // the same rows in `queue_`, which stays in the cache while `rows` does not
  };

  // Pads the span with gaps, so that its ends need no special case, and lists the rows in order of use.
  void lay_out(const Span& span) {
    const bool skipgram = model_.architecture == Architecture::skipgram;
    const int margin = 3 * window_, length = span.words.size();
    slots_.assign(length + 2 * margin + kBlock, Slot{});
    begin_ = margin - window_;
    end_ = margin + length + window_;
    for (const int32_t word : span.words) __builtin_prefetch(model_.row_starts + std::max(word, 0));
    size_t inputs = 0;
    for (int i = 0; i < length; i++) {
      if (span.words[i] == Span::kGap) continue;
      const int64_t* starts = model_.row_starts + span.words[i];
      slots_[margin + i] = {model_.rows + starts[0], int(starts[1] - starts[0]), span.radii[i], 0};
      __builtin_prefetch(slots_[margin + i].rows);
      inputs += slots_[margin + i].size;
    }
    for (int i = margin; i < margin + length; i++)
      for (int p = 1; p <= slots_[i].radius; p++)
        for (int size : {slots_[i - p].size, slots_[i + p].size})
          slots_[i].context += skipgram ? size > 0 : size;

    queue_.resize(inputs + span.outputs.size());
    cold_.resize(inputs + span.outputs.size() / outputs_ * cold_outputs_);
    float** queued = queue_.data();
    const float** cold = cold_.data();
    const int32_t* output = span.outputs.data();
    const int block = skipgram ? 1 : kBlock, lead = skipgram ? 0 : window_;
    for (int first = begin_; first < end_; first += block) {
      for (int i = first + lead; i < first + lead + block; i++) {
        slots_[i].inputs = queued;
        for (int r = 0; r < slots_[i].size; r++) *cold++ = *queued++ = input_row(slots_[i].rows[r]);
      }
      for (int i = first; i < first + block; i++)
        for (int c = skipgram ? slots_[i].context : slots_[i].context > 0; c > 0; c--) {
          for (int k = 0; k < outputs_; k++) queued[k] = model_.output + size_t(*output++) * stride_;
          for (int k = 0; k < cold_outputs_; k++) *cold++ = queued[k];
          queued += outputs_;
        }
    }
  }

  WV157_INLINE void enter(int first, Prefetcher& ahead) {
    for (int j = 0; j < kBlock; j++) {
      const int size = slots_[first + j].size;
      Math::sum(sums_[2 * window_ + j], take(size, size, ahead), size, 1.0f, stride_);
    }
  }

  WV157_INLINE void predict_block(int first, Prefetcher& ahead) {
    const bool positional = model_.architecture == Architecture::positional;
    float* const* steps = steps_.data() + 2 * window_;
    float scales[kBlock];
    for (int j = 0; j < kBlock; j++) scales[j] = 1.0f / std::max(slots_[first + j].context, 1);
    if (positional) convolve(forward_, sums_, scales, ahead);

    for (int j = 0; j < kBlock; j++) {
      const Slot& slot = slots_[first + j];
      std::memset(steps[j], 0, stride_ * sizeof(float));
      if (slot.context == 0) continue;
      if (!positional) {
        int count = 0;
        for (int p = 1; p <= slot.radius; p++)
          for (int offset : {-p, p}) picked_[count++] = sums_[window_ + j + offset];
        Math::sum(block_[j], picked_.data(), count, scales[j], stride_);
      }
      predict(block_[j], steps[j], ahead);
    }
    if (positional && (first - begin_) / kBlock % kPositionsEvery == 0) {
      for (float& scale : scales) scale *= kPositionsEvery * kPositionRate;
      Math::correlate(forward_.data(), steps, sums_.data(), scales, kLargestPositionStep * rate_, window_,
                      stride_, ahead);
    }
  }

  WV157_INLINE void leave(int first, Prefetcher& ahead) {
    const bool positional = model_.architecture == Architecture::positional;
    float ones[kBlock];
    std::fill_n(ones, kBlock, 1.0f);
    if (positional) convolve(backward_, steps_, ones, ahead);

    for (int j = 0; j < kBlock; j++) {
      const Slot& slot = slots_[first + j];
      if (slot.size == 0) continue;
      if (!positional) {
        int count = 0;
        for (int p = 1; p <= window_; p++) {
          for (int offset : {-p, p}) {
            picked_[count] = steps_[window_ + j + offset];
            count += slots_[first + j + offset].radius >= p;
          }
        }
        Math::sum(block_[j], picked_.data(), count, 1.0f, stride_);
      }
      if (positional) Math::shorten(block_[j], kLongestWordStep * rate_, stride_, ahead);
      add_to_word(slot, block_[j], ahead);
    }
  }

  // Into `block_`. With a window that it knows, the compiler keeps the sums in registers.
  WV157_INLINE void convolve(const std::vector<float*>& weights, const std::vector<float*>& rows, const float* scales,
                             Prefetcher& ahead) {
    if (window_ == kUsualWindow) {
      Math::convolve(block_.data(), weights.data(), rows.data(), scales, kUsualWindow, stride_, ahead);
    } else {
      Math::convolve(block_.data(), weights.data(), rows.data(), scales, window_, stride_, ahead);
    }
  }

  WV157_INLINE void skipgram(Prefetcher& ahead) {
    float *hidden = block_[0], *step = block_[1], *total = block_[2];
    for (int i = begin_; i < end_; i++) {
      const Slot& slot = slots_[i];
      if (slot.size == 0) continue;
      Math::sum(hidden, take(slot.size, slot.size, ahead), slot.size, 1.0f / slot.size, stride_);
      std::memset(total, 0, stride_ * sizeof(float));
      for (int c = 0; c < slot.context; c++) {
        std::memset(step, 0, stride_ * sizeof(float));
        predict(hidden, step, ahead);
        Math::add(hidden, step, stride_, ahead);  // the mean of the rows would gain the step
        Math::add(total, step, stride_, ahead);
      }
      add_to_word(slot, total, ahead);
    }
  }

  // Negative sampling: moves the next target and its negatives, and adds the hidden vector's step to `step`.
  WV157_INLINE void predict(float* hidden, float* step, Prefetcher& ahead) {
    float *scores = scores_.data(), *errors = errors_.data();
    float* const* rows = take(outputs_, cold_outputs_, ahead);
    // In groups as large as the registers allow. The usual 5 or 10 negatives leave no single rows.
    int k = 0;
    for (; k + 6 <= outputs_; k += 6) Math::template score<6>(scores + k, rows + k, hidden, stride_, ahead);
    for (; k + 5 <= outputs_; k += 5) Math::template score<5>(scores + k, rows + k, hidden, stride_, ahead);
    for (; k < outputs_; k++) Math::template score<1>(scores + k, rows + k, hidden, stride_, ahead);
    Math::negative_errors(errors, scores, outputs_, rate_);
    errors[0] += rate_;
    for (k = 0; k + 6 <= outputs_; k += 6)
      Math::template correct<6>(step, rows + k, errors + k, hidden, stride_, ahead);
    for (; k + 5 <= outputs_; k += 5)
      Math::template correct<5>(step, rows + k, errors + k, hidden, stride_, ahead);
    for (; k < outputs_; k++) Math::template correct<1>(step, rows + k, errors + k, hidden, stride_, ahead);
    if (predictions_++ % kLossEvery == 0) record_loss();
  }

  WV157_INLINE void add_to_word(const Slot& slot, float* step, Prefetcher& ahead) {
    const float* rates = model_.row_rates;
    if (!rates) {
      for (int r = 0; r < slot.size; r++) Math::add(slot.inputs[r], step, stride_, ahead);
      return;
    }
    float total = 0;
    for (int r = 0; r < slot.size; r++) total += rates[slot.rows[r]];
    for (int r = 0; r < slot.size; r++)
      Math::add(slot.inputs[r], step, stride_, ahead, rates[slot.rows[r]] * (slot.size / total));
  }

  void record_loss() {
    for (int k = 0; k < outputs_; k++) {
      const float wrongness = k == 0 ? -scores_[k] : scores_[k];
      loss_->sum += wrongness > 30 ? wrongness : std::log(1 + std::exp(wrongness));
    }
    loss_->predictions++;
  }

  WV157_INLINE float* const* take(int count, int cold, Prefetcher& ahead) {
    ahead.use(cold, stride_);
    return std::exchange(next_row_, next_row_ + count);
  }

  float* input_row(int32_t row) const { return model_.input + size_t(row) * stride_; }

  const Model model_;
  const int stride_, window_, outputs_, cold_outputs_;
  std::vector<float> storage_, scores_, errors_;
  std::vector<float*> sums_;   // of each word's input rows, from `window` before the block to `window` after
  std::vector<float*> steps_;  // of each target's hidden vector, from 2 * `window` before the block to its end
  std::vector<float*> block_, picked_, forward_, backward_;
  std::vector<float*> queue_;       // the model's rows, in order of use
  std::vector<const float*> cold_;  // those that are probably not in the CPU's cache
  float* const* next_row_ = nullptr;
  std::vector<Slot> slots_;
  int begin_ = 0, end_ = 0;
  float rate_ = 0;
  Loss* loss_ = nullptr;
  uint64_t predictions_ = 0;
};

// SSE2 on x86-64 and NEON on ARM64: every such CPU has them.
struct PortableSteps final : Steps<FourLanes> {
  using Steps::Steps;
  void learn(const Span& span, float rate, float* positions, Loss& loss) override {
    run(span, rate, positions, loss);
  }
};

#if defined(__x86_64__)
struct Avx2Steps final : Steps<EightLanes> {
  using Steps::Steps;
  __attribute__((target("avx2,fma"))) void learn(const Span& span, float rate, float* positions,
                                                 Loss& loss) override {
    run(span, rate, positions, loss);
  }
};
#endif

}  // namespace

std::unique_ptr<Learner> Learner::create(const Model& model, [[maybe_unused]] bool portable) {
#if defined(__x86_64__)
  if (!portable && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return std::make_unique<Avx2Steps>(model);
#endif
  return std::make_unique<PortableSteps>(model);
}

}  // namespace wv157

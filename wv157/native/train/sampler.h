// Turns word ids into spans: subsampling, window radii and negatives.
#pragma once

#include <algorithm>

#include "model.h"
#include "negatives.h"

namespace wv157 {

class Sampler {
 public:
  // `keep` is each word's chance to survive subsampling. `line_end` is the id of </s>.
  Sampler(const Model& model, const int64_t* counts, const float* keep, int32_t line_end)
      : model_(model), negatives_(counts, model.words), keep_(keep, keep + model.words), line_end_(line_end) {
    while (keep_.size() > 1 && keep_.back() == keep_[keep_.size() - 2]) keep_.pop_back();
  }

  // Fills the span from the front of [id, end), and returns where it stopped.
  const int32_t* fill(Span& span, const int32_t* id, const int32_t* end, Random& random) const {
    span.words.resize(kLongestSpan + model_.window);
    int32_t* words = span.words.data();
    int length = 0;
    while (id < end && length < kLongestSpan) {
      const int32_t word = words[length] = *id++;
      length += random.uniform() < keep_[std::min<size_t>(word, keep_.size() - 1)];
      if (word != line_end_) continue;
      if (length >= kShortestSpan) break;
      length = std::fill_n(words + length, model_.window, Span::kGap) - words;
    }
    span.words.resize(length);
    span.radii.resize(length);
    span.outputs.clear();
    NegativeSampler::Runs runs;
    for (int i = 0; i < length; i++) {
      if (span.words[i] == Span::kGap) continue;
      // The positional model keeps the whole window: a random radius blurs what each position learns.
      const bool fixed = model_.architecture == Architecture::positional;
      const int radius = span.radii[i] = fixed ? model_.window : 1 + random.below(model_.window);
      for (int j = std::max(i - radius, 0); j <= std::min(i + radius, length - 1); j++) {
        if (j == i || span.words[j] == Span::kGap) continue;
        const bool skipgram = model_.architecture == Architecture::skipgram;
        add_prediction(span.outputs, span.words[skipgram ? j : i], random, runs);
        if (!skipgram) break;
      }
    }
    return id;
  }

 private:
  // Only a line of many hundred words is cut; fastText cuts at 1,024 too.
  static constexpr int kShortestSpan = 512, kLongestSpan = 1536;

  void add_prediction(std::vector<int32_t>& outputs, int32_t target, Random& random, NegativeSampler::Runs& runs) const {
    const size_t first = outputs.size(), size = model_.negatives + 1;
    const int fresh = fresh_negatives(model_);
    outputs.push_back(target);
    for (int k = 1; k <= model_.negatives; k++) {
      // Each reused negative comes from a different earlier prediction, so that no two get the same set.
      const size_t back = (2 * model_.window + k - fresh) * size + fresh;
      int32_t word = k > fresh && first + k >= back ? outputs[first + k - back] : target;
      while (word == target) word = negatives_.draw(random, runs);
      outputs.push_back(word);
    }
  }

  const Model model_;
  const NegativeSampler negatives_;
  std::vector<float> keep_;  // the last holds for all later words, so that it stays in the cache
  const int32_t line_end_;
};

}  // namespace wv157

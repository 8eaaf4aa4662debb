// A line's way from raw text to tokens.
#pragma once

#include "normalizer.h"
#include "rules.h"

namespace wv157 {

// Gives the offsets where a clean line's words end.
using Segmenter = std::function<std::vector<size_t>(const std::u32string&)>;

// Holds one batch's buffers and its counts of what was left out.
class Splitter {
 public:
  Splitter(const Alphabet& alphabet, const Normalizer& normalizer, SpellingRules spelling, Edit unescape,
           Segmenter segment, bool by_rules, size_t max_length)
      : alphabet_(alphabet), normalizer_(normalizer), spelling_(std::move(spelling)),
        unescape_(std::move(unescape)), segment_(std::move(segment)), by_rules_(by_rules), max_length_(max_length) {}

  // Changes `text` too. For a line that must be dropped, it throws the reason.
  std::u32string_view split(std::u32string& text) {
    Survey found = survey(text);
    if (found.cues & kAmpersand && may_have_entity(text)) {
      unescape_(text);
      found = survey(text);
    }
    if (!by_rules_ || found.kinds & kUnclean) {
      alphabet_.clean(text, found.cues && normalizer_.cue(kWordspace) ? kWordspace : U' ');
    }
    if (found.unstable && normalizer_.compose(text)) found = survey(text);
    if (found.cues & kAddressSign) addresses += AddressFinder(alphabet_, spelling_.placeholders, text).blank();
    if (normalizer_.respell(text, found.cues, buffer_)) found = survey(text);
    const bool needs_cuts = !by_rules_ || found.kinds & bit(Kind::Unspaced);
    if (needs_cuts && by_rules_) alphabet_.clean(text);  // segmenters know only the plain space
    const bool simple = !needs_cuts && !(found.kinds & kInClusters);
    const std::u32string_view result =
        tokens(text, simple ? alphabet_.read_simple(text, clusters_)
                            : alphabet_.read(text, needs_cuts ? segment_(text) : std::vector<size_t>(), clusters_));
    if (!(found.cues & kWordRule)) return result;
    normalizer_.respell_words(text.assign(result), buffer_);
    return text;
  }

  size_t long_tokens = 0, addresses = 0;

 private:
  struct Survey {
    uint32_t kinds;
    bool unstable;
    uint8_t cues;
  };

  static constexpr char32_t kWordspace = 0x1361;  // Two are a full stop, so the normaliser has to see them.

  static constexpr uint32_t bit(Kind kind) { return 1u << int(kind); }
  static constexpr uint32_t kUnclean = 1u << int(Kind::Invisible) | 1u << int(Kind::Surrogate) |
                                       1u << int(Kind::Joiner) | 1u << int(Kind::Mark) | 1u << int(Kind::Linker);
  static constexpr uint32_t kInClusters = kUnclean | 1u << int(Kind::Prepend) | 1u << int(Kind::Regional);

  Survey survey(std::u32string_view text) const {
    uint32_t kinds = 0, entries = 0, cues = 0;
    for (const char32_t point : text) {
      const uint8_t entry = alphabet_.entry(point);
      kinds |= 1u << (entry & 31);
      entries |= entry;
      cues |= normalizer_.cue(point);
    }
    return {kinds, !!(entries & kUnstable), uint8_t(spelling_.standard ? cues : 0)};
  }

  static bool may_have_entity(const std::u32string& text) {
    for (size_t at = 0; (at = text.find(U'&', at)) != text.npos;) {
      if (text[++at] > U' ') return true;
    }
    return false;
  }

  std::u32string_view tokens(const std::u32string& text, size_t last) {
    TokenRules rules(spelling_, text, clusters_.data(), last);
    if (output_.size() < 2 * text.size()) output_.resize(2 * text.size());
    char32_t* out = output_.data();
    for (size_t start = 1; start < last;) {
      if (clusters_[start].kind == Kind::Space) {
        ++start;
        continue;
      }
      const size_t end = by_rules_ ? rules.token_end(start) : rules.segment_end(start);
      out = write(text, start, end, out);
      start = end;
    }
    const size_t size = out - output_.data();
    return {output_.data(), size ? size - 1 : 0};
  }

  // A token past the cap is cut between clusters, so that only a cluster past the cap is lost.
  char32_t* write(const std::u32string& text, size_t start, size_t end, char32_t* out) {
    while (start < end) {
      const size_t from = clusters_[start].start;
      size_t stop = std::min(end, start + max_length_);
      while (stop > start && clusters_[stop].start - from > max_length_) --stop;
      if (stop == start) {
        ++long_tokens;
      } else {
        out = std::copy(&text[from], &text[clusters_[stop].start], out);
        *out++ = U' ';
      }
      start = std::max(stop, start + 1);
    }
    return out;
  }

  const Alphabet& alphabet_;
  const Normalizer& normalizer_;
  const SpellingRules spelling_;
  const Edit unescape_;
  const Segmenter segment_;
  const bool by_rules_;
  const size_t max_length_;
  std::u32string output_, buffer_;
  std::vector<Grapheme> clusters_;
};

}  // namespace wv157

// One language's standard spelling: its rewrites, and its look-alikes from another script.
#pragma once

#include <cstring>
#include <functional>
#include <unordered_map>
#include <utility>

#include "addresses.h"
#include "rewrites.h"

namespace wv157 {

// What a character may call for. A line's cues are those of all its characters.
enum Cue : uint8_t {
  kTextRule = 1,
  kWordRule = 2,
  kLatin = 4,
  kOtherScript = 8,
  kAmpersand = 16,
  kAddressSign = 32,
};

using Edit = std::function<void(std::u32string&)>;

// It keeps no buffers, so threads can share it.
class Normalizer {
 public:
  using Twins = std::unordered_map<char32_t, char32_t>;

  Normalizer(const Alphabet& alphabet, Edit compose, Rewriter text_rules, Rewriter word_rules,
             const CharacterSet& latin, const CharacterSet& other_script, Twins twins)
      : alphabet_(alphabet), compose_(std::move(compose)), text_rules_(std::move(text_rules)),
        word_rules_(std::move(word_rules)), twins_(std::move(twins)), cues_(kPlane), pair_cues_(1 << 16) {
    for (char32_t point = 0; point < kPlane; ++point) {
      cues_[point] = kTextRule * text_rules_.starts_rule(point) | kWordRule * word_rules_.starts_rule(point);
    }
    if (!twins_.empty()) {
      latin.each_in_plane([&](char32_t point) { cues_[point] |= kLatin; });
      other_script.each_in_plane([&](char32_t point) { cues_[point] |= kOtherScript; });
    }
    cues_[U'&'] |= kAmpersand;
    for (const char32_t sign : kAddressSigns) cues_[sign] |= kAddressSign;
    for (char32_t point = 0; point < kPlane; ++point) {
      if (point < 0x80) {
        has_ascii_rules_ |= bool(cues_[point] & (kTextRule | kWordRule));
        for (int next = 0; next < 0x100; ++next) pair_cues_[pair(point, next)] = cues_[point];
      } else {
        const char32_t bits = point < 0x800 ? point : point >> 6;
        pair_cues_[pair((point < 0x800 ? 0xC0 : 0xE0) | bits >> 6, 0x80 | (bits & 63))] |= cues_[point];
      }
    }
  }

  uint8_t cue(char32_t point) const { return cues_[in_plane(point)]; }

  uint8_t cues(std::u32string_view text) const {
    uint8_t found = 0;
    for (const char32_t point : text) found |= cue(point);
    return found;
  }

  // False if no rule can apply to a line of UTF-8, which is much quicker to tell than to decode it.
  bool may_change(std::string_view line) const {
    if (line.empty()) return false;
    const uint8_t* table = pair_cues_.data();
    uint32_t found = table[pair(line.back(), 0)];
    const auto look_up = [&](size_t at) {
      uint16_t bytes;
      std::memcpy(&bytes, &line[at], 2);
      found |= table[bytes];
    };
    size_t at = 0;
    for (uint64_t block[2]; at + sizeof block < line.size(); at += sizeof block) {
      std::memcpy(block, &line[at], sizeof block);
      if (const uint64_t bits = block[0] | block[1]; !has_ascii_rules_ && !(bits & 0x8080808080808080u)) {
        found |= bits & 0x4040404040404040u ? kLatin : 0;
      } else {
#pragma GCC unroll 16
        for (size_t i = 0; i < sizeof block; ++i) look_up(at + i);
      }
    }
    for (; at + 1 < line.size(); ++at) look_up(at);
    return found & (kTextRule | kWordRule) || mixes_scripts(found);
  }

  // Returns whether the text may have changed.
  bool compose(std::u32string& text) const {
    if (alphabet_.is_composed(text)) return false;
    compose_(text);
    return true;
  }

  // Respells composed text that has these cues, and returns whether it changed. One rule may make work for
  // another, so they run until none applies.
  bool respell(std::u32string& text, uint8_t found, std::u32string& buffer) const {
    int pass = 0;
    for (; pass < kMostPasses; ++pass) {
      bool changed = found & kTextRule && text_rules_.apply(text, buffer);
      if (!changed && !(mixes_scripts(found) && replace_twins(text))) break;
      compose(text);
      found = cues(text);
    }
    return pass;
  }

  // For text in which an apostrophe beside a letter is part of the word: tokens, or one word.
  void respell_words(std::u32string& text, std::u32string& buffer) const { word_rules_.apply(text, buffer); }

 private:
  // A pass moves a mark by one place, and no syllable has this many.
  static constexpr int kMostPasses = 16;

  static uint16_t pair(uint8_t first, uint8_t second) {
    const uint8_t bytes[] = {first, second};
    uint16_t both;
    std::memcpy(&both, bytes, 2);
    return both;
  }

  static bool mixes_scripts(uint8_t found) { return !(~found & (kLatin | kOtherScript)); }

  bool replace_twins(std::u32string& text) const {
    bool changed = false;
    const auto in_word = [&](char32_t c) { return cue(c) & (kLatin | kOtherScript) || alphabet_.kind(c) == Kind::Mark; };
    uint8_t previous = 0;
    for (size_t at = 0, size = text.size(); at < size; ++at) {
      const uint8_t own = cue(text[at]);
      if (mixes_scripts(own | std::exchange(previous, own))) {
        size_t start = at;
        while (start && in_word(text[start - 1])) --start;
        while (in_word(text[at])) ++at;
        changed |= unify_script(&text[start], &text[at]);
        previous = 0;
      }
    }
    return changed;
  }

  // A word goes over to one script only if every letter of the other has a twin.
  bool unify_script(char32_t* first, char32_t* end) const {
    if (latinise_numeral(first, end)) return true;
    size_t letters[2] = {}, without_twin[2] = {};
    for (const char32_t* at = first; at < end; ++at) {
      if (!(cue(*at) & (kLatin | kOtherScript))) continue;
      const bool latin = cue(*at) & kLatin;
      ++letters[latin];
      without_twin[latin] += !twins_.count(*at);
    }
    const bool to_latin = !without_twin[0] && letters[1] + !!without_twin[1] > letters[0];
    if (!to_latin && (without_twin[1] || is_acronym_with_ending(first, end))) return false;
    for (char32_t* at = first; at < end; ++at) {
      if (cue(*at) & (to_latin ? kOtherScript : kLatin)) *at = twins_.at(*at);
    }
    return true;
  }

  // A Roman numeral is Latin in every script. Keyboards lend it the Cyrillic or Greek I and X.
  static bool latinise_numeral(char32_t* first, char32_t* end) {
    constexpr std::u32string_view typed = U"IVX\u0406\u0425\u0399\u03A7", latin = U"IVXIXIX";
    if (std::u32string_view(first, end - first).find_first_not_of(typed) != typed.npos) return false;
    for (char32_t* at = first; at < end; ++at) *at = latin[typed.find(*at)];
    return true;
  }

  bool is_acronym_with_ending(const char32_t* first, const char32_t* end) const {
    const char32_t* at = first;
    while (at < end && cue(*at) & kLatin && alphabet_.kind(*at) == Kind::Upper) ++at;
    return at - first >= 2 && at < end && alphabet_.kind(*at) == Kind::Lower;
  }

  const Alphabet& alphabet_;
  Edit compose_;
  Rewriter text_rules_, word_rules_;
  Twins twins_;
  std::vector<uint8_t> cues_;
  std::vector<uint8_t> pair_cues_;  // those of all the characters whose UTF-8 begins with two given bytes
  bool has_ascii_rules_ = false;
};

}  // namespace wv157

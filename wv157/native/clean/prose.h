// Counts what tells prose from lists. wv157/clean/prose.py weighs the counts.
#pragma once

#include <array>
#include <bitset>

#include "marks.h"
#include "screen/block.h"
#include "screen/stretches.h"
#include "screen/words.h"

namespace wv157 {

// In the order of COUNTS in prose.py.
enum Count {
  kWords,
  kComparable,
  kCommon,
  kRepeatedWords,
  kRepeatedPhrases,
  kCapitalRuns,
  kOtherScript,
  kSymbols,
  kColons,
  kEllipses,
  kCounts
};

// Tells whether a hash came up in the last few words of the line.
class Recent {
 public:
  static constexpr uint32_t kWindow = 48;

  bool see(uint64_t hash, uint32_t position) {
    Slot& slot = slots_[hash >> 54];
    const bool seen = (slot.key == uint32_t(hash >> 20)) & (position - slot.position <= kWindow);
    slot = {uint32_t(hash >> 20), position};
    return seen;
  }

 private:
  struct Slot {
    uint32_t key, position;
  };
  std::array<Slot, 1024> slots_{};
};

// One entry for each character, so that a word is read in a loop with hardly a branch. WordSplitter finds
// nearly the same words, but more slowly.
class LetterTable {
 public:
  struct alignas(8) Entry {
    uint16_t folded;
    uint8_t script;
    uint8_t is_letter : 1, is_capital : 1, is_syllable : 1, is_unspaced : 1, is_ideograph : 1,
        is_optional : 1;
    uint8_t mark;  // 0 unless it is counted
  };

  LetterTable(const Characters& characters, const Marks& marks) {
    for (char32_t code = 0; code < entries_.size(); ++code) {
      const auto [is, folded] = characters[code];
      const uint8_t mark = marks[code] == kPlus || marks[code] == kAt ? uint8_t(kSymbol) : marks[code];
      // Turkish pairs I with the dotless i.
      const bool is_i = code == U'\u0131', counted = mark >= kSymbol && mark <= kDot;
      entries_[code] = {uint16_t(is_i ? U'i' : folded),
                        uint8_t(is & kScript),
                        !!(is & (kLetter | kApostrophe)),
                        !!(is & kUpper),
                        !!(is & kSyllable),
                        !!(is & kUnspaced),
                        !!(is & kIdeograph),
                        !!(is & kOptional),
                        uint8_t(counted ? mark : 0)};
    }
  }

  const Entry& operator[](char32_t code) const {
    return entries_[std::min<size_t>(code, entries_.size() - 1)];
  }

 private:
  std::array<Entry, 1 << 16> entries_;
};

class ProseCounter {
 public:
  // `script` is the number of the one that the common words are written in, or -1.
  ProseCounter(std::shared_ptr<const LetterTable> alphabet, int latin, int script)
      : alphabet_(std::move(alphabet)), latin_(latin), script_(script) {}

  void add_common(std::string_view word) {
    int32_t unused[kCounts] = {};
    if (const size_t words = read_words(word, unused)) common_[words_[words - 1].hash >> 48] = true;
  }

  void count(std::string_view line, int32_t* out) {
    if (line.size() <= kLongestWholeLine) return count_all(line, out);
    int64_t sums[kCounts] = {};
    each_stretch(line, [&](std::string_view stretch) {
      count_all(stretch, out);
      for (int sign = 0; sign < kCounts; ++sign) sums[sign] += out[sign];
    });
    for (int sign = 0; sign < kCounts; ++sign) out[sign] = sums[sign] * line.size() / kLongestWholeLine;
  }

 private:
  static constexpr uint32_t kShortestContentWord = 4;

  void count_all(std::string_view line, int32_t* out) {
    std::fill(out, out + kCounts, 0);
    const size_t words = read_words(line, out);
    uint32_t position = position_ + Recent::kWindow;  // so that no earlier line is in the window
    int32_t comparable = 0, common = 0, repeats = 0, phrases = 0, runs = 0, latin = 0;
    uint64_t last = 0, last_pair = 0;
    bool after_capital = false;
    for (size_t i = 0; i < words; ++i) {
      const auto [hash, letters, start] = words_[i];
      const LetterTable::Entry& first = (*alphabet_)[start];
      ++position;
      comparable += first.script == script_;
      common += (first.script == script_) & common_[hash >> 48];
      repeats += recent_words_.see(hash, position) & (first.is_syllable | (letters >= kShortestContentWord));
      phrases += recent_phrases_.see(joined(last_pair, hash), position);
      last_pair = joined(last, hash), last = hash;
      runs += first.is_capital & after_capital;
      after_capital = first.is_capital;
      latin += first.script == latin_;
    }
    position_ = position;
    out[kWords] = words, out[kComparable] = comparable, out[kCommon] = common;
    out[kRepeatedWords] = repeats, out[kRepeatedPhrases] = phrases, out[kCapitalRuns] = runs;
    out[kOtherScript] = std::min<int32_t>(latin, words - latin);
  }

  struct Spelt {
    uint64_t hash;
    uint32_t letters;
    char32_t start;
  };

  // Fills `words_`, and counts the marks. Without spaces, an ideograph or a pair of letters is a word.
  size_t read_words(std::string_view line, int32_t* out) {
    if (words_.size() < line.size() + 2) words_.resize(line.size() + 2);
    const LetterTable& alphabet = *alphabet_;
    Spelt* next = words_.data();
    uint64_t hash = 0, unspaced = 0;
    uint32_t letters = 0;
    for (const char *at = line.data(), *end = at + line.size(); at < end;) {
      const Block block(at, end);
      const uint64_t ascii = block.ascii_letters(), spaces = block.equal(' ');
      const int plain = letters ? 0 : plain_bytes(block, ascii | spaces, out);
      // What is not plain is read by the character, as far as the next word that starts in ASCII.
      const uint64_t resumes = spaces & ascii >> 1 & ~bits_before(plain);
      const char* const resume = at + (resumes ? first_bit(resumes) + 1 : block.size());
      if (const uint64_t gaps = ~ascii & bits_before(plain)) {
        const int whole_words = Block::kSize - __builtin_clzll(gaps);
        next = read_ascii_words(block, ascii & bits_before(whole_words), next);
        at += whole_words, unspaced = 0;
        if (plain == Block::kSize) continue;
      }
      while (at < resume) {
        const char32_t code = next_code(at, end);
        const LetterTable::Entry& entry = alphabet[code];
        if (entry.mark | entry.is_unspaced | entry.is_optional) {
          if (entry.is_optional) continue;
          if (entry.mark) count_mark(entry.mark, at, end, out);
          if (letters) next->hash = hash, next++->letters = letters;
          if (entry.is_ideograph) *next++ = {entry.folded, 1, code};
          else if (entry.is_unspaced && unspaced) *next++ = {unspaced << 16 | entry.folded, 2, code};
          unspaced = entry.is_unspaced && !entry.is_ideograph ? entry.folded : 0;
          hash = letters = 0;
          continue;
        }
        // Where a word ends cannot be foreseen, so every character writes the word so far.
        const uint64_t goes_on = -uint64_t(entry.is_letter);
        next->hash = hash, next->letters = letters;
        next[letters != 0].start = code;
        next += (letters != 0) & ~goes_on;
        hash = (rotated(hash, 1) ^ entry.folded) & goes_on;
        letters = (letters + 1) & goes_on;
        unspaced = 0;
      }
    }
    if (letters) next->hash = hash, next++->letters = letters;
    for (Spelt* word = words_.data(); word < next; ++word) word->hash = joined(0, word->hash);
    return next - words_.data();
  }

  static uint64_t rotated(uint64_t hash, int letters) {
    return hash << 7 * letters | hash >> (64 - 7 * letters);
  }

  // How many of the block's first bytes are `known` to be plain, or are ASCII that parts words. It counts
  // the marks among them, which stand alone.
  int plain_bytes(const Block& block, uint64_t known, int32_t* out) const {
    for (uint64_t others = block.all() & ~known; others; others &= others - 1) {
      const uint64_t bytes = block.eight_at(first_bit(others));
      const LetterTable::Entry &own = (*alphabet_)[bytes & 0x7F], &next = (*alphabet_)[bytes >> 8 & 0x7F];
      if (bytes & 0x8080 || own.is_letter || (own.mark & -(own.mark == next.mark))) return first_bit(others);
      out[kSymbols] += own.mark == kSymbol;
      out[kColons] += own.mark == kColon;
    }
    return block.size();
  }

  // The same hash as by the character, but eight letters at a time.
  static Spelt* read_ascii_words(const Block& block, uint64_t letters, Spelt* next) {
    uint64_t starts = letters & ~(letters << 1), ends = letters << 1 & ~letters;
    for (; starts; starts &= starts - 1, ends &= ends - 1) {
      const int start = __builtin_ctzll(starts), end = __builtin_ctzll(ends);
      uint64_t hash = 0;
      for (int at = start; at < end; at += 8) {
        const int size = std::min(8, end - at);
        uint64_t bits = __builtin_bswap64(block.eight_at(at) | 0x2020202020202020u) >> (64 - 8 * size);
        bits -= bits >> 1 & 0x3F803F803F803F80u;  // Seven bits of each byte move together.
        bits = (bits & 0x00003FFF00003FFFu) | (bits & 0x3FFF00003FFF0000u) >> 2;
        hash = rotated(hash, size) ^ (uint32_t(bits) | bits >> 32 << 28);
      }
      *next++ = {hash, uint32_t(end - start), uint8_t(block.eight_at(start))};
    }
    return next;
  }

  // A run counts once, and a long row of dots is a rule, not an ellipsis.
  void count_mark(uint8_t mark, const char*& at, const char* end, int32_t* out) const {
    size_t run = 1;
    for (const char* next = at; at < end && (*alphabet_)[next_code(next, end)].mark == mark; at = next) ++run;
    out[kSymbols] += mark == kSymbol;
    out[kColons] += mark == kColon;
    out[kEllipses] += mark == kEllipsis || (mark == kDot && run == 3);
  }

  static uint64_t joined(uint64_t first, uint64_t second) {
    return ((first << 23 | first >> 41) ^ second) * 0x9E3779B97F4A7C15ull;
  }

  std::shared_ptr<const LetterTable> alphabet_;
  int latin_, script_;
  std::bitset<1 << 16> common_;  // by hash: about one other word in 650 passes for a common one
  std::vector<Spelt> words_;
  Recent recent_words_, recent_phrases_;
  uint32_t position_ = 0;
};

}  // namespace wv157

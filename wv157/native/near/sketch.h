// A line's sketch: a MinHash of its runs of letters, and the keys under which it meets lines like it.
#pragma once

#include <array>
#include <functional>
#include <string_view>
#include <vector>

#include "screen/characters.h"

namespace wv157 {

constexpr int kBins = 128;
constexpr int kPairKeys = 12, kQuadKeys = 11;
constexpr int kKeys = 1 + kPairKeys + kQuadKeys;

struct Sketch {
  uint64_t rank;         // the lowest wins
  uint64_t keys[kKeys];  // the first stands for the whole line; 0 is none
  float runs;            // about how many distinct runs it has; 0 if it is short
  uint32_t letters;
  uint8_t bins[kBins];  // a byte of the lowest hash in each; 0 is empty
};

// What a character is once its form and case are folded away. See corpus/near/sketches.py.
enum Role : uint8_t {
  kMark = 0,  // 1 to 3 are letters, by how much they say
  kDetail = 4,
  kOpening = 5,
  kClosing = 6,
  kIgnored = 7,
  kSeveral = 8,
  kUnseen = 9,
};

inline uint64_t mix(uint64_t x) {
  x = (x ^ x >> 32) * 0x9E3779B97F4A7C15u;
  x = (x ^ x >> 29) * 0xBF58476D1CE4E5B9u;
  return x ^ x >> 32;
}

class Sketcher {
 public:
  // Gives a code point and a role for each character that one folds to.
  using Fold = std::function<std::vector<std::array<uint32_t, 2>>(uint32_t)>;

  explicit Sketcher(Fold fold) : fold_(std::move(fold)), table_(0x10000, kUnseen) {}

  // `salt` keeps the languages apart.
  void sketch(std::string_view line, uint64_t salt, Sketch& out) {
    out = {};
    const size_t count = fold_line(line);
    uint32_t letters = 0;
    uint64_t whole = hash_runs(count, kLetterBits, letters);
    // Two long texts share many short runs by chance.
    if (letters > kLongLetters) whole = hash_runs(count, kLetterBits / 3, letters);
    out.letters = letters;
    if (letters < kShortLetters) whole = hash_in_detail(count);
    else fill(salt, out);
    out.keys[0] = mix(whole ^ salt) | 1;
  }

 private:
  static constexpr int kLetterBits = 11;  // a letter leaves the 64 bits of a run after 6 more
  static constexpr uint32_t kShortLetters = 30, kLongLetters = 3000;
  static constexpr size_t kLongestFootnote = 20;
  static constexpr uint32_t kEmpty = ~0u;
  static constexpr uint64_t kOdd = 0x9E3779B97F4A7C15u;

  // A unit is a folded character: a hash, with its role in the low four bits.
  static Role role(uint64_t unit) { return Role(unit & 15); }

  uint64_t learn(char32_t code) {
    std::vector<uint64_t> units;
    for (const auto& [folded, kind] : fold_(code)) units.push_back((mix(folded + kOdd) & ~15ull) | kind);
    if (code >= table_.size()) table_.resize(code + 1, kUnseen);
    if (units.size() <= 1) return table_[code] = units.empty() ? uint64_t{kIgnored} : units[0];
    table_[code] = uint64_t(several_.size()) << 32 | units.size() << 4 | kSeveral;
    several_.insert(several_.end(), units.begin(), units.end());
    return table_[code];
  }

  // Fills `units_`, without the footnote marks in brackets.
  size_t fold_line(std::string_view line) {
    if (units_.size() < line.size()) units_.resize(line.size());
    size_t count = 0, opened = 0;
    for (const char *at = line.data(), *end = at + line.size(); at < end;) {
      const char32_t code = next_code(at, end);
      uint64_t unit = code < table_.size() ? table_[code] : uint64_t{kUnseen};
      if (role(unit) == kUnseen) unit = learn(code);
      if (role(unit) == kSeveral) {
        const size_t size = uint32_t(unit) >> 4;
        if (const size_t most = count + size + (end - at); units_.size() < most) units_.resize(2 * most);
        for (size_t i = 0; i < size; ++i) units_[count++] = several_[(unit >> 32) + i];
      } else if (role(unit) == kClosing && opened && is_footnote(opened, count)) {
        count = opened, opened = 0;
      } else {
        if (role(unit) == kOpening) opened = count;
        units_[count] = unit;
        count += role(unit) != kIgnored;
      }
    }
    return count;
  }

  // Near the start of a line, words in brackets may be all that it says.
  bool is_footnote(size_t opened, size_t count) const {
    if (count - opened > kLongestFootnote) return false;
    return opened >= kShortLetters / 2 ||
           std::all_of(&units_[opened], &units_[count], [](uint64_t unit) { return role(unit) >= kDetail; });
  }

  // Fills `lowest_`, and returns a hash of all the letters. Marks are added, so their order does not matter.
  uint64_t hash_runs(size_t count, int bits, uint32_t& letters) {
    size_t kept = 0;
    uint64_t run = 0, whole = 0;
    uint32_t weight = 0;
    if (runs_.size() <= count) runs_.resize(count + 1);
    for (size_t i = 0; i < count; ++i) {  // No branch here: it would often be mispredicted.
      const uint64_t unit = units_[i], counts = role(unit) < kDetail, says = unit & 3 & -counts;
      kept += says != 0;
      weight += says;
      runs_[kept] = run = (run << says * bits) + (unit >> 4 & -counts);
    }
    lowest_.fill(kEmpty);
    for (size_t i = 1; i <= kept; ++i) {
      const uint64_t hash = (runs_[i] ^ runs_[i] >> 31) * kOdd;
      whole = (whole ^ whole >> 29) * kOdd + hash;
      uint32_t& lowest = lowest_[hash >> 57];
      lowest = std::min(lowest, uint32_t(hash >> 25));
    }
    letters = weight;
    return whole;
  }

  // In a short line, digits and punctuation count too.
  uint64_t hash_in_detail(size_t count) const {
    uint64_t whole = 0;
    for (size_t i = 0; i < count; ++i) whole = (role(units_[i]) == kMark ? whole : mix(whole)) + units_[i];
    return whole;
  }

  void fill(uint64_t salt, Sketch& out) const {
    int filled = 0;
    uint64_t unused = 0;
    for (int bin = 0; bin < kBins; ++bin) {
      const bool used = lowest_[bin] != kEmpty;
      out.bins[bin] = used * std::max<uint8_t>(lowest_[bin], 1);
      filled += used;
      unused += lowest_[bin];
    }
    out.runs = float(double(kBins) * filled * kEmpty / (unused + 1));

    // Keys are made of wider bins, since a short line leaves most of the narrow ones empty.
    constexpr int kWide = 32, kNarrow = kBins / kWide;
    uint64_t wide[kWide];
    for (int bin = 0; bin < kWide; ++bin) {
      uint32_t lowest = kEmpty;
      for (int step = 0; step < kWide && lowest == kEmpty; ++step) {
        const uint32_t* first = &lowest_[(bin + step * (2 * bin + 7)) % kWide * kNarrow];
        lowest = *std::min_element(first, first + kNarrow);
      }
      wide[bin] = lowest;
    }
    uint64_t* key = out.keys + 1;
    // Two runs are enough to bring a formula's lines together. Their length keeps out most strangers,
    // but an excerpt needs some keys without it.
    for (int i = 0; i < kPairKeys; ++i) {
      const int length = i % 2 ? 0 : 63 - __builtin_clzll(uint64_t{out.letters} * (kPairKeys + i));
      *key++ = mix(mix(wide[2 * i] << 32 | wide[2 * i + 1]) + salt + (i << 8 | length)) | 1;
    }
    // Four runs are rare enough to find one copy among billions of lines.
    for (int i = 0; i < kQuadKeys; ++i) {
      const auto at = [&](int step) { return wide[(i + step * kQuadKeys) % kWide]; };
      *key++ = mix(mix(mix(at(0) << 32 | at(1)) + (at(2) << 32 | wide[(3 * i + 17) % kWide])) + salt + i) | 1;
    }
  }

  Fold fold_;
  std::vector<uint64_t> table_, several_, units_, runs_;
  std::array<uint32_t, kBins> lowest_;
};

}  // namespace wv157

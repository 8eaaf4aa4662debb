// What the cleaning kernels know of characters that are not letters. wv157/clean/marks.py makes the table.
#pragma once

#include <vector>

#include "screen/characters.h"

namespace wv157 {

// The values below 10 are digits.
enum Mark : uint8_t {
  kNoMark = 10,
  kBlank,
  kSymbol,
  kColon,
  kEllipsis,
  kDot,
  kDash,
  kOpen,
  kClose,
  kPlus,
  kAt
};

class Marks {
 public:
  struct Found {
    uint8_t mark;
    size_t next;

    bool is_digit() const { return mark < 10; }
  };

  explicit Marks(std::vector<uint8_t> table) : table_(std::move(table)) {}

  // The last entry stands for every code point past the table.
  uint8_t operator[](char32_t code) const { return table_[std::min<size_t>(code, table_.size() - 1)]; }

  Found at(std::string_view text, size_t place) const {
    if (place >= text.size()) return {kNoMark, text.size()};
    const char* next = text.data() + place;
    const uint8_t mark = (*this)[next_code(next, text.data() + text.size())];
    return {mark, size_t(next - text.data())};
  }

 private:
  std::vector<uint8_t> table_;
};

}  // namespace wv157

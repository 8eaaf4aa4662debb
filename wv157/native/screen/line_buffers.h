// Lines as Python hands them over. The module _screen binds the type, and other kernels take it too.
#pragma once

#include <stdexcept>

#include "characters.h"
#include "common/python.h"

namespace wv157 {

// The buffers of an Arrow array of strings.
struct LineBuffers {
  Array<const int64_t> offsets;
  Array<const uint8_t> bytes;

  size_t size() const { return offsets.size() ? offsets.size() - 1 : 0; }

  std::string_view operator[](size_t row) const {
    if (row >= size()) throw std::out_of_range("no such line");
    const size_t start = offsets(row), end = offsets(row + 1);
    if (start > end || end > bytes.size()) throw std::out_of_range("a line lies outside the text");
    return {reinterpret_cast<const char*>(bytes.data()) + start, end - start};
  }
};

inline std::vector<std::u32string> decoded(const LineBuffers& words) {
  std::vector<std::u32string> all(words.size());
  for (size_t i = 0; i < all.size(); ++i) {
    const std::string_view word = words[i];
    for (const char *at = word.data(), *end = at + word.size(); at < end;) all[i] += next_code(at, end);
  }
  return all;
}

}  // namespace wv157

// Lines as Python hands them over. The module _screen binds the type, and other kernels take it too.
#pragma once

#include <memory>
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

// Words with one space between each two, decoded into one buffer.
class Decoded {
 public:
  explicit Decoded(std::string_view spaced) : letters_(new char32_t[spaced.size()]) {
    char32_t *first = letters_.get(), *next = first;
    for (const char *at = spaced.data(), *end = at + spaced.size(); at < end;) {
      if (const char32_t code = next_code(at, end); code != U' ') {
        *next++ = code;
      } else {
        words_.emplace_back(first, next - first), first = next;
      }
    }
    words_.emplace_back(first, next - first);
  }

  const std::vector<std::u32string_view>& words() const { return words_; }

 private:
  std::unique_ptr<char32_t[]> letters_;
  std::vector<std::u32string_view> words_;
};

}  // namespace wv157

// A few lines of a crawl are whole pages, and hold much of its text. Even stretches stand for such a line.
#pragma once

#include <string_view>

#include "characters.h"

namespace wv157 {

constexpr size_t kStretches = 4, kStretchBytes = 2048;
constexpr size_t kLongestWholeLine = kStretches * kStretchBytes;

// For a line that is longer than that. Each stretch is the middle of its share, in whole characters.
template <typename Visit>
void each_stretch(std::string_view line, Visit&& visit) {
  for (size_t stretch = 0; stretch < kStretches; ++stretch) {
    size_t start = line.size() * (2 * stretch + 1) / (2 * kStretches) - kStretchBytes / 2;
    size_t end = start + kStretchBytes;
    while (start < end && is_continuation(line[start])) ++start;
    while (start < end && end < line.size() && is_continuation(line[end])) --end;
    visit(line.substr(start, end - start));
  }
}

}  // namespace wv157

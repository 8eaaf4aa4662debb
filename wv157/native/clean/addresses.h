// E-mail and IPv6 addresses. Each function looks at a bounded stretch of the line, or stops at the next @.
#pragma once

#include <cctype>

#include "stems.h"

namespace wv157 {

inline bool is_ascii_digit(uint8_t byte) { return uint8_t(byte - '0') < 10; }

inline bool is_one_of(char byte, std::string_view set) { return set.find(byte) != set.npos; }

// Where the name starts that ends at `end`; `end` if there is none. It starts at `floor` at the earliest.
inline size_t mailbox_start(std::string_view line, size_t floor, size_t end) {
  size_t at = end;
  // A name keeps to its alphabet, so that a word in another script that lacks its space stays.
  const auto is_latin_before = [&](size_t i) { return uint8_t(line[i - 1 - is_continuation(line[i - 1])]) < 0xCE; };
  bool latin = false;
  while (at > floor) {
    if (is_letter_before(line, at) && latin && !is_latin_before(at)) break;
    if (is_letter_before(line, at)) latin = is_latin_before(at), at -= 1 + is_continuation(line[at - 1]);
    else if (is_ascii_digit(line[at - 1]) || is_one_of(line[at - 1], "_%+-")) --at;
    else if (is_one_of(line[at - 1], ".'") && at > 1 && line[at - 2] != '.') --at;
    else break;
  }
  while (at < end && is_one_of(line[at], ".'-")) ++at;
  return at;
}

// The length of "[word]" or "(word)" at `at`, with the spaces around it, in any case; else 0.
inline size_t spelt_out(std::string_view line, size_t at, std::string_view word) {
  const size_t open = at + (at < line.size() && line[at] == ' '), close = open + word.size() + 1;
  if (close >= line.size() || !is_one_of(line[open], "[({") || !is_one_of(line[close], "])}")) return 0;
  for (size_t i = 0; i < word.size(); ++i) {
    if ((line[open + 1 + i] | 0x20) != (word[i] | 0x20)) return 0;
  }
  return close + 1 - at + (close + 1 < line.size() && line[close + 1] == ' ');
}

// Where the domain ends that starts at `start`; 0 if there is none.
inline size_t domain_end(std::string_view line, size_t start) {
  constexpr size_t kLongest = 253;
  size_t found = 0, least_labels = 1;
  for (size_t at = start, labels = 0; at - start < kLongest; ++labels) {
    const size_t first = at;
    size_t letters = 0;  // at the label's start
    // A label keeps to its alphabet, so that "a@b.com،" ends before the comma.
    const bool ascii = at < line.size() && uint8_t(line[at]) < 0xCE;
    while (at < line.size() && at - start < kLongest) {
      const bool letter = is_letter_at(line, at) && !(ascii && uint8_t(line[at]) >= 0xCE);
      if (!letter && !is_ascii_digit(line[at]) && line[at] != '-') break;
      const size_t size = 1 + (uint8_t(line[at]) >= 0x80);
      if (letter && first + letters == at) letters += size;
      at += size;
    }
    const std::string_view label = line.substr(first, at - first);
    if (label.empty()) break;
    // Spanish writes "amig@s.Hola", and pictures are named "logo@2x.png", but "s.example.org" is a host.
    if (!labels && (label == "s" || label == "2x" || label == "3x")) least_labels = 2;
    if (labels >= least_labels && letters >= 2) found = label.substr(0, 4) == "xn--" ? at : first + letters;
    const size_t dot =
        at < line.size() && line[at] == '.' ? 1 : spelt_out(line, at, "dot") + spelt_out(line, at, ".");
    if (!dot) break;
    at += dot;
  }
  return std::min(found, line.size());
}

// Where the IPv6 address ends that starts at `start`; 0 if there is none.
inline size_t ipv6_end(std::string_view line, size_t start) {
  size_t at = start, end = 0, groups = 0;
  bool shortened = false, has_digit = false;
  while (groups < 8) {
    const size_t first = at;
    for (; at < line.size() && at - first < 5 && std::isxdigit(uint8_t(line[at])); ++at) {
      has_digit |= is_ascii_digit(line[at]);
    }
    if (at == first) break;
    // Every address that is given to a machine starts with four digits: a time or a fingerprint does not.
    if (at - first > 4 || is_letter_at(line, at) || (!groups && at - first < 4)) return 0;
    ++groups, end = at;
    if (!shortened && line.substr(at, 2) == "::") shortened = true, end = at += 2;
    else if (line.substr(at, 1) == ":") ++at;
    else break;
  }
  const bool assigned = is_one_of(line[start], "23fF");
  return assigned && has_digit && (shortened ? groups >= 2 : groups == 8) ? end : 0;
}

}  // namespace wv157

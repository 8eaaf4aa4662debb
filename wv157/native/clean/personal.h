// Finds the personal data in a line, in time linear in its length.
#pragma once

#include <array>
#include <memory>

#include "numbers.h"

namespace wv157 {

// In the order of PLACEHOLDERS in wv157/clean/personal.py.
enum Kind : uint8_t { kEmail, kPhone, kIp, kKinds };

struct Span {
  size_t start, end;
  Kind kind;
};

class PersonalFinder {
 public:
  PersonalFinder(std::shared_ptr<const Marks> marks, std::shared_ptr<const Stems> cues)
      : marks_(std::move(marks)), cues_(std::move(cues)) {
    for (char32_t code = 0; code < 0x10000; ++code) {
      const uint8_t mark = (*marks_)[code];
      if (mark >= 10 && mark != kOpen && mark != kPlus && mark != kAt) continue;
      if (code < 0x80) may_start_with(code);
      else if (code < 0x800) may_start_[(0xC0 | code >> 6) | (0x80 | (code & 0x3F)) << 8] = true;
      else may_start_[(0xE0 | code >> 12) | (0x80 | (code >> 6 & 0x3F)) << 8] = true;
    }
    for (const uint8_t byte : {':', '[', '{'}) may_start_with(byte);
  }

  void find(std::string_view line, std::vector<Span>& spans) const {
    spans.clear();
    for (size_t at = 0;;) {
      while (at + 8 < line.size() && !may_start_in_eight(line.data() + at)) at += 8;
      while (at + 1 < line.size() && !may_start_[read<uint16_t>(line.data() + at)]) ++at;
      if (at + 1 >= line.size()) return;
      const Marks::Found found = marks_->at(line, at);
      const size_t before = spans.empty() ? 0 : spans.back().end;
      size_t next = found.next;
      if (found.mark == kAt) {
        add_email(line, at, next, spans);
      } else if (is_one_of(line[at], "([{") && spelt_out(line, at, "at") + spelt_out(line, at, "@")) {
        const size_t domain = at + spelt_out(line, at, "at") + spelt_out(line, at, "@");
        add_email(line, at - (at && line[at - 1] == ' '), domain, spans);
      } else if (at && line.substr(at - 1, 3) == "%40" && domain_end(line, at + 2)) {  // in a link
        add_email(line, at - 1, at + 2, spans);
      } else if (line[at] == ':') {
        add_ipv6(line, at, spans);
      } else if (found.is_digit() || found.mark == kPlus || found.mark == kOpen) {
        next = std::max(next, add_number(line, at, spans));
      }
      at = !spans.empty() && spans.back().end != before ? std::max(spans.back().end, found.next) : next;
    }
  }

 private:
  static constexpr size_t kCueBytes = 40;

  void may_start_with(uint8_t byte) {
    for (int second = 0; second < 256; ++second) may_start_[byte | second << 8] = true;
  }

  bool may_start_in_eight(const char* text) const {
    bool may = false;
    for (int i = 0; i < 8; ++i) may |= may_start_[read<uint16_t>(text + i)];
    return may;
  }

  static void add_email(std::string_view line, size_t name_end, size_t domain, std::vector<Span>& spans) {
    const size_t end = domain_end(line, domain);
    if (!end) return;
    // The name may be a phone number, which was found first.
    const bool after_email = !spans.empty() && spans.back().kind == kEmail;
    size_t start = mailbox_start(line, after_email ? spans.back().end : 0, name_end);
    if (start >= name_end) return;
    for (; !spans.empty() && spans.back().end > start; spans.pop_back())
      start = std::min(start, spans.back().start);
    spans.push_back({start, end, kEmail});
  }

  static void add_ipv6(std::string_view line, size_t colon, std::vector<Span>& spans) {
    if (colon < 4 || (!spans.empty() && spans.back().end > colon - 4)) return;
    const size_t start = colon - 4;
    if (start && (is_ascii_digit(line[start - 1]) || is_letter_before(line, start))) return;
    if (const size_t end = ipv6_end(line, start)) spans.push_back({start, end, kIp});
  }

  // Returns where to go on if nothing starts here: after the groups that no space parts from this one.
  size_t add_number(std::string_view line, size_t start, std::vector<Span>& spans) const {
    const Number number(*marks_, line, start);
    if (!number.size) return skip_digits(line, start);
    size_t joined = 1;
    while (joined < number.size && number[joined].separator != ' ' && !number[joined].bracketed) ++joined;
    const size_t resume = number[joined - 1].end;
    if (number.digits(number.size) < 6 && number.size < 4) return resume;

    const Cue cue = cue_before(line, start, spans);
    const bool stands_alone = cue == kPhoneCue || !is_attached(line, start, number);
    // A bracket around the whole number stays.
    const auto add = [&](size_t count, Kind kind) {
      size_t end = number[count - 1].end;
      if (count == 1 && number[0].bracketed && line[end - 1] == ')') --end;
      const auto times = [&](char bracket) { return std::count(&line[start], line.data() + end, bracket); };
      const bool whole = times('(') > times(')');
      spans.push_back({whole ? marks_->at(line, start).next : start, end, kind});
      return end;
    };
    const bool in_url = start > 1 && line.substr(start - 2, 2) == "//";
    if ((stands_alone || in_url) && is_ipv4(number, cue)) return add(4, kIp);
    if (!stands_alone) return number[0].bracketed ? start : resume;
    for (size_t count = number.size; count; --count) {
      if (can_end(line, number, count) && is_phone(number, count, cue)) return add(count, kPhone);
    }
    if (start > 2 && is_ideograph(line[start - 3]) && can_end(line, number, 1) &&
        is_chinese_phone(number[0])) {
      return add(1, kPhone);
    }
    if (number[0].bracketed) return number[0].end;
    // The tail of a large number is no number of its own.
    if (joined == 1 && number.size > 1 && number[1].digits == 3 &&
        is_grouped_in_thousands(number, number.size)) {
      return number[number.size - 1].end;
    }
    return resume;
  }

  static bool is_ideograph(uint8_t lead) {
    return (lead >= 0xE4 && lead <= 0xE9) || lead == 0xEF;
  }  // or "："

  size_t skip_digits(std::string_view line, size_t at) const {
    for (Marks::Found found; (found = marks_->at(line, at)).is_digit();) at = found.next;
    return at;
  }

  // Whether it is the tail of a code, a path or another number.
  static bool is_attached(std::string_view line, size_t start, const Number& number) {
    if (!start) return false;
    const char last = line[start - 1];
    if (number.plus || number[0].bracketed || number.enclosed) return number.plus && is_ascii_digit(last);
    if (is_letter_before(line, start) || is_one_of(last, "/_#$%&") || (last == '=' && number.size < 4))
      return true;
    if (start < 2) return false;
    const bool after_digit = is_ascii_digit(line[start - 2]);
    return (is_one_of(last, ".,:") && after_digit) ||
           (last == '-' && (after_digit || is_letter_before(line, start - 1)));
  }

  // Whether the number can end after `count` groups.
  bool can_end(std::string_view line, const Number& number, size_t count) const {
    if (number[count - 1].bracketed && count > 1) return false;
    const size_t end = number[count - 1].end;
    const Marks::Found next = marks_->at(line, end), after = marks_->at(line, next.next);
    if (next.is_digit() || line.substr(end, 1) == "%") return false;
    if (after.is_digit() && (next.mark == kDot || next.mark == kColon)) return false;
    if (next.mark == kDash && line.substr(next.next, 1) == "X") return false;  // an ISBN's last character
    // Only a number without groups may have another after a dash.
    if (after.is_digit() && next.mark == kDash) return count == 1 && number.size > 1 && number[1].digits > 3;
    // "1 234 567,89" has decimals, but "555-0100,555-0101" is a list.
    return !(line.substr(end, 1) == "," && after.is_digit() && is_grouped_in_thousands(number, count));
  }

  // The last cue in the few words before. A number between them uses it up, unless it is a phone's own list.
  Cue cue_before(std::string_view line, size_t start, const std::vector<Span>& spans) const {
    if (!spans.empty() && spans.back().kind != kEmail && start - spans.back().end <= 4) {
      return spans.back().kind == kPhone ? kPhoneCue : kIpCue;
    }
    size_t from = start;
    while (from && start - from < kCueBytes && !is_ascii_digit(line[from - 1])) --from;
    // "ISBN-10" and "IPv4" end in a digit.
    if (start - from < 4) from -= std::min<size_t>(from, 7);
    int cue = kNoCue;
    cues_->find(line, from, start, [&](int32_t found) { cue = found; });
    return Cue(cue);
  }

  std::shared_ptr<const Marks> marks_;
  std::shared_ptr<const Stems> cues_;
  std::array<bool, 1 << 16> may_start_{};  // by the next two bytes
};

}  // namespace wv157

// Tells phone numbers and IPv4 addresses from the other things that are written as groups of digits.
#pragma once

#include "addresses.h"
#include "marks.h"

namespace wv157 {

// What the words before a number say of it, in the order of CUES in wv157/clean/personal.py.
enum Cue { kPhoneCue, kIpCue, kOtherCue, kNoCue };

struct Group {
  uint64_t value;
  size_t digits, end;
  uint8_t first_digit;
  char separator;  // before it: one of " -./", or 0 for nothing but brackets
  bool bracketed;
};

// The groups of digits at one place, as far as a phone number could reach.
struct Number {
  static constexpr size_t kMostGroups = 8, kMostDigits = 17;

  Group groups[kMostGroups];
  size_t size = 0;
  bool plus = false;
  bool enclosed = false;  // it starts with a bracket that is not its first group's own

  Number(const Marks& marks, std::string_view line, size_t at) {
    const auto take = [&](uint8_t mark) {
      const Marks::Found found = marks.at(line, at);
      if (found.mark == mark) at = found.next;
      return found.mark == mark;
    };
    char separator = 0;
    for (size_t digits = 0; size < kMostGroups; separator = 0) {
      if (size) {
        if (take(kBlank)) separator = ' ';
        if (take(kDash)) separator = '-';
        else if (line.substr(at, 1) == "/") separator = '/', ++at;
        else if (!separator && take(kDot)) separator = '.';
        if (separator != '.') take(kBlank);
      }
      Group group{0, 0, 0, 0, separator, take(kOpen)};
      if (!size && (plus = take(kPlus))) {
        take(kBlank);
        group.bracketed |= take(kOpen);
      }
      for (Marks::Found found; digits <= kMostDigits && (found = marks.at(line, at)).is_digit();
           at = found.next) {
        if (!group.digits++) group.first_digit = found.mark;
        group.value = 10 * group.value + found.mark, ++digits;
      }
      if (!group.digits || digits > kMostDigits) break;
      // A bracket that stays open holds the whole number, or the start of one: "(+49 30) 1234567".
      if (group.bracketed) open_ = !(group.bracketed = take(kClose));
      else if (open_ && continues_after_bracket(marks, line, at)) open_ = !take(kClose);
      if (!size) enclosed = open_;
      group.end = at;
      groups[size++] = group;
    }
  }

  const Group& operator[](size_t i) const { return groups[i]; }

  size_t digits(size_t count) const {
    size_t sum = 0;
    for (size_t i = 0; i < count; ++i) sum += groups[i].digits;
    return sum;
  }

  // Whether the groups from `first` on have these lengths.
  bool has_shape(size_t first, std::initializer_list<size_t> lengths) const {
    if (first + lengths.size() > size) return false;
    return std::equal(lengths.begin(), lengths.end(), groups + first,
                      [](size_t length, const Group& group) { return group.digits == length; });
  }

  bool is_joined_by(char separator, size_t first, size_t count) const {
    return std::all_of(groups + first + 1, groups + count,
                       [&](const Group& g) { return g.separator == separator; });
  }

 private:
  bool continues_after_bracket(const Marks& marks, std::string_view line, size_t at) const {
    Marks::Found found = marks.at(line, at);
    if (size > 1 || found.mark != kClose) return false;
    found = marks.at(line, found.next);
    return found.is_digit() || (found.mark == kBlank && marks.at(line, found.next).is_digit());
  }

  bool open_ = false;
};

inline uint64_t ten_to_the(size_t power) { return power ? 10 * ten_to_the(power - 1) : 1; }

inline bool is_year(const Group& group) {
  return group.digits == 4 && group.value >= 1000 && group.value < 2100;
}

inline bool is_clock(const Number& n, size_t i) {
  return i + 1 < n.size && n[i].digits <= 2 && n[i].value <= 24 && n[i + 1].digits == 2 &&
         n[i + 1].value < 60 && n[i + 1].separator == '.';
}

inline bool starts_with_date_or_time(const Number& n, size_t count) {
  const auto is_day = [&](size_t i) { return n[i].digits <= 2 && n[i].value && n[i].value <= 31; };
  const auto is_day_and_month = [&](size_t i) {
    return is_day(i) && is_day(i + 1) && std::min(n[i].value, n[i + 1].value) <= 12;
  };
  if (count >= 3 && n[1].separator == n[2].separator) {
    if (n[0].value >= 1300 && is_year(n[0]) && is_day_and_month(1)) return true;
    const bool short_year =
        n[2].digits == 2 && n[1].separator != ' ' && (count == 3 || n[3].separator != n[2].separator);
    if (is_day_and_month(0) && ((is_year(n[2]) && n[2].value >= 1300) || short_year)) return true;
  }
  if (count == 4 && n[2].separator == n[3].separator &&
      n[1].separator != n[2].separator) {  // "07-12/08/2008"
    if (is_day(0) && is_day_and_month(1) && is_year(n[3])) return true;
  }
  if (count >= 4 && is_clock(n, 0) && n[2].separator != '.') return true;
  return count >= 2 && std::all_of(n.groups, n.groups + count, is_year);
}

inline bool is_grouped_in_thousands(const Number& n, size_t count) {
  if (count < 2 || n[0].digits > 3 || !n[0].first_digit || n[0].bracketed) return false;
  return n.digits(count) == n[0].digits + 3 * (count - 1) && n[count - 1].digits == 3 &&
         (n.is_joined_by(' ', 0, count) || n.is_joined_by('.', 0, count));
}

// Pages and verses: "01 02 03 04 05".
inline bool counts_up(const Number& n, size_t count) {
  for (size_t i = 1; i < count; ++i) {
    if (n[i].value != n[i - 1].value + 1) return false;
  }
  return count > 2;
}

// Written as only phone numbers are, with an area code.
inline bool looks_like_phone(const Number& n, size_t count) {
  const size_t digits = n.digits(count);
  if (digits < 9 || n[count - 1].digits < 2) return false;
  if (n[0].first_digit == 0) {
    const bool abroad = n[0].digits >= 2 && n[0].value < ten_to_the(n[0].digits - 2);
    if (count == 1)
      return abroad ? digits >= 12 && n[0].value >= ten_to_the(digits - 3) : digits == 10 || digits == 11;
    if (n[0].digits == 1)
      return n[1].digits == 3 && n[1].separator != '.' && count > 2 && digits <= 11 &&
             (n[1].bracketed || n.is_joined_by(' ', 0, count));
    if (!n[0].value && (n[0].digits > 2 || !n[1].first_digit)) return false;
    const bool postcode = count == 2 && n.has_shape(0, {5, 4}) && n[1].separator == '-';
    return !postcode && (abroad ? digits >= 11 : digits <= 12);
  }
  // America's 1 or Russia's 8 or 7 may come before the area code.
  const size_t area = n[0].digits == 1 && (n[0].value == 1 || n[0].value >= 7);
  if (count < area + 3 || digits - area > 11) return false;
  if (n[area].bracketed) {
    // "(12) 1203-1219" is a journal's issue and pages.
    const bool pages = count == area + 3 && n[area + 2].value - n[area + 1].value < 100;
    return digits - area >= 10 && n[area].digits > 1 && !is_year(n[area]) && !pages;
  }
  const bool unspaced = n.is_joined_by('-', area, count) || n.is_joined_by('.', area, count);
  if (count == area + 3)
    return n.has_shape(area, {3, 3, 4}) && n[area].first_digit > 1 &&
           (unspaced || n[area + 2].separator == '-');
  return count == area + 4 && n.has_shape(area, {3, 3, 2, 2}) &&
         (n.is_joined_by('-', area + 1, count) || area);
}

// Chinese writes its mobile and service numbers without groups.
inline bool is_chinese_phone(const Group& group) {
  const uint64_t head = group.value / 10'000'000;
  return group.value % 1000 &&
         ((group.digits == 11 && head >= 1300 && head < 2000) || (group.digits == 10 && head == 400));
}

// Whether the first `count` groups are a phone number.
inline bool is_phone(const Number& n, size_t count, Cue cue) {
  const size_t digits = n.digits(count);
  if (digits < 6 || digits > 15 || counts_up(n, count)) return false;
  const bool decimal = count == 2 && n[1].separator == '.';
  const bool round = count > 1 && n[count - 2].digits <= 3 && n[count - 1].digits == 3 && !n[count - 1].value;
  if (n.plus) {
    if (cue == kPhoneCue) return digits >= 7;
    // A signed amount or coordinate has fewer digits, is round, or has one decimal point.
    const bool amount =
        round || (is_grouped_in_thousands(n, count) && digits < 11) || (count == 1 && digits < 10);
    const bool has_fraction = n.size > 1 && n[1].separator == '.' && (count == 2 || n[2].separator != '.');
    return digits >= 9 && n[0].first_digit && !amount && !has_fraction;
  }
  if (cue == kOtherCue || decimal || starts_with_date_or_time(n, count)) return false;
  // A cue may be the subject of a sentence: "telephones, 1 250 000".
  if (cue == kPhoneCue && digits >= 7 && digits <= (n[0].first_digit ? 12 : 14)) {
    const bool amount =
        round || (is_grouped_in_thousands(n, count) && digits < 9) || (count == 1 && !(n[0].value % 10000));
    if (!amount) return true;
  }
  return looks_like_phone(n, count);
}

// Whether the first four groups are an IPv4 address. Versions and sections have small numbers.
inline bool is_ipv4(const Number& n, Cue cue) {
  if (n.size < 4 || n.plus || !n.is_joined_by('.', 0, 4) || (n.size > 4 && n[4].separator == '.'))
    return false;
  int large = 0;
  for (size_t i = 0; i < 4; ++i) {
    if (n[i].value > 255 || n[i].bracketed || (n[i].digits > 1 && !n[i].first_digit)) return false;
    large += n[i].value > 31;
  }
  if (n[0].value == 255) return false;  // a mask
  if (cue == kIpCue || cue == kOtherCue) return cue == kIpCue;
  if (is_grouped_in_thousands(n, 4) && (n[0].digits == 1 || !(n[3].value % 50))) return false;
  return n[0].value > 31 || large >= 2 ||
         (n[0].value >= 10 && std::max({n[1].value, n[2].value, n[3].value}) > 99);
}

}  // namespace wv157

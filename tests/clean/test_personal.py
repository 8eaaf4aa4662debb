import random

import pytest

from wv157.clean.personal import PLACEHOLDERS, scrub, scrub_line, scrub_url
from wv157.langid.characters import to_arrow

PERSONAL = {
    "email": [
        "ann.jones+news@mail.example.co.uk", "o'brien@example.ie", "josé@example.es", "почта@пример.рф",
        "ann [at] example [dot] org", "ann(AT)example.org", "0123456789@example.com", "ann＠example.jp",
        "ann@s.example.org", "ann13%40example.org",
    ],
    "phone": [
        "+44 20 7946 0958", "+44 (0)20 7946 0958", "+1-202-555-0143", "+34 912 345 678", "+4930901820",
        "(202) 555-0143", "202-555-0143", "1-800-555-0143", "202.555.0143", "01 99 00 12 34",
        "02.99.00.12.34",
        "020 7946 0958", "030/90182034", "8 (495) 555-35-35", "8-800-555-35-35", "0044 20 7946 0958",
        "۰۹۱۲۳۴۵۶۷۸۹", "+٩٧١ ٤ ١٢٣ ٤٥٦٧", "+९१ ९८७६५ ४३२१०", "０３－１２３４－５６７８", "(+49 30) 9018203",
    ],
    "ip": [
        "203.0.113.5", "192.168.1.1", "93.184.216.34", "2001:db8::ff00:42:8329", "fe80::1ff:fe23:4567:890a",
        "2001:0db8:85a3:0000:0000:8a2e:0370:7334",
    ],
}  # fmt: skip
HARMLESS = [
    "2024-01-15", "01.02.2020 10:30", "01/02/2020 - 05/02/2020", "05-06-07", "07 - 12/08/2008", "09.00-17.00",
    "08:30:15", "09.00-12.30 14.00-18.00", "۱۳۹۶/۰۶/۳۰", "1939-1945", "1990 1991 1995", "€1.234.567,89",
    "1 000 000 000", "12 050 123 456 789", "+1 000 000 000", "+12.345.678", "1.200.100.150", "7800000000",
    "0.123456789012", "+48.8583701, +2.2944813", "48°51′29″N", "1.2.3.4", "2.6.32.5", "version 96.0.100.45",
    "10.0.19041.1", "§ 12.3.4.1", "EC 1.14.13.39", "ISBN 0-306-40615-2", "978-0-306-40615-7",
    "ISBN 0306406152",
    "0-8044-2957-X", "ISBN-10: 0306406152", "doi:10.1016/0022-2836(81)90087-5", "12 (11) 1203-1219",
    "01 02 03 04 05", "255.255.255.0", "std::vector", "12:30:45:10", "@wv157", "amig@s.Hola", "logo@2x.png",
    "Tel 1998-2004", "phones 1 250 000", "Apache/1.3.3.7", "02134-1234", "ise %40 oldu.Ancak",
]  # fmt: skip


@pytest.mark.parametrize("frame", ["See {}.", "({}), or", "{}", "联系{}谢谢"])
def test_personal_data_is_replaced_whole(frame):
    for kind, examples in PERSONAL.items():
        found = [scrub_line(frame.format(example)) for example in examples]
        assert found == [frame.format(PLACEHOLDERS[kind])] * len(examples)


def test_a_word_of_another_script_before_an_address_stays():
    assert scrub_line("نشانیann47@example.org") == "نشانی[✉]"


def test_other_numbers_stay():
    lines = [f"It was {example} then." for example in HARMLESS]
    assert [*map(scrub_line, lines)] == lines


def test_a_word_before_a_number_can_tell_what_it_is():
    assert scrub_line("Tel.: 555 0143, 555 0199") == "Tel.: [☎], [☎]"
    assert scrub_line("Телефон 912 345 678, IP 8.8.4.4") == "Телефон [☎], IP [💻]"
    assert scrub_line("高女士18511570000人, 高女士18511571234") == "高女士18511570000人, 高女士[☎]"


def test_each_replacement_is_placed_and_the_other_lines_stay():
    found = scrub(to_arrow(["skipped", "a@example.org or +44 20 7946 0958", "plain", "203.0.113.5:80"])[1:])
    assert found.lines.to_pylist() == ["[✉] or [☎]", "plain", "[💻]:80"]
    assert (found.rows.tolist(), found.kinds.tolist()) == ([0, 0, 2], [0, 1, 2])


def test_any_text_stays_valid_and_keeps_what_is_not_replaced():
    chance = random.Random(0)
    pieces = [
        *"0123456789" * 3,
        *"@@..::--+() /é中۵＠[]a",
        "tel ",
        "[at]",
        ".com",
        "2001:",
        "fe80::",
        " [at] ",
    ]
    lines = ["".join(chance.choices(pieces, k=chance.randrange(40))) for _ in range(20_000)]
    # Each of these would take hours if a place were scanned again for every later one.
    lines += [
        piece * 200_000 for piece in ("1", "1 ", "1.", "a@", "a.", "(", "2001:", "a@b.cc ", "+", "a@a-")
    ]
    found = scrub(to_arrow(lines))
    found.lines.validate(full=True)
    assert len(found.rows) > 200_500
    for old, new in zip(lines[:20_000], found.lines.to_pylist(), strict=False):
        for placeholder in PLACEHOLDERS.values():
            new = new.replace(placeholder, "")
        rest = iter(old)
        assert all(character in rest for character in new)


def test_an_address_loses_only_the_mailbox_in_its_path_or_query():
    for place in ("/stop/", "/stop?", "/?to=mailto:", "/?to=1,"):
        for at in ("@", "%40", "%2540"):
            assert (
                scrub_url(f"https://a.example{place}ann.jones{at}example.org") == f"https://a.example{place}"
            )
    for kept in ("https://a.example/@ann@example.social", "notes/ann@example.org.txt"):
        assert scrub_url(kept) == kept
    assert scrub_url("https://a.example/stop?to=ann%40example.org&x=1") == "https://a.example/stop?to=&x=1"
    assert scrub_url("https://a.example/@ann.jones") == "https://a.example/@ann.jones"

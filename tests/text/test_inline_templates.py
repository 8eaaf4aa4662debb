import datetime
import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wv157.text.wikitext import Dialect, plain_text
from wv157.text.wikitext.inline_templates import _data
from wv157.text.wikitext.inline_templates.kinds import KINDS


def text(wikitext, language="en", dropped=None):
    return plain_text(wikitext, Dialect.of(language), Counter() if dropped is None else dropped)


def shown(template, language):
    dropped = Counter()
    result = text(f"one {template} two", language, dropped)
    assert not dropped
    return result.removeprefix("one").removesuffix("two").strip()


@pytest.mark.parametrize(
    ("language", "template", "expected"),
    [
        ("en", "{{w|Tide mill}}, {{W|Tide mill|the mill}}", "Tide mill, the mill"),
        (
            "en",
            "{{ill|Salt tower|de|Salzturm|lt=tower}}, {{ill|de|Salt tower|Salzturm}}",
            "tower, Salt tower",
        ),
        ("zh", "{{le|潮汐磨坊|Tide mill}}、{{link-en|潮汐磨坊|Tide mill|磨坊}}", "潮汐磨坊、磨坊"),
        ("zh", "{{tsl|en|Tide mill|潮汐磨坊}}", "潮汐磨坊"),
        ("ja", "{{仮リンク|潮力水車|en|Tide mill|label=水車}}", "水車"),
        ("ar", "{{وإو|طاحونة المد|Tide mill}}", "طاحونة المد"),
        ("fa", "{{پم|آسیاب کشندی|Tide mill}}", "آسیاب کشندی"),
        ("he", "{{קישור שפה|אנגלית|Tide mill|טחנת גאות}}", "טחנת גאות"),
        ("pt", "{{ilc|moinho|Moinho de maré}}", "moinho"),
        ("fr", "{{Lien|langue=en|trad=Tide mill|fr=Moulin à marée|texte=moulin}}", "moulin"),
        ("pl", "{{link-interwiki|Młyn pływowy|tekst=młyna|Q=Q1}}", "młyna"),
        ("uk", "{{Не перекладено|Млин|млина|en|Mill}}", "млина"),
        ("ko", "{{llang|en|tide mill}}", "tide mill"),
        ("tr", "{{dil|en|tide mill}}", "tide mill"),
        ("cs", "{{Cizojazyčně|en|tide mill}}", "tide mill"),
        ("de", "{{frS|moulin}}, {{enS}} mill", "moulin, englisch mill"),
        ("fa", "{{به فرانسوی|moulin}}", "moulin"),
        ("nl", "{{Frans|moulin}}", "moulin"),
        ("sk", "{{fra|moulin}}", "moulin"),
        ("fr", "Louis {{XIV}}, Charles {{VI}}, François {{Ier}}", "Louis XIV, Charles VI, François Ier"),
        ("fr", "{{Mlle|Roux}}, {{Dr}} Petit, {{n°|4}}, {{3e|étage}}", "Mlle Roux, Dr Petit, no 4, 3e étage"),
        ("fr", "{{s|I}}, {{-s|IV|e}}", "Ier siècle, IVe siècle av. J.-C."),
        ("fr", "{{s2|XI|e|XII|e}}, {{souverain2|Jean II (roi)}}", "XIe et XIIe siècles, Jean II"),
        ("br", "{{XVvet}}", "XVvet"),
        ("es", "{{siglo|XV||s}}, 4{{esd}}km, {{esd|5 km}}", "siglo XV, 4 km, 5 km"),
        ("pt", "{{fmtn|1200|km}}, {{AC|44}}", "1200 km, 44 a.C."),
        ("en", "{{circa}} 1500, {{née|Holt}}, B{{music|flat}}", "c. 1500, née Holt, B♭"),
        ("en", "{{as of|2019|7|lc=y}}", "as of July 2019"),
        ("de", "{{NOR}}, {{FRA}}, {{SUI}}", "Norwegen, Frankreich, Schweiz"),
        ("es", "siglo {{Siglo|XV}}, {{siglo|V|a|s}}", "siglo XV, siglo V a. C."),
        ("fr", "{{sp-|XII|e|au|XV|e}}, {{sp|I|et|II|s}}", "XIIe au XVe siècle, Ier et IIe siècles"),
        ("fr", "{{unité|5|km|2}}, {{nombre|3|m|e=5}}, {{1er mai}}", "5 km², 3×10⁵ m, 1er mai"),
        ("vi", "{{convert|5|to|7|km}}, {{chuyển đổi|5|đến|7|km}}", "5–7 km, 5 đến 7 km"),
        ("en", "{{convert|5|to|7|km|mi|0}}, {{cvt|6|ft|2|in|m}}", "5 to 7 km, 6 ft 2 in"),
        ("en", "{{langx|ru|Тверь|Tver}}, {{sic|mil|le}}, {{currency|5|NOK}}", "Тверь, mille, 5 NOK"),
        ("en", "{{harvnb|Holt|2005}}, {{death year and age|1984|1901}}", "Holt, 2005, 1984"),
        ("de", '{{" |Text=die Mühle |Sprache=de}}, {{lang|ru|Тверь|Twer}}', "die Mühle, Тверь"),
        ("it", "{{cn|molti mulini}}{{cn}}", "molti mulini"),
        ("zh", "{{来源请求|潮汐磨坊|time=2020-01-01}}", "潮汐磨坊"),
        ("ru", "за{{ударение}}мок, {{lang-de2|Burg}}", "за\u0301мок, Burg"),
        ("ja", "{{el|ε}}", "ε"),
        ("sk", "{{km|70|m}}", "70 km"),
        ("en", "<math>n</math>, <math>2\\pi r</math>, {{math|''x'' + 1}}", "n, 2π r, x + 1"),
    ],
)
def test_a_template_gives_its_words(language, template, expected):
    assert shown(template, language) == expected


@pytest.mark.parametrize(
    ("language", "template", "expected"),
    [
        ("en", "{{birth date and age|1984|11|02}}", "November 2, 1984"),
        ("en", "{{death date and age|df=yes|1984|11|2|1901|1|1}}", "2 November 1984"),
        ("en", "{{start date|1984|11}}, {{end date|1990}}", "November 1984, 1990"),
        ("en", "{{birth date|year=1204|month=4|day=13}}", "April 13, 1204"),
        ("en", "{{date|1984-11-02|mdy}}", "November 2, 1984"),
        ("fr", "{{date|2|11|1984|en sport}}, {{date-|2 août 1984}}", "2 novembre 1984, 2 août 1984"),
        ("fr", "{{date|2|11}}", "2 novembre"),
        ("fr", "{{date|mai 1984|en sport}}, {{date|mai|1984|en sport}}", "mai 1984, mai 1984"),
        ("ru", "{{СС|18|мая|1868|6}}, {{СС3|18.5.1868}}", "18 мая 1868, 18 мая 1868"),
        ("fa", "{{تاریخ تولد|1984|5|2}}", "۲ مه ۱۹۸۴"),
        ("de", "{{Datum|2|11|1984}}", "2. November 1984"),
        ("es", "{{fecha|2|11|1984}}", "2 de noviembre de 1984"),
        ("pt", "{{dni|2|11|1984|si}}", "2 de novembro de 1984"),
        ("pl", "{{data|1984|11|02}}", "2 listopada 1984"),
        ("ru", "{{ДатаРождения|2|11|1984}}", "2 ноября 1984"),
        ("cs", "{{Datum narození|1984|11|2}}", "2. listopadu 1984"),
        ("ja", "{{生年月日と年齢|1984|11|2}}", "1984年11月2日"),
        ("ar", "{{تاريخ الميلاد|1984|11|2}}", "2 نوفمبر 1984"),
        ("fa", "{{تاریخ تولد|۱۹۸۴|۱۱|۲}}", "۲ نوامبر ۱۹۸۴"),
        ("nap", "{{birth date|1984|11|2}}", "1984-11-02"),
    ],
)
def test_a_date_is_written_in_the_wikis_language(language, template, expected):
    assert shown(template, language) == expected


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.dates(datetime.date(32, 1, 1), datetime.date(2100, 1, 1)))
def test_any_day_comes_out_as_it_went_in(day):
    expected = f"{day:%B} {day.day}, {day.year}"
    assert shown(f"{{{{birth date|{day.year}|{day.month}|{day.day}}}}}", "en") == expected


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{{unlisted|de|Mühle}}", "Mühle"),
        ("{{unlisted|mylly|de|Mühle}}", "mylly"),
        ("{{unlisted|date=May 2020}}", ""),
        ("{{unlisted|5|km}}", "5 km"),
        ("({{unlisted|Mylly.ogg|kuuntele}})", ""),
    ],
)
def test_the_shape_of_its_arguments_tells_what_an_unlisted_template_shows(template, expected):
    assert text(f"one {template} two", "fi") == " ".join(f"one {expected} two".split())


@pytest.mark.parametrize(
    ("language", "template"),
    [
        ("en", "{{Blockquote|text=The [[tide]] turns.|author=A miller}}"),
        ("en", "{{rquote|right|The tide turns.|A miller}}"),
        ("de", "{{Zitat\n |Text=The tide turns.\n |Autor=A miller}}"),
        ("es", "{{cita|The tide turns.|A miller}}"),
        ("ru", "{{цитата|автор=A miller|The tide turns.}}"),
    ],
)
def test_a_quotation_is_a_paragraph(language, template):
    assert (
        text(f"He said:\n{template}\nThen he left.", language) == "He said:\nThe tide turns.\nThen he left."
    )


@pytest.mark.parametrize(
    ("language", "wikitext", "expected"),
    [
        ("en", "It is old.<ref>a</ref> It has {{census|Ely}} people. It is flat.", "It is old. It is flat."),
        ("en", "It is old. {{census|Ely}} people live there.", "It is old."),
        ("en", "Dr. J. Holt paid ${{inflation|US|5|1900}} on 3 May. It is flat.", "It is flat."),
        ("en", "It is old. It fell on {{start date|1900|2|30}}.", "It is old."),
        ("en", "It is old. Its area is <math>\\frac{a}{b}</math> at most.", "It is old."),
        ("en", "It is pronounced {{IPA|/a/}} here. It is flat.", "It is flat."),
        ("en", "It has {{formatnum:{{census|Ely}}}} people. It is flat.", "It is flat."),
        ("en", "It fell {{age|1984|3|2}} years ago. It is flat.", "It is flat."),
        ("en", "It is old. {{unlisted}}, a poet, lived there.", "It is old."),
        ("en", "It is old. {{unlisted}}'s mill is there.", "It is old."),
        ("en", "It is old. It has 5–{{census|Ely}} people.", "It is old."),
        ("en", 'It is old. It is called "{{unlisted}}" now.', "It is old."),
        ("en", "It is old. The {{IPA|/a/}} is long.", "It is old."),
        ("en", "He is 25. She is {{age|1984}} years old.", "He is 25."),
        ("en", "It is old. See {{nav|Mills}} there.", "It is old."),
        ("en", "It is old. It means {{lang|la|}} there.", "It is old."),
        ("en", "It is old. It fell on {{start date|1900||3}}.", "It is old."),
        ("nl", "Het is oud. Het ligt in {{BE}} aan zee.", "Het is oud."),
        ("de", "Es ist alt. Es hat ca. {{EWZ|DE|1}} Einwohner.", "Es ist alt."),
        ("de", "Am 3. Mai kamen 5 Mio. Gäste und {{Zahl|x}} Hunde. Es ist alt.", "Es ist alt."),
        ("ru", "Он жил на ул. Мира в {{нечто}} доме. Он стар.", "Он стар."),
        ("fa", "شهر کهن است. او در {{تاریخ تولد|۱۳۲۹|۵|۳}} زاده شد.", "شهر کهن است."),
        ("ko", "강이 있다. 1990년에 {{통계}} 명이 살았다.", "강이 있다."),
        ("bn", "শহর পুরনো৷ এখানে {{গণনা}} জন থাকে৷", "শহর পুরনো৷"),
        ("zh", "城很老。《{{书名}}》是书。", "城很老。"),
        ("zh", "城很老。他说“{{某}}”很好。", "城很老。"),
        ("fr", "Il voit l'{{inconnu}}. Il part.", "Il part."),
        ("ja", "町は古い。人口は{{統計|町}}人である。川がある。", "町は古い。川がある。"),
        ("hi", "शहर पुराना है। यहाँ {{गणना}} लोग हैं। नदी है।", "शहर पुराना है। नदी है।"),
    ],
)
def test_a_sentence_with_a_gap_goes_and_its_paragraph_stays(language, wikitext, expected):
    dropped = Counter()
    assert text(wikitext, language, dropped) == expected
    assert dropped["sentence_with_gap"] == 1


def test_a_gap_in_brackets_costs_only_its_part_of_them():
    dropped = Counter()
    page = "It cost $5 (${{inflation|US|5|1900}} today) in Ely (Latin: {{unlisted}}; built 1083)."
    assert text(page, dropped=dropped) == "It cost $5 in Ely (built 1083)."
    assert dropped == {"unknown_inline_template": 2, "aside_with_gap": 2}


@pytest.mark.parametrize(
    "wikitext",
    [
        "{{Unlisted box|a=b}}\n'''Ely''' is old.{{unlisted note|x}} It is flat.\n{{Unlisted}} {{Unlisted}}",
        "'''Ely''' {{IPAc-en|i|l|i}} is old {{citation needed}}. It is flat{{unlisted note}}.",
        "Ely is old. It is flat.\n:<math>\\frac{a}{b}</math>",
    ],
)
def test_notes_boxes_and_displayed_formulas_leave_no_gap(wikitext):
    assert text(wikitext) == "Ely is old. It is flat."


def test_the_tables_have_only_known_kinds_and_names_that_can_match():
    for section in [_data("names.toml"), *_data("local.toml").values()]:
        assert set(section) <= {*KINDS, "date", "choice", "framed", "framed_date", "constant"}
        groups = [names for kind, names in section.items() if kind in KINDS or kind.startswith("framed")]
        groups += [
            names for kind in ("date", "choice", "constant") for names in section.get(kind, {}).values()
        ]
        names = [name for group in groups for name in group]
        assert [name for name in names if name != name.lower() or re.search("_|  ", name)] == []
        assert [name for name, count in Counter(names).items() if count > 1] == []

from collections import Counter

import pytest

from wv157.text.wikitext import Dialect, plain_text


def text(wikitext, language="en", namespaces=(), dropped=None):
    dropped = Counter() if dropped is None else dropped
    return plain_text(wikitext, Dialect.of(language, namespaces), dropped, "The title")


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        ("At {{convert|1300|mi|km}}, {{formatnum:6000}} x", "At 1300 mi, 6000 x"),
        ("It is {{Convert|5|to|7|km2|abbr=on}} wide", "It is 5 to 7 km² wide"),
        ("He is {{convert|6|ft|2|in|m}} tall at {{cvt|-3|C|F}}", "He is 6 ft 2 in tall at -3 °C"),
        ("Le {{date|31|janvier|2007}}, {{unité|10000|places}}", "Le 31 janvier 2007, 10000 places"),
        ("Take {{frac|2}}, {{frac|3|4}} or {{frac|1|1|2}}", "Take 1/2, 3/4 or 1 1/2"),
        ("About {{val|6.24|e=18|u=C}} or 10<sup>6</sup> H<sub>2</sub>O", "About 6.24×10¹⁸ C or 10⁶ H2O"),
        ("It lies at {{coord|12|19|N|70|1|W}}.", "It lies at 12°19′N 70°1′W."),
        ("{{As of|2008}}, the {{USS|Iowa|BB-61}} cost {{US$|5}}", "As of 2008, the USS Iowa cost US$5"),
        ("A wiki's own name: παραγωγή {{μονάδα|50000|kg}} το", "A wiki's own name: παραγωγή 50000 kg το"),
    ],
)
def test_numbers_and_units_stay(wikitext, expected):
    assert text(wikitext) == expected


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        (
            "Munich ({{lang-de|München}}) and {{lang|fr|''[[Paris|la ville]]''}}",
            "Munich (München) and la ville",
        ),
        ("A {{nihongo|rear|裏|ura}} turn", "A rear (裏, ura) turn"),
        ("{{nowrap|1=E = {{lang|la|pluribus}}}} x", "E = pluribus x"),
        ("'''{{PAGENAME}}''' is ''Time''{{'s}} pick", "The title is Time's pick"),
        ("計測する{{仮リンク|アクチグラフ|en|Actigraphy}}による", "計測するアクチグラフによる"),
    ],
)
def test_inline_templates_give_their_words(wikitext, expected):
    assert text(wikitext) == expected


@pytest.mark.parametrize(
    "markup",
    [
        "{{Infobox|a={{b|{{c|{{{1|d}}}}}}}|e=[[f|g]]\n|h={i}}}",
        "{{DEFAULTSORT:Key}}",
        '<ref name="n">Source, {{cite|t=}} p. 3</ref>',
        '<ref name="a/b" /><REF>x</Ref >',
        "<!-- a {{ comment\n<ref> -->",
        "<gallery>\nFile:X.jpg|Caption\n</gallery>",
        "__NOTOC__ __БЕЗ_ОГЛАВЛЕНИЯ__",
        "[[File:X.jpg|thumb|A [[nested|link]] and [http://example.org one]]]",
        "[[image_:X|two\nlines]]",
        "[[category: Y|key]]",
        "[[fr:Z]][[zh-min-nan:Z]]",
        "[http://example.org]",
        "[12]",
    ],
)
def test_what_is_not_running_text_goes(markup):
    assert text(f"before {markup} after") == "before after"


def test_files_categories_and_other_languages_go_under_their_local_names():
    page = "a [[Datei:X.jpg|mini|200px|Cap]] b [[Kategorie:Y]] [[en:Z]]"
    assert text(page, "de") == text(page, "xx", ["Datei", "Kategorie"]) == "a b"
    assert text("a [[Bild:X|Cap]] b", "de") == "a b"  # an alias, which no dump's header has


def test_under_an_unknown_name_a_file_is_known_by_its_extension_and_a_category_by_its_place():
    assert text("a [[Foto:X.JPG|mini|Cap]] b\n[[Klass:Y]] [[Klass:Z|key]]", "xx") == "a b"


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        ("See [[Star Trek: Voyager|the show]]", "See the show"),
        ("See [[Star Trek: Voyager]] and [[3:10 to Yuma]]", "See Star Trek: Voyager and 3:10 to Yuma"),
        ("See [[cat]]s, [[wikt:dog]] and [[:fr:Chat|chats]]", "See cats, dog and chats"),
        ("See [[Velar stop|[g]]] here", "See [g] here"),
        ("See [https://example.org/a?b=c the ''site''] [sic]", "See the site [sic]"),
    ],
)
def test_links_give_their_visible_text(wikitext, expected):
    assert text(wikitext) == expected


def test_tables_lists_and_headings_go_and_are_counted():
    page = """First
line.
== Heading ==
{| class="wikitable"
| cell
{|
| inner
|}
prose in a cell
|}
* item<br>more
# item
; term : meaning
<table><tr><td>cell</td></tr></table><ul><li>item</ul>
'''Bold heading'''

[[May]] | June | [[July]]

https://example.org/ [[Link]]

Second<br />third
 x = code();
:An indented quotation, which is long enough to be prose."""
    dropped = Counter()
    assert text(page, dropped=dropped).split("\n") == [
        "First line.",
        "Second",
        "third",
        "An indented quotation, which is long enough to be prose.",
    ]
    assert dropped == {
        "heading": 2,
        "table": 2,
        "list_item": 3,
        "list": 1,
        "line_of_links": 2,
        "indented_line": 1,
    }


def test_a_table_that_a_template_closes_does_not_take_the_rest_of_the_page():
    assert text("{| border=1\n|-\n| cell\n{{end}}\nProse.\n{|\n| cell\n|}\nMore.") == "Prose.\nMore."


def test_lines_of_a_paragraph_join_without_a_space_only_in_wide_scripts():
    assert text("柏林是\n首都。\n\n베를린은\n수도") == "柏林是首都。\n베를린은 수도"


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        ("Berlin ({{IPAc-en|b}}; {{audio|x.ogg}}) is", "Berlin is"),
        ("Berlin (German: {{IPA-de|b}}; born 1237<ref>x</ref>), a", "Berlin (born 1237), a"),
        ("柏林（{{IPA|b}}）是", "柏林是"),
        ('The sign "<ref>x</ref>" and {{cn}}, {{cn}}, then', "The sign and, then"),
        ("So.<ref>a</ref>,<ref>b</ref> Then (a (<math>x^2</math>) b)", "So. Then (a b)"),
        ('He said "yes"<ref/>" no", un mot<ref/> : oui', 'He said "yes"" no", un mot : oui'),
        ("Call f() or () now", "Call f() or now"),
    ],
)
def test_no_empty_brackets_or_doubled_commas_stay_behind(wikitext, expected):
    assert text(wikitext) == expected


def test_entities_emphasis_and_html():
    assert text("A&nbsp;b &amp; &#x41;&#10;c &notanentity; <b>d</b> <T>") == "A b & A c &notanentity; d <T>"
    assert text("l'''Iliade'' et d''''Homère''' '''''x'''''") == "l'Iliade et d'Homère x"
    assert text("a <nowiki><ref> [b] |c</nowiki> __init__") == "a ref [b] |c __init__"


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        ("-{zh-hans:A;zh-hant:B}-", "A"),
        ("-{zh-tw:B; zh-cn:A;}-", "A"),
        ("-{A|zh-hk:B;zh-tw:C}-", "B"),
        ("-{X}- -{R|zh-cn:A}-", "X zh-cn:A"),
        ("a-{H|zh-cn:A;zh-tw:B}--{T|zh-cn:A}-b", "ab"),
        ("-{zh-cn:-{A}-;zh-tw:B}-", "A"),
    ],
)
def test_converter_markup_gives_one_variant(wikitext, expected):
    assert text(wikitext, "zh") == expected


def test_converter_markup_is_text_on_a_wiki_without_variants():
    name = "2-{4-chlorophenyl}-ethanol"
    assert text(name, "en") == name
    assert text("Град -{Berlin}-", "sr") == "Град Berlin"


def test_leftover_braces_never_reach_the_text():
    dropped = Counter()
    page = "One }} two ]] three [[target|four\n\n{{Infobox | a = b\n| c = d\n\nFive {{ six"
    assert text(page, dropped=dropped) == "One two three four\nFive six"
    assert dropped == {"broken_markup": 1, "table_row": 1}


def test_a_template_adds_words_only_in_the_wikis_own_language():
    assert (
        text("Au {{s-|XIX}} et au {{XXe siècle}}, le {{2e}}", "fr")
        == "Au XIXe siècle et au XXe siècle, le 2e"
    )
    assert text("{{as of|২০২০}} সালে", "bn") == "২০২০ সালে"
    assert text("в {{нп5|Библиотека|библиотеке|de|Bibliothek}}", "ru") == "в библиотеке"


def test_a_travel_listing_gives_its_description():
    page = (
        "* {{see|name=Tower|directions=|lat=1|content=It leans.}}\nGo to {{go|name=Pisa|directions=}} first."
    )
    assert text(page) == "Tower. It leans.\nGo to Pisa first."


def test_letters_and_marks_of_every_script_stay():
    line = "हिन्दी भाषा ภาษาไทย می\u200cخواهم ශ්\u200dරී မြန်မာ၏ HTML5"
    assert text(f"'''[[{line}]]''' x") == f"{line} x"

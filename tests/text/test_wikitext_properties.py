from collections import Counter

import mwparserfromhell
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wv157.text.wikitext import Dialect, plain_text
from wv157.text.wikitext.arguments import read_arguments

PIECES = [
    *(
        "{{",
        "}}",
        "{{{",
        "}}}",
        "[[",
        "]]",
        "[",
        "]",
        "|",
        "{|",
        "|}",
        "-{",
        "}-",
        "''",
        "'''",
        "(",
        ")",
        '"',
    ),
    *(
        "<ref>",
        "</ref>",
        "<ref ",
        "<!--",
        "-->",
        "<nowiki>",
        "</nowiki>",
        "<table>",
        "<br>",
        "<sup>",
        "&#",
        ";",
    ),
    *(
        "[[File:",
        "[[a:",
        "[http://a ",
        "{{lang|a|",
        "{{convert|1|",
        "{{frac|",
        "{{coord|",
        "{{as of|",
        "{{x}}",
        "{{birth date|1|",
        "{{quote|",
        "<math>",
        "</math>",
        ". ",
    ),
    *("\n", " ", "=", ":", ",", "*", "__", "word", "字", "1", "\0", "\r", "\u2028"),
]


def text(wikitext, language="zh"):
    return plain_text(wikitext, Dialect.of(language), Counter())


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_markup_gives_trimmed_lines_without_doubled_brackets(wikitext):
    result = text(wikitext)
    assert not any(leftover in result for leftover in ("{{", "}}", "[[", "]]", "\0", "\1", "\2"))
    assert all(line and line == " ".join(line.split()) for line in result.splitlines())


WORDS = st.sampled_from(["alpha", "βήτα", "हिन्दी", "c'hoari", "ภาษา", "x1"])
WELL_FORMED = st.one_of(
    WORDS,
    WORDS.map("[[{}]]".format),
    WORDS.map("[[Page (thing)|{}]]s".format),
    WORDS.map("''{}''".format),
    WORDS.map("'''[[{}]]'''".format),
    WORDS.map("[https://example.org/a {}]".format),
    WORDS.map('<span class="c">{}</span>'.format),
    WORDS.map("<!-- {} -->".format),
    WORDS.map("{{{{infobox|a={}|b={{{{inner}}}}}}}}".format),
    st.sampled_from(["&eacute;", "&#955;"]),
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(WELL_FORMED, max_size=12))
def test_well_formed_inline_markup_reads_as_in_a_full_parse(parts):
    wikitext = " ".join(["Start", *parts, "end"])
    assert text(wikitext, "en").split() == mwparserfromhell.parse(wikitext).strip_code().split()


ARGUMENT = st.lists(st.sampled_from(["a", "字", " ", "=", "|", "[[a]]", "[[a|b=c|d]]", "[[a|[b]]]"]))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(ARGUMENT.map("".join))
def test_a_templates_arguments_are_those_of_a_full_parse(body):
    (template,) = mwparserfromhell.parse("{{t|" + body + "}}").nodes
    assert read_arguments(body) == {str(p.name).strip(): str(p.value).strip() for p in template.params}


@pytest.mark.parametrize("opening", ["[[a|", "[", "<b ", "\n=", "a=|"])
def test_unclosed_markup_in_an_argument_is_survived(opening):
    assert text(f"Before.\n\n{{{{nowrap|{opening * 50_000}}}}}\n\nAfter.").endswith("After.")


# Quadratic work on any of these would take many minutes.
@pytest.mark.parametrize(
    "opening",
    [
        "{{",
        "{{a|",
        "{{lang|a|",
        "[[",
        "[[File:a|",
        "[[a:",
        "<ref>",
        "<ref ",
        "<table>",
        "\n{|",
        "-{",
        "({{x}}",
        "a {{x}} (b) (. ",
    ],
)
def test_unclosed_markup_is_survived(opening):
    result = text(f"Before.\n\n{opening * 50_000}\n\nAfter.")
    assert result.startswith("Before.") and result.endswith("After.")


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("{{a|", "}}"),
        ("{{nowrap|", "}}"),
        ("[[File:a|", "]]"),
        ("\n{|", "\n|}"),
        ("-{", "}-"),
        ("(「", "」)"),
    ],
)
def test_deep_nesting_is_survived(opening, closing):
    result = text(f"Before.\n\n{opening * 50_000}{{{{x}}}}{closing * 50_000}\n\nAfter.")
    assert result.startswith("Before.") and result.endswith("After.")

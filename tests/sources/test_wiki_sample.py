import csv
import random

import pytest
from click.testing import CliRunner
from gensim.test.utils import datapath

from tests.support.files import dump_pieces, multistream_dump
from wv157.cli.wiki import command
from wv157.errors import ConfigError, InputError
from wv157.sources.wiki_sample.cleaning import clean

LATIN, CYRILLIC = ("ptkmnrsg", "aeiou"), ("пткмнрсг", "аеиоу")
ENGLISH = "The town is on the coast of the island, and it was founded by the monks in the year of the flood."


def prose(words, seed, letters=LATIN):
    """A made-up language whose words have Zipf's frequencies."""
    consonants, vowels = letters
    syllables = [consonant + vowel for consonant in consonants for vowel in vowels]
    vocabulary = [first + second + "n" * (letters == LATIN) for first in syllables for second in syllables]
    weights = [1 / rank for rank in range(1, len(vocabulary) + 1)]
    return " ".join(random.Random(seed).choices(vocabulary, weights, k=words)).capitalize() + "."


def pages(count, words=150, letters=LATIN, title="Page"):
    return {f"{title} {seed}": prose(words, f"{title}{seed}", letters) for seed in range(count)}


class Sample:
    def __init__(self, folder):
        self.folder = folder

    def run(self, *arguments):
        arguments = ["sample", *map(str, arguments), "--out", str(self.folder)]
        return CliRunner().invoke(command, arguments, catch_exceptions=False)

    def of(self, articles, *flags, wiki="brwiki"):
        path = self.folder.with_name(f"{wiki}.xml")
        path.write_bytes(b"".join(dump_pieces(wiki, articles)))
        self.run(path, *flags)
        return self

    def text(self, name):
        return (self.folder / name).read_text("utf-8")

    @property
    def chart(self):
        rows = csv.DictReader(self.text("chart.csv").splitlines())
        return [(row["language"], row["script"], int(row["articles"]), int(row["words"])) for row in rows]

    @property
    def dropped(self):
        return {
            row["reason"]: int(row["count"]) for row in csv.DictReader(self.text("dropped.csv").splitlines())
        }


@pytest.fixture
def sample(tmp_path):
    return Sample(tmp_path / "sample")


def test_the_raw_text_is_readable_and_the_cleaned_one_is_bare(sample):
    sample.of({"Kêr": "'''Kêr''' Vrest, 1,200 den.\n\nBrasoc'h eo (Москва)!"}, "--min-words", 3)
    assert sample.text("raw/br.txt") == "# Kêr (6 words)\nKêr Vrest, 1,200 den.\nBrasoc'h eo (Москва)!\n\n"
    assert sample.text("clean/br.txt") == "kêr vrest den\nbrasoc'h eo\n"
    assert sample.chart == [("br", "Latn", 1, 6)]


@pytest.mark.parametrize(
    ("flags", "articles", "words"),
    [
        ((), 10, 1500),
        (("--max-words", 400), 3, 400),
        (("--max-articles", 2), 2, 300),
        (("--max-lines", 46), 4, 600),
    ],
)
def test_limits(sample, flags, articles, words):
    sample.of(pages(10), *flags)
    assert sample.chart == [("br", "Latn", articles, words)]
    assert len(sample.text("clean/br.txt").split()) == words


def test_short_articles_and_the_main_page_go(sample):
    sample.of({"Main": prose(500, "main"), **pages(5), **pages(3, words=99, title="Stub")})
    assert sample.chart == [("br", "Latn", 5, 750)]
    assert sample.dropped == {"main_page": 1, "short_article": 3}


def test_the_minimum_is_lowered_for_a_wiki_of_stubs_unless_it_was_given(sample):
    stubs = pages(1) | pages(30, words=20, title="Stub") | pages(2, words=9, title="Tiny")
    assert sample.of(stubs).chart == [("br", "Latn", 31, 750)]
    assert sample.of(stubs, "--min-words", 100).chart == [("br", "Latn", 1, 150)]


def test_a_script_without_spaces_gets_100_articles_whatever_their_words(sample):
    characters = [chr(code) for code in range(0x4E00, 0x4F00)] + ["𠮷"]
    texts = {f"页{seed}": "".join(random.Random(seed).choices(characters, k=200)) for seed in range(110)}
    assert sample.of(texts, wiki="zhwiki").chart[0][:3] == ("zh", "Hani", 100)
    assert sample.of(texts, "--max-words", 500, wiki="zhwiki").chart[0][3] == 500


def test_only_the_first_article_of_a_pattern_stays(sample):
    pattern = f"{prose(60, 'a')} {{0}} {prose(60, 'b')} {{1}} {prose(20, 'c')}"
    stubs = {f"Town {n}": pattern.format(prose(2, n), 1000 + n) for n in range(20)}
    assert sample.of(stubs | pages(5)).chart[0][2] == 6
    assert sample.dropped == {"formulaic_article": 19}


def test_passages_in_another_language_or_script_go(sample):
    unlisted = prose(60, "other", ("bdfhjlvz", "aeiou"))
    articles = pages(60) | {
        "Mixed": "\n\n".join([prose(120, "own"), ENGLISH, unlisted, prose(30, 1, CYRILLIC)])
    }
    assert sample.of(articles).text("raw/br.txt").endswith(f"# Mixed (120 words)\n{prose(120, 'own')}\n\n")
    assert sample.dropped == {"paragraph_in_other_language": 2, "paragraph_in_other_script": 1}


def test_a_two_script_wiki_gets_two_files_and_a_later_sample_replaces_them(sample):
    sample.of(pages(3), wiki="brwiki").of(pages(6, letters=CYRILLIC) | pages(4, title="Bit"), wiki="ttwiki")
    assert sample.chart == [("br", "Latn", 3, 450), ("tt", "Cyrl", 6, 900), ("tt", "Latn", 4, 600)]
    assert sample.text("clean/tt.Latn.txt").isascii() and len(sample.text("clean/tt.Cyrl.txt").split()) == 900
    sample.of(pages(2, letters=CYRILLIC), wiki="ttwiki")
    assert sorted(path.name for path in (sample.folder / "clean").iterdir()) == ["br.txt", "tt.txt"]
    assert sample.chart == [("br", "Latn", 3, 450), ("tt", "Cyrl", 2, 300)]


@pytest.mark.parametrize(
    ("language", "script", "raw", "cleaned"),
    [
        ("tr", "Latn", "İstanbul'da IRMAK, 1453!", "istanbul'da ırmak"),
        ("el", "Grek", "ΟΔΟΣ (street) αθηνάς·", "οδος αθηνάς"),
        ("ca", "Latn", "La col·lecció 'nova' · ben-fet", "la col·lecció nova ben fet"),
        ("haw", "Latn", "ʻŌlelo ‘āina", "ʻōlelo ʻāina"),
        ("gn", "Latn", "Ñe'ẽ 'yva ha 'peteĩ' g̃", "ñe'ẽ 'yva ha peteĩ g̃"),
        ("tl", "Latn", "Mag-aral - oo", "mag-aral oo"),
        ("yo", "Latn", "Ọ̀rọ̀.", "ọ̀rọ̀"),
        ("ce", "Cyrl", "гIала, г1ала 1990", "гӏала гӏала"),
        ("cv", "Cyrl", "хыççăн", "хыҫҫӑн"),
        ("he", "Hebr", 'צה"ל ג\'ירפה, "שלום" סנדוויץ\'', "צה״ל ג׳ירפה שלום סנדוויץ׳"),
        ("fa", "Arab", "می\u200cخواهم، ۱۲ کتـاب؟", "می\u200cخواهم کتاب"),
        ("hy", "Armn", "Ինչպե՞ս ես։", "ինչպես ես"),
        ("hi", "Deva", "हिन्दी भाषा। १२३ Hindi", "हिन्दी भाषा"),
        ("si", "Sinh", "ශ්\u200dරී.", "ශ්\u200dරී"),
        ("my", "Mymr", "မြို့၌ နိုင်ငံ၏၊ ၍ ၎င်း ၁၄။", "မြို့၌ နိုင်ငံ၏ ၍ ၎င်း"),
        ("bo", "Tibt", "བོད་སྐད། ༡༢", "བོད སྐད"),
        ("ja", "Hani", "人々はコーヒーを、Cafeで。", "人々はコーヒーを で"),
    ],
)
def test_cleaning_keeps_the_spelling(language, script, raw, cleaned):
    assert clean([raw], language, script) == [cleaned]


def test_rare_characters_go_only_from_the_five_alphabets():
    assert clean(["abc " * 5000, "caþb"], "en", "Latn")[1] == "cab"
    assert clean(["abc " * 3000, "caþb"], "en", "Latn")[1] == "caþb"
    assert clean(["कमल " * 5000, "कऋल"], "hi", "Deva")[1] == "कऋल"


def test_a_language_code_is_streamed_and_only_as_far_as_needed(sample, site):
    articles = {"First": f"{prose(150, 0)} [[Tresadenn:X|Caption]]"} | pages(250)
    # Whoever reads this far fails.
    beginning = multistream_dump("brwiki", articles, 50) + b"not bzip2" * 1000
    first, second = site.add_dump("brwiki", beginning, b"never read", aliases=[(6, "Tresadenn")])
    sample.run("Breton", "--dumps-url", site.sources["dumps_url"], "--max-words", 1000)
    assert sample.chart == [("br", "Latn", 7, 1000)]
    assert "Caption" not in sample.text("raw/br.txt")
    assert site.asked(first) and not site.asked(second)


def test_a_missing_dump_fails_after_the_other_languages_are_written(sample, site):
    site.add_export("cywiki", multistream_dump("cywiki", pages(2)))
    with pytest.raises(InputError, match="no complete dump of brwiki"):
        sample.run("br,cy", "--dumps-url", site.sources["dumps_url"])
    assert sample.chart == [("cy", "Latn", 2, 300)]


def test_a_cut_dump_gives_what_it_holds_and_fails(sample, save):
    path = save("cut.xml", b"".join(dump_pieces("brwiki", pages(4)))[:-200])
    with pytest.raises(InputError, match=r"cut\.xml: the dump is cut short in the page 'Page 3'"):
        sample.run(path)
    assert sample.chart == [("br", "Latn", 3, 450)]


@pytest.mark.parametrize("argument", ["missing.xml.bz2", "dumps", "qqq"])
def test_a_wrong_argument_stops_before_any_work(sample, site, argument):
    with pytest.raises(ConfigError, match="no such file"):
        sample.run("br", argument, "--dumps-url", site.sources["dumps_url"])
    assert not site.requests and not sample.folder.exists()


def test_a_chart_that_is_not_ours_is_left_alone(sample):
    sample.folder.mkdir()
    (sample.folder / "chart.csv").write_text("month,sales\n")
    with pytest.raises(ConfigError, match=r"chart\.csv"):
        sample.of(pages(1))
    assert sample.text("chart.csv") == "month,sales\n"


def test_the_dumps_that_gensim_ships_give_clean_samples(sample):
    english = datapath("enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2")
    sample.run(english, datapath("bgwiki-latest-pages-articles-shortened.xml.bz2"), "--max-words", 5000)
    assert [row[:2] for row in sample.chart] == [("bg", "Cyrl"), ("en", "Latn")]
    assert sample.chart[1][3] == 5000
    assert sample.text("clean/en.txt").startswith("anarchism is a political philosophy that advocates")
    bulgarian = sample.text("clean/bg.txt")
    assert len(bulgarian) > 0.5 * len(sample.text("raw/bg.txt"))
    assert not any(c.isdigit() or c.isupper() or (c.isascii() and c.isalpha()) for c in bulgarian)


def test_real_pages_in_ten_scripts(sample, data):
    scripts = {"am": "Ethi", "ar": "Arab", "el": "Grek", "he": "Hebr", "hi": "Deva", "ka": "Geor"}
    scripts |= {"ko": "Hang", "my": "Mymr", "ru": "Cyrl", "th": "Thai"}
    sample.run(*(data / f"wiki/minidumps/{code}.xml.bz2" for code in scripts))
    assert {language: script for language, script, _, _ in sample.chart} == scripts
    for code in scripts:
        cleaned = sample.text(f"clean/{code}.txt")
        assert len(cleaned) > 0.5 * len(sample.text(f"raw/{code}.txt"))
        assert not any(c.isdigit() or c.isupper() or (c.isascii() and c.isalpha()) for c in cleaned), code

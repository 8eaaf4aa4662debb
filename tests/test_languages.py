import fasttext
import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.real_data import read_flores
from wv157 import languages
from wv157.errors import ConfigError

PARTS = ["en", "ZH", "nds", "nl", "als", "yue", "quc", "Latn", "Hant", "Deva", "US", "419", "x", "..", ""]


def test_every_label_of_lid176_has_its_own_row(lid176):
    labels = {label.removeprefix("__label__") for label in fasttext.load_model(str(lid176)).labels}
    assert len(labels) == 176
    assert all(languages.table()[languages.resolve(label)].code == label for label in labels)
    published = {code for code, language in languages.table().items() if language.published}
    assert len(published) == 158
    assert published - labels == {"nso", "zea"}


def test_every_flores_file_has_a_row_that_names_its_script(data):
    flores = read_flores(data, "dev")
    assert len(flores) == 204
    outside = {tag for tag in flores if languages.from_iso(tag) not in languages.table()}
    assert outside == {"arb_Latn"}
    for tag, lines in flores.items():
        scripts = "".join(rf"\p{{scx={s}}}" for s in languages.get(languages.from_iso(tag)).scripts)
        letters = "".join(regex.findall(r"\p{L}", " ".join(lines[:20])))
        assert len(regex.findall(f"[{scripts}]", letters)) > 0.8 * len(letters), tag


def test_every_minidump_has_a_row(data):
    names = [path.name.split(".")[0] for path in (data / "wiki" / "minidumps").iterdir()]
    assert len(names) == 122
    assert {name for name in names if languages.table()[languages.from_wiki(f"{name}wiki")].code != name} == {
        "simple"
    }


def test_each_code_name_wiki_and_alias_leads_back_to_its_row():
    for code, language in languages.table().items():
        assert languages.resolve(code) == languages.resolve(language.name) == code
        assert all(languages.resolve(alias) == code for alias in language.aliases if alias != "als")
        assert language.wiki is None or languages.from_wiki(language.wiki) == code
        regex.compile("".join(rf"\p{{Script={script}}}" for script in language.scripts))


def test_als_is_alemannic_to_wikipedia_and_albanian_to_iso():
    assert languages.get(languages.resolve("als")).name == "Alemannic"
    assert languages.from_wiki("alswiki") == languages.from_iso("gsw_Latn") == "als"
    assert languages.from_iso("als") == languages.resolve("als_Latn") == "sq"


def test_serbo_croatian_stays_apart_from_its_members():
    tags = ("hbs", "hrv_Latn", "bos_Latn", "srp_Cyrl", "srp_Latn")
    assert [languages.from_iso(tag) for tag in tags] == ["sh", "hr", "bs", "sr", "sr"]


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("en", ["EN", " eng ", "English", "en-GB", "en_US", "eng_Latn", "simple"]),
        ("no", ["nb", "nob", "nor", "nob_Latn", "nb-NO"]),
        ("de", ["deu", "ger"]),
        ("zh", ["zho", "cmn_Hani", "zho_Hant", "zh-Hans-CN", "zh-TW"]),
        ("yue", ["zh_yue", "zh-yue", "zh_yuewiki", "yue_Hant", "cantonese"]),
        ("tl", ["fil_Latn", "tgl"]),
        ("et", ["ekk_Latn", "est"]),
        ("bh", ["bho_Deva", "Bhojpuri"]),
        ("nds-nl", ["nds_nl", "dutch low saxon"]),
        ("mn", ["mon", "khk_Cyrl"]),
        ("mnw", ["Mon"]),
        ("hi-latn", ["hin_Latn", "hi-Latn"]),
        ("quc", ["quc", "quc_Latn"]),
    ],
)
def test_aliases_resolve(code, names):
    assert {languages.resolve(name) for name in names} == {code}


def test_a_code_outside_the_table_gets_a_usable_row():
    assert languages.get("quc") == languages.Language("quc", "quc", None, (), "moses")
    assert (languages.get("hi-latn").name, languages.get("hi-latn").scripts) == ("Hindi (Latn)", ("Latn",))
    assert [languages.get(code).spaced for code in ("quc", "ko", "th", "ja")] == [True, True, False, False]


@pytest.mark.parametrize("name", ["", "e", "../en", "en/x", "en,fr", "*", "en\n-", "русский", "x" * 10_000])
def test_an_ill_formed_code_is_refused(name):
    with pytest.raises(ConfigError, match="is not a language code"):
        languages.resolve(name)


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(ConfigError, match="did you mean Breton"):
        languages.resolve("Bretton")


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PARTS), min_size=1, max_size=4), st.sampled_from("-_./ "))
def test_a_resolved_code_is_a_safe_file_name_and_resolves_to_itself(parts, separator):
    try:
        code = languages.resolve(separator.join(parts))
    except ConfigError:
        return
    assert regex.fullmatch("[a-z][a-z0-9-]+", code)
    assert languages.resolve(code) == code

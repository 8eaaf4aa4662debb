"""The language filters as a run applies them: self-calibration and the verifier."""

import json
import random

import pytest

from tests.pipeline.web import assert_accounted, corpus, line, write_crawl
from tests.support.files import multistream_dump, wet_file
from tests.support.real_data import read_flores

pytestmark = pytest.mark.spark


def flores(data, split, *names):
    texts = read_flores(data, split)
    return [texts[name] for name in names]


def test_a_small_language_among_a_thousand_times_as_much_of_its_cousin_comes_out_pure(run, data, tmp_path):
    (trusted,) = flores(data, "dev", "ast_Latn")
    asturian, spanish = flores(data, "devtest", "ast_Latn", "spa_Latn")
    small = [text.strip() for text in asturian if len(text) > 100][:30]
    # Each number makes a line distinct, so that deduplication does not thin out the big language.
    long = [text for text in spanish if len(text) > 100]
    lines = small + [f"{long[number % len(long)]} ({number})" for number in range(1000 * len(small))]
    random.Random(0).shuffle(lines)
    (tmp_path / "a.gz").write_bytes(
        wet_file({f"https://a.example/{n}": text for n, text in enumerate(lines)})
    )
    articles = {f"Page {n}": "\n\n".join(trusted[n : n + 4]) for n in range(0, len(trusted), 4)}
    (tmp_path / "ast.xml.bz2").write_bytes(multistream_dump("astwiki", articles, 100))

    stats = run(
        lang="ast", sources={"wet": str(tmp_path / "a.gz"), "wiki_dump": str(tmp_path / "ast.xml.bz2")}
    )
    crawled = [row[0] for row in corpus(tmp_path / "out")["ast"] if row[1] == "wet"]
    right = len(set(crawled) & set(small))
    assert right >= 0.9 * len(crawled)
    assert right >= len(small) / 2
    assert stats.languages["ast"].sources["wikipedia"].kept >= 0.99 * len(trusted)


def test_the_verifier_checks_only_its_own_languages_after_deduplication(run, tmp_path):
    pytest.importorskip("torch")
    from wv157.config.neural import NeuralSettings
    from wv157.langid.neural.training import train_verifier

    folder = tmp_path / "verifier"
    # Taught that French text is English, it must reject the real English.
    trusted = {"en": [line("fr", n) for n in range(100)], "de": [line("en", n) for n in range(100)]}
    train_verifier(trusted, str(folder), NeuralSettings(dim=32, epoch=10))
    assert json.loads((folder / "verifier.json").read_text())["thresholds"].keys() == {"en", "de"}

    sources = {"wet": write_crawl(tmp_path / "wet", [0], languages=["en", "cy"])}
    stats = run(sources=sources, lid={"lid_verifier": str(folder)})
    assert_accounted(stats, corpus(tmp_path / "out"))
    assert stats.languages["en"].sources["wet"].dropped == {"duplicate": 9, "verifier": 31}
    assert stats.languages["cy"].sources["wet"].dropped == {"duplicate": 9}
    assert run(sources=sources).languages["en"].sources["wet"].kept == 31

"""Whole runs on a language that one site swamps."""

import pytest

from tests.pipeline.web import corpus, dump, line, written_at
from tests.support.files import wet_file
from wv157.corpus.sites import cap


@pytest.fixture
def swamped(tmp_path):
    """Of 600 lines, 400 are from subdomains of one site, and 100 from Wikipedia."""
    hosts = [*(f"{n % 3}.bible.example" for n in range(400)), *(f"site{n}.example" for n in range(100))]
    pages = {f"https://{host}/{n}": f"Menu\n{line('fr', n)}" for n, host in enumerate(hosts)}
    (tmp_path / "a.wet.gz").write_bytes(wet_file(pages))
    (tmp_path / "frwiki-20260101-pages-articles.xml.bz2").write_bytes(dump("fr", range(500, 600)))
    return {
        "lang": ["fr"],
        "wet": [str(tmp_path / "a.wet.gz")],
        "wiki_dump": [str(tmp_path / "frwiki-20260101-pages-articles.xml.bz2")],
        "near_duplicates": False,
        "unnatural_filter": False,
        "min_tokens": 100,
    }


def test_a_small_language_shows_its_shares_and_is_not_cut(run, out, swamped, trained):
    stats = run(**swamped)
    french = stats.languages["fr"]
    assert french.shares.sites[:2] == [
        ("bible.example", pytest.approx(4 / 6, abs=0.01)),
        ("wikipedia.org", pytest.approx(1 / 6, abs=0.01)),
    ]
    assert french.shares.scripture == french.shares.sites[0][1]
    assert not french.capped_sites and not french.tokenizer_dropped
    assert {sample.source for sample in french.samples if not sample.reason} == {"wet", "wikipedia"}
    assert ("wet", "too_short") in {(one.source, one.reason) for one in stats.languages["und"].samples}
    before = written_at(out / "tokens")
    run(**swamped, max_host_share=0.1)
    assert (written_at(out / "tokens"), trained) == (before, [])


def test_the_cap_cuts_training_alone_and_lifting_it_trains_again(
    run, out, swamped, trained, monkeypatch, caplog
):
    monkeypatch.setattr(cap, "LEAST_TRAINED_BYTES", 0)
    capped = run(**swamped).languages["fr"]
    assert len(corpus(out)["fr"]) == 600
    assert capped.capped_sites == {"bible.example": pytest.approx(1 / 6, abs=0.01)}
    left_out = capped.tokenizer_dropped["site_cap"]
    assert 310 < left_out < 355
    assert f"That left out {left_out} lines" in (out / "vectors/fr.md").read_text()
    assert f"{left_out} lines (site cap)" in (out / "report.html").read_text()
    run(**swamped)
    assert trained == []

    whole = run(**swamped, max_host_share=1).languages["fr"]
    assert trained == ["fr"]
    assert "will train fr again: the cap on its largest sites changed" in caplog.text
    assert not whole.capped_sites and not whole.notes[len(whole.vectors.notes) :]
    assert whole.vectors.tokens > 2 * capped.vectors.tokens

import pyarrow.parquet as pq
import pytest

import wv157
from tests.clean.test_junk import NOTICE, PROSE
from tests.pipeline.web import assert_accounted, corpus, line, written_at
from tests.support.files import wet_file
from tests.support.no_spark import NoSpark
from wv157.corpus.calibration import background_lines
from wv157.errors import ConfigError
from wv157.explain import explain
from wv157.storage import Storage

CONTACT = PROSE + " Write to {}@mail.example or call +44 20 7946 0958."
CLEANED = PROSE + " Write to [✉] or call [☎]."


@pytest.fixture
def run(tmp_path, lid176, monkeypatch):
    monkeypatch.setattr("wv157.pipeline.Cluster", NoSpark)
    pages = {
        "https://a.example/?from=zelda@mail.example": "\n".join(
            [
                CONTACT.format("zelda"),
                CONTACT.format("zeno"),
                "zelda@mail.example",
                f"{NOTICE} Ask zeno@mail.example.",
            ]
        ),
        "https://b.example/": "\n".join([line("en", 1), "zelda@mail.example " * 100]),
    }
    (tmp_path / "a.wet.gz").write_bytes(wet_file(pages))
    usual = {"out": tmp_path / "out", "wet": tmp_path / "a.wet.gz", "lid_model": lid176, "until": "corpus"}
    return lambda **settings: wv157.run(
        **usual | {"max_line_bytes": 1000, "near_duplicates": False} | settings
    )


def texts(tmp_path):
    return {row[0] for row in corpus(tmp_path / "out")["en"]}


def test_personal_data_goes_before_deduplication_and_is_in_no_file(run, tmp_path):
    stats = run(keep_dropped=True)
    assert texts(tmp_path) == {CLEANED, line("en", 1)}
    assert_accounted(stats, corpus(tmp_path / "out"))
    dropped = stats.languages["en"].sources["wet"].dropped
    assert (dropped["duplicate"], dropped["cookie_notice"]) == (1, 1)
    everything = ""
    for path in (tmp_path / "out").rglob("*.*"):
        if path.suffix == ".parquet":
            everything += f"{pq.read_table(path).to_pylist()} {pq.read_metadata(path).metadata}"
        elif path.is_file():
            everything += path.read_text(errors="replace")
    assert '"replaced":{"email":2,"phone":2}' in everything and "Ask [✉]" in everything
    assert not [secret for secret in ("zelda", "zeno", "7946 0958") if secret in everything]


def test_dropped_lines_with_personal_data_go_once_it_is_replaced(run, tmp_path):
    def leaks():
        return any("zelda" in str(pq.read_table(file)) for file in tmp_path.glob("out/dropped/*/*"))

    run(keep_dropped=True, replace_personal=False)
    assert leaks()
    run()
    assert not leaks()


def test_calibration_learns_no_word_of_an_address(run, tmp_path, monkeypatch):
    seen = []
    monkeypatch.setattr(
        "wv157.pipeline.corpus.calibrate.background_lines",
        lambda *given: seen.extend(background_lines(*given)) or seen,
    )
    (tmp_path / "own.txt").write_text("\n".join(line("cy", n) for n in range(300)))
    run(text=f"cy={tmp_path / 'own.txt'}")
    assert CLEANED in seen and "zeno" not in "".join(seen)


def test_declared_text_is_left_alone_and_other_text_keeps_its_notices(run, tmp_path):
    (tmp_path / "own.txt").write_text(f"{CONTACT.format('zeno')}\n{NOTICE}\n")
    run(wet=(), text=f"en={tmp_path / 'own.txt'}")
    assert texts(tmp_path) == {CONTACT.format("zeno"), NOTICE}
    run(wet=(), text=str(tmp_path / "own.txt"))
    assert texts(tmp_path) == {CLEANED, NOTICE}


def test_turning_a_filter_off_reads_the_pages_again(run, tmp_path):
    run()
    run(replace_personal=False)
    assert CONTACT.format("zeno") in texts(tmp_path)
    run(replace_personal=False, unnatural_filter=False)
    assert f"{NOTICE} Ask zeno@mail.example." in texts(tmp_path)


def test_pages_are_read_again_when_the_blocklists_domains_change(run, tmp_path):
    blocklist = tmp_path / "blocked.txt"
    with pytest.raises(ConfigError, match="no such file"):
        run(blocklist=str(blocklist))
    assert not (tmp_path / "out").exists()
    blocklist.write_text("b.example\n")
    assert run(blocklist=str(blocklist)).languages["en"].sources["wet"].dropped["blocked_host"] == 1
    before = written_at(tmp_path / "out/corpus")
    blocklist.write_text("# the same\nB.example\n")
    run(blocklist=str(blocklist))
    assert written_at(tmp_path / "out/corpus") == before and texts(tmp_path) == {CLEANED}
    blocklist.write_text("c.example\n")
    run(blocklist=str(blocklist))
    assert texts(tmp_path) == {CLEANED, line("en", 1)}


def test_explain_shows_the_steps(run, tmp_path):
    run()
    found = dict(explain(str(tmp_path / "out"), CONTACT.format("zeno"), Storage()))
    assert found["personal data"].endswith(CLEANED) and found["corpus"].startswith("in en's corpus")
    assert float(found["unlike prose"].split()[0]) < 1
    found = dict(explain(str(tmp_path / "out"), f"{NOTICE} Thank you for reading.", Storage()))
    assert found["in a crawl"].startswith("dropped as cookie_notice")

import csv
import io
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wv157.errors import ConfigError, InputError
from wv157.langid.audit.sampling import sample_corpus
from wv157.langid.audit.sheet import SampledLine, score_sheet, write_sheet
from wv157.storage import Storage


def rows_of(sheet):
    return list(csv.reader(io.StringIO(sheet.decode("utf-8-sig"), newline="")))


def marked(marks, separator=",", encoding="utf-8", title=(), text='Un "tamm", gant; traoù'):
    header, *rows = rows_of(
        write_sheet([SampledLine("br", text, "wet", "https://a.example", 9)] * len(marks))
    )
    sheet = io.StringIO()
    body = [[row[0], mark, *row[2:]] for row, mark in zip(rows, marks, strict=True)]
    csv.writer(sheet, delimiter=separator).writerows([*title, header, *body, [""] * 6, []])
    return sheet.getvalue().encode(encoding)


def test_the_sample_is_seeded_and_uniform_over_shards(tmp_path):
    folder = tmp_path / "corpus" / "lang=br"
    folder.mkdir(parents=True)
    for name, size in (("a", 900), ("b", 100)):
        columns = {"text": [f"{name}{n}" for n in range(size)], "source": ["wet"] * size, "url": [""] * size}
        pq.write_table(pa.table(columns), folder / f"{name}.parquet", row_group_size=70)

    def sample(size, seed):
        return [line.text for line in sample_corpus(str(tmp_path), (), size, seed, Storage())]

    assert sample(200, 0) == sample(200, 0) != sample(200, 1)
    assert 8 <= sum(text.startswith("b") for text in sample(200, 0)) <= 32
    assert len(set(sample(5_000, 0))) == 1_000
    with pytest.raises(ConfigError, match="no corpus for cy"):
        sample_corpus(str(tmp_path), ["cy"], 1, 0, Storage())


@pytest.mark.parametrize("text", ["=1+1", "+33 1", "-2", "@SUM(A1)", "\t=1", "a;=1"])
def test_a_line_never_becomes_a_formula(text):
    row = rows_of(write_sheet([SampledLine("br", text, "wet", text, 9)]))[1]
    assert not any(part.lstrip().startswith(tuple("=+-@")) for cell in row for part in cell.split(";"))


@pytest.mark.parametrize(
    "sheet",
    [
        marked(["y", "y", "y", "n", ""]),
        marked(["Y", " yes ", "1", "NO", "?"], separator=";", encoding="cp1252"),
        marked(
            ["WAHR", "TRUE", "1.0", "0", ""], separator="\t", encoding="utf-8-sig", title=[["My audit"], []]
        ),
    ],
    ids=["plain", "excel", "titled"],
)
def test_a_sheet_is_read_as_spreadsheets_save_it(sheet):
    (score,) = score_sheet(sheet, "sheet.csv")
    assert (score.language, score.right, score.wrong, score.unmarked, score.precision) == (
        "br",
        3,
        1,
        1,
        0.75,
    )


@pytest.mark.parametrize(
    ("sheet", "error", "message"),
    [
        (marked(["y", "x"]), InputError, "line 3: 'x' is not a mark"),
        (marked(["", ""]), InputError, "no line is marked"),
        (marked(["y"], encoding="utf-16"), InputError, "save it as CSV"),
        (marked(["y"]).replace(b"audit 2", b"audit 3"), ConfigError, "newer"),
        (marked(["y"]).replace(b"9 lines", b""), InputError, "line 2: its .* is lost"),
        (b"a,b\n1,2\n", InputError, "no header"),
    ],
    ids=["mark", "unmarked", "utf16", "newer", "size", "header"],
)
def test_an_unclear_sheet_is_refused(sheet, error, message):
    with pytest.raises(error, match=message):
        score_sheet(sheet, "sheet.csv")


@settings(derandomize=True, max_examples=60, database=None)
@given(st.text(), st.sampled_from(",;\t"))
def test_no_text_disturbs_the_marks(text, separator):
    (score,) = score_sheet(marked(["y", "n"], separator, text=text), "sheet.csv")
    assert (score.right, score.wrong) == (1, 1)


@pytest.mark.parametrize(
    ("right", "wrong", "interval"), [(0, 10, (0, 0.2775)), (93, 7, (0.8625, 0.9657)), (50, 0, (0.9287, 1))]
)
def test_the_interval_is_wilsons(right, wrong, interval):
    (score,) = score_sheet(marked("y" * right + "n" * wrong), "sheet.csv")
    assert (score.low, score.high) == pytest.approx(interval, abs=1e-4)


def test_a_language_without_marks_has_no_precision():
    breton, welsh = score_sheet(b"language,correct\nbr,y\ncy,?\n", "sheet.csv")
    assert (breton.precision, welsh.precision, welsh.low, welsh.high) == (1, None, 0, 1)


def test_each_source_gets_an_equal_share_of_the_sample(tmp_path):
    folder = tmp_path / "corpus" / "lang=br"
    folder.mkdir(parents=True)
    sources = ["wet"] * 900 + ["text"] * 4 + ["wikipedia", "wet"] * 100
    columns = {"text": [f"{source} {n}" for n, source in enumerate(sources)], "source": sources}
    pq.write_table(pa.table(columns | {"url": [""] * len(sources)}), folder / "a.parquet", row_group_size=70)
    sample = sample_corpus(str(tmp_path), (), 100, 0, Storage())
    assert Counter((line.source, line.source_size) for line in set(sample)) == {
        ("text", 4): 4,
        ("wikipedia", 100): 48,
        ("wet", 1000): 48,
    }
    assert all(line.text.startswith(line.source) for line in sample)


def scores_by_source(marks):
    """`marks` has (source, its size, its marks)."""
    rows = [f"br,{mark},{source},{size} lines" for source, size, own in marks for mark in own]
    sheet = "\n".join(["language,correct,source,source size", *rows])
    return {score.sources: score for score in score_sheet(sheet.encode(), "sheet.csv")}


def test_sources_are_weighed_by_their_size():
    scores = scores_by_source([("wet", 900, "yn" * 25), ("wikipedia", 100, "y" * 50)])
    precisions = {name: score.precision for name, score in scores.items()}
    assert precisions == {"all": 0.55, "crawled": 0.5, "wet": 0.5, "wikipedia": 1}
    assert scores["all"].high - scores["all"].low == pytest.approx(0.24, abs=0.01)


def test_an_unmarked_source_widens_the_interval():
    everything = scores_by_source([("wet", 900, "???"), ("wikipedia", 100, "y" * 50)])["all"]
    assert everything.low < 0.1


def test_a_sheet_of_format_1_is_a_uniform_sample():
    rows = ["br,y,a,wikipedia,,1", "br,y,b,wet,,2", "br,n,c,wet,,3", "br,y,d,wet,,4", "br,,e,text,,5"]
    sheet = "\n".join(["language,correct (y/n),text,source,url,wv157 audit 1", *rows]).encode()
    everything, crawled, *_ = score_sheet(sheet, "sheet.csv")
    assert (everything.precision, crawled.sources, crawled.precision) == (0.75, "crawled", 2 / 3)
    assert (everything.low, everything.high) == pytest.approx((0.3006, 0.9544), abs=1e-4)

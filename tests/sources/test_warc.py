import gzip
import io
import tracemalloc
from collections import Counter
from html import escape
from pathlib import Path

import brotli
import pytest
from gensim.test.utils import datapath
from warcio.archiveiterator import ArchiveIterator
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from tests.support.files import gzip_each, response_record, warc_file, wet_file
from wv157.errors import InputError
from wv157.sources.crawl.pages import archive_pages
from wv157.sources.damage import Damage
from wv157.storage.compression import zstd

URL = "https://example.org/"
RUSSIAN = "Съешь же ещё этих мягких французских булок, да выпей чаю, пока он не остыл."
PACKERS = {"gzip": gzip.compress, "br": lambda body: brotli.compress(body, quality=2), "zstd": zstd.compress}
WORDS = ["unan", "daou", "tri", "pevar"]


def arc_records(texts):
    def record(url, media_type, block):
        return f"{url} 127.0.0.1 20080430204825 {media_type} {len(block)}\n".encode() + block + b"\n"

    version = b"1 0 tests\nURL IP-address Archive-date Content-type Archive-length\n"
    http = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<p>"
    pages = [record(URL + text, "text/html", http + text.encode()) for text in texts]
    return [record("filedesc://tests.arc", "text/plain", version), *pages]


def warc_records(texts):
    return [response_record(URL + text, b"<p>" + text.encode()) for text in texts]


@pytest.fixture
def page(read, save):
    return lambda body, limit=1 << 25, **record: read(
        warc=save("page.warc.gz", gzip_each([response_record(URL, body, **record)])), max_record_bytes=limit
    )


def lines(result):
    return [line.strip() for text in result.texts for line in text.split("\n") if line.strip()]


def test_blocks_become_lines_and_code_is_left_out(page):
    html = b"""<title>Titl</title><style>p {}</style><script>var a = "<b>";</script>
    <p>Un <b>ger</b>ig &amp;
    daou<br>tri</p><ul><li>pevar<li>pemp</ul><img alt="skeudenn"><div>c&#39;hwec'h</div>"""
    assert lines(page(html)) == ["Titl", "Un gerig & daou", "tri", "pevar", "pemp", "c'hwec'h"]


@pytest.mark.parametrize(
    ("charset", "header", "meta"),
    [
        ("cp1251", "text/html; charset=windows-1251", ""),
        ("koi8-r", 'TEXT/HTML;Charset="KOI8-R"', '<meta charset="utf-8">'),
        ("cp1251", "text/html", '<meta http-equiv="Content-Type" content="text/html; charset=windows-1251">'),
        ("cp1251", "text/html; charset=none", ""),
        ("utf-8", "text/html", ""),
        ("utf-8-sig", "text/html; charset=iso-8859-1", ""),
        ("utf-16", "text/html", ""),
    ],
)
def test_a_page_is_read_in_its_own_charset(page, charset, header, meta):
    assert lines(page(f"{meta}<p>{RUSSIAN}".encode(charset), http=f"content-type: {header}")) == [RUSSIAN]


@pytest.mark.parametrize(
    ("label", "charset", "text"),
    [
        ("iso-8859-1", "cp1252", "l’œuf à 2 €"),
        ("gb2312", "gbk", "朱镕基"),
        ("Shift_JIS", "cp932", "①日本語"),
        ("euc-kr", "cp949", "똠방각하"),
        ("tis-620", "cp874", "ภาษาไทย…"),
        ("iso-8859-8-i", "iso-8859-8", "עברית"),
    ],
)
def test_labels_mean_what_they_mean_to_browsers(page, label, charset, text):
    assert lines(page(text.encode(charset), http=f"Content-Type: text/html; charset={label}")) == [text]


def test_an_undecodable_line_stays_invalid_and_spares_the_others(page):
    assert page(b"<p>mat<br>fall\xe9!").pages[0].body == b"mat\nfall\xff!"


def test_the_last_line_of_a_truncated_page_is_dropped(page):
    result = page("<p>linenn glok<p>troc'hé".encode()[:-1], WARC_Truncated="length")
    assert lines(result) == ["linenn glok"] and result.dropped == {"truncated_line": 1}


def test_bodies_are_unpacked_unless_the_crawler_did_it(page):
    packed = gzip.compress(b"<p>testenn")
    chunked = b"%x\r\n%b\r\n0\r\n\r\n" % (len(packed), packed)
    sent = "Content-Type: text/html\r\n{0}Content-Encoding: gzip\r\n{0}transfer-encoding: chunked"
    assert page(chunked, http=sent.format("")).texts == ["testenn"]
    assert page(b"\r\n<p>testenn", http=sent.format("X-Crawler-")).texts == ["testenn"]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<ruby>山<rp>(</rp><rt>やま</rt><rp>)</rp></ruby>に<RUBY>登<RT>のぼ</RUBY>る", "山に登る"),
        ("我<ruby><rb>学<rb>习<rt>xué<rt>xí<rtc><rt>study</rtc></ruby>中文", "我学习中文"),
        ("<ruby>大韓<rt><b>대한</b></rt></ruby>의 봄", "大韓의 봄"),
    ],
)
def test_ruby_readings_stay_out_of_the_sentence(page, html, expected):
    assert page(f"<p>{html}".encode()).texts == [expected]


@pytest.mark.parametrize("coding", ["br", "zstd"])
def test_a_packed_body_is_unpacked_unless_the_crawler_did_it(page, coding):
    text, http = " ".join(map(str, range(100_000))), f"Content-Type: text/html\r\nContent-Encoding: {coding}"
    assert page(PACKERS[coding](f"<p>{text}".encode()), http=http).texts == [text]
    for start in (b"", b"\n", b"\r\n", b" ", b"\xef\xbb\xbf", b"<!DOCTYPE html>"):
        assert page(start + b"<p>testenn", http=http).texts == ["testenn"]


@pytest.mark.parametrize("coding", ["br", "zstd"])
def test_a_cut_body_gives_its_whole_lines_and_a_corrupt_one_is_counted(page, coding):
    written = [f"linenn {number} a-bezh" for number in range(50_000)]
    packed = PACKERS[coding]("<p>".join(written).encode())
    http = f"Content-Type: text/html\r\nContent-Encoding: {coding}"
    cut = page(packed[: len(packed) // 2], http=http)
    assert lines(cut) and lines(cut) == written[: len(lines(cut))] and cut.dropped == {"truncated_line": 1}
    assert page(packed[:4] + b"\xff\x01" * 50, http=http) == ([], {"corrupt_body": 1}, [])


@pytest.mark.parametrize("coding", PACKERS)
def test_a_body_is_not_unpacked_far_past_the_limit(page, coding):
    packed = PACKERS[coding](bytes(100 << 20))
    http = f"Content-Type: text/html\r\nContent-Encoding: {coding}\r\nTransfer-Encoding: chunked"
    tracemalloc.start()
    result = page(b"%x\r\n%b\r\n0\r\n\r\n" % (len(packed), packed), limit=1 << 20, http=http)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.dropped == {"record_too_large": 1} and peak < 50 << 20


@pytest.mark.parametrize("compressed", [False, True])
def test_news_that_warcio_wrote_is_read_back(read, save, compressed):
    news = [" ".join(line.split()) for line in Path(datapath("lee_background.cor")).read_text().splitlines()]
    writer = WARCWriter(stream := io.BytesIO(), gzip=compressed)
    writer.write_record(writer.create_warcinfo_record("news.warc", {"software": "tests"}))
    for number, text in enumerate(news):
        sent = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], "HTTP/1.1")
        body = io.BytesIO(f"<p>{escape(text)}".encode())
        writer.write_request_response_pair(
            writer.create_warc_record(f"{URL}{number}", "request", io.BytesIO(b"GET / HTTP/1.1\r\n\r\n")),
            writer.create_warc_record(f"{URL}{number}", "response", body, http_headers=sent),
        )
    pages = [(f"{URL}{number}", text.encode()) for number, text in enumerate(news)]
    assert read(warc=save("news.warc", stream.getvalue())) == (pages, {"not_a_page": 300}, [])


@pytest.mark.parametrize("pack", [gzip_each, b"".join])
def test_an_arc_file_gives_the_pages_that_warcios_iterator_finds(read, save, pack):
    stored = pack(arc_records(WORDS))
    urls = [record.rec_headers["uri"] for record in ArchiveIterator(io.BytesIO(stored))][1:]
    pages = list(zip(urls, map(str.encode, WORDS), strict=True))
    assert read(warc=save("old.arc", stored)) == (pages, {}, [])


@pytest.mark.parametrize("make", [warc_records, arc_records])
def test_no_cut_inside_a_record_passes_unnoticed(make):
    records = make(WORDS[:2])
    stored, ends = b"".join(records), [len(b"".join(records[: n + 1])) for n in range(len(records))]
    for cut in range(len(stored)):
        damage = Damage(Counter())
        texts = [page.body.decode() for page in archive_pages([stored[:cut]], 1 << 20, damage)]
        assert texts == WORDS[: len(texts)] and len(texts) >= (cut >= ends[-2])
        if not any(0 <= end - cut < 4 for end in ends):  # more than line ends is missing
            with pytest.raises(InputError):
                damage.raise_if_any()


@pytest.mark.parametrize("length", [b"10", b"150", b"100000", b"many"])
@pytest.mark.parametrize(("make", "right"), [(warc_records, b" 65\r\n"), (arc_records, b" 50\n")])
def test_a_wrong_length_costs_only_its_own_record(read, save, make, right, length):
    records = make(WORDS)
    records[-2] = records[-2].replace(right, b" " + length + right[3:])
    result = read(warc=save("bad.warc", b"".join(records)))
    assert result.texts == ["unan", "daou", "pevar"]
    assert result.dropped == {"corrupt_record": 1} and result.errors


def test_a_file_given_with_the_other_flag_is_read_all_the_same(read, save):
    assert read(wet=save("a.gz", warc_file({URL: "unan"}))) == ([(URL, b"unan")], {}, [])
    assert read(warc=save("b.gz", wet_file({URL: "daou"}))) == ([(URL, b"daou")], {}, [])


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        ({"status": "404 Not Found"}, "http_error_or_redirect"),
        ({"status": ""}, "http_error_or_redirect"),
        ({"http": "Content-Type: image/png"}, "not_html"),
        ({"WARC_Identified_Payload_Type": "application/pdf"}, "not_html"),
        ({"http": "Content-Type: text/html\r\nContent-Encoding: compress"}, "unsupported_encoding"),
        ({}, "no_text"),
    ],
)
def test_records_without_a_page_are_counted(page, record, reason):
    assert page(b"<p> ", **record) == ([], {reason: 1}, [])


def test_a_large_video_is_no_fault_but_a_large_page_is(page):
    assert page(b"x" * 5000, limit=1000, http="Content-Type: video/mp4") == ([], {"not_html": 1}, [])
    bomb = page(
        gzip.compress(b"x" * 99_000), limit=1000, http="Content-Type: text/html\r\nContent-Encoding: gzip"
    )
    for result in (page(b"x" * 5000, limit=1000), bomb):
        assert result.dropped == {"record_too_large": 1} and "--max-record-bytes" in result.errors[0]


@pytest.mark.parametrize("opening", ["<ul><li>", "<p><font id={}>", "<div>", "<table><tr><td>", "<dl><dd>"])
def test_tags_that_are_never_closed_lose_no_text_and_add_none(page, opening):
    result = page("".join(opening.format(number) + "ger " for number in range(3000)).encode())
    assert result.texts[0].split() == ["ger"] * 3000 and len(result.texts[0]) < 30_000


def test_a_tag_with_endless_attributes_keeps_its_text(page):
    attributes = " ".join(f"a{number}=1" for number in range(5000))
    drawing = "1 2 " * 9000
    assert lines(page(f'<p {attributes}>unan<svg><path d="{drawing}>"/></svg><p>daou'.encode())) == [
        "unan",
        "daou",
    ]


def test_a_crawl_can_be_read_from_its_warc_files(read, site):
    site.add_crawl("CC-MAIN-2026-12", [warc_file({URL: "unan < daou"})], kind="warc")
    assert read(crawl="latest", crawl_format="warc", **site.sources).pages == [(URL, b"unan < daou")]


def test_every_record_of_the_real_files_is_a_page_or_is_counted(read, data):
    reported = {}
    for path in sorted(path for path in (data / "warc").rglob("*") if path.is_file()):
        result = read(warc=path)
        if result.errors:
            reported[path.name] = result.errors[0].removeprefix(f"{path}: ")[:22]
            continue
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as stream:
            records = sum(record.rec_type != "warcinfo" for record in ArchiveIterator(stream))
        assert len(result.pages) + result.dropped.total() == records, path
    assert reported == {
        "CC-MAIN-2025-33.warc.paths.gz": "not a WET or WARC file",
        "whirlwind.warc.wat.gz": "it holds only metadata",
    }


def test_long_lines_equal_those_of_common_crawls_own_extraction(read, data):
    ours = {" ".join(line.split()) for line in lines(read(warc=data / "warc/whirlwind.warc.gz"))}
    theirs = [line for line in lines(read(wet=data / "wet/whirlwind.warc.wet.gz")) if len(line) > 100]
    assert len(theirs) > 5 and [line for line in theirs if " ".join(line.split()) not in ours] == []

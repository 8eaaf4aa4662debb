import bz2
import json
from datetime import date, timedelta
from pathlib import Path

import pytest

from tests.support.files import dump_pieces, multistream_dump
from tests.support.site import this_month
from wv157.config.sources import SourceSettings
from wv157.errors import InputError
from wv157.sources.listing import list_units
from wv157.sources.wiki_dump.wikimedia import copy_dump, list_dumps

ARTICLES = {
    f"Pennad {number}": f"Setu ar pennad niverenn {number} eus an holloueziadur." for number in range(9)
}
TEXTS = list(ARTICLES.values())
DUMP = multistream_dump("brwiki", ARTICLES)
LAST_MONTH = f"{date.fromisoformat(this_month()) - timedelta(1):%Y%m}01"


@pytest.fixture
def dumps(site, storage):
    def list_them(*codes, **values):
        settings = SourceSettings(wikipedia=True, **site.sources | values)
        return list_dumps(settings, codes or ["br"], storage)

    return list_them


def origins(listed):
    return [dump.origin for dump in listed]


def test_the_newest_complete_dump_of_either_layout_is_chosen(site, dumps):
    site.add_dump("brwiki", DUMP, date="20200101")
    site.add_dump("brwiki", DUMP, date="20200120")
    site.add_dump("brwiki", DUMP, status="in-progress")
    site.add_export("brwiki", DUMP, complete=False)
    assert origins(dumps()) == ["brwiki-20200120"]
    site.add_export("brwiki", DUMP, DUMP, date=LAST_MONTH)
    assert origins(dumps()) == [f"brwiki-{LAST_MONTH}"] * 2
    site.add_dump("brwiki", DUMP, date=LAST_MONTH)
    assert ["multistream" in dump.pages.url for dump in dumps()] == [True]
    assert origins(dumps(dump_date="2020-01-01")) == ["brwiki-20200101"]


def test_wiki_names_come_from_the_table(site, dumps, caplog):
    site.add_dump("zh_yuewiki", DUMP, date="20200101")
    assert [(dump.language, dump.origin) for dump in dumps("yue", "qaa")] == [("yue", "zh_yuewiki-20200101")]
    assert "qaa has no Wikipedia" in caplog.text
    with pytest.raises(InputError, match="no complete dump of cywiki"):
        dumps("cy")


def test_the_real_status_file_gives_the_parts_and_not_the_whole(site, dumps, data):
    status = (data / "wiki/dumpstatus.json").read_bytes()
    site.put("dumps/enwiki/20240801/dumpstatus.json", status)
    [whole, _] = json.loads(status)["jobs"]["articlesmultistreamdumprecombine"]["files"].values()
    listed = dumps("en")
    assert len({dump.key for dump in listed}) == len(listed) > 27
    assert sum(dump.size for dump in listed) == pytest.approx(whole["size"], rel=1e-4)
    assert listed[0].pages.checksum == ("sha1", "36995a67bb0d932ddeddbab49a406047231453ea")
    assert listed[0].aliases.url.endswith("/enwiki/20240801/enwiki-20240801-siteinfo-namespaces.json.gz")


def test_a_status_file_cannot_name_a_path(site, dumps):
    job = {"status": "done", "files": {"../../x.bz2": {"size": 1}}}
    site.put(
        "dumps/brwiki/20200101/dumpstatus.json",
        json.dumps({"jobs": {"articlesmultistreamdump": job}}).encode(),
    )
    with pytest.raises(InputError, match="not a dump's status file"):
        dumps()


@pytest.mark.parametrize("layout", ["add_dump", "add_export"])
def test_a_dump_is_copied_once_through_faults_then_split(site, s3, dumps, storage, read, layout):
    [path] = getattr(site, layout)("brwiki", DUMP)
    [dump], folder = dumps(split_bytes=1000), s3.bucket()
    site.fail(path, 429, 503, "cut", "corrupt")
    site.requests.clear()
    units = copy_dump(dump, folder, storage)
    assert len(units) > 2 and {unit.language for unit in units} == {"br"}
    assert len(site.asked(path)) == 5 and site.peak["dumps"] == 1
    site.files.clear()
    assert copy_dump(dump, folder, storage) == units
    assert read(units) == (
        [(f"https://br.wikipedia.org/wiki/Pennad_{n}", TEXTS[n].encode()) for n in range(9)],
        {},
        [],
    )


def test_a_damaged_copy_is_replaced_and_keeps_its_key(site, dumps, storage, tmp_path):
    site.add_dump("brwiki", DUMP)
    [first] = copy_dump(dumps()[0], str(tmp_path), storage)
    Path(first.url).write_bytes(DUMP[::-1])
    [second] = copy_dump(dumps()[0], str(tmp_path), storage)
    assert Path(second.url).read_bytes() == DUMP and second.key == first.key


def test_a_dump_with_a_wrong_checksum_is_not_kept(site, dumps, storage, tmp_path):
    [path] = site.add_dump("brwiki", DUMP)
    site.put(path, DUMP[:-1])
    with pytest.raises(InputError, match=r"multistream\.xml\.bz2: .* sha1 checksum is wrong"):
        copy_dump(dumps()[0], str(tmp_path), storage)
    assert not list(tmp_path.glob("*.bz2"))


def test_namespace_aliases_reach_the_parser(site, dumps, storage, read, tmp_path):
    dump = multistream_dump("brwiki", {"A": TEXTS[0] + " [[Rumm:Kuzhet|alc'hwez]]"})
    site.add_dump("brwiki", dump, date=LAST_MONTH, aliases=[(14, "Rumm")])
    assert read(copy_dump(dumps()[0], str(tmp_path), storage)).texts == TEXTS[:1]
    assert read(wiki_dump=tmp_path).texts == TEXTS[:1]
    site.add_export("brwiki", dump)
    assert read(copy_dump(dumps()[0], str(tmp_path), storage)).texts == TEXTS[:1]


def test_a_mirror_on_disk_gives_the_same_keys(site, dumps, storage, tmp_path):
    site.add_dump("brwiki", DUMP, DUMP[:-1])
    for path, data in site.files.items():
        storage.write(str(tmp_path / path), data)
    assert [dump.key for dump in dumps(dumps_url=str(tmp_path / "dumps"))] == [dump.key for dump in dumps()]


def test_ranges_start_where_wikimedias_own_index_says(storage, read, data):
    folder = data / "wiki/multistream"
    index = bz2.decompress(next(folder.glob("*index*")).read_bytes()).splitlines()
    offsets = sorted({int(line.partition(b":")[0]) for line in index})
    units = list_units(SourceSettings(wiki_dump=(str(folder),), split_bytes=2000), storage)
    assert [units[0].header_end, *(unit.start for unit in units[1:])] == offsets
    assert read(units) == read(wiki_dump=folder) and len(read(units).pages) > 10


@pytest.mark.parametrize("split", [4, 30, 700, 1501, 3000])
def test_every_split_gives_the_same_articles(read, save, split):
    assert read(wiki_dump=save("brwiki.xml.bz2", DUMP), split_bytes=split).texts == TEXTS


def test_streams_that_start_inside_a_page_are_not_split_at(read, save):
    header, *rest = dump_pieces("brwiki", ARTICLES)
    xml = b"".join(rest)
    streams = [header, *(xml[at : at + 300] for at in range(0, len(xml), 300))]
    result = read(wiki_dump=save("brwiki.xml.bz2", b"".join(map(bz2.compress, streams))), split_bytes=400)
    assert (result.texts, result.errors) == (TEXTS, [])


@pytest.mark.parametrize("split", [400, 1 << 20])
def test_a_dump_cut_between_two_streams_is_noticed(read, save, split):
    streams = map(bz2.compress, dump_pieces("brwiki", ARTICLES)[:3])
    result = read(wiki_dump=save("brwiki.xml.bz2", b"".join(streams)), split_bytes=split)
    assert result.texts == TEXTS[:4] and "cut short" in result.errors[0]


def test_a_dump_cut_inside_a_stream_gives_the_pages_before_it(read, save):
    result = read(wiki_dump=(path := save("brwiki.xml.bz2", DUMP[:-150])))
    assert result.texts == TEXTS[:8] and result.errors[0].startswith(f"{path}: cut short")


def test_a_downloaded_folder_gives_the_whole_or_the_parts_never_both(read, save, tmp_path):
    stem = "brwiki-20260101-pages-articles-multistream"
    for name in (f"{stem}1.xml-p1p9.bz2", f"{stem}-index1.txt-p1p9.bz2", "dumpstatus.json", "SHA256SUMS"):
        save(name, DUMP)
    assert read(wiki_dump=tmp_path).texts == TEXTS
    save(f"{stem}.xml.bz2", DUMP)
    assert read(wiki_dump=tmp_path).texts == TEXTS


def test_a_file_that_is_no_dump_is_named_when_it_is_read(read, save):
    [error] = read(wiki_dump=(path := save("notes.txt", "hello"))).errors
    assert error.startswith(f"{path}: not a MediaWiki XML dump")

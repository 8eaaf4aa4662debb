"""What the server sees of a harvest, and what is left of one that fails."""

import subprocess
import sys
import time
from collections import Counter
from itertools import pairwise

import pytest

from tests.harvest.sites import CRAWL, fetched, pages, small_web
from tests.pipeline.web import corpus, dump
from tests.support.crawl_index import add_indexed_crawl
from wv157.config.sources import SourceSettings
from wv157.errors import ConfigError, InputError, StorageError

WITHOUT_SPARK = """
import sys, wv157, wv157.pipeline
from tests.support.no_spark import NoSpark
wv157.pipeline.Cluster = NoSpark
wv157.run(**eval(sys.argv[1]))
"""


def test_the_whole_job_stays_under_ten_requests_a_second(harvest, site):
    add_indexed_crawl(
        site, CRAWL, pages("a.example", "br", 6) + pages("b.example", "br", 6), files=1, groups=1
    )
    site.delay = 0.15  # Longer than the gap between two requests, so that several workers are busy.
    harvest(requests_per_second=None, crawl=CRAWL)
    times = sorted(request.time for request in site.requests)
    busiest = max(sum(start <= moment < start + 1 for moment in times) for start in times)
    print(f"{len(times)} requests, at most {busiest} in a second and {site.peak['cc']} at once")
    assert len(times) > 20 and busiest < 10 and site.peak["cc"] > 1


def test_the_rate_cannot_be_raised_against_common_crawl_itself():
    with pytest.raises(ConfigError, match="under 10"):
        SourceSettings.checked({"requests_per_second": 10})
    assert SourceSettings(crawl_url="s3://bucket").harvest_rate == 50


@pytest.mark.parametrize("status", [403, 429, 503])
def test_a_refusal_slows_every_worker_down(harvest, site, status):
    add_indexed_crawl(site, CRAWL, small_web()[:20], files=1, groups=1)
    site.fail("*00003.warc.gz", status, status)
    stats = harvest(requests_per_second=50, backoff_seconds=0.1, max_backoff_seconds=0.1)
    refused = site.asked("*00003.warc.gz")[1].time
    after = [request.time for request in site.requests if request.time >= refused]
    gaps = [later - earlier for earlier, later in pairwise(after)]
    print(f"{status}: 20 ms apart before, then", [round(1000 * gap) for gap in gaps])
    assert max(gaps) >= 0.1 and sum(gaps) >= 2 * len(gaps) / 50
    assert stats.inputs["harvest"].pages == 20


def test_lasting_refusal_stops_the_run_with_its_work_kept(harvest, site):
    places = add_indexed_crawl(site, CRAWL, small_web())
    site.next_fault = lambda path: 403 if len(site.asked("*.warc.gz")) > 25 else None
    with pytest.raises(StorageError, match=r"HTTP 403.*What was fetched is kept"):
        harvest(https_connections=1)
    assert len(site.asked("*.warc.gz")) == 25 + 10
    del site.next_fault
    site.requests.clear()
    assert harvest().inputs["harvest"].pages == 60 and len(fetched(site, places)) == 35


@pytest.mark.parametrize("fault", [404, 500, "corrupt"])
def test_failed_records_are_counted_and_a_rerun_fetches_only_them(harvest, site, caplog, fault):
    places = add_indexed_crawl(site, CRAWL, small_web())
    site.fail("*00003.warc.gz", *[fault] * 100)
    read = harvest().inputs["harvest"]
    assert (read.pages, read.dropped) == (57, {"fetch_failed": 3}) and "a rerun tries again" in caplog.text
    site.heal()
    site.requests.clear()
    read = harvest().inputs["harvest"]
    assert (read.pages, read.dropped, len(fetched(site, places))) == (60, {}, 3)


def test_records_that_always_fail_are_not_taken_for_a_lasting_refusal(harvest, site):
    add_indexed_crawl(site, CRAWL, small_web())
    site.fail("*0000[34].warc.gz", *[503] * 1000)
    for _ in range(2):  # The second run asks for nothing else.
        read = harvest().inputs["harvest"]
        assert (read.pages, read.dropped) == (54, {"fetch_failed": 6})
    site.fail("*.warc.gz", *[503] * 1000)
    with pytest.raises(StorageError, match="in a row have failed"):
        harvest(https_connections=1)  # Requests that fail together count as one.


def test_a_server_that_cuts_every_answer_is_refusing(harvest, site):
    add_indexed_crawl(site, CRAWL, small_web())
    site.fail("*.warc.gz", *["cut"] * 1000)
    with pytest.raises(StorageError, match="in a row have failed"):
        harvest(https_connections=1)
    assert len(site.asked("*.warc.gz")) == 10


def test_a_killed_harvest_gives_the_same_corpus_and_repeats_at_most_a_batch(harvest, site, out, lid176):
    places = add_indexed_crawl(site, CRAWL, small_web() + pages("lec1.example", "br", 25, "cym", "misread"))
    site.add_dump("brwiki", dump("br", range(300)))
    settings = {"harvest_batch": 8, "max_pages": 75, "wikipedia": True, "lid_model": str(lid176)}
    settings |= harvest.keywords | {"out": str(out), "known_sets": False, "requests_per_second": 200}
    with subprocess.Popen([sys.executable, "-c", WITHOUT_SPARK, repr(settings)]) as process:
        while len(site.asked("*.warc.gz")) < 35 and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    assert process.returncode == -9
    harvest(**settings)
    twice = sum(count > 1 for count in Counter(fetched(site, places)).values())
    print(f"{twice} records were fetched twice, with batches of 8")
    assert twice <= 8 and len(set(fetched(site, places))) == 75
    harvest(**settings | {"out": out.with_name("unbroken")})
    assert corpus(out) == corpus(out.with_name("unbroken"))


def test_a_bucket_serves_as_the_web_does(harvest, site, s3, out):
    add_indexed_crawl(site, CRAWL, small_web()[:20], files=1, groups=1)
    site.files = {path: bytes(data) for path, data in site.files.items()}
    stats = harvest(crawl_url=s3.mirror_crawls(site), s3_endpoint=s3.url)
    assert stats.inputs["harvest"].pages == 20 and not site.asked("cc/*")


def test_a_broken_index_and_a_server_without_ranges_are_named(harvest, site):
    add_indexed_crawl(site, CRAWL, small_web(), files=1)
    site.ranges = False
    with pytest.raises(StorageError, match="ignores ranges"):
        harvest()
    site.ranges, path = True, next(path for path in site.files if "subset=warc" in path)
    site.files[path] = site.files[path][:-100]
    with pytest.raises(InputError, match=r"part-00001.*not a whole file of the URL index"):
        harvest()

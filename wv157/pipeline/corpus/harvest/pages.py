"""The fetched pages. They are committed in batches, each named by its checksum."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import xxhash

from wv157.errors import InputError
from wv157.output import layout
from wv157.pipeline.context import Run
from wv157.pipeline.corpus.harvest.request import HarvestRequest
from wv157.sources.harvest.addresses import address_of, leaving_out
from wv157.sources.harvest.batches import Fetched, batch_contents, batch_file, batch_pages, fetch_page
from wv157.sources.harvest.frontier import Candidate
from wv157.sources.unit import Unit
from wv157.storage import join

RETRIES = 2
"""Of one record. Common Crawl asks that small ranges are not retried many times, and a rerun tries again."""

log = logging.getLogger(__name__)


class PageStore:
    def __init__(self, run: Run, request: HarvestRequest) -> None:
        self._run, self._request = run, request
        self.batch_of: dict[int, Unit] = {}
        """By address, for all the pages of the run's crawls that any run has fetched."""
        self.own: dict[Unit, int] = {}
        """The batches that were fetched for one of the run's languages, and their numbers of pages."""
        self.failed: dict[Candidate, str] = {}
        self.fetched = 0
        for crawl in request.files:
            for name in run.folder.list(layout.fetched_pages(crawl)):
                if name in request.checked_batches:
                    self._note(crawl, name)
                elif name == self._name(crawl, content := run.folder.read(name)):
                    self._note(crawl, name, content)
                elif name.endswith(".parquet"):
                    log.warning("%s was damaged, so its pages are fetched again", name)
                    run.folder.delete([name])

    def fetch(self, pages: Sequence[Candidate]) -> None:
        size = self._run.settings.sources.harvest_batch
        for crawl in self._request.files:
            own = [page for page in pages if page.crawl == crawl]
            for first in range(0, len(own), size):
                self._fetch_batch(crawl, own[first : first + size])

    def vouch_for(self, page: Candidate) -> None:
        """It has come, so its file can show that the service answers while other records fail."""
        self._request.storage.pace.vouch_for(join(self._run.settings.sources.crawl_url, page.filename))

    def as_one_file(self, pages: Iterable[Candidate]) -> list[Unit]:
        """Those of the pages that were fetched, whatever batches a kill has cut them into."""
        addresses = {page.address for page in pages} & self.batch_of.keys()
        found = [
            Fetched(page.url, page.body, [])
            for batch in {self.batch_of[address] for address in addresses}
            for page in batch_pages(batch, self._run.storage, Counter())
            if address_of(page.url) in addresses
        ]
        self._run.folder.write_if_changed(layout.FIRST_PAGES, batch_file(sorted(found), ()))
        return [replace(self._request.stand_ins[0], url=self._run.folder.url(layout.FIRST_PAGES))]

    def _fetch_batch(self, crawl: str, pages: Sequence[Candidate]) -> None:
        run, storage = self._run, self._request.storage.with_retries(RETRIES)
        found: list[Fetched] = []

        def fetch(page: Candidate) -> None:
            try:
                found.append(fetch_page(page, run.settings.sources, storage))
                self.vouch_for(page)
            except InputError as error:
                self.failed[page] = str(error)

        def show(done: int) -> None:
            run.progress("Fetching pages", self.fetched + done, None, "pages")

        try:
            storage.pace.side_by_side(fetch, pages, run.settings.sources.https_connections, show)
        finally:  # Whatever stops the run, it keeps what has come.
            if found:
                content = batch_file(sorted(found, key=lambda page: page.url), run.settings.lang)
                run.folder.write(name := self._name(crawl, content), content)
                self._note(crawl, name, content)
                self.fetched += len(found)

    def _note(self, crawl: str, name: str, new_content: bytes | None = None) -> None:
        if new_content:
            urls, codes = batch_contents(new_content)
            self._request.checked_batches[name] = [*map(address_of, urls)], codes
        addresses, codes = self._request.checked_batches[name]
        batch = Unit("harvest", self._run.folder.url(name), crawl, None, name)
        batch = leaving_out(batch, self._request.left_out)
        for address in addresses:
            self.batch_of.setdefault(address, batch)
        if any(map(self._run.settings.wants, codes)):
            self.own[batch] = len(addresses)

    @staticmethod
    def _name(crawl: str, content: bytes) -> str:
        return f"{layout.fetched_pages(crawl)}/{xxhash.xxh3_128_hexdigest(content)}.parquet"

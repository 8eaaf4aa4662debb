"""HPLT's excerpts of web pages, as a WET file, and what a run keeps of them."""

import json
import lzma
import os
import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from unittest.mock import patch

import pyarrow.parquet as pq

import wv157
from tests.support.no_spark import NoSpark
from tests.support.real_data import lid176_path
from wv157 import languages

DATA = Path(os.environ["WV157_DATA"])
FOLDER = Path("build/bench/clean").absolute()
LID = {"lid_model": str(lid176_path()), "trusted": str(DATA / "lid/flores200-dev.tar.xz")}
"""Local files in place of the two that a run downloads."""
LONG_BYTES = 100


@dataclass(frozen=True)
class WebPage:
    url: str
    text: str
    language: str
    audited: bool
    """By HPLT's volunteers. The other pages have only a machine's language label."""
    unnatural: bool
    lang_correct: bool
    fitted: bool
    """Whether its language is one of those that the filters were fitted and tuned on: every other one."""

    @property
    def good(self):
        return self.audited and self.lang_correct and not self.unnatural

    @property
    def long_lines(self):
        """The characters of each, by its number."""
        lines = (line.strip() for line in self.text.encode().splitlines())
        return {number: len(line.decode()) for number, line in enumerate(lines, 1) if len(line) > LONG_BYTES}


@cache
def web_pages():
    pages, fitted = [], {}
    for name in ("audited", "sample"):
        with lzma.open(DATA / f"web/hplt2.{name}.jsonl.xz") as file:
            rows = [json.loads(line) for line in file]
        new = sorted({row["lang"] for row in rows} - fitted.keys())
        fitted |= {tag: number % 2 == 1 for number, tag in enumerate(new)}
        for row in rows:
            # The excerpts come without addresses, so each gets a host of its own.
            url, code = f"https://site{len(pages)}.example/", languages.from_iso(row["lang"])
            labels = bool(row.get("unnatural")), bool(row.get("lang_correct", True))
            pages.append(WebPage(url, row["text"], code, name == "audited", *labels, fitted[row["lang"]]))
    return pages


def write_wet(path, pages):
    """`pages` are pairs of an address and a text."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        for url, text in pages:
            body = text.encode()
            head = (
                f"WARC/1.0\r\nWARC-Type: conversion\r\nWARC-Target-URI: {url}\r\nContent-Length: {len(body)}"
            )
            file.write(head.encode() + b"\r\n\r\n" + body + b"\r\n\r\n")
    return str(path)


def fresh_run(**settings):
    """The pipeline's own steps, in this process. Returns the output folder."""
    shutil.rmtree(out := FOLDER / "out", ignore_errors=True)
    with patch("wv157.pipeline.Cluster", NoSpark):
        wv157.run(out=out, **{"until": "corpus"} | LID | settings)
    return out


def kept_lines(**settings):
    """The language under which a run keeps each line, by its page's address and its number."""
    wet = write_wet(FOLDER / "web.wet", [(page.url, page.text) for page in web_pages()])
    corpus = pq.read_table(fresh_run(wet=wet, **settings) / "corpus", columns=["url", "line", "lang"])
    return {(row["url"], row["line"]): row["lang"] for row in corpus.to_pylist()}

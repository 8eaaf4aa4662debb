"""Near-copies and formulas, planted in real paragraphs: how many go, and how many of the paragraphs do."""

import lzma
import random
import re
import unicodedata
from collections import Counter
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.clean.pages import DATA, fresh_run
from benchmarks.train.__main__ import header, row
from wv157.corpus.extraction import hash_lines
from wv157.corpus.near.rule import near_duplicates
from wv157.corpus.parts import SOURCES

FITTED = {"en": "en.wikipedia.1", "ar": "ar.wikipedia", "ko": "ko.wikipedia"}
HELD_OUT = {"es": "es.wikipedia", "pl": "pl.eltec", "zh": "zh.wikipedia", "ig": "ig.wikipedia"}
LONG_BYTES = 100
COPIES = 300
FORMULAS, LINES_OF_A_FORMULA = 10, 500
SENTENCE_END = re.compile(r"(?<=[.!?؟] )|(?<=[。！？])")
WORD = re.compile(r"[\u4e00-\u9fff]{1,2}\W*|[^\s\u4e00-\u9fff]+\s*")


def paragraphs(name):
    """The distinct ones that are as long as a crawl's kept lines."""
    with lzma.open(DATA / f"text/{name}.txt.xz", "rt") as file:
        return [line for line in dict.fromkeys(map(str.strip, file)) if len(line.encode()) > LONG_BYTES]


def sentences(line):
    return [sentence for sentence in SENTENCE_END.split(line) if sentence]


class Planter:
    """Each kind of copy gives a changed paragraph, or the same one if it does not apply."""

    def __init__(self, lines):
        self.lines, self.chance = lines, random.Random(0)
        sample = self.chance.sample(lines, min(len(lines), 5000))
        self.sentences = [sentence for line in sample for sentence in sentences(line)]
        self.words = [word for line in sample for word in WORD.findall(line)]
        self.names = [word for word, count in Counter(self.words).items() if count == 1]
        self.kinds = {
            "other case": lambda line: self.chance.choice([str.upper, str.lower, str.title])(line),
            "other Unicode form": lambda line: unicodedata.normalize("NFKD", line),
            "other spacing": lambda line: re.sub(r"([,.，。،]) ?", " \\1\u00a0", line),
            "other digits": lambda line: re.sub(r"\d+", lambda _: self.number(), line),
            "footnote marks": self.footnotes,
            "one word changed": lambda line: self.changed(line, 1),
            "two words changed": lambda line: self.changed(line, 2),
            "a prefix of 2 to 6 words": self.prefixed,
            "a sentence added": lambda line: f"{line} {self.chance.choice(self.sentences)}".strip(),
            "a sentence cut": self.cut,
        }

    def number(self):
        return str(self.chance.randrange(10 ** self.chance.randint(1, 5)))

    def footnotes(self, line):
        marks = ["[1]", "[12]", "[3][4]", "[a]", "[note 2]", "[citation needed]", "²", "*", "(7)"]
        return "".join(f"{part.rstrip()}{self.chance.choice(marks)} " for part in sentences(line)).strip()

    def changed(self, line, count):
        words = WORD.findall(line)
        for at in self.chance.sample(range(len(words)), min(count, len(words))):
            words[at] = self.chance.choice(self.words)
        return "".join(words)

    def prefixed(self, line):
        return "".join(self.chance.choices(self.words, k=self.chance.randint(2, 6))).strip() + ": " + line

    def cut(self, line):
        parts = sentences(line)
        del parts[self.chance.randrange(len(parts))]
        return rest if len((rest := "".join(parts).strip()).encode()) > LONG_BYTES else line

    def copies(self, kind):
        pairs = ((line, self.kinds[kind](line)) for line in self.chance.sample(self.lines, 10 * COPIES))
        return [copy for line, copy in pairs if copy != line][:COPIES]

    def formulas(self, names):
        """A real sentence of 12 to 30 words, in which a bot fills in so many names and two numbers."""
        frames = [words for words in map(WORD.findall, self.sentences) if 12 <= len(words) <= 30]
        for words in self.chance.sample(frames, FORMULAS):
            slots = self.chance.sample(range(len(words)), names + 2)
            for _ in range(LINES_OF_A_FORMULA):
                for at in slots[:names]:
                    words[at] = "".join(self.chance.choices(self.names, k=self.chance.randint(1, 2)))
                for at in slots[names:]:
                    words[at] = f"{self.number()} "
                yield "".join(words).strip()

    def planted(self):
        formulas = {f"formula, names filled in: {names}": [*self.formulas(names)] for names in (1, 2, 4)}
        return {kind: self.copies(kind) for kind in self.kinds} | formulas


def dropped(code, wikipedia, crawled=()):
    """The lines that go as near-duplicates."""
    lines = [*dict.fromkeys([*wikipedia, *crawled])]
    sources = np.where(np.arange(len(lines)) < len(wikipedia), *map(SOURCES.index, ("wikipedia", "wet")))
    columns = {
        "text": pa.array(lines, pa.large_string()),
        "hash_low": hash_lines(line.encode() for line in lines)[1],
        "source": sources,
        "own": np.zeros(len(lines), bool),
    }
    return {lines[at] for at in np.flatnonzero(near_duplicates(pa.table(columns), code))}


def word_pairs(line):
    """Digits count as one word."""
    words = re.findall(r"[\u4e00-\u9fff]|[^\W\u4e00-\u9fff]+", re.sub(r"\d+", "0", line.casefold()))
    return {*pairwise(words)}


def without_twin(lost, lines):
    """A check that shares nothing with the method: those of which no other line has half the word pairs."""
    pairs = {line: word_pairs(line) for line in lost}
    holders = {pair: [] for own in pairs.values() for pair in own}
    for number, line in enumerate(lines):
        for pair in word_pairs(line) & holders.keys():
            holders[pair].append(number)
    holders = {pair: np.array(numbers) for pair, numbers in holders.items()}

    def has_twin(own):
        return (
            own and (2 * np.bincount(np.concatenate([holders[pair] for pair in own])) >= len(own)).sum() > 1
        )

    return [line for line, own in pairs.items() if not has_twin(own)]


def figures(code, lines, planted):
    gone = dropped(code, lines, [line for own in planted.values() for line in own])
    shares = {kind: np.mean([line in gone for line in own]) for kind, own in planted.items() if own}
    lost = gone.intersection(lines)
    return shares | {
        "**mean of the kinds**": np.mean([*shares.values()]),
        "**unplanted paragraphs**": len(lost) / len(lines),
        "**unplanted, and with no twin**": len(without_twin(lost, lines)) / len(lines),
    }


def latgalian():
    header(
        "Latgalian Wikipedia", "near_duplicates", "lines kept", "of them, with its commonest run of 3 words"
    )
    dump, phrase = str(DATA / "wiki/ltgwiki-pages-articles.xml.xz"), None
    for setting in (False, True):
        out = fresh_run(wiki_dump=dump, near_duplicates=setting)
        lines = pq.read_table(out / "corpus")["text"].to_pylist()
        runs = Counter(
            run
            for words in map(str.split, lines)
            for run in {*zip(*(words[n:] for n in range(3)), strict=False)}
        )
        phrase = phrase or max(sorted(runs), key=runs.get)
        row(setting, len(lines), f"{runs[phrase]} ({' '.join(phrase)})")


def main():
    columns = {}
    for code, name in (FITTED | HELD_OUT).items():
        lines = paragraphs(name)
        columns[f"{code} (fitted)" if code in FITTED else code] = figures(
            code, lines, Planter(lines).planted()
        )
    header("Lines that go as near-duplicates", "kind", *columns)
    for kind in max(columns.values(), key=len):
        row(kind, *(f"{100 * own[kind]:.3g}%" if kind in own else "" for own in columns.values()))
    latgalian()

"""Reads rules.toml, whose head explains the notation."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache, cached_property
from importlib.resources import files
from typing import Any, NamedTuple

import icu

from wv157 import languages

Bounds = tuple[int, ...]
"""A set of characters: the first code point of each range, and the one after its last."""


class Rewrite(NamedTuple):
    """As in native/tokens/rewrites.h."""

    before: list[Bounds]
    source: list[Bounds]
    after: list[Bounds]
    target: str


class SpellingRule:
    def __init__(self, name: str, row: Mapping[str, Any]) -> None:
        self.name, self.row = name, row
        self.identifies: bool = row.get("identifies", False)
        self.twins: list[str] = row.get("twins", "").split()
        self.twin_script: str = row.get("twin_script", "Cyrl")
        self._named, self._scripts, self._spared = (
            {*row.get(key, "").split()} for key in ("languages", "scripts", "except")
        )

    def applies_to(self, code: str) -> bool:
        if code in self._spared:
            return False
        if not self.row.keys() & {"languages", "scripts"}:
            return True
        known = languages.table().get(code)
        return code in self._named or bool(known and self._scripts.intersection(known.scripts))

    @cached_property
    def text_rewrites(self) -> list[Rewrite]:
        row = self.row
        pairs = [_unescaped(pair).split(">") for pair in row.get("letters", "").split()]
        pairs += [[char, _compatible(char)] for char in icu.UnicodeSet(row.get("compatibility", "[]"))]
        doubled = [[char * 2, char] for char in icu.UnicodeSet(row.get("never_doubled", "[]"))]
        return [*map(_parsed, row.get("text", ())), *(_plain(*pair) for pair in pairs + doubled)]

    @cached_property
    def word_rewrites(self) -> list[Rewrite]:
        return [*map(_parsed, self.row.get("words", ()))]


@cache
def rules() -> tuple[SpellingRule, ...]:
    return tuple(SpellingRule(name, row) for name, row in _file()["rules"].items())


def rules_of(language: str) -> tuple[SpellingRule, ...]:
    return tuple(rule for rule in rules() if rule.applies_to(language))


@cache
def bounds(pattern: str) -> Bounds:
    named = re.sub(r"<(\w+)>", lambda name: _file()["sets"][name[1]], pattern)
    return tuple(end for first, last in icu.UnicodeSet(named).ranges() for end in (ord(first), ord(last) + 1))


@cache
def _file() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("rules.toml").read_text("utf-8"))


def _compatible(char: str) -> str:
    """The isolated form of an Arabic mark decomposes with a space to stand on."""
    return icu.Normalizer2.getNFKCInstance().normalize(char).lstrip(" ")


def _plain(source: str, target: str) -> Rewrite:
    return Rewrite([], _literal(source), [], target)


def _parsed(rewrite: str) -> Rewrite:
    pattern, _, target = rewrite.rpartition(" >")
    before, source, after = re.split("[{}]", pattern) if "{" in pattern else ("", pattern, "")
    target = re.sub(r"\$(\d)", lambda number: chr(int(number[1])), _unescaped(target.strip()))
    return Rewrite(_sets(before), _sets(source), _sets(after), target)


def _sets(items: str) -> list[Bounds]:
    found = []
    for item in items.split():
        found += [bounds(item)] if item[0] in "[<" else _literal(_unescaped(item))
    return found


def _literal(text: str) -> list[Bounds]:
    return [(ord(char), ord(char) + 1) for char in text]


def _unescaped(text: str) -> str:
    return re.sub(r"\\u(\w{4})", lambda escape: chr(int(escape[1], 16)), text)

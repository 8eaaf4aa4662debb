"""A model's card: its sources, settings, scores and licences, in Markdown."""

import re
from collections.abc import Iterable, Iterator, Sequence

from wv157 import languages
from wv157.config.tokens import TokenSettings
from wv157.report import wording
from wv157.stats import LanguageStats, RunStats, Vectors

_CRAWL_TERMS = (
    "Crawled pages remain their owners'. Common Crawl's files come under its "
    "[terms of use](https://commoncrawl.org/terms-of-use)."
)
_LICENCES = {
    "wikipedia": "Wikipedia's text is by its contributors, under CC BY-SA 4.0 and the GFDL "
    "([terms](https://dumps.wikimedia.org/legal.html)).",
    "text": "The text files keep their own licences, which the run does not know.",
    "wet": _CRAWL_TERMS,
    "warc": _CRAWL_TERMS,
}
_SHOWN_ORIGINS = 10
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")
# A card is made to be published, so the folders and buckets in it are cut down to their file names.
_FOLDERS = re.compile(
    r"(?<![^\s(='\"])(?:(?:s3a?|gs|file|https?)://|~?/(?=\S))"
    r"(?:(?!: |, (?:[a-z0-9]+:)?/).)*/"  # A path ends before a note's cause, or the next path of a list.
)
_DUMP = re.compile(r"([a-z_]+wiki)\b")


def render_card(stats: RunStats, language: str) -> str:
    """The card of a language that has vectors."""
    found = stats.languages[language]
    assert found.vectors is not None
    blocks = [
        *_summary(stats, found.vectors, language),
        *_sources(stats, found, language),
        *_scores(found),
        *_settings(stats, found.vectors),
        *_licences(stats, found),
        "## Limits",
        "The vectors reflect their text, with its biases, errors and names. Languages were told apart "
        "automatically, so some of that text may be in other languages.",
    ]
    return "\n\n".join(blocks) + "\n"


def _summary(stats: RunStats, vectors: Vectors, code: str) -> Iterator[str]:
    yield f"# {_text(wording.language_name(code))} word vectors ({_text(code)})"
    dimensions = f" in {_text(vectors.settings['dim'])} dimensions" if "dim" in vectors.settings else ""
    yield (
        f"{vectors.vocabulary:,} words{dimensions}, trained on {vectors.tokens:,} tokens by wv157 "
        f"{_text(stats.version)}. `{code}.bin` opens in fastText and gensim; `{code}.vec.gz` has the words' "
        f"vectors as text. Split new text into the same tokens with `{_tokenize_command(stats, code)}`."
    )


def _tokenize_command(stats: RunStats, code: str) -> str:
    command = f"wv157 tokenize --lang {code}"
    used = TokenSettings.checked(stats.settings.get("tokens", {}))
    for name, value in used.model_dump(exclude_defaults=True).items():
        command += f" --{name.replace('_', '-')}" + ("" if value is True else f" {value}")
    return command


def _sources(stats: RunStats, found: LanguageStats, code: str) -> Iterator[str]:
    yield "## Sources"
    rows = [
        (wording.source_name(source), *map(wording.whole, (f.lines_in, f.kept, f.tokens, f.vocabulary)))
        for source, f in found.sources.items()
    ]
    yield _table(("source", "lines read", "lines kept", "tokens", "words seen 5 times"), rows)
    facts = []
    for source in _contributing(found):
        if inputs := stats.inputs.get(source):
            origins = _origins(inputs.origins, source, code)
            missed = f"Files not read in full: {len(inputs.failed):,}." if inputs.failed else ""
            facts += [f"{wording.source_name(source)}: {origins}. {missed}"] if origins else []
    if found.domains:
        facts.append(f"Top domains: {', '.join(host for host, _ in found.domains[:5])}.")
    if found.rule:
        facts.append(f"Language filter: {found.rule}")
    if facts:
        yield _bullets(map(_text, facts))


def _origins(origins: Sequence[str], source: str, code: str) -> str:
    names = list(dict.fromkeys(origin.rstrip("/").rpartition("/")[2] for origin in origins))
    if source == "wikipedia":  # A run lists the dumps of all its languages.
        wiki = languages.get(code).wiki
        names = [name for name in names if (match := _DUMP.match(name)) is None or match[1] == wiki]
    more = f" and {len(names) - _SHOWN_ORIGINS:,} more" if len(names) > _SHOWN_ORIGINS else ""
    return ", ".join(names[:_SHOWN_ORIGINS]) + more


def _scores(found: LanguageStats) -> Iterator[str]:
    assert found.vectors is not None
    yield "## Scores"
    measures = {"accuracy": "analogy accuracy", "spearman": "Spearman's ρ"}
    rows = [
        (score.name, measures[score.metric], wording.score_value(score), wording.percent(score.coverage))
        for score in found.vectors.scores
    ]
    if rows:
        yield _table(("set", "measure", "score", "coverage"), rows)
        yield "A score counts only the questions whose words the model knows; coverage is their share."
    else:
        yield "This model has not been scored."
    if found.notes:
        yield _bullets(f"Note: {_text(note)}" for note in found.notes)


def _settings(stats: RunStats, vectors: Vectors) -> Iterator[str]:
    yield "## Settings"
    sections = {name: stats.settings.get(name) for name in ("preset", "lid", "corpus", "tokens")}
    settings = wording.flat_settings({"train": vectors.settings, **sections})
    yield _table(("setting", "value"), settings.items())


def _licences(stats: RunStats, found: LanguageStats) -> Iterator[str]:
    yield "## Licences"
    terms = [_LICENCES[source] for source in _contributing(found) if source in _LICENCES]
    identifier = stats.settings.get("lid", {}).get("lid_model") or "lid.176"
    if "lid.176" in identifier:
        terms.append("fastText's language identifier, lid.176, is under CC BY-SA 3.0.")
    else:
        terms.append(f"The language identifier, {_text(identifier)}, keeps its own licence.")
    yield _bullets(dict.fromkeys(terms))
    yield (
        "wv157 puts no licence on the vectors: whoever publishes them chooses one that these terms allow. "
        "fastText published its own vectors, from Wikipedia and Common Crawl, under CC BY-SA 3.0."
    )


def _contributing(found: LanguageStats) -> list[str]:
    return [source for source, funnel in found.sources.items() if funnel.kept]


def _text(value: object) -> str:
    """`value` as text that Markdown will not read as markup."""
    return _MARKDOWN.sub(r"\\\g<0>", wording.printable(_FOLDERS.sub("", str(value)))).strip()


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *([_text(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)

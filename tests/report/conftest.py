import random

import pytest

from wv157 import languages
from wv157.stats import (
    FailedFile,
    Funnel,
    InputFunnel,
    InputStats,
    LanguageStats,
    RunStats,
    Sample,
    Score,
    Shares,
    Vectors,
)

LINES = {
    "ar": "BBC قالت إن المطر سيهطل غدا على الساحل.",
    "br": "Glav a raio warc'hoazh war an aod.",
    "zh": "明天沿海地区会下雨。",
}


def language_stats(code, lines):
    text = LINES.get(code, LINES["br"])
    words = text.split()
    dropped = {"duplicate": lines // 4, "low_score": lines // 10, "too_short": lines // 5}
    kept = lines - sum(dropped.values())
    vectors = Vectors(
        tokens=kept * 30,
        vocabulary=kept // 2,
        seconds=12,
        settings={"model": "positional", "dim": 300},
        loss=[(0.25, 3.0), (0.5, 2.5), (1, 2.0)],
        scores=[Score(name="questions.txt", value=0.535, coverage=0.75)],
        neighbors={words[-1]: [(word, 0.5) for word in words]},
    )
    return LanguageStats(
        sources={
            "wet": Funnel(lines_in=lines, kept=kept, dropped=dropped, tokens=kept * 30, vocabulary=kept // 2),
            "wikipedia": Funnel(lines_in=9, kept=9, tokens=90, vocabulary=3),
        },
        inputs=[
            InputFunnel(name="CC-MAIN-2025-33", source="wet", origin="", kept=kept, failed_files=1),
            InputFunnel(name=f"{code}wiki-20260101", source="wikipedia", origin="", kept=9),
        ],
        settings={"lid": {"lid_model": None, "min_score": 0.8}},
        rule="score at least 0.8",
        domains=[("news.example", kept)],
        samples=[
            Sample(text=text, url="http://127.0.0.1:9/a"),
            Sample(text="…", url="a.txt", reason="too_short"),
        ],
        vectors=vectors if lines >= 1000 else None,
    )


def run_stats(sizes):
    return RunStats(
        version="0.1.0",
        settings={"lid": {"lid_model": None, "min_score": 0.8}},
        inputs={
            "wikipedia": InputStats(files=2, origins=["arwiki-20260101", "brwiki-20260101"]),
            "wet": InputStats(
                origins=["CC-MAIN-2025-33"], failed=[FailedFile(url="a.wet", cause="cut short")]
            ),
        },
        languages={code: language_stats(code, lines) for code, lines in sizes.items()},
        seconds={"corpus": 90.0},
    )


@pytest.fixture
def three():
    return run_stats({"ar": 20_000, "br": 1000, "zh": 100})


@pytest.fixture
def all_157():
    sizes = random.Random(0)
    codes = [code for code, language in languages.table().items() if language.published and code != "en"]
    return run_stats({code: int(10 ** sizes.uniform(1, 10)) for code in codes})


@pytest.fixture
def filled_with(three):
    """`filled_with(text)`: a run with that text wherever a page, a file name or a user can put it."""

    def fill(text):
        breton = three.languages["br"]
        breton.rule, breton.notes, breton.domains = text, [text], [(text, 1)]
        breton.shares = Shares(sites=[(text, 0.5)], scripture=0.1)
        breton.replaced, breton.capped_sites = {text: 1}, {text: 0.5}
        breton.samples = [
            Sample(text=text, url=text),
            Sample(text=text, url="http://127.0.0.1:9/" + text, reason=text),
            Sample(text=text, url="javascript:alert(1)"),
        ]
        breton.sources["wet"].dropped[text] = breton.tokenizer_dropped[text] = 1
        breton.vectors.neighbors = {text: [(text, 0.5)]}
        breton.vectors.settings[text] = three.settings["lid"]["lid_model"] = text
        breton.vectors.notes, breton.inputs[0].name = [text], text
        score = Score(name=text, value=0.5, coverage=1)
        breton.vectors.scores = [score.model_copy(update={"sections": [score]})]
        three.inputs["wet"] = InputStats(origins=[text], failed=[FailedFile(url=text, cause=text)])
        return three

    return fill

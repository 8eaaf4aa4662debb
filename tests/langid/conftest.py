import os
import re
from pathlib import Path

import numpy as np
import pytest
from gensim.test.utils import datapath

from tests.langid.flores import KNOWN, SMALL, WEB
from tests.support.fixtures import s3, site, storage  # noqa: F401
from tests.support.icu_text import icu_lines
from tests.support.real_data import read_flores
from wv157.config.lid import LidSettings
from wv157.langid.calibrate import calibrate
from wv157.langid.characters import to_arrow
from wv157.langid.line_filter import LineFilter
from wv157.langid.trusted_text import fold_dialects
from wv157.languages import from_iso

LINES = 900
TRUSTED_LINES = 700
CALIBRATED = ("am", "ast", "da", "es", "ha", "hr", "ja", "no", "th", "zh")
OTHERS = ["as", "bn", "bs", "cs", "cy", "de", "fi", "fr", "gl", "pt", "ru", "sq", "sw", "ti", "tr", "vi"]


@pytest.fixture(scope="session")
def flores_dev(data):
    return {from_iso(tag): lines for tag, lines in read_flores(data, "dev").items() if tag != "zho_Hant"}


@pytest.fixture(
    scope="session", params=["shipped", "flores"] if os.environ.get("WV157_DATA") else ["shipped"]
)
def texts(request):
    """Each language's lines. Tests run on text that ICU and gensim ship, and on FLORES if it is at hand."""
    if request.param == "flores":
        return request.getfixturevalue("flores_dev")
    news = Path(datapath("lee_background.cor")).read_text("utf-8")
    english = [sentence for sentence in re.split(r"(?<=\.) +|\n", news) if len(sentence) > 100]
    return {code: icu_lines(code, LINES) for code in (*CALIBRATED, *OTHERS)} | {"en": english[:LINES]}


@pytest.fixture(scope="session")
def trusted(texts):
    return {code: lines[:TRUSTED_LINES] for code, lines in texts.items()}


@pytest.fixture(scope="session")
def unseen(texts):
    """Long lines that are not among the trusted ones."""
    return {
        code: [line.strip() for line in lines[TRUSTED_LINES:] if len(line.strip().encode()) > 100]
        for code, lines in texts.items()
    }


@pytest.fixture(scope="session")
def profile(lid176, trusted):
    return calibrate(lid176, {code: trusted[code] for code in CALIBRATED}, LidSettings())


@pytest.fixture(scope="session")
def fates(lid176):
    """Each line's language if it is kept, else `drop:` and the reason. Lines are pages of their own."""

    def judge(lines, profile=None, pages=None, language=None, preset=None, model=lid176, **settings):
        line_filter = LineFilter(model, LidSettings.checked(settings, preset), profile)
        pages = np.arange(len(lines)) if pages is None else np.array(pages)
        found = line_filter.judge(to_arrow(lines), pages, language)
        return [
            f"drop:{found.reasons[reason]}" if reason else found.languages[number]
            for number, reason in zip(found.language, found.reason, strict=True)
        ]

    return judge


@pytest.fixture(scope="session")
def share(fates):
    return lambda fate, lines, *args, **options: fates(lines, *args, **options).count(fate) / len(lines)


@pytest.fixture(scope="session")
def web_text(flores_dev):
    return {code: flores_dev[code][:KNOWN] for code in (*WEB, *SMALL)}


@pytest.fixture(scope="session")
def web_profile(lid176, web_text):
    return calibrate(lid176, {}, LidSettings(), base=fold_dialects(web_text, ()))

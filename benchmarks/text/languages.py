"""How well the sample's language check finds foreign paragraphs, on wikis made up from FLORES-200."""

import os
import random
from collections import Counter

from tests.support.real_data import read_flores
from wv157.sources.wiki_sample.foreign import LanguageCheck
from wv157.sources.wiki_sample.words import Paragraph, read_paragraph

MAJOR = {"Latn": ["eng", "fra", "spa"], "Cyrl": ["rus"], "Arab": ["arb"]}
FOREIGN_PARAGRAPHS = 20


def flores(split: str) -> dict[str, list[Paragraph]]:
    """Paragraphs of two sentences, for each language in a script that a major language shares."""
    return {
        tag: [read_paragraph(" ".join(lines[i : i + 2])) for i in range(0, len(lines), 2)]
        for tag, lines in read_flores(os.environ["WV157_DATA"], split).items()
        if tag[-4:] in MAJOR
    }


def removed_shares(texts: dict[str, list[Paragraph]]) -> dict[str, float]:
    """A wiki is one language's text, plus paragraphs of a major language and of others in its script."""
    chance = random.Random(0)
    removed, total = Counter(), Counter()
    for tag, paragraphs in sorted(texts.items()):
        script = tag[-4:]
        majors = [f"{code}_{script}" for code in MAJOR[script]]
        if tag in majors:
            continue
        others = [other for other in sorted(texts) if other.endswith(script) and other != tag]
        # FLORES is parallel, so the foreign paragraphs come from a part that the wiki's own text lacks.
        held_out = range(2 * FOREIGN_PARAGRAPHS)
        major = chance.choice(majors)
        kinds = {
            "own": paragraphs[len(held_out) :],
            "major": [texts[major][i] for i in held_out[::2]],
            "other": [texts[chance.choice(others)][i] for i in held_out[1::2]],
        }
        check = LanguageCheck(tag, [script], [paragraph for kind in kinds.values() for paragraph in kind])
        for kind, members in kinds.items():
            removed[kind] += sum(check.why_foreign(paragraph) is not None for paragraph in members)
            total[kind] += len(members)
    return {kind: removed[kind] / total[kind] for kind in total}

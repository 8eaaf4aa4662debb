"""Word classes without a treebank: tell from a word's vector which function word stands beside it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from wv157.evaluate.scorecard.candidate import ModelUnderTest
from wv157.evaluate.scorecard.halves import NAME, words_of
from wv157.evaluate.scorecard.measures import classified, sample
from wv157.stats import Score

FUNCTION_WORDS = 10
"""The commonest tokens of the text, punctuation included."""
FEWEST_WORDS, MOST_WORDS = 300, 5000


def grammar(candidate: ModelUnderTest, paragraphs: Sequence[Sequence[str]]) -> Score | None:
    """`paragraphs` are lists of tokens that the model has not seen. None if they have too few words."""
    counts = Counter(token for tokens in paragraphs for token in tokens)
    common = {token for token, _ in counts.most_common(FUNCTION_WORDS)}
    sides = [_neighbors(paragraphs, common), _neighbors([tokens[::-1] for tokens in paragraphs], common)]
    if min(map(len, sides)) < FEWEST_WORDS:
        return None
    asked, tasks = [], []
    for side in sides:
        words, labels = zip(*sample(side, MOST_WORDS), strict=True)
        asked.append(words)
        tasks.append((candidate.units(words), labels))
    return classified(NAME, "grammar", tasks, candidate.coverage(asked))


def _neighbors(paragraphs: Sequence[Sequence[str]], common: set[str]) -> list[tuple[str, str]]:
    """Each other word, with the one of `common` that most often comes before it."""
    before: dict[str, Counter[str]] = defaultdict(Counter)
    for tokens in paragraphs:
        for first, second in pairwise(tokens):
            if first in common and second not in common:
                before[second][first] += 1
    return [(word, before[word].most_common(1)[0][0]) for word in words_of([*before])]

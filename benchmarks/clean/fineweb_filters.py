"""FineWeb-2's three quality filters, from datatrove. Reads pages as JSON, and prints those that it keeps.

FineWeb-2's thresholds for each language are not in the package, so these are datatrove's own, but for
what is noted below. Words are ICU's, where FineWeb-2 has a tokeniser for each language.
"""

import json
import sys
from collections import Counter, defaultdict

import icu
from datatrove.data import Document
from datatrove.pipeline.filters import FineWebQualityFilter, GopherQualityFilter, GopherRepetitionFilter
from datatrove.utils.word_tokenizers import WordTokenizer

STOP_WORDS = 20


class IcuWords(WordTokenizer):
    breaks = icu.BreakIterator.createWordInstance(icu.Locale.getRoot())
    sent_tokenize = span_tokenize = None

    def word_tokenize(self, text):
        text = icu.UnicodeString(text)
        self.breaks.setText(text)
        ends = [*self.breaks]
        return [
            word
            for start, end in zip([0, *ends], ends, strict=False)
            if (word := str(text[start:end]).strip())
        ]


def filters(texts):
    """For one language, whose commonest words are taken from its `texts`."""
    words = IcuWords()
    counts = Counter(word for text in texts for word in words.word_tokenize(text) if word[0].isalpha())
    return [
        GopherRepetitionFilter(language=words, dup_para_frac=0, dup_line_char_frac=0, dup_para_char_frac=0),
        # The excerpts' lines are joined and cut, so the rules on how a line starts and ends are off.
        FineWebQualityFilter(language=words, short_line_thr=999, char_duplicates_ratio=0.1, line_punct_thr=0),
        GopherQualityFilter(
            language=words,
            stop_words=[word for word, _ in counts.most_common(STOP_WORDS)],
            max_bullet_lines_ratio=None,
            max_ellipsis_lines_ratio=None,
            min_avg_word_length=None,  # English's limits would drop all Chinese.
            max_avg_word_length=None,
            max_non_alpha_words_ratio=0.713,  # FineWeb-2's value for Russian
        ),
    ]


if __name__ == "__main__":
    by_language = defaultdict(dict)
    for url, language, text in json.load(sys.stdin):
        by_language[language][url] = text
    for pages in by_language.values():
        steps = filters(pages.values())
        for url, text in pages.items():
            if all(step.filter(Document(text, url)) is True for step in steps):
                print(url)

"""Variants that hide a language from the identifier, but are the right spelling in another.

Respelling every line would make Arabic look Persian. So a line must first show other signs of the language,
and stays respelt only if the identifier then names one that has the rule.
"""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wv157.langid.characters import script_mask
from wv157.text.normalize.lines import changed_by, with_rows
from wv157.text.normalize.table import rules

_PERSIAN_RULES, _UZBEK_RULES = ("farsi-yeh", "keheh"), ("uzbek-apostrophes",)
_PERSIAN_WORDS = "است|را|از|در|که|این|برای|با|شد|شده|بود|کرد|دارد|می|های|یک"
# Persian's, Urdu's and Kurdish letters, and the non-joiner.
_LETTERS = "[پچژگےںٹڈڑہێڕڵ\u200c]"
_PERSIAN = f"{_LETTERS}| (?:{_PERSIAN_WORDS})[ .،]"
_ARABIC = "[ةأإ]| (?:ال|فی |علی )"
# Letters of Pashto, Sindhi, Uyghur and Jawi, in which Arabic yeh is no variant.
_NEIGHBOURS = "[ښږځڅټډړېۍڼګڪٿڏٽڻڌڀٻڄڃڇڊڍڳڱڙٺۇۈۋڭڠڬݢڽۏ]"
# But not English 's, or the ng' of East Africa.
_UZBEK = "(?:[oO]|[^nN][gG])['‘’`´ʼ](?:[a-rt-z]|s[a-z])"
# Variants seldom make the identifier this sure of a wrong language, so such lines get less of a search.
_SURELY_ARABIC, _SURELY_NOT_UZBEK = 0.9, 0.7

Identify = Callable[[pa.LargeStringArray], tuple[np.ndarray, np.ndarray]]


class SecondOpinion:
    def __init__(self, languages: Sequence[str]) -> None:
        named = {rule.name: rule for rule in rules()}
        self._persian, self._uzbek = (
            np.array([*map(named[names[0]].applies_to, languages)])
            for names in (_PERSIAN_RULES, _UZBEK_RULES)
        )
        self._arabic_script, self._latin_script = script_mask(["Arab"]), script_mask(["Latn"])

    def revise(
        self,
        lines: pa.LargeStringArray,
        script: np.ndarray,
        label: np.ndarray,
        score: np.ndarray,
        identify: Identify,
    ) -> pa.LargeStringArray:
        """Corrects `label` and `score`, and returns the lines as they were identified."""

        def retried(rows: np.ndarray, respelt: pa.Array, confirms: np.ndarray) -> pa.LargeStringArray:
            new_label, new_score = identify(respelt)
            taken = confirms[new_label]
            label[rows[taken]], score[rows[taken]] = new_label[taken], new_score[taken]
            return with_rows(lines, rows[taken], respelt.filter(taken))

        suspect = self._arabic_script[script]
        if len(sure := np.flatnonzero(suspect & ~self._persian[label] & (score >= _SURELY_ARABIC))):
            suspect[sure] = _matches(lines.take(sure), _LETTERS)
        rows = np.flatnonzero(suspect)
        changed, respelt = changed_by(_PERSIAN_RULES, lines.take(rows))
        if len(changed):
            signs, arabic = (pc.count_substring_regex(respelt, one).to_numpy() for one in (_PERSIAN, _ARABIC))
            likely = (signs > arabic) & ~_matches(respelt, _NEIGHBOURS)
            lines = retried(rows[changed[likely]], respelt.filter(likely), self._persian)

        rows = np.flatnonzero(self._latin_script[script] & (score < _SURELY_NOT_UZBEK))
        if len(rows) and len(rows := rows[_matches(lines.take(rows), _UZBEK)]):
            changed, respelt = changed_by(_UZBEK_RULES, lines.take(rows))
            lines = retried(rows[changed], respelt, self._uzbek)
        return lines


def _matches(lines: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(lines, pattern).to_numpy(zero_copy_only=False)

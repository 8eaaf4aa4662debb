"""Where the identifier is, and what its labels mean."""

import re
from collections.abc import Sequence
from pathlib import Path

from wv157 import languages
from wv157.config.lid import LidSettings
from wv157.errors import ConfigError
from wv157.languages import UNDETERMINED
from wv157.progress import Progress, silent
from wv157.storage import Storage, is_local

DEFAULT_URL = "https://dl.fbaipublicfiles.com/fasttext/supervised-models/lid.176.bin"
DEFAULT_SHA256 = "7e69ec5451bc261cc7844e49e4792a85d7f09c06789ec800fc4a44aec362764e"

_WITH_SCRIPT = re.compile(r"[a-z]{3}_[A-Z][a-z]{3}")
_NO_LANGUAGE = re.compile(r"(und|zxx|mul|mis)(_.*)?")


def locate_model(settings: LidSettings, storage: Storage, progress: Progress = silent) -> Path:
    """The identifier as a local file. A remote one is downloaded once into the cache."""
    if settings.lid_model is None:
        return storage.cached(DEFAULT_URL, DEFAULT_SHA256, progress)
    if is_local(settings.lid_model) and not storage.exists(settings.lid_model):
        raise ConfigError(f"{settings.lid_model}: no such identifier file")
    return storage.cached(settings.lid_model, None, progress)


def label_languages(labels: Sequence[str]) -> list[str]:
    """Our code for each label of one identifier.

    `als` is Alemannic among Wikipedia's codes and Tosk Albanian in ISO 639-3, so the other labels
    decide which kind of code it is.
    """
    bare = [label for label in labels if re.fullmatch("[a-z]{3}", label)]
    iso = all(len(label) > 2 for label in labels) and any(languages.resolve(label) != label for label in bare)
    return [_language(label, iso and label in bare) for label in labels]


def _language(label: str, iso: bool) -> str:
    if _NO_LANGUAGE.fullmatch(label):
        return UNDETERMINED
    try:
        return languages.from_iso(label) if iso or _WITH_SCRIPT.fullmatch(label) else languages.resolve(label)
    except ConfigError:
        raise ConfigError(f"the identifier's label {label!r} is not a language code") from None

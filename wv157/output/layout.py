"""The name of every file in an output folder. Names are relative to the folder, with `/` between parts."""

import re
from collections import defaultdict
from typing import Literal

from wv157.errors import ConfigError
from wv157.storage import Storage, join, redact

StepName = Literal["corpus", "tokens", "model"]

STATS = "stats.json"
REPORT = "report.html"

# The corpus's card is at the top, because Polars takes even a hidden file in corpus/ for Parquet.
CORPUS_CARD = "README.md"
SPARE_CORPUS_CARD = "corpus-card.md"
"""Where the card goes if README.md is the user's."""

# What users take away.
DROPPED = "dropped"
STEP_FOLDERS: dict[StepName, tuple[str, ...]] = {
    "corpus": ("corpus", DROPPED),
    "tokens": ("tokens", "counts"),
    "model": ("vectors",),
}
PRODUCT_FOLDERS = tuple(folder for folders in STEP_FOLDERS.values() for folder in folders)

# The records of what the folder holds.
MANIFESTS = "manifests"
FOLDER_RECORD = f"{MANIFESTS}/folder.json"
LANGUAGE_RECORDS = f"{MANIFESTS}/languages"
RECORD_COPIES = f"{MANIFESTS}/copies"
PROFILES = f"{MANIFESTS}/profiles"
PROFILE_FILE = "profile.json"
WORD_MAPS = f"{MANIFESTS}/word-maps"

# New files wait here until all of their step's are whole.
DRAFTS = "_drafts"
_PIECES = "pieces"
PROGRESS_NOTE = "progress.txt"

# What saves time in a rerun. Only these files may hold local paths.
WORK = "_work"
DUMPS = f"{WORK}/dumps"
CHECKPOINTS = f"{WORK}/training"
ENCODED = f"{WORK}/encoded"
LINE_COUNTS = f"{WORK}/counts.json"
FAILED_FILES = f"{WORK}/failed.txt"
WAIVER = f"{WORK}/waiver.json"
SUBMIT = f"{WORK}/submit"
HUB_COPIES = f"{WORK}/hub"
HARVEST = f"{WORK}/harvest"
FIRST_PAGES = f"{HARVEST}/first-pages.parquet"

OUR_FOLDERS = (*PRODUCT_FOLDERS, MANIFESTS, DRAFTS, WORK)

_CORPUS_SHARD = re.compile(r"(?:^|/)lang=([^/]+)/[^/._][^/]*\.parquet$")


def is_ours(name: str) -> bool:
    """Whether runs may write a file of this name."""
    top = name.partition("/")[0]
    return top in (*OUR_FOLDERS, STATS, REPORT) or top.startswith("_lock")


def corpus_shard(language: str, number: int) -> str:
    return f"corpus/lang={language}/part-{number:05}.parquet"


def corpus_pattern(language: str) -> str:
    return f"corpus/lang={language}/*.parquet"


def is_shard(name: str) -> bool:
    """Whether a step's file holds its text, as opposed to its dropped lines or its word counts."""
    return name.startswith(("corpus/", "tokens/"))


def dropped_lines(language: str, task: str) -> str:
    return f"{DROPPED}/lang={language}/part-{task}.parquet"


def token_shard(language: str, number: int) -> str:
    return f"tokens/lang={language}/part-{number:05}.txt.gz"


def tokens_of_shard(corpus_name: str) -> str:
    return "tokens" + corpus_name.removeprefix("corpus").removesuffix(".parquet") + ".txt.gz"


def word_counts(language: str, number: int) -> str:
    return f"counts/lang={language}/part-{number:05}.parquet"


def piece(language: str, name: str) -> str:
    """A file that lasts only while its stage is under way."""
    return f"{_PIECES}/lang={language}/{name}"


def is_piece(name: str) -> bool:
    return name.startswith(_PIECES + "/")


def language_of(name: str) -> str:
    """Of a file in a `lang=` folder."""
    return name.partition("/lang=")[2].partition("/")[0]


def model_prefix(language: str) -> str:
    """The trainer adds its endings to this."""
    return f"vectors/{language}"


def model(language: str) -> str:
    return model_prefix(language) + ".bin"


def text_vectors(language: str) -> str:
    return model_prefix(language) + ".vec.gz"


def positions(language: str) -> str:
    return model_prefix(language) + ".positions.npz"


def training_record(language: str) -> str:
    return model_prefix(language) + ".train.json"


def card(language: str) -> str:
    return model_prefix(language) + ".md"


def word_map(language: str) -> str:
    return f"{WORD_MAPS}/{language}.json"


def set_aside(name: str, checksum: str) -> str:
    """Where a changed `vectors/br.bin` goes before it is made again: `vectors/br.changed-1a2b3c4d.bin`."""
    stem, _, ending = name.rpartition(".")
    return f"{stem}.changed-{checksum[:8]}.{ending}"


def step_pattern(step: StepName, language: str) -> re.Pattern[str]:
    """Matches the names that a step gives to a language's files."""
    if step == "model":
        names = (model, text_vectors, positions, training_record)
        return re.compile("|".join(re.escape(name(language)) for name in names))
    folders = "|".join(STEP_FOLDERS[step])
    return re.compile(rf"({folders})/lang={re.escape(language)}/part-[\w-]+\.(parquet|txt\.gz)")


def language_record(language: str) -> str:
    return f"{LANGUAGE_RECORDS}/{language}.json"


def with_copy(record: str) -> tuple[str, str]:
    return record, RECORD_COPIES + record.removeprefix(MANIFESTS)


def profile(digest: str) -> str:
    return f"{PROFILES}/{digest}/{PROFILE_FILE}"


def draft_folder(step: StepName, tag: str) -> str:
    return f"{DRAFTS}/{step}-{tag}"


def lasting_draft(step: StepName) -> str:
    return f"{DRAFTS}/{step}"


def is_draft(name: str) -> bool:
    return bool(re.match(rf"{DRAFTS}/({'|'.join(STEP_FOLDERS)})-[0-9a-f]{{8}}/", name))


def remembered_path(digest: str) -> str:
    """Holds the path of an identifier or a verifier, for `wv157 explain`."""
    return f"{WORK}/paths/{digest}.txt"


def parts_folder(kind: str) -> str:
    return f"{WORK}/{kind}"


def index_listing(crawl: str) -> str:
    return f"{HARVEST}/{crawl}/index-files.json"


def index_survey(crawl: str, digest: str) -> str:
    return f"{HARVEST}/{crawl}/surveys/{digest}.json"


def selections(crawl: str) -> str:
    return f"{HARVEST}/{crawl}/selections"


def fetched_pages(crawl: str) -> str:
    return f"{HARVEST}/{crawl}/pages"


def unused_pages(digest: str) -> str:
    """A harvest's counts, for a rerun that looks less far."""
    return f"{HARVEST}/unused/{digest}.json"


def finished_harvest(digest: str) -> str:
    """Lets a run say beforehand that it has nothing to fetch."""
    return f"{HARVEST}/finished/{digest}.txt"


def checkpoint_folder(language: str) -> str:
    return f"{CHECKPOINTS}/{language}"


def held_out_checkpoint_folder(language: str) -> str:
    """For training without the held-out lines, whose checkpoints are of another text."""
    return f"{checkpoint_folder(language)}/held-out"


def shard_language(url: str) -> str | None:
    """The language of a corpus's shard; None for any other file."""
    found = _CORPUS_SHARD.search(url)
    return found[1] if found else None


def corpus_shards(out: str, storage: Storage) -> dict[str, list[str]]:
    """The urls of each language's corpus in the output folder `out`."""
    shards = defaultdict(list)
    for file in storage.list(join(out, "corpus")):
        if language := shard_language(file.url):
            shards[language].append(file.url)
    if not shards:
        raise ConfigError(f"{redact(out)}: no corpus here; name the --out folder of a run")
    return dict(shards)

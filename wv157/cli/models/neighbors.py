"""`wv157 neighbors`"""

import json

import click

from wv157 import languages
from wv157.cli.bars import progress_bars
from wv157.cli.options import with_storage
from wv157.cli.tables import visible
from wv157.errors import InputError
from wv157.storage import Storage


@click.command("neighbors")
@click.argument("model")
@click.argument("words", nargs=-1, required=True, metavar="WORD...")
@click.option(
    "-k", type=click.IntRange(1), default=10, show_default=True, metavar="N", help="Neighbours to show."
)
@click.option("--top", type=click.IntRange(1), metavar="N", help="Search only the N most frequent words.")
@click.option("--lang", metavar="CODE", help="The model's language, if its name is not like br.bin.")
@click.option("--json", "as_json", is_flag=True, help="Print the neighbours as JSON.")
@with_storage
def command(
    model: str,
    words: tuple[str, ...],
    k: int,
    top: int | None,
    lang: str | None,
    as_json: bool,
    storage: Storage,
) -> None:
    """Show the words nearest to each WORD, with their cosines.

    MODEL is any fastText .bin or .vec, plain or compressed. A .bin also knows words that it never saw,
    through their character n-grams. A word is found in any of its language's spelling variants.
    """
    from wv157.evaluate.vectors import load_vectors

    language = languages.resolve(lang) if lang else None
    with progress_bars() as progress:
        vectors = load_vectors(model, storage, top, progress)
    vectors.language = language or vectors.language
    found = {word: near for word in words if (near := vectors.neighbors(word, k)) or word in vectors}
    hint = "; with --lang, other spellings count" if vectors.language == languages.UNDETERMINED else ""
    if as_json:
        click.echo(json.dumps(found, ensure_ascii=False))
    else:
        for word, neighbors in found.items():
            click.echo(visible(word) + ("" if word in vectors else f"  (from its n-grams{hint})"))
            for other, cosine in neighbors:
                click.echo(f"{cosine:7.3f}  {visible(other)}")
    if missing := [word for word in words if word not in found]:
        raise InputError(f"{vectors.name} has no vector for {', '.join(map(repr, missing))}")

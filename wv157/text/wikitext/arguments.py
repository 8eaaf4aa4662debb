"""A template's arguments, as mwparserfromhell reads them."""

from mwparserfromhell.parser import CTokenizer, tokens
from mwparserfromhell.parser.tokenizer import Tokenizer

# Only links, pipes and equals signs shape the arguments. The tokenizer gets a copy with all else blanked,
# since it is slow on unclosed tags and takes NUL for the end of the text.
_BLANKED = bytes(byte if byte in b"[]|=" else ord("x") for byte in range(256))
# It is quadratic on unclosed links too, and no inline template has this many.
_MOST_LINKS = 100


class Arguments(dict[str, str]):
    """By name, or by position from "1". A missing one is empty."""

    def __missing__(self, name: str) -> str:
        return ""

    def positional(self) -> list[str]:
        return [value for name, value in self.items() if name.isdigit() and value]

    def first_of(self, *names: str) -> str:
        return next(filter(None, map(self.get, names)), "")


def read_arguments(body: str) -> Arguments:
    """`body` is what follows the template's name and pipe. The templates inside it are already expanded."""
    arguments = Arguments()
    if "[[" not in body:
        return _split(body)
    if body.count("[[") > _MOST_LINKS:
        return arguments
    template = "{{x|" + body.encode("ascii", "replace").translate(_BLANKED).decode() + "}}"
    name, position, start, at = None, 0, 0, 0
    # Building a tree of nodes from the tokens would take ten times as long. The first three are "{{x|".
    for token in (CTokenizer or Tokenizer)().tokenize(template, 0, True)[3:]:
        kind = type(token)
        if kind is tokens.Text:
            at += len(token["text"])
        elif kind is tokens.TemplateParamEquals:
            name = body[start:at].strip()
            start = at = at + 1
        elif kind is tokens.TemplateParamSeparator or kind is tokens.TemplateClose:
            position += name is None
            arguments[str(position) if name is None else name] = body[start:at].strip()
            name = None
            start = at = at + 1
        else:  # a link's brackets or pipe
            at += 1 if kind is tokens.WikilinkSeparator else 2
    return arguments


def _split(body: str) -> Arguments:
    """Without links, every pipe starts an argument."""
    arguments = Arguments()
    position = 0
    for part in body.split("|"):
        name, equals, value = part.partition("=")
        if equals:
            arguments[name.strip()] = value.strip()
        else:
            position += 1
            arguments[str(position)] = part.strip()
    return arguments

"""Prints docs/settings.md from the settings' own descriptions."""

from wv157.config.run import SECTIONS, RunSettings
from wv157.config.section import Section, flag_of

INTRODUCTION = """\
# Settings

<!-- `make format` writes this page from wv157/config. -->

`wv157 run`, `plan`, `submit` and the scripts in `jobs/` take these settings as flags, or from a TOML file
named with `--config`. Flags win over the file, and both win over `--preset paper`. Relative paths start
from the current folder. An unknown key stops the run before any work.

```toml
out = "run"
lang = ["br", "cy"]

[sources]
crawl = "latest"
max_files = 200
wikipedia = true

[train]
dim = 100
```"""


def table(section: type[Section]) -> list[str]:
    rows = ["| key | flag | default | paper | meaning |", "|---|---|---|---|---|"]
    for name, field in section.model_fields.items():
        if name in SECTIONS:
            continue
        flag = flag_of(name, field)
        meaning, _, automatic = (field.description or "").partition("  [default: ")
        default = automatic.removesuffix("]") or ("" if field.is_required() else _value(field.default))
        paper = _value(section.PAPER.get(name)) if section.PAPER.get(name) != field.default else ""
        rows.append(f"| `{name}` | {f'`{flag}`' if flag else ''} | {default} | {paper} | {meaning} |")
    return rows


def _value(value: object) -> str:
    return "" if value in (None, ()) else f"`{str(value).lower() if isinstance(value, bool) else value}`"


def page() -> str:
    lines = [INTRODUCTION, "", "## Top level", "", *table(RunSettings)]
    for name, section in SECTIONS.items():
        lines += ["", f"## [{name}]", "", *table(section)]
    return "\n".join(lines)


if __name__ == "__main__":
    print(page())

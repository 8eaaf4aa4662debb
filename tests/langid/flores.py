"""The FLORES text that stands in for a run's base text."""

import io
import tarfile

WEB = ("en", "ru", "de", "ja", "es", "fr", "zh", "it", "pt", "nl", "pl", "cs", "tr", "vi", "id", "ko", "fa")
WEB += ("ar", "sv", "hu", "el")
SMALL = ("ary", "acm", "ast", "cy", "ltg", "lv", "yo")
KNOWN = 600


def archive(files):
    """Laid out as FLORES-200's own."""
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as tar:
        for name, lines in files.items():
            member, data = tarfile.TarInfo(f"./flores200_dataset/{name}"), "\n".join(lines).encode()
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return content.getvalue()


def long(lines):
    return [line.strip() for line in lines if len(line.strip().encode()) > 100]

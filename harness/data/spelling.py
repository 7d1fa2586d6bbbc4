"""One spelling for text that reads the same, so that labels and names compare as they look."""

import re
import unicodedata

# Unusual spaces become plain ones. Byte order marks, soft hyphens and other invisible marks are removed.
_PLAIN = dict.fromkeys(map(ord, "\xa0\u202f\u2009\u3000"), " ") | dict.fromkeys(
    map(ord, "\ufeff\u200b\xad\u200e\u200f"), ""
)
# Weka puts labels in single quotes, and pandas writes those of a file that came from Weka as b'label'.
_QUOTED = re.compile(r"b?'([^']*)'")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?%?")


def canonical(text: str) -> str:
    """Return the text in Unicode's composed form (NFC), with plain spaces and no invisible marks."""
    return text if text.isascii() else unicodedata.normalize("NFC", text.translate(_PLAIN))


def cell_text(cell: str) -> str:
    """Return a table's label or name, without the spaces or single quotes around it."""
    text = canonical(cell).strip()
    return quoted[1] if text.endswith("'") and (quoted := _QUOTED.fullmatch(text)) else text


def inert(text: str) -> str:
    """Return a cell for a CSV file, with an apostrophe before what a spreadsheet would take for a formula."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")  # Before Python 3.13, `csv` does not quote these.
    return (
        f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text) else text
    )

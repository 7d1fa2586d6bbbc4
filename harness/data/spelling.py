"""One spelling for text that reads the same, so that labels and names compare as they look."""

import unicodedata

# No-break and thin spaces; then the byte order mark, zero-width space, soft hyphen and marks of direction.
_PLAIN = dict.fromkeys(map(ord, "\xa0\u202f\u2009\u3000"), " ") | dict.fromkeys(
    map(ord, "\ufeff\u200b\xad\u200e\u200f"), ""
)


def canonical(text: str) -> str:
    """Unicode's composed form (NFC), with plain spaces and no invisible marks."""
    return text if text.isascii() else unicodedata.normalize("NFC", text.translate(_PLAIN))

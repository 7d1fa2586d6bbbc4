"""The findings that the project's README quotes from the article. `make results` brings them up to date."""

import re

from solvers.runtime.sources import ROOT

#: The first three findings, and the count of the verdicts.
_QUOTED = (r"^1\. \*\*.+\n2\. .+\n3\. .+", r"^Of \d+ claims: [^.]+\.")


def quoting(readme: str, article: str) -> str:
    """Return the README with today's words of the article in place of those that it has."""
    for pattern in _QUOTED:
        old, new = (re.findall(pattern, text, re.MULTILINE)[0] for text in (readme, article))
        readme = readme.replace(old, new)
    return readme


if __name__ == "__main__":
    files = (ROOT / "README.md", ROOT / "results" / "README.md")
    files[0].write_text(quoting(*(file.read_text(encoding="utf-8") for file in files)), encoding="utf-8")

"""Every relative link in the manual leads to a file, and to a heading if it names one."""

import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [page for folder in ("", "docs", "benchmarks") for page in (ROOT / folder).glob("*.md")]


def prose(page):
    """Without fenced code, where a comment would look like a heading."""
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them: lower case, no punctuation, and a number on a repeated heading."""
    seen = Counter()
    for heading in re.findall(r"(?m)^#+ +(.+?) *$", prose(page)):
        anchor = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
        yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
        seen[anchor] += 1


def broken_links(page):
    for link in re.findall(r"\]\(([^)\s]+)[^)]*\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        address = urlsplit(link)
        if address.scheme:
            continue
        target = page.parent / unquote(address.path) if address.path else page
        anchor = unquote(address.fragment)
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    assert list(broken_links(page)) == []


def test_a_missing_file_or_heading_is_found(tmp_path):
    (tmp_path / "other.md").write_text("# a.csv, `b`\n## Twice\n## Twice\n```\n# code\n```\n")
    good = ["#top", "other.md", "other.md#acsv-b", "other.md#twice-1", "https://example.org/#x"]
    bad = ["#twice", "gone.md", "gone.jpg", "other.md#top", "other.md#code", "other.md#twice-2"]
    page = tmp_path / "page.md"
    page.write_text("# Top\n`[code](x)`\n" + "".join(f"[two\nlines]({to}) " for to in good + bad))
    assert list(broken_links(page)) == bad

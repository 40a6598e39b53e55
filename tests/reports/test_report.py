import io

from PIL import Image
from playwright.sync_api import expect

from cssc.datasets.items import PHOTO, SKIPPED, Item
from cssc.features.packs import PackFolder
from cssc.reports.findings import Copies
from cssc.reports.report import MAX_PICTURES, render_report
from cssc.reports.result import Result

HOSTILE = [
    "</script><script>alert(1)</script>",
    '"><img src=x onerror=alert(2)>',
    "{{ 7*7 }} <!-- &amp; \u2028 猫",
]


def open_report(page, folder, paths, classes, keys):
    n_items, jpeg = len(paths), io.BytesIO()
    Image.new("RGB", (8, 8), "teal").save(jpeg, "JPEG")
    previews = PackFolder(folder / "previews")
    previews.add(dict.fromkeys(keys, jpeg.getvalue()))
    predicted = [row % len(classes) for row in range(n_items - 1)] + [-1]
    confidence = [0.4 + 0.6 * (row * 7 % n_items) / n_items for row in range(n_items)]
    given = [row < 2 for row in range(n_items)]
    result = Result(
        paths, classes, predicted, confidence, given, 3, 0.1, [1], [(2, 3, True)], [[0, 2, 1]]
    )
    items = [Item(path, PHOTO, key=key) for path, key in zip(paths, keys, strict=True)]
    items.append(Item(HOSTILE[0], SKIPPED, problem=HOSTILE[1]))
    html = render_report(
        HOSTILE[1], result, items, Copies.of(keys, []), previews, 0.7, [], {"Data": HOSTILE[0]}
    )
    (folder / "report.html").write_text(html, encoding="utf-8")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((folder / "report.html").as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [
        (folder / "report.html").as_uri()
    ]


def test_hostile_names_stay_text(page, tmp_path):
    paths = [f"{name}{number}.jpg" for name in HOSTILE for number in range(4)]
    open_report(page, tmp_path, paths, HOSTILE, [f"{max(row, 1):032}" for row in range(12)])
    expect(page.locator("h1")).to_have_text(HOSTILE[1])
    headings = page.locator("#galleries h3").all_text_contents()
    assert all(
        heading.startswith(name)
        for heading, name in zip(headings, [*HOSTILE, "Of no named class"], strict=True)
    )
    assert page.locator("#skipped td").all_text_contents() == HOSTILE[:2]
    assert page.locator("script").count() == 2
    expect(page.locator("#duplicates")).to_contain_text("Identical, yet in different classes")
    for section, count in (
        ("#suspect-labels", 1),
        ("#suspect-pairs", 2),
        ("#contradictions", 3),
        ("#unsure", 10),
    ):
        expect(page.locator(f"{section} .tile")).to_have_count(count)
    page.wait_for_function("() => document.querySelector('.tile img').naturalWidth === 8")


def test_fifty_thousand_items_make_a_small_page_that_finds_each(page, tmp_path):
    n_items = 50_000
    open_report(
        page,
        tmp_path,
        [f"photo{n}.jpg" for n in range(n_items)],
        ["a", "b"],
        [f"{n:032}" for n in range(n_items)],
    )
    assert page.locator("*").count() < 1000
    assert (tmp_path / "report.html").read_text(encoding="utf-8").count(
        '"/9j/'
    ) < 1.1 * MAX_PICTURES
    first = page.locator("#galleries section").first
    first.get_by_role("button").click()
    shown = [int(text[:-1]) for text in first.locator(".verdict").all_text_contents()]
    assert len(shown) == 220
    assert shown == sorted(shown, reverse=True)
    page.fill("#search", "photo31337.")
    expect(page.locator("#galleries .tile")).to_have_count(1)

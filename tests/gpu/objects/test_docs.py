"""Each page's `python` blocks run, in order, in a process of their own."""

import re

import pytest

from tests.gpu.coverage import ROOT

BLOCK = re.compile(r"^```python\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PAGES = [
    page.relative_to(ROOT).as_posix()
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
    if BLOCK.search(page.read_text(encoding="utf-8"))
]


def test_the_pages_are_found():
    assert {"docs/gpu.md", "docs/migrating.md"} <= set(PAGES)


@pytest.mark.parametrize("page", PAGES)
def test_the_code_on_a_page_runs(page, child, tmp_path):
    text, code = (ROOT / page).read_text(encoding="utf-8"), ""
    for block in BLOCK.finditer(text):  # padded, so that a traceback gives the page's line
        code += "\n" * (text.count("\n", 0, block.start(1)) - code.count("\n")) + block[1]
    script = tmp_path / "page.py"
    script.write_text(code, encoding="utf-8")
    assert "Traceback" not in child(script, cwd=tmp_path).stderr

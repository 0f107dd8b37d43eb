"""Check that the generator refuses an input with its message, at the right file and line."""

from pathlib import Path

from tests.generator.running import generate_from

HERE = "HERE"
"""Marks the faulty line, in a comment. Without it, that is the last line of `file`."""


def assert_refused(tiny, message, file="topic.yaml", line=None):
    """`line` is 0 for a problem of the file as a whole."""
    for path in filter(Path.is_file, tiny.iterdir()):
        for number, text in enumerate(path.read_text().splitlines(), 1):
            if HERE in text:
                file, line = path.name, number
    if line is None:
        line = len((tiny / file).read_text().splitlines())
    out = tiny.parent / "out"
    result = generate_from(tiny, out)
    assert result.exit_code == 1
    place = f"{tiny / file}:{line}: " if line else f"{tiny / file}: "
    problems = result.stderr.splitlines()[:-1]
    assert [text for text in problems if text.startswith(place) and message in text], problems
    assert not out.exists()

"""Run the C preprocessor, and leave text that pycparser can read."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cubind.generator.problems import Place, Problem

LIBC = Path(__file__).with_name("libc")
ALIGNMENT_MARKER = "__alignment"
"""A member that stands for the alignment attribute of its struct."""

_MARKER = re.compile(r'# (\d+) "(.*)"')
_DEFINE = re.compile(r"#define (\w+)(?: |$)")
_PROBE = re.compile(r'^"@(\w+)" *(.*)$', re.MULTILINE)
_ATTRIBUTE = re.compile(r"__attribute__\s*\(\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)\)")
_ALIGNED = re.compile(r"(struct|union)([\s@]+)@(\w+)@([\s@]*\w*\s*\{)")
_DEPRECATED_FUNCTION = re.compile(r"@@(?=[^;{}=,@()]*\w\s*\((?!\s*\*))")
_MARK = re.compile(r"@\w*@")
_FAILURE = re.compile(r"^(.*?):(\d+)(?::\d+)?: (?:fatal )?error: (.*)$", re.MULTILINE)
_GNU_KEYWORDS = ("-D__inline__=inline", "-D__inline=inline", "-D__restrict__=", "-D__extension__=")


@dataclass(frozen=True)
class Preprocessed:
    text: str
    macros: dict[str, tuple[str, Place]]
    """The expansion of each object-like macro that the headers leave defined."""


def is_standard(file: str) -> bool:
    return file.startswith(("<", str(LIBC)))


def preprocess(
    headers: Sequence[str], include: Sequence[Path], defines: Sequence[str], place: Place
) -> Preprocessed:
    source = "".join(f"#include <{header}>\n" for header in headers)
    text, places = _separate(_run(source, include, defines, place))
    # A second run says what each macro expands to.
    probes = "".join(f'"@{name}" {name}\n' for name in places)
    bodies = dict(_PROBE.findall(_run(source + probes, include, defines, place, "-P")))
    return Preprocessed(text, {name: (bodies.get(name, ""), places[name]) for name in places})


def _run(
    source: str, include: Sequence[Path], defines: Sequence[str], place: Place, *options: str
) -> str:
    command = ["cpp", "-nostdinc", "-std=c11", "-dD", "-w", *options, *_GNU_KEYWORDS]
    command += [f"-D{define}" for define in defines]
    command += [f"-I{folder}" for folder in (LIBC, *include)]
    try:
        run = subprocess.run(
            command, input=source, capture_output=True, encoding="utf-8", errors="replace"
        )
    except OSError as error:
        raise Problem(place, f"cannot run the C preprocessor, cpp: {error}. Install gcc.") from None
    if run.returncode:
        failure = _FAILURE.search(run.stderr)
        if failure and failure[1] != "<stdin>":
            place = Place(failure[1], int(failure[2]))
        searched = ", ".join(map(str, include))
        raise Problem(place, f"{failure[3] if failure else run.stderr.strip()} (in {searched})")
    return run.stdout


def _separate(output: str) -> tuple[str, dict[str, Place]]:
    """Take the macro definitions out of the text."""
    lines, macros = [], {}
    file, number = "", 0
    for line in output.split("\n"):
        number += 1
        if marker := _MARKER.match(line):
            file, number = marker[2], int(marker[1]) - 1
        elif line.lstrip().startswith("#"):
            if (define := _DEFINE.match(line)) and not is_standard(file):
                macros[define[1]] = Place(file, number)
            elif line.startswith("#undef "):
                macros.pop(line.split()[1], None)
            line = ""
        lines.append(line)
    return _rewrite_attributes("\n".join(lines)), macros


def _rewrite_attributes(text: str) -> str:
    """pycparser has no attributes, so say the two that matter in ways that it does know."""

    def mark(attribute: re.Match[str]) -> str:
        aligned = re.search(r"\(\(_*aligned_*\s*\((\w+)\)", attribute[0])
        deprecated = re.search(r"\(\(\s*_*deprecated", attribute[0])
        lines = "\n" * attribute[0].count("\n")
        return (f"@{aligned[1]}@" if aligned else "@@" if deprecated else "") + lines

    text = _ATTRIBUTE.sub(mark, text)
    text = _ALIGNED.sub(rf"\1\2\4 _Alignas(\3) char {ALIGNMENT_MARKER};", text)
    return _MARK.sub("", _DEPRECATED_FUNCTION.sub("_Noreturn", text))

"""Run the C preprocessor, and leave text that pycparser can read."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

from cubind.generator.problems import Place, Problem

LIBC = Path(__file__).with_name("libc")
ALIGNMENT_MARKER = "__alignment"
"""A member that stands for the alignment attribute of its struct."""
MAX_CHARACTERS = 32 << 20

_MARKER = re.compile(r'# (\d+) "(.*)"')
_DEFINE = re.compile(r"#define (\w+)(?: |$)")
_PROBE = re.compile(r'^"@(\w+)" *(.*)$', re.MULTILINE)
_NESTED = r"(?:[^()]|\([^()]*\))*"
_ATTRIBUTE = re.compile(rf"__attribute__\s*\(\((?:[^()]|\((?:[^()]|\({_NESTED}\))*\))*\)\)")
_ALIGNMENT = re.compile(rf"\b_*aligned_*\s*\(((?:[^()]|\({_NESTED}\))*)\)")
_LAYOUT = re.compile(r"[(,]\s*_*(packed|aligned|vector_size|mode)_*\s*[(),]")
# \1 stands for deprecation, \2…\3 for an alignment, and \4 for another change of layout.
_ALIGNED = re.compile(r"(struct|union)([\s\1]+)\x02([^\3]*)\x03([\s\1]*\w*\s*\{)")
_DEPRECATED_FUNCTION = re.compile(r"\x01(?=[^;{}=,\1()]*\w\s*\((?!\s*\*))")
_FAILURE = re.compile(r"^(.*?):(\d+)(?::\d+)?: (?:fatal )?error: (.*)$", re.MULTILINE)
_GNU_KEYWORDS = (
    *("-D__inline__=inline", "-D__inline=inline"),
    *("-D__restrict__=", "-D__restrict=", "-D__extension__="),
)


@dataclass(frozen=True)
class Preprocessed:
    text: str
    macros: dict[str, tuple[str, Place]]
    """The expansion of each object-like macro that the headers leave defined."""
    files: frozenset[str]
    """Every header that was read."""


def is_standard(file: str) -> bool:
    return file.startswith(("<", str(LIBC)))


def preprocess(
    headers: Sequence[str], include: Sequence[Path], defines: Sequence[str], place: Place
) -> Preprocessed:
    source = "".join(f"#include <{header}>\n" for header in headers)
    text, places, files = _separate(_rewrite_attributes(_run(source, include, defines, place)))
    # A second run says what each macro expands to.
    probes = "".join(f'"@{name}" {name}\n' for name in places)
    bodies = dict(_PROBE.findall(_run(source + probes, include, defines, place, "-P")))
    macros = {name: (bodies.get(name, ""), places[name]) for name in places}
    return Preprocessed(text, macros, frozenset(files))


def _run(
    source: str, include: Sequence[Path], defines: Sequence[str], place: Place, *options: str
) -> str:
    command = ["cpp", "-nostdinc", "-std=c11", "-dD", "-w", *options, *_GNU_KEYWORDS]
    command += [f"-D{define}" for define in defines]
    command += [f"-I{folder}" for folder in (LIBC, *include)]
    with TemporaryFile("w+", encoding="utf-8") as given, TemporaryFile() as errors:
        given.write(source)
        given.seek(0)
        try:
            process = subprocess.Popen(
                command,
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=errors,
                encoding="utf-8",
                errors="replace",
            )
        except OSError as error:
            message = f"cannot run the C preprocessor, cpp: {error}. Install gcc."
            raise Problem(place, message) from None
        with process:  # leaving it closes the pipe, which ends a cpp that has more to say
            assert process.stdout
            output = process.stdout.read(MAX_CHARACTERS + 1)
        errors.seek(0)
        complaint = errors.read().decode(errors="replace")
    if len(output) > MAX_CHARACTERS:
        raise Problem(place, f"the headers expand to more than {MAX_CHARACTERS} characters")
    if process.returncode:
        failure = _FAILURE.search(complaint)
        if failure and failure[1] != "<stdin>":
            place = Place(failure[1], int(failure[2]))
        searched = f"in {', '.join(map(str, include))}" if include else "pass --include DIR"
        raise Problem(place, f"{failure[3] if failure else complaint.strip()} ({searched})")
    return output


def unescaped(file: str) -> str:
    """Undo the quoting of a file's name in a line marker."""
    return re.sub(r"\\(.)", r"\1", file)


def _separate(output: str) -> tuple[str, dict[str, Place], set[str]]:
    """Take the macro definitions out of the text."""
    lines, macros, files = [], {}, set()
    file, number = "", 0
    for line in output.split("\n"):
        number += 1
        if marker := _MARKER.match(line):
            file, number = unescaped(marker[2]), int(marker[1]) - 1
            files.add(file)
        elif line.lstrip().startswith("#"):
            if (define := _DEFINE.match(line)) and not is_standard(file):
                macros[define[1]] = Place(file, number)
            elif line.startswith("#undef "):
                macros.pop(line.split()[1], None)
            elif re.match(r"\s*#\s*pragma\s+pack\b", line):
                raise Problem(Place(file, number), "#pragma pack is not supported")
            line = ""
        elif "\2" in line or "\4" in line:
            raise Problem(
                Place(file, number),
                "this attribute changes the layout; the only one supported is "
                "`struct __attribute__((aligned(N))) name {…}`",
            )
        lines.append(line)
    return "\n".join(lines), macros, files


def _rewrite_attributes(text: str) -> str:
    """pycparser has no attributes, so say the two that matter in ways that it does know."""

    def mark(attribute: re.Match[str]) -> str:
        marks = "\1" * bool(re.search(r"\(\(\s*_*deprecated", attribute[0]))
        if aligned := _ALIGNMENT.search(attribute[0]):
            marks += f"\2{' '.join(aligned[1].split())}\3"
        marks += "\4" * bool(_LAYOUT.search(_ALIGNMENT.sub("", attribute[0])))
        return marks + "\n" * attribute[0].count("\n")

    text = _ATTRIBUTE.sub(mark, text)
    text = _ALIGNED.sub(rf"\1\2\4 _Alignas(\3) char {ALIGNMENT_MARKER};", text)
    return _DEPRECATED_FUNCTION.sub("_Noreturn", text).replace("\1", "")

"""Examine one library. This is a process of its own, since it loads the recorder in its place."""

import faulthandler
import gc
import inspect
import json
import os
import sys
import traceback
from itertools import pairwise
from pathlib import Path

from cubind import _support
from cubind.errors import UnavailableError
from cubind.generator import model
from tests.conformance import layout, values
from tests.conformance.calls import check_function, must_refuse
from tests.conformance.cells import Cell, Mismatch, same
from tests.conformance.draws import Draw, Mode
from tests.conformance.launches import divert_bookkeeping
from tests.conformance.recorder import Recorder
from tests.conformance.subject import Subject, members, python_name


def load(subject, recorder):
    """Load the recorder as the library, answering the question about its version."""
    os.environ[f"CUBIND_{subject.api.name.upper()}_LIBRARY"] = str(recorder.path)
    for name in subject.package.__all__:
        getattr(subject.package, name)
    divert_bookkeeping()
    installed = subject.api.installed

    def answer(name, cells):
        function = subject.functions[name]
        outputs = [
            cells[p.name][0] for p in function.parameters if isinstance(p.role, model.Output)
        ]
        first = outputs[0] if outputs else cells["return"]
        first.set(installed.major * (1 if len(outputs) > 1 else installed.scale))

    with recorder.answering(answer):
        same(subject.module("_library")._library.path, str(recorder.path), "the library in use")
    if subject.api.release_function:
        # The recorder knows every field of the header. It is asked once, before any check listens.
        with recorder.answering(lambda name, cells: next(iter(cells.values()))[0].set(99990)):
            same(subject.module("_library")._library.loaded_release, (99, 99), "its release")


def check_struct(draw, struct):
    """Check a struct on its own, in both directions, whether or not a function takes it."""
    shape = draw.recorder.structs[struct.name]

    def cell(address):
        same(address % struct.alignment, 0, "the misalignment")
        return Cell(shape, address, struct.name)

    def passed(value):
        return cell(_support.bytes_of(_support.struct(type(value), value, struct.name)))

    if struct.initial:
        fresh = draw.subject[struct.name]()
        for name, value in struct.initial:
            field = cell(fresh._block.address).field(name)
            same(field.get() % 256**field.shape.size, value % 256**field.shape.size, field.name)
    for _ in draw.rounds():
        given = values.struct_sample(draw, struct.name, shape)
        given.verify(passed(given.python))
        given.match(given.python, struct.name)
        for name, field in getattr(given, "fields", {}).items():
            for value, error in () if name in given.outputs else field.refused:
                assign = getattr(given.cls, python_name(name)).__set__
                must_refuse(lambda v, f=assign, s=given.python: f(s, v), value, error, name)
        given.verify(passed(given.python))  # a refusal changes nothing
        with draw.scope(written=True):
            written = values.struct_sample(draw, struct.name, shape)
        result = written.cls._blank()
        written.write(cell(result._block.address))
        result._adopt()
        draw.take_back()
        written.match(result, struct.name)


def check_flags(subject, declared):
    """Two flags together print both names."""
    cls = subject[declared.name]
    bits = {n: name for name, n in reversed(declared.members) if n.bit_count() == 1}
    names = [name for n, name in bits.items() if not n & declared.choices]
    for first, second in pairwise(names):
        same(set(str(cls[first] | cls[second]).split("|")), {first, second}, "the printed flags")


def left_out(subject, proven):
    """Yield what the header or the package has, and the checks did not reach."""
    for name in subject.header.functions.keys() - subject.functions.keys():
        yield name, "the header declares it, but the model does not"
    symbols = {function.symbol for function in subject.api.functions}
    for name in subject.package.__all__:
        if inspect.isfunction(subject[name]) and name not in subject.functions.keys() | symbols:
            yield name, "the package exports it, but the model does not know it"
    for struct in (struct for struct in subject.own_structs if not struct.opaque):
        for name in members(subject.record(struct)).keys() - set(struct.hidden):
            for side in ("C", "Python"):
                if (struct.name, name, side) not in proven:
                    yield f"{struct.name}.{name}", f"left out: {side} never had this field's value"


def examine(subject, folder):
    recorder, failures, proven = Recorder(subject, folder), {}, set()
    load(subject, recorder)

    def attempt(name, check, *arguments, note=""):
        (folder / "progress").write_text(name + note)  # in case it crashes
        try:
            check(*arguments)
        except Exception as error:
            detail = str(error) if isinstance(error, Mismatch) else traceback.format_exc(-4)
            failures.setdefault(name, f"{detail}{note}")

    gc.disable()  # a collection may release things, in the middle of another function's check
    for check, declarations in (
        (check_struct, subject.own_structs),
        (check_function, subject.generated),
    ):
        for declaration in declarations:
            for mode in Mode:
                draw = Draw(subject, recorder, mode, proven)
                attempt(declaration.name, check, draw, declaration, note=f" (with {mode.value})")
    for declared in subject.all(model.EnumType):
        if declared.flags:
            attempt(declared.name, check_flags, subject, declared)
    skipped = [function.name for function in subject.api.functions if function.skip]
    for name in skipped:
        attempt(name, must_refuse, subject[name], None, UnavailableError, name)
    for name, reason in left_out(subject, proven):
        failures.setdefault(name, reason)
    fields = [(s.name, f"{s.name}.{f.name}") for s in subject.own_structs for f in s.fields]
    return {
        "failures": failures,
        "functions": len(subject.generated),
        "functions_passed": sum(f.name not in failures for f in subject.generated),
        "fields": len(fields),
        "fields_passed": sum(failures.keys().isdisjoint(names) for names in fields),
        "not_generated": len(subject.functions) - len(subject.generated),
    }


def main(folder, specs, prefix, release, *include):
    faulthandler.enable()
    folder = Path(folder)
    subject = Subject(Path(specs), [*map(Path, include)], prefix, release or None)
    text, facts = layout.assertions(subject)
    (folder / "layout.c").write_text(text)
    report = examine(subject, folder) | {"facts": facts, "flags": subject.flags}
    report["compiled"] = subject.module("_library")._library.compiled
    (folder / "report.json").write_text(json.dumps(report))


if __name__ == "__main__":
    main(*sys.argv[1:])

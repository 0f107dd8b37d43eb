"""A second source for the specs: what the driver's and the runtime's comments say of parameters.

Prose is read by pattern, so some disagreements are right. Each is recorded here with its reason.
"""

import re
from collections import Counter
from dataclasses import replace

import pytest

from cubind.generator import model
from cubind.generator.pipeline import SPECS, Builder, include_folders
from cubind.generator.problems import Place
from cubind.generator.spec import family

# `kind function.parameter`, with braces as in a spec.
SETTLED = {
    "the call changes the object; the handle itself is an input": [
        "direction cu{Stream,GraphKernelNode}CopyAttributes.dst",
        "direction cudaStreamCopyAttributes.dst",
        "direction cudaGraphKernelNodeCopyAttributes.hDst",
        "direction {cu,cuda}StreamSetAttribute.hStream",
        "direction {cu,cuda}GraphKernelNodeSetAttribute.hNode",
        "direction {cu,cuda}DeviceGetNvSciSyncAttributes.nvSciSyncAttrList",
    ],
    "the comment is wrong: it is the value to set, and is const": [
        "direction {cu,cuda}GraphKernelNodeSetAttribute.value",
    ],
    "the comment is wrong: it marks as an input what it calls the retrieved value": [
        "direction cudaMemPoolGetAttribute.value",
    ],
    "the library accepts NULL, as the tests with a GPU show": [
        "null cuMemFree{,Async}.dptr",
        "null cuMemFreeHost.p",
        "null cuMemcpyPeer{,Async}.{src,dst}Context",
        "null cuGraphAdd{Memcpy,Memset}Node.ctx",
        "null cuGraphExec{Memcpy,Memset}NodeSetParams.ctx",
        "null cudaFree{Array.array,MipmappedArray.mipmappedArray,Async.devPtr,Host.ptr}",
        "null cudaPointerGetAttributes.ptr",
    ],
    "the comment allows NULL, but does not call the parameter by its name": [
        "null cuCtx{GetDevice_v2,GetId,Synchronize_v2}.ctx",
        "null cuGreenCtxGetId.greenCtx",
    ],
    "the comment forbids NULL only with a length other than zero": [
        "null cudaSetValidDevices.device_arr",
    ],
    "the comment refers to the function without flags, which allows NULL": [
        "null cuOccupancyMaxPotentialBlockSizeWithFlags.blockSizeToDynamicSMemSize",
    ],
    "the comment says that calling back can be configured, so it need not be": [
        "null cuStreamBeginRecaptureToGraph.callbackFunc",
    ],
    "None is passed as an empty list is, which replaces the set or adds nothing": [
        "null {cu,cuda}StreamUpdateCaptureDependencies.dependencies",
    ],
}

_COMMENT = re.compile(r"/\*\*((?:(?!\*/).)*)\*/[^;/(){}]*?\b(\w+)\s*\(", re.DOTALL)
_CONDITION = re.compile(r"^#if.*", re.MULTILINE)
_PARAMETER = re.compile(r"\\param(?:\[([\w, ]+)\])?\s+\*?(\w+)(.*?)(?=\\param|\\return|\\note|$)")
_RETURNED = re.compile(
    r"^\W*(returned|returns?|output|on success)\b"
    r"|\b((pointer|location|array)\b.* to (return|store)|to receive|returns the)\b",
    re.I,
)
_MAY_BE_NULL = re.compile(r"\boptional(?!ly)|\b(may|can) be (\w+ )?\(?null\b|\bif null\b", re.I)
_NOT_NULL = re.compile(r"\b(may|must) not be (\w+ )?null\b|\bnon-null\b", re.I)


def comments(path):
    """Map each function of a header to its comment, on one line."""
    found = _COMMENT.findall(_CONDITION.sub("", path.read_text(errors="replace")))
    return {name: re.sub(r"(\s*\n\s*\*?\s*)+", " ", text) for text, name in reversed(found)}


def stated_direction(name, tag, text, comment):
    if tag:
        return "out" if "out" in tag else "in"
    in_prose = re.search(rf"\b(returns|passes back) in (\\p )?\**{name}\b", comment, re.I)
    return "out" if in_prose or _RETURNED.search(text) else None


def stated_nullable(name, role, text, comment):
    """Whether the comment allows NULL, forbids it, or (None) does not say."""
    if _NOT_NULL.search(text):
        return False
    allowed = [rf"\b{name} ((may|can|should) be null|is an optional|is nullable)"]
    if isinstance(role, model.ArrayInput):
        allowed.append(rf"possible for \\p {role.length} to be 0")
    if _MAY_BE_NULL.search(text) or re.search("|".join(allowed), comment, re.I):
        return True
    if sentence := re.search(rf"\bif (\\p )?{name} is (null|0)\b[^.]*", comment, re.I):
        return "error" not in sentence[0].lower()
    return None


def is_written(role):
    match role:
        case model.Output() | model.ArrayOutput() | model.Attributes():
            return True
        case model.Attribute():
            return role.direction == "out"
        case model.StructInput() | model.ArrayInput():
            return role.completed
        case model.Capacity() | model.Supplied():
            return role.by_address
        case model.Input(value=model.Memory(writable=writable)):
            return writable
    return False


def takes_none(role):
    """Whether the caller may pass NULL, or None if that is not the caller's choice."""
    match role:
        case model.Input(value=model.Handle() | model.Memory() | model.String()):
            return role.nullable
        case model.StructInput() | model.ArrayInput() | model.Callback():
            return role.nullable
        case model.Output(initial=True):
            return role.nullable
    return None


def compare(function, comment):
    """Yield `(kind, parameter, agrees)` for each statement, and each NULL that has none."""
    described = {name: (tag, text) for tag, name, text in _PARAMETER.findall(comment)}
    for parameter in function.parameters:
        name, role = parameter.name, parameter.role
        tag, text = described.get(name, ("", ""))
        if direction := stated_direction(name, tag, text, comment):
            yield "direction", name, is_written(role) == (direction == "out")

        nullable = takes_none(role)
        stream = isinstance(role, model.Input) and getattr(role.value, "stream", False)
        if nullable is not None and not stream:  # NULL names the default stream everywhere
            stated = stated_nullable(name, role, text, comment)
            if nullable or stated is not None:
                yield "null", name, nullable == stated


def documented_in(library):
    """Each function of a library, with its comment."""
    api, values = Builder().resolve(SPECS / library)
    found = {}
    for folder in include_folders(values.spec):
        for header in values.spec.library.headers:
            if (folder / header).exists():
                found |= comments(folder / header)
    return {function.name: (function, found.get(function.name, "")) for function in api.functions}


@pytest.fixture(scope="module")
def documented():
    return documented_in("driver") | documented_in("runtime")


def disagreements(pairs):
    return {
        f"{kind} {function.name}.{name}"
        for function, comment in pairs
        for kind, name, agrees in compare(function, comment)
        if not agrees
    }


def test_the_comments_are_found_and_read(documented):
    assert [name for name, (_, comment) in documented.items() if not comment] == [
        "cuGetExportTable"
    ]
    kinds = Counter(kind for pair in documented.values() for kind, _, _ in compare(*pair))
    assert kinds["direction"] > 600
    assert kinds["null"] > 80


def test_exactly_the_recorded_disagreements_remain(documented):
    patterns = [pattern for group in SETTLED.values() for pattern in group]
    settled = {name for pattern in patterns for name in family(pattern, Place(__file__))}
    assert disagreements(documented.values()) == settled


@pytest.mark.parametrize(
    ("kind", "function", "name", "role"),
    [
        ("direction", "cuMemGetInfo", "free", model.ArrayInput(model.WORD, 1)),
        ("direction", "cuMemSetAccess", "desc", model.ArrayOutput(model.WORD, "count")),
        ("direction", "cudaMemGetInfo", "free", model.ArrayInput(model.WORD, 1)),
        ("null", "cuCtxSetCurrent", "ctx", model.Input(model.Handle("CUcontext"))),
        ("null", "cuStreamWaitEvent", "hEvent", model.Input(model.Handle("CUevent"), True)),
    ],
)
def test_a_wrong_entry_is_noticed(documented, kind, function, name, role):
    right, comment = documented[function]
    parameters = [replace(p, role=role) if p.name == name else p for p in right.parameters]
    wrong = replace(right, parameters=tuple(parameters))
    assert disagreements([(wrong, comment)]) == {f"{kind} {function}.{name}"}

"""The faults to plant: each is one edit, and names a report that it has to cause."""

from typing import NamedTuple

SUPPORT = "src/cubind/_support"


class Fault(NamedTuple):
    name: str
    file: str
    old: str
    new: str
    report: str
    """A regular expression for the failure, so that failing for another reason does not count."""


FAULTS = [
    Fault(
        "nested field read from the outer object",
        f"{SUPPORT}/values/fields.py",
        "        return self.kind.load(struct._block, struct._offset + self.offset)\n",
        "        nested = type(self.kind).__name__ == 'StructKind'\n"
        "        at = 0 if nested else struct._offset + self.offset\n"
        "        return self.kind.load(struct._block, at)\n",
        r"cuStreamGetDevResource: resource\.sm\.smCount is",
    ),
    Fault(
        "nested input written to the outer object",
        f"{SUPPORT}/values/structs.py",
        "block.copy_in(offset, struct._block,",
        "block.copy_in(0, struct._block,",
        r"cuMemcpy3DBatchAsync: in C, opList\[0\]\.src\.",
    ),
    Fault(
        "array item written over the first",
        f"{SUPPORT}/core/kinds.py",
        "self.store(block, index * self.size, item,",
        "self.store(block, 0, item,",
        r"cuMemSetAccess: in C, desc\[0\]\.",
    ),
    Fault(
        "constructor drops a field",
        f"{SUPPORT}/values/structs.py",
        "    if kind.initial:\n",
        "    values.pop('gridDimY', None)\n    if kind.initial:\n",
        r"CUlaunchConfig\.gridDimY is 0",
    ),
    Fault(
        "array field miscounted",
        f"{SUPPORT}/values/fields.py",
        "self.counter.store(struct, items.count if items else 0)",
        "self.counter.store(struct, max(items.count - 1, 0) if items else 0)",
        r"CUlaunchConfig\.(numAttrs|attrs)",
    ),
    Fault(
        "nested output not written to the caller's object",
        "generator/wrappers.py",
        "_s.deliver({self.out[0]}, out)",
        "{self.out[0]}",
        r"cuStreamGetAttribute: the result is not the struct that was given",
    ),
    Fault(
        "nested output written to the wrong field",
        "generator/declarations.py",
        "role, offset = field.role, field.offset",
        "role, offset = field.role, field.offset + 4 * (field.name == 'hitProp')",
        r"cuStreamGetAttribute: value_out\.hitProp is",
    ),
    Fault(
        "nested output of the wrong width",
        "generator/declarations.py",
        "offset, kind(value),",
        "offset, kind(value).replace('UINT64', 'UINT32'),",
        r"cuStreamGetAttribute: value_out\.num_bytes is",
    ),
    Fault(
        "output never written back",
        "generator/marshal.py",
        'f"{name} = {result}"',
        "f\"{name} = {None if name == 'count' else result}\"",
        r"cuDeviceGetCount: count is .*None",
    ),
    Fault(
        "completed struct never written back",
        "generator/marshal.py",
        'f"_s.bytes_of({name})", annotation',
        'f"_s.bytes_of((_copy := {name} and {name}.__copy__()))", annotation',
        r"cuGraphAddMemAllocNode: nodeParams\.",
    ),
    Fault(
        "wrong callee",
        "generator/wrappers.py",
        "_lib.{self.function.symbol}",
        "_lib.{self.function.symbol.replace('MemPoolSetAttr', 'MemPoolGetAttr')}",
        r"cuMemPoolSetAttribute: cuMemPoolGetAttribute was called instead",
    ),
    Fault(
        "dropped argument",
        "generator/conversions.py",
        "model.Handle | model.Memory) else name",
        "model.Handle | model.Memory) else name.replace('numMipmapLevels', '0')",
        r"cuMipmappedArrayCreate: in C, numMipmapLevels is 0",
    ),
    Fault(
        "swapped arguments",
        "generator/wrappers.py",
        '        return call(f"_lib.',
        "        if 'gridDimY' in arguments:\n"
        "            arguments[2:4] = arguments[3], arguments[2]\n"
        '        return call(f"_lib.',
        r"cuLaunchKernel: in C, gridDimY is",
    ),
    Fault(
        "wrong sign",
        "generator/conversions.py",
        'f"_s.{form.upper()}{8 * size}"',
        "f\"_s.{form.upper().replace('INT', 'UINT').replace('UU', 'U')}{8 * size}\"",
        r"cuPointerGetAttribute: data is",
    ),
    Fault(
        "value wrapped around instead of refused",
        f"{SUPPORT}/core/numbers.py",
        '        raise OverflowError(f"{where} must be from',
        '        return number & self.highest\n        raise OverflowError(f"{where} must be from',
        r"cuMemAlloc: .*should have been refused",
    ),
    Fault(
        "count out of step with an array field",
        f"{SUPPORT}/values/fields.py",
        "self.counter.store(struct, items.count if items else 0)",
        "pass",
        r"CUlaunchConfig: in C, CUlaunchConfig\.numAttrs is 0",
    ),
    Fault(
        "length out of step with the count that CUDA wrote",
        f"{SUPPORT}/core/kinds.py",
        "min(count, block.count)",
        "block.count",
        r"cuGraphGetNodes: len\(nodes\) is",
    ),
    Fault(
        "status lost",
        "generator/wrappers.py",
        'f"if {status}:"',
        "f\"if ({status}) and {self.function.name != 'cuInit'}:\"",
        r"cuInit: the status \d+ raised nothing",
    ),
    Fault(
        "status masked by decoding an unwritten output",
        "generator/wrappers.py",
        "        if function.false_on is not None:\n            settle +=",
        "        settle += self.lines('collect')\n"
        "        if function.false_on is not None:\n            settle +=",
        r"ended with -11 at cuGetErrorString \(with a failing status\)",
    ),
    Fault(
        "opaque bytes cut at a NUL",
        f"{SUPPORT}/core/text.py",
        "block.data[offset : offset + self.size] = data\n",
        "block.data[offset : offset + self.size] = data.split(b'\\0')[0].ljust(self.size)\n",
        r"cuIpcOpenMemHandle: in C, handle is",
    ),
    Fault(
        "text not trimmed",
        f"{SUPPORT}/core/text.py",
        'data.partition(b"\\0")[0]',
        "data",
        r"cuDeviceGetName: name is",
    ),
    Fault(
        "flags printed as one value",
        f"{SUPPORT}/values/enums.py",
        "for part in [choice, *parts] if part",
        "for part in [value]",
        r"CUevent_flags: the printed flags",
    ),
    Fault(
        "NULL refused",
        "generator/conversions.py",
        "name, where, nullable=nullable)",
        "name, where)",
        r"cuCtxSetCurrent\(ctx\) must be a CUcontext, not None",
    ),
    Fault(
        "wrong memory space",
        "generator/marshal.py",
        'f"_s.{value.space}"',
        '"_s.either"',
        r"cuMemsetD8: .*should have been refused",
    ),
    Fault(
        "pointer offset ignored",
        f"{SUPPORT}/core/pointers.py",
        "= self.raw + offset, nbytes",
        "= self.raw, nbytes",
        r"cuMemcpyHtoD: in C, dstDevice is",
    ),
    Fault(
        "alignment lost",
        "generator/declarations.py",
        '"alignment": struct.alignment',
        '"alignment": min(struct.alignment, 8)',
        r"_Alignof\(CUtensorMap\) == 8",
    ),
    Fault(
        "wrong constant",
        "templates/enum.j2",
        "{{ value }}",
        '{{ 7777 if name == "CU_LIMIT_STACK_SIZE" else value }}',
        r"\(CU_LIMIT_STACK_SIZE\) == 7777",
    ),
    Fault(
        "function left out",
        "generator/resolve.py",
        "functions=tuple(functions)",
        "functions=tuple(f for f in functions if f.name != 'cuFuncLoad')",
        r"cuFuncLoad: the header declares it",
    ),
    Fault(
        "field left out",
        "generator/structs.py",
        "fields=tuple(fields)",
        "fields=tuple(f for f in fields if f.name != 'missProp')",
        r"CUaccessPolicyWindow\.missProp: left out",
    ),
    Fault(
        "role left out",
        "tests/conformance/roles.py",
        "    model.Extra: extra,\n",
        "",
        r"extra: conformance does not know the role",
    ),
]

_WRONG_VALUES = r"> +assert out\.tolist\(\) == view\.values"

# The random programs on the simulated driver have to catch these.
ORDERING_FAULTS = [
    Fault(
        "work that does not wait for what it conflicts with",
        f"{SUPPORT}/lifetime/work.py",
        "timeline.wait_for(other, count)",
        "pass",
        _WRONG_VALUES,
    ),
    Fault(
        "a loan that ends without its wait",
        f"{SUPPORT}/lifetime/loans.py",
        "wait_for_context(timeline := release_timeline(context))",
        "timeline = release_timeline(context)",
        _WRONG_VALUES,
    ),
    Fault(
        "a write recorded as a read",
        f"{SUPPORT}/core/history.py",
        "history.record(used, counter, count)",
        "history.record(Range(None, history, used.start, used.end, False), counter, count)",
        _WRONG_VALUES,
    ),
    Fault(
        "a read that waits for other reads",
        f"{SUPPORT}/core/history.py",
        "if writes and self.reads is not None",
        "if self.reads is not None",
        r"step \d+ waits for .*, which it does not depend on",
    ),
]

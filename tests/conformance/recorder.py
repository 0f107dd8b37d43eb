"""Build a stand-in for a library from its real headers, and listen to the calls that reach it.

Each function is defined under the name that a C programmer writes, so the header's macros choose
its symbol. It hands over the address of each parameter. The compiler supplies the offset, size
and sign of every parameter, field and pointee, by name.
"""

import ctypes
import re
import subprocess
from contextlib import contextmanager

from cubind.generator import ctree
from tests.conformance.cells import WORD, Cell, Shape
from tests.conformance.subject import c_name, members

_SUPPORT = """
struct fact { const char *name; size_t offset, size, form; };
#define FACTS static const struct fact __attribute__((section("facts"), used))
#define FACT(name, offset, x) {name, offset, sizeof(x), FORM(x)},
extern const struct fact __start_facts[], __stop_facts[];
const struct fact *recorder_facts[] = {__start_facts, __stop_facts};
void (*recorder_listener)(const char *symbol, const void **arguments, void *result);
"""

_LISTENER = ctypes.CFUNCTYPE(
    None, ctypes.c_char_p, ctypes.POINTER(ctypes.c_size_t), ctypes.c_size_t
)


class _Fact(ctypes.Structure):
    _fields_ = [("name", ctypes.c_char_p)] + [
        (name, ctypes.c_size_t) for name in ("offset", "size", "form")
    ]


def _item(ctype):
    """Return the type that indexing gives, if C allows that."""
    match ctree.bare(ctype):
        case ctree.Array(item) | ctree.Pointer(item):
            inner = ctree.bare(item)
            hollow = isinstance(inner, ctree.Record) and inner.members is None
            if not (hollow or inner == ctree.VOID or isinstance(inner, ctree.Signature)):
                return item
    return None


def _facts(name, expression, ctype, offset="0"):
    text = f'FACT("{name}", {offset}, {expression})\n'
    item = _item(ctype)
    return text + _facts(f"{name}[0]", f"({expression})[0]", item) if item else text


def _declarations(function):
    """Return the parameters as the header spells them, with a name for those that have none."""
    pieces, depth = [""], 0
    for character in function.parameters:
        depth += (character == "(") - (character == ")")
        if character == "," and not depth:
            pieces.append("")
        else:
            pieces[-1] += character
    return [
        piece if re.search(rf"\b{p.name}\b", piece) else f"__typeof__({piece}) {p.name}"
        for piece, p in zip(pieces, function.signature.parameters, strict=False)
    ]


def _function(function):
    parameters, name = function.signature.parameters, function.name
    facts = "".join(_facts(f"{name}.{p.name}", p.name, p.type) for p in parameters)
    start, end = "char result_;", ""
    if function.signature.result != ctree.VOID:
        start, end = f"{function.result} result_ = {{0}};", "return result_;"
        facts += _facts(f"{name}.return", "result_", function.signature.result)
    return f"""
{function.result} {name}({", ".join(_declarations(function)) or "void"}) {{
{start}
FACTS facts_[] = {{\n{facts}{{0}}}};
const void *arguments_[] = {{{"".join(f"&{p.name}, " for p in parameters)}0}};
recorder_listener(__func__, arguments_, &result_);
{end}
}}"""


def _signature(typedef):
    """Return the parameter and result types of a function pointer type, by name."""
    pointer = ctree.bare(typedef)
    signature = isinstance(pointer, ctree.Pointer) and ctree.bare(pointer.target)
    if not isinstance(signature, ctree.Signature):
        return {}
    types = {parameter.name: parameter.type for parameter in signature.parameters}
    return types if signature.result == ctree.VOID else types | {"return": signature.result}


def source(subject):
    facts = []
    for struct in subject.structs:
        ctype = c_name(struct)
        facts.append(f'FACT("{struct.name}", 0, *({ctype} *)0)\n')
        for name, inner in members(subject.record(struct)).items():
            at = f"offsetof({ctype}, {name})"
            facts.append(_facts(f"{struct.name}.{name}", f"FIELD({ctype}, {name})", inner, at))
    for name, typedef in subject.header.typedefs.items():
        for part, ctype in _signature(typedef).items():
            facts.append(_facts(f"{name}.{part}", f"*({ctree.spell(ctype)} *)0", ctype))
    functions = [_function(subject.header.functions[f.name]) for f in subject.generated]
    table = f"FACTS types_[] = {{\n{''.join(facts)}{{0}}}};"
    return "\n".join([subject.preamble, _SUPPORT, table, *functions, ""])


class Recorder:
    def __init__(self, subject, folder):
        self.subject = subject
        self.path = folder / "recorder.so"
        (folder / "recorder.c").write_text(source(subject))
        command = ["gcc", "-O0", "-shared", "-fPIC", *subject.flags, "recorder.c", "-o", self.path]
        subprocess.run(command, cwd=folder, check=True)
        self._library = ctypes.CDLL(str(self.path))
        start, stop = (ctypes.c_size_t * 2).in_dll(self._library, "recorder_facts")
        table = (_Fact * ((stop - start) // ctypes.sizeof(_Fact))).from_address(start)
        self._facts = {fact.name.decode(): fact for fact in table if fact.name}
        self._describe_structs()
        self._signatures = {}
        self._by_symbol = {
            subject.header.functions[function.name].symbol: function.name
            for function in subject.generated
        }
        self._answer, self._errors = None, []
        self._listener = _LISTENER(self._hear)
        slot = ctypes.c_void_p.in_dll(self._library, "recorder_listener")
        slot.value = ctypes.cast(self._listener, ctypes.c_void_p).value

    def _describe_structs(self):
        structs = self.subject.structs
        self.structs = {s.name: Shape(self._facts[s.name].size, "s") for s in structs}
        self._records = {self.subject.record(s): self.structs[s.name] for s in structs}
        for struct in structs:
            for name, ctype in members(self.subject.record(struct)).items():
                key = f"{struct.name}.{name}"
                field = self._facts[key].offset, self._shape(key, ctype)
                self.structs[struct.name].fields[name] = field

    def _shape(self, key, ctype):
        fact, item, bare = self._facts[key], _item(ctype), ctree.bare(ctype)
        if isinstance(bare, ctree.Record):
            return self._records.get(bare) or Shape(fact.size, "s")
        form = "a" if isinstance(bare, ctree.Array) else chr(fact.form)
        return Shape(fact.size, form, item and self._shape(f"{key}[0]", item))

    def signature(self, name):
        """Return the shape of each parameter of a function or a callback type, then "return"."""
        if name not in self._signatures:
            header = self.subject.header
            function = header.functions.get(name)
            types = _signature(
                ctree.Pointer(function.signature) if function else header.typedefs[name]
            )
            self._signatures[name] = {
                part: self._shape(f"{name}.{part}", ctype) for part, ctype in types.items()
            }
        return self._signatures[name]

    def _hear(self, symbol, arguments, result):
        try:
            name = self._by_symbol[symbol.decode()]
            cells = {
                part: Cell(shape, result if part == "return" else arguments[index], part)
                for index, (part, shape) in enumerate(self.signature(name).items())
            }
            if self._answer:
                self._answer(name, cells)
        except Exception as error:  # it cannot travel through C
            self._errors.append(error)

    @contextmanager
    def answering(self, answer):
        """Have `answer(name, cells)` serve every call. Any other time, calls just succeed."""
        self._answer = answer
        try:
            yield
        finally:
            self._answer = None
            errors, self._errors = self._errors, []
            if errors:
                raise errors[0]

    def call_back(self, name, pointer, arguments):
        """Call a function pointer of a callback type, given each argument's cell."""
        result = self.signature(name).get("return")
        prototype = ctypes.CFUNCTYPE(
            result and result.ctype, *(cell.shape.ctype for cell in arguments)
        )
        return prototype(pointer.to(WORD)[0].address)(*(cell.get() for cell in arguments))

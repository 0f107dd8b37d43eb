"""Compile with NVRTC, and ask it for each kernel's exact parameter types."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from tempfile import TemporaryDirectory

from cubind import nvrtc
from cubind._support.kernels.signatures import Parameter, parse, parse_one
from cubind.gpu import includes
from cubind.gpu.cache import Stamp, stamp
from cubind.gpu.mangling import demangle
from cubind.gpu.program import Compiled, Entry, Program
from cubind.nvrtc._library import _library

# The symbol of cubind_probe<…> spells a kernel's types, even if the kernel is extern "C". For each
# it adds an enum's underlying type, or a struct's size and alignment as the bounds of an array.
_PROBE = """
template <class...> struct cubind_list {};
template <class _T, bool = __is_enum(_T), bool = __is_class(_T) || __is_union(_T), class = char>
struct cubind_fact { typedef void _R; };
template <class _T> struct cubind_fact<_T, true, false, char> { typedef __underlying_type(_T) _R; };
template <class _T> struct cubind_fact<_T, false, true, decltype(char(sizeof(_T)))> {
    typedef char _R[sizeof(_T)][alignof(_T)];
};
template <class _T> struct cubind_fact<_T *, false, false, char> : cubind_fact<_T> {};
template <class> struct cubind_facts;
template <class... _A> struct cubind_facts<void (*)(_A...)> {
    typedef cubind_list<_A..., typename cubind_fact<_A>::_R...> _R;
};
template <class> __global__ void cubind_probe() {}
"""
_VARIABLE = r"^(?:\.\w+ )?\.(?:global|const) [^=;]*?([\w$]+)(?:\[\d*\])? *[=;]"


@cache
def _toolkit() -> list[str]:
    return includes.toolkit_folders(_library.path)


def dependencies(program: Program) -> dict[str, Stamp] | None:
    files = includes.dependencies(program.source, program.name, program.options, _toolkit())
    return files if files is None else {**files, _library.path: stamp(_library.path, False)}


def _options(program: Program) -> list[str]:
    options = [*program.options, *(f"-I{folder}" for folder in _toolkit())]
    if not any(option.lstrip().startswith(("-arch", "--gpu-architecture")) for option in options):
        # For a GPU newer than NVRTC, the driver finishes the compilation.
        known = [each for each in nvrtc.nvrtcGetSupportedArchs() if each <= program.architecture]
        best = max(known, default=program.architecture)
        options.append(f"-arch={'sm' if best == program.architecture else 'compute'}_{best}")
    return options


def _run(handle: nvrtc.nvrtcProgram, names: Sequence[str], options: list[str]) -> list[str]:
    """Compile, and return the symbol of each name."""
    for name in names:
        nvrtc.nvrtcAddNameExpression(handle, name)
    nvrtc.nvrtcCompileProgram(handle, options)
    return [nvrtc.nvrtcGetLoweredName(handle, name) for name in names]


def compile_for_cache(program: Program) -> tuple[Compiled, dict[str, Stamp] | None]:
    """Also return the files that the result depends on, or None if those cannot be known."""
    files = dependencies(program)
    if files is None or any("device-time-trace" in option for option in program.options):
        return compile_program(program), None
    with TemporaryDirectory() as folder:
        trace = os.path.join(folder, "trace")
        compiled = compile_program(program, [f"--fdevice-time-trace={trace}"])
        return compiled, files if includes.all_known(f"{trace}.json", files) else None


def compile_program(program: Program, more_options: Sequence[str] = ()) -> Compiled:
    options = [*_options(program), *more_options]
    virtual = any(re.match(r"\s*(-arch|--gpu-architecture)?[= ]?compute_", at) for at in options)
    with nvrtc.nvrtcCreateProgram(program.source, program.name) as handle:
        symbols = _run(handle, program.names, options)
        ptx, log = nvrtc.nvrtcGetPTX(handle), nvrtc.nvrtcGetProgramLog(handle)
        image = ptx.encode() if virtual else nvrtc.nvrtcGetCUBIN(handle)
    code = re.sub(r"//.*", "", ptx)
    uses = Counter(re.findall(r"[\w$]+", code))
    variables = [
        demangle(symbol).name
        for symbol in re.findall(_VARIABLE, code, re.MULTILINE)
        if uses[symbol] > 1 and not symbol.startswith(("$", "__"))  # the compiler's own
    ]
    spelled = dict(zip(program.names, symbols, strict=True))
    return Compiled(image, _kernels(program, code, spelled), variables, log.strip())


def _kernels(program: Program, ptx: str, spelled: dict[str, str]) -> list[Entry]:
    names: dict[str, list[str]] = {}
    types: dict[str, list[Parameter] | None] = {}
    for symbol in dict.fromkeys(re.findall(r"\.entry\s+([\w$]+)", ptx)):
        name, texts, _ = demangle(symbol)
        names[symbol] = [*(given for given, its in spelled.items() if its == symbol), name]
        types[symbol] = None if texts is None else [parse_one(text) for text in texts]
    overloads = Counter(spellings[0] for spellings in names.values())
    unclear = [
        symbol
        for symbol, known in types.items()
        if overloads[names[symbol][0]] == 1
        and (known is None or not all(parameter.typestr for parameter in known))
    ]
    for symbol, probed in zip(
        unclear, _probe(program, [names[s][0] for s in unclear]), strict=True
    ):
        types[symbol] = types[symbol] if probed is None else probed
    return [
        (symbol, names[symbol], None if known is None else [tuple(each) for each in known])
        for symbol, known in types.items()
    ]


def _probe(program: Program, names: Sequence[str]) -> list[list[Parameter] | None]:
    """Return each kernel's parameters, or None for one that cannot be named at file scope."""
    if not names:
        return []
    probes = [f"cubind_probe<cubind_facts<decltype(&{name})>::_R>" for name in names]
    options = [*_options(program), "--fdevice-syntax-only"]
    try:
        with nvrtc.nvrtcCreateProgram(f"{program.source}\n{_PROBE}", program.name) as handle:
            return [_read_probe(symbol) for symbol in _run(handle, probes, options)]
    except nvrtc.CompilationError:
        half = len(names) // 2
        return _probe(program, names[:half]) + _probe(program, names[half:]) if half else [None]


def _read_probe(symbol: str) -> list[Parameter] | None:
    arguments = demangle(symbol).template_arguments
    if not arguments:
        return None
    listed = parse(arguments[0][0].removeprefix("cubind_list<")[:-1])
    count = len(listed) // 2
    return [_informed(*pair) for pair in zip(listed[:count], listed[count:], strict=True)]


def _informed(parameter: Parameter, fact: Parameter) -> Parameter:
    if parameter.typestr or fact.text == "void":
        return parameter
    if bounds := re.findall(r"\[(\d+)\]", fact.text):
        return parameter._replace(size=int(bounds[0]), alignment=int(bounds[1]))
    return parameter._replace(typestr=fact.typestr, size=fact.size)

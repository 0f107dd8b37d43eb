"""Read headers into a `Header`. Nothing after this module sees a pycparser node."""

from __future__ import annotations

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from pycparser import c_ast, c_generator, c_lexer, c_parser

from cubind.generator import ctree
from cubind.generator.ctree import CType, Header, Member, Record
from cubind.generator.folding import NotConstant, fold
from cubind.generator.preprocess import ALIGNMENT_MARKER, is_standard, preprocess, unescaped
from cubind.generator.problems import Place, Problem
from cubind.generator.schema import LibrarySpec

MAX_DEPTH = 40
"""How deep types can nest."""

_WORD = re.compile(r"\b[A-Za-z_]\w*")


class _Lexer(c_lexer.CLexer):  # type: ignore[misc]
    """Remembers how far it has read, for the errors that pycparser gives no place."""

    last: tuple[str, int] = ("", 0)

    def token(self) -> Any:
        if token := super().token():
            self.last = self.filename, token.lineno
        return token


def read_header(library: LibrarySpec, include: Sequence[Path], place: Place) -> Header:
    try:
        return _read(library, include, place)
    except RecursionError:
        raise Problem(place, f"a declaration is nested deeper than {MAX_DEPTH} levels") from None


def _read(library: LibrarySpec, include: Sequence[Path], place: Place) -> Header:
    source = preprocess(library.headers, include, library.defines, place)
    parser: Any = c_parser.CParser(lexer=_Lexer)
    try:
        tree = parser.parse(source.text)
    except c_parser.ParseError as error:
        found = re.match(r"(.*?):(\d+)(?::\d+)?: (.*)", str(error))
        file, line = (found[1], int(found[2])) if found else parser.clex.last
        where = Place(unescaped(file), line) if file else place
        detail = found[3] if found else str(error).removeprefix("?: ")
        raise Problem(where, f"not C that can be parsed ({detail}). Is it C++?") from None
    reader = _Reader(source.macros, library.functions)
    for node in tree.ext:
        reader.declare(node)
    reader.read_macros()
    reader.header.files = source.files
    if library.stamps:
        stamped = preprocess(library.stamps.headers, include, library.defines, place)
        reader.header.files |= stamped.files
        reader.read_stamps(re.findall(library.stamps.pattern, stamped.text))
    return reader.header


def _place(node: Any) -> Place:
    return Place(unescaped(node.coord.file), node.coord.line) if node.coord else Place("<header>")


def _text(node: Any) -> str:
    return re.sub(r"\s+", " ", c_generator.CGenerator().visit(node))


class _Reader:
    def __init__(
        self, macros: dict[str, tuple[str, Place]], wanted: re.Pattern[str] | None
    ) -> None:
        self.header = Header()
        self.wanted = wanted
        self.depth = 0
        self.macros = macros
        self.tags: dict[str, Any] = {}
        self.defined: dict[int, CType] = {}
        self.renames = {body: name for name, (body, _) in reversed(macros.items()) if body != name}
        self.groups = cache(_groups)

    def declare(self, node: Any) -> None:
        if not isinstance(node, c_ast.Typedef | c_ast.Decl):
            return  # an inline function has no symbol
        standard = is_standard(_place(node).file)
        ctype = self.type_of(node.type)
        if isinstance(node, c_ast.Typedef):
            self.header.typedefs[node.name] = ctree.Typedef(node.name, ctype)
            if standard:
                self.header.standard.add(node.name)
                standard = node.name.endswith("_t") or node.name == "FILE"  # those cffi knows
        elif isinstance(ctype, ctree.Signature):
            if "static" not in node.storage:
                self.add_function(node, ctype)
            return
        elif node.name:
            return  # a variable
        if not standard:
            self.header.declarations.setdefault(_text(node).replace("_Noreturn ", "") + ";")

    def add_function(self, node: Any, signature: ctree.Signature) -> None:
        place = _place(node)
        lines, groups = self.groups(place.file)
        name = self.renames.get(node.name, node.name)
        if self.wanted and not self.wanted.fullmatch(name):
            return
        parameters = tuple(self.name_callback(name, p) for p in signature.parameters)
        self.header.functions[name] = ctree.Function(
            name=name,
            symbol=node.name,
            signature=replace(signature, parameters=parameters),
            parameters=_text(node.type.args) if node.type.args else "void",
            result=ctree.spell(signature.result),
            place=place,
            group=groups[bisect(lines, place.line) - 1],
            deprecated="_Noreturn" in node.funcspec,
        )

    def name_callback(self, function: str, parameter: Member) -> Member:
        """Give a function pointer that is spelled out in place a typedef, for specs to name."""
        ctype = parameter.type
        if isinstance(ctype, ctree.Pointer) and isinstance(ctype.target, ctree.Signature):
            name = f"{function}_{parameter.name}"
            ctype = self.header.typedefs[name] = ctree.Typedef(name, ctype)
        return replace(parameter, type=ctype)

    def fold(self, node: Any) -> int:
        try:
            return fold(node, self.header.values, self.type_of)
        except NotConstant:
            raise Problem(_place(node), f"{_text(node)} is not an integer constant") from None

    def type_of(self, node: Any) -> CType:
        self.depth += 1
        try:
            if self.depth > MAX_DEPTH:
                raise Problem(_place(node), f"nested deeper than {MAX_DEPTH} levels")
            return self._type_of(node)
        finally:
            self.depth -= 1

    def _type_of(self, node: Any) -> CType:
        match node:
            case c_ast.TypeDecl() | c_ast.Typename():
                return self.type_of(node.type)
            case c_ast.IdentifierType():
                found = self.header.typedefs.get(node.names[0]) or ctree.primitive(node.names)
                if found is None:
                    raise Problem(_place(node), f"the type {' '.join(node.names)} is not supported")
                return found
            case c_ast.PtrDecl():
                const = "const" in getattr(node.type, "quals", ())
                return ctree.Pointer(self.type_of(node.type), const)
            case c_ast.ArrayDecl():
                length = self.fold(node.dim) if node.dim else 0
                node.dim = node.dim and c_ast.Constant("int", str(length))  # cffi cannot fold
                return ctree.Array(self.type_of(node.type), length)
            case c_ast.FuncDecl():
                return self.signature(node)
            case _:
                if id(node) not in self.defined:  # `typedef struct {…} a, *b;` meets it twice
                    is_enum = isinstance(node, c_ast.Enum)
                    self.defined[id(node)] = self.enum(node) if is_enum else self.record(node)
                return self.defined[id(node)]

    def signature(self, node: Any) -> ctree.Signature:
        parameters = []
        declared = node.args.params if node.args else []
        for index, parameter in enumerate(declared):
            if isinstance(parameter, c_ast.EllipsisParam):
                continue
            ctype = self.type_of(parameter.type)
            if isinstance(array := ctree.bare(ctype), ctree.Array):
                # The qualifier is on the items if the brackets are here, and else on the typedef.
                qualified = parameter.type.type if array is ctype else parameter.type
                const = "const" in getattr(qualified, "quals", ())
                ctype = ctree.Pointer(array.item, const, array.length)
            if ctype != ctree.VOID:
                parameters.append(Member(parameter.name or f"arg{index}", ctype, _place(parameter)))
        variadic = any(isinstance(parameter, c_ast.EllipsisParam) for parameter in declared)
        return ctree.Signature(self.type_of(node.type), tuple(parameters), variadic)

    def tagged(self, tag: str | None, fresh: Any) -> Any:
        return self.tags.setdefault(tag, fresh) if tag else fresh

    def enum(self, node: Any) -> ctree.Enum:
        enum: ctree.Enum = self.tagged(node.name, ctree.Enum(node.name, _place(node)))
        value = -1
        for member in node.values.enumerators if node.values else ():
            value = self.fold(member.value) if member.value else value + 1
            enum.members[member.name] = self.header.values[member.name] = value
            member.value = c_ast.Constant("int", str(value))
        if node.values:
            self.header.enums.append(enum)
        return enum

    def record(self, node: Any) -> Record:
        union = isinstance(node, c_ast.Union)
        record: Record = self.tagged(node.name, Record(union, node.name, _place(node)))
        if node.decls is None:
            return record
        members = []
        if node.decls and node.decls[0].name == ALIGNMENT_MARKER:
            record.alignment = self.fold(node.decls.pop(0).align[0].alignment)
        for field in node.decls:
            if field.bitsize:
                raise Problem(_place(field), f"the bit field {field.name} is not supported")
            defined = len(self.header.records)
            ctype = self.type_of(field.type)
            for inner in self.header.records[defined:]:
                inner.inner = True
            requested = [self.fold(request.alignment) for request in field.align or ()]
            alignment = max([ctree.alignment_of(ctype), *requested])
            field.align = []
            offset = 0 if union else _round_up(record.size, alignment)
            members.append(Member(field.name or "", ctype, _place(field), offset))
            record.size = max(record.size, offset + ctree.size_of(ctype))
            record.alignment = max(record.alignment, alignment)
        record.size = _round_up(record.size, record.alignment)
        record.members, record.place = tuple(members), _place(node)
        self.header.records.append(record)
        return record

    def read_macros(self) -> None:
        for name, (body, place) in self.macros.items():
            if named := self.header.typedefs.get(body):
                self.header.typedefs.setdefault(name, ctree.Typedef(name, named))
            elif body and body not in self.header.functions and not name.startswith("_"):
                if macro := self.constant(body, place):
                    alias = body if body in self.header.values else None
                    self.header.macros[name] = replace(macro, alias=alias)

    def constant(self, body: str, place: Place) -> ctree.Macro | None:
        types = sorted({word for word in _WORD.findall(body) if word in self.header.typedefs})
        source = "".join(f"typedef int {name};" for name in types) + f"int value = ({body});"
        try:
            declaration: Any = c_parser.CParser().parse(source).ext[-1]
            value = fold(declaration.init, self.header.values, self.type_of)
        except (c_parser.ParseError, NotConstant):
            return None
        is_cast = isinstance(declaration.init, c_ast.Cast)
        return ctree.Macro(
            value, place, self.type_of(declaration.init.to_type) if is_cast else None
        )

    def read_stamps(self, found: list[tuple[str, str]]) -> None:
        """Pair the newest stamps of a name with the versions of it that the header declares."""
        stamps, versions = defaultdict(set), defaultdict(list)
        for name, stamp in found:
            stamps[name].add(int(stamp))
        for function in self.header.functions.values():
            name, _, version = function.symbol.rpartition("_v")
            numbered = bool(name) and version.isdigit()
            versions[name if numbered else function.symbol].append(
                (int(version) if numbered else 1, function.name)
            )
        for name, declared in versions.items():
            newest = zip(
                sorted(declared, reverse=True), sorted(stamps[name], reverse=True), strict=False
            )
            self.header.stamps.update((function, stamp) for (_, function), stamp in newest)


def _round_up(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple


def _groups(file: str) -> tuple[list[int], list[str]]:
    """Return the line and the name of each Doxygen group, which names the manual's page."""
    lines, names = [0], [""]
    text = Path(file).read_bytes() if Path(file).is_file() else b""  # `#line` can name any file
    for number, line in enumerate(text.split(b"\n"), 1):
        if found := re.search(rb"\\(?:def|addto)group (\w+)", line):
            lines.append(number)
            names.append(found[1].decode())
    return lines, names

"""Faults in the entries of structs, unions, tables, enums and callback types, and in headers."""

import pytest

from tests.generator.messages import assert_refused
from tests.generator.running import write_library

POINTER = "typedef struct { int *a; int n; } S;"
NAMED = "typedef struct { Colour tag; union { int n; float x; } u; } S;"
ANONYMOUS = "typedef struct { Colour tag; union { int n; float x; }; } S;"
GETTER = "Status f(void *a, Colour k);"
UNION_GETTER = "typedef union { int n; } V; Status f(V *a, Colour k);"


def field(entry):
    return f"structs:\n  S:\n    {entry}\n"


def cases(text):
    return field(f"u: {{selector: tag, cases: {text}}}")


def table(*lines):
    head = "functions:\n  f:\n    a: {direction: out, selector: k, cases: t}\ntables:\n  t:\n"
    return head + "".join(f"    {line}\n" for line in lines)


# Declarations, the topic file, and the message.
# fmt: off
CASES = [
    # Headers
    ("Status f(int a); // HERE", "", "no spec names this function: Status f(int a)"),
    ("#include <absent.h> // HERE", "", "absent.h: No such file"),
    ("#error too old // HERE", "", "too old"),
    ("template <class T> T f(T); // HERE", "", "Is it C++?"),
    ("typedef struct { int a : 3; } S; // HERE", "", "the bit field a is not supported"),
    ("extern int n; enum { A = n }; // HERE", "", "n is not an integer constant"),
    ("typedef long double Wide; // HERE", "", "the type long double is not supported"),
    ("#pragma pack(1) // HERE", "", "#pragma pack is not supported"),
    ("struct __attribute__((packed)) S { int a; }; // HERE", "", "attribute changes the layout"),
    # Stale entries
    ("Status find(void);", "functions:\n  find:\n  fund:", "no function fund. Did you mean find?"),
    ("", "structs:\n  Pont: {}", "the header has no struct Pont. Did you mean Point?"),
    ("", "structs:\n  Point:\n    z: int", "Point has no z"),
    ("", "enums:\n  Color: {}", "the header has no enum Color. Did you mean Colour?"),
    ("", "callbacks:\n  Gone: {}", "the header has no callback type Gone"),
    ("", "tables:\n  t: {RED: int}", "the table t is not used"),
    # Structs
    (POINTER + " // HERE", "", "S.a (int *): a pointer needs an entry"),
    ("typedef struct { int flags; } S; // HERE", "", "integer flags need an entry"),
    ("int *f(void);", "functions:\n  f: {returns: {items: int}}", "`items` is only for fields"),
    (POINTER, field("a: inout"), "a field's `direction` is in or out"),
    (POINTER, field("a: {length: 2}"), "a field's `length` is 1, or names another field"),
    (POINTER, field("a: {length: m}"), "`length` names m, which is not there"),
    (POINTER, field("a: {ctype: float *}"), "`ctype` is only for a `void *`"),
    (POINTER, field("a: {selector: n}"), "`selector` needs a union"),
    ("", "structs:\n  Point: {rule: absent}", "there is no rule absent"),
    ("typedef struct { void (*a)(void); void *b; } S;", field("a: {closure: b}"), "a typedef"),
    ("", "structs:\n  Point: {initial: {z: 1}}", "`initial` names z, which is not a field"),
    ("Status f(Point a);", "structs: {Point: {skip: why}}\nfunctions:\n  f:", "left out by `skip`"),
    # Unions
    (NAMED + " // HERE", "", "a union needs an entry with `selector` and `cases`"),
    (ANONYMOUS + " // HERE", "", "the union of n, x needs an entry under `unions`"),
    (ANONYMOUS, field("unions: [{members: [n, y]}]"), "S has no field y"),
    (ANONYMOUS, field("unions: [{selector: tag}]"), "either `members`, or `selector` and `cases`"),
    (NAMED, cases("{RED: n, GREEN: null}"), "no case selects x"),
    (NAMED, cases("{RED: n}"), "GREEN needs a case, or null if it has none"),
    (NAMED, cases("{RED: n, GREEN: y}"), "GREEN selects y, which is not a member here"),
    (NAMED, cases("{RED: n, GREN: x}"), "Colour has no member GREN. Did you mean GREEN"),
    (NAMED, cases("{RED: n, '{RED,GREEN}': x}"), "the value of RED already has a case"),
    (NAMED, cases("{RED: n, otherwise: x}"), "`otherwise` can only be null"),
    (NAMED, cases("{RED: n, GREEN: null}, defaults: [GREEN]"), "GREEN selects no member"),
    # Tables
    (GETTER, table("RED: int", "GREEN: {type: bool}"), "t.GREEN: a case needs its `ctype`"),
    (GETTER, table("RED: int", "GREEN: Pont"), "no type or shorthand Pont. Did you mean Point"),
    (UNION_GETTER, table("RED: n", "GREEN: m"), "V has no member m"),
    # Enums
    ("", "enums:\n  Modes: {macros: MODE_*}", "`macros` must match macros, under a new name"),
    ("#define MODE_A 1", "enums:\n  Colour: {macros: MODE_*}", "under a new name"),
    ("", "enums:\n  Colour: {choices: GREEN}", "`choices` needs `flags`"),
    ("", "enums:\n  Colour: {flags: true, choices: MASK}", "a mask that is a member"),
    # Callback types
    ("typedef void (*C)(int *a); // HERE", "", "C.a (int *): a pointer needs an entry"),
    ("typedef void (*C)(Point a); // HERE", "", "a callback cannot take a struct by value"),
    ("typedef int (*C)(int a);", "callbacks:\n  C: {}", "a callback with a result, which needs it"),
    ("typedef void (*C)(int a);", "callbacks:\n  C: {on_error: 1}", "`on_error` is for a callback"),
]
# fmt: on


@pytest.mark.parametrize(("c", "topic", "message"), CASES, ids=[case[2] for case in CASES])
def test_a_faulty_declaration_is_refused_at_its_line(tmp_path, c, topic, message):
    assert_refused(write_library(tmp_path, c + "\n", topic), message)

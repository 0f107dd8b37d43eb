"""Every way in which a function's entry can be missing, stale or contradictory."""

import pytest

from tests.generator.messages import assert_refused
from tests.generator.running import write_library

NEIGHBOURS = """
typedef void (*Notify)(void *data);
typedef union { int n; float x; } Value;
Status destroy(Box box);
Status destroyOn(Box box, Queue queue);
Status destroySized(Box box, int size);
Status inspect(Box box);
Status measure(int other, int *size);
"""

THEIR_ENTRIES = """\
callbacks: {Notify: {data: closure}}
structs: {Value: {unions: [{members: [n, x]}]}}
tables: {types: {RED: int, GREEN: null}}
functions:
  destroy{,On,Sized}: {box: releases, queue: queue}
  inspect:
  measure: {size: out}
  f:
"""

# The parameters of `f`, the lines of its entry, and the message.
# fmt: off
CASES = [
    ("int *a", "", "f.a (int *): a pointer needs an entry: say its `direction`"),
    ("Device a", "", "a pointer needs an entry, such as `device`"),
    ("unsigned flags", "", "integer flags need an entry"),
    ("int copyFlags", "", "integer flags need an entry"),
    ("int count", "cont: int", "f has no cont. Did you mean count"),
    ("int *a", "a: {direktion: out}", "unknown key. Did you mean direction"),
    ("int *a", "a: {direction: up}", "f.a.direction: Input should be 'in'"),
    ("int *a", "a: outt", "'outt' is not a shorthand"),
    ("int *a", "a: nullable", "say what it points to"),
    ("int a", "a: out", "its entry needs a pointer to a value"),
    ("int a", "a: nullable", "`nullable` contradicts its type or its other keys"),
    ("struct Hollow *a", "a: out", "has no value that can be read or written"),
    ("int *a", "a: string", "`string` needs a pointer to char"),
    ("int a", "a: {type: Color}", "there is no enum Color. Did you mean Colour?"),
    ("const int *a", "a: out", "`direction: out` contradicts const"),
    ("const void *a", "a: {memory: host, access: write}", "`access: write` contradicts const"),
    ("void *a, int size", "a: {memory: host, size: sise}", "`size` names sise, which is not there"),
    ("int *a", "a: {direction: value}", "only for a parameter with a `selector`"),
    ("int *a", "a: in", "an input that is not a struct needs its `length`"),
    ("int *a", "a: {items: int}", "`items` is only for fields and arrays"),
    ("int a, ...", "", "a variadic function must be `manual` or `skip`"),
    ("", "launches: true", "`launches` needs a `queue`"),
    ("Box box", "log_of: bax", "`log_of` names bax, which is not a parameter. Did you mean box?"),
    ("", "log_from: absent", "names absent, which is not a function of this topic"),
    ("", "before: {paralel: []}", "there is no rule paralel. Did you mean parallel"),
    ("int a", "before: {parallel: [a]}", "the rule parallel "),
    ("int a", "before: {parallel: [a, b]}", "`before` names b, which is not a parameter"),
    # Ownership
    ("Box *a", "a: {direction: out, release: destroi}", "there is no function destroi"),
    ("Box *a", "a: {direction: out, release: inspect}", "has no parameter that it `releases`"),
    ("Queue *a", "a: {direction: out, release: destroy}", "destroy releases a Box"),
    ("Box *a", "a: {direction: out, release: destroyOn}", "so this function needs a `queue`"),
    ("Box *a", "a: {direction: out, release: destroySized}", "needs 1 more `arguments`"),
    ("Box *a", "a: {direction: out, owner: b}", "`owner` names b, which is not there"),
    # Arrays
    ("int *a, int n", "a: {direction: inout, length: n}", "only an array of structs can be"),
    ("int *a, float n", "a: {direction: in, length: n}", "names n, which is not an integer"),
    ("int *a, int *n", "a: {direction: in, length: n}", "n, cannot be a pointer"),
    ("int *a, int n", "a: {direction: in, length: n}\nn: int", "is also the `length` of a"),
    ("int *a", "a: {direction: out, capacity: 4}", "needs `length`"),
    ("int *a, int *n", "a: {direction: out, length: n}", "needs its `capacity`"),
    ("int *a, int n", "a: {direction: out, length: n, capacity: query}", "n to be a pointer"),
    ("int *a", "a: {direction: out, length: 2, capacity: 4}", "a fixed `length` has no"),
    # Callbacks
    ("void *a", "a: {scope: call}", "its entry needs a function pointer"),
    ("Notify a, void *b", "a: {scope: kept, closure: b}", "`scope: kept` needs `keep`"),
    ("Notify a, void *b", "a: {scope: stream, closure: b}", "`scope: stream` needs a `queue`"),
    # Attributes and options
    ("void *a, int k", "a: {direction: out, selector: k, cases: types}\nk: int", "must be an enum"),
    ("void *a, Colour k", "a: {selector: k, cases: types}", "needs `direction`"),
    ("void *a, Colour k", "a: {direction: out, selector: k}", "needs `cases`"),
    ("void *a, Colour k", "a: {direction: out, selector: k, cases: {}}", "must name a table"),
    ("void *a, Colour k", "a: {direction: out, selector: k, cases: typs}", "no table typs. Did"),
    ("void *a, Colour k", "a: {direction: inout, selector: k, cases: types}", "contradicts its"),
    ("Colour *a, void **v", "a: {values: v, length: 2, cases: types}", "must name a parameter"),
    (
        "void *a, Colour k, void *b, Status s",
        "a: {direction: out, selector: k, cases: types}\n"
        "b: {direction: out, selector: s, cases: types}",
        "the table types is already used in another way, for Colour",
    ),
    # Scalars and settings
    ("const int *a", "a: {scalar: out}", "`scalar: out` contradicts const"),
    ("void *a", "a: {scalar: in}", "needs its `element`"),
    ("void *a", "a: {scalar: in, element: {}}", "`element` takes one rule with its arguments"),
    ("void **a, int n", "a: {batch: n, address: true}", "needs its `memory`"),
    ("void **a, int n", "a: {batch: n, memory: host, size: 4, shape: {vector: [4]}}", "either"),
    ("Box box, int a", "a: {remember: box.mode}", "`remember` takes a Descriptor and a setting"),
    # Defaults
    ("Box a", "a: {default: null}", "`default: null` needs `nullable`"),
    ("Queue a", "a: {default: allocating}", "is for the stream of a release"),
    ("Box a", "a: {default: 0}", "only a number or an enum has such a `default`"),
    ("Colour a", "a: {default: BAD}", "the default BAD is not a member of its enum"),
    ("int a, int b", "a: {default: 0}", "has a default, but b after it has none"),
]

# These are reported at the function's own line.
WHOLE = [
    ("int a", "skip: why\na: int", "`skip` and `manual` stand alone"),
    ("", "false_on: BADD", "the header has no constant BADD. Did you mean BAD?"),
    ("int *a", "a: {direction: out, capacity: measure}", "names other, which is not a parameter"),
]
# fmt: on


def library(folder, parameters, entry):
    c = f"{NEIGHBOURS}Status f({parameters or 'void'});\n"
    topic = THEIR_ENTRIES + "".join(f"    {line}\n" for line in entry.splitlines())
    return write_library(folder, c, topic)


@pytest.mark.parametrize(("parameters", "entry", "message"), CASES, ids=[c[2] for c in CASES])
def test_a_faulty_key_is_refused_at_its_line(tmp_path, parameters, entry, message):
    assert_refused(library(tmp_path, parameters, entry), message)


@pytest.mark.parametrize(("parameters", "entry", "message"), WHOLE, ids=[c[2] for c in WHOLE])
def test_a_faulty_entry_is_refused_at_its_function(tmp_path, parameters, entry, message):
    assert_refused(library(tmp_path, parameters, entry), message, line=THEIR_ENTRIES.count("\n"))

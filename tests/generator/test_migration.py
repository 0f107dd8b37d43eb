"""Entries in the form of the first release give the same bindings as those in today's form."""

import pytest

from cubind.generator.migration import migrate_library
from cubind.generator.pipeline import SPECS
from cubind.generator.problems import Problems
from cubind.generator.spec import load_library
from tests.generator.messages import assert_refused
from tests.generator.running import LIBRARY, contents, generate_from, write_library

TYPES = "typedef struct Event_st *CUevent;\ntypedef enum { CUFFT_C2C = 41, CUFFT_D2Z = 106 } Fft;\n"
TYPED = LIBRARY.replace("Box: {}", "Box: {base: Descriptor}, CUevent: {}") + "elements: {}\n"

WAIT = "Status wait(Queue s, CUevent e);"
LAUNCH = "Status launch(Box graph, Queue s);"
PLAN = "Status run(Box plan, void *work);"
SORT = "Status sort_bufferSize(Box h, int n, int *size); Status sort(Box h, int n, void *work);"
SORT_QUERY = "sort_bufferSize: {size: out}"

# Each case has the C declarations, the released entries, and today's.
CASES = {
    "may_join_capture": (
        WAIT,
        "wait: {s: queue, before: {may_join_capture: [s]}}",
        "wait: {s: queue, around: {waiting_for_event: [s, e]}}",
    ),
    "launching_graph": (
        LAUNCH,
        "launch: {s: queue, launches: true, before: {launching_graph: [graph, s]}}",
        "launch: {s: queue, launches: true}",
    ),
    "launching_graph without a queue": (
        LAUNCH,
        "launch: {before: {launching_graph: [graph, s]}}",
        "launch: {s: queue}",
    ),
    "sp_plan_usable and sp_plan_queued": (
        PLAN,
        "run: {work: device, before: {sp_plan_usable: [plan], buffer_as_measured: [work, plan]},"
        " after: {sp_plan_queued: [plan, work]}}",
        "run: {work: device, before: {buffer_as_measured: [work, plan]},"
        " around: {sp_plan_running: [plan, work]}}",
    ),
    "sp_plan_usable alone": (
        PLAN,
        "run: {work: device, before: {sp_plan_usable: [plan]}}",
        "run: {work: device, around: {sp_plan_running: [plan, plan]}}",
    ),
    "fft_executing in a family": (
        "Status execC2C(Box plan); Status execD2Z(Box plan);",
        "'exec{C2C,D2Z}': {before: {fft_executing: [plan]}}",
        "execC2C: {before: {fft_executing: [plan, 41]}},"
        " execD2Z: {before: {fft_executing: [plan, 106]}}",
    ),
    "lt_vectors_fit": (
        "Status mul(Box op, int a, int b, Box Adesc, Box Cdesc, Box Ddesc);",
        "mul: {before: {lt_vectors_fit: [op, a, b, Adesc, Ddesc], buffer_given: [op, a]}}",
        "mul: {before: {lt_operands_fit: [op, a, b, Adesc, Cdesc, Ddesc], buffer_given: [op, a]}}",
    ),
    "buffer_fits": (
        SORT,
        f"{SORT_QUERY}, sort: {{work: device, before: {{buffer_fits: [work, 1, h, n]}}}}",
        f"{SORT_QUERY}, sort: {{work: {{like: device, workspace: {{query: '*_bufferSize'}}}}}}",
    ),
    "buffer_fits in a stage, with other names": (
        "Status sort_bufferSizeExt(Box h, int m, int n, int *size);"
        "Status sortByRow(Box h, int m, int n, void *work);",
        "sort_bufferSizeExt: {size: out},"
        " sortByRow: {work: device, before: {buffer_fits: [work, 1, h, n, m]}}",
        "sort_bufferSizeExt: {size: out}, sortByRow: {work: {like: device,"
        " workspace: {query: sort_bufferSizeExt, arguments: {m: n, n: m}}}}",
    ),
    "la_lu_workspace_fits": (
        "Status lu_bufferSize(Box h, int m, int n, double *A, int lda, int *size);"
        "Status lu(Box h, int m, int n, double *A, int lda, double *work);",
        "lu_bufferSize: {A: device, size: out},"
        " lu: {A: device, work: device, before: {la_lu_workspace_fits: [work, h, m, n, A, lda]}}",
        "lu_bufferSize: {A: device, size: out},"
        " lu: {A: device, work: {like: device, workspace: {query: '*_bufferSize'}}}",
    ),
    "sp_dot_buffer_fits": (
        "Status dot_bufferSize(Box h, int op, Box x, Box y, void *sum, int *size);"
        "Status dot(Box h, int op, Box x, Box y, void *sum, void *work);",
        "dot_bufferSize: {sum: device, size: out},"
        " dot: {sum: device, work: device, before: {sp_dot_buffer_fits: [work, h, op, x, y, sum]}}",
        "dot_bufferSize: {sum: device, size: out},"
        " dot: {sum: device, work: {like: device, workspace: {query: '*_bufferSize'}}}",
    ),
    "an output of one byte": (
        "Status ncclParamGetU8(unsigned char *out); Status ncclParamGetU16(unsigned short *out);",
        "'ncclParamGetU{8,16}': {out: out}",
        "ncclParamGetU8: {out: {direction: out, single: true}}, ncclParamGetU16: {out: out}",
    ),
    "an output that is declared as an array": (
        "Status curandGetDirectionVectors32(int *vectors[]);",
        "curandGetDirectionVectors32: {vectors: {direction: out, memory: host, size: 8}}",
        "curandGetDirectionVectors32:"
        " {vectors: {direction: out, single: true, memory: host, size: 8}}",
    ),
}


def tiny_library(folder, c, topic):
    return write_library(folder, TYPES + c, topic, TYPED)


def bindings(folder, c, entries):
    tiny = tiny_library(folder, c, f"functions: {{{entries}}}")
    result = generate_from(tiny, folder / "out")
    assert result.exit_code == 0, result.stderr
    assert (tiny / "topic.yaml").read_text() == f"functions: {{{entries}}}"
    return contents(folder / "out")


@pytest.mark.parametrize("case", CASES)
def test_a_released_entry_gives_the_bindings_of_todays(tmp_path, case):
    c, released, today = CASES[case]
    assert bindings(tmp_path / "released", c, released) == bindings(tmp_path / "today", c, today)


@pytest.mark.parametrize(
    ("c", "call"),
    [
        ("cuEventRecord(CUevent hEvent, Queue hStream)", "recording_event(hEvent, hStream"),
        ("cuEventRecordWithFlags(CUevent hEvent, Queue hStream)", "recording_event(hEvent"),
        ("cuCtxRecordEvent(CUevent hEvent)", "recorded_elsewhere(hEvent)"),
        ("cuGreenCtxRecordEvent(CUevent hEvent)", "recorded_elsewhere(hEvent)"),
        ("cudaExecutionCtxRecordEvent(CUevent event)", "recorded_elsewhere(event)"),
    ],
)
def test_a_function_that_records_an_event_tells_it(tmp_path, c, call):
    files = bindings(tmp_path, f"Status {c};", f"{c.partition('(')[0]}: {{}}")
    assert files["tiny/topic.py"].decode().count(call) == 1


def test_a_released_driver_gets_the_facts_and_the_base_of_its_events(tmp_path):
    library = TYPED.replace("CUevent: {}", "CUevent: {waits: false}") + "provides_driver: true\n"
    problems = Problems()
    spec = load_library(write_library(tmp_path, library=library), problems)
    migrate_library(spec, SPECS / "driver", problems)
    today = load_library(SPECS / "driver", problems).library
    assert spec.library.facts == today.facts != []
    assert spec.library.handles["CUevent"] == today.handles["CUevent"]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("buffer_fits: [wrok, 1, h, n]", "buffer_fits names wrok, which is not a parameter. Did"),
        ("buffer_fits: [work]", "the rule buffer_fits cannot be used so"),
        ("buffer_fits: [work, 4, h, n]", "whose unit is an element of work"),
        ("buffer_fits: [work, 1, h, 7]", "must name a parameter for each of h, n"),
        ("buffer_fits: [work, 1, h, n, n]", "must name a parameter for each of h, n"),
        ("buffer_fits: [0, 1, h, n]", "needs a parameter, not 0"),
        ("may_join_capture: [h]", "needs one event among the inputs"),
        ("fft_executing: [h]", "needs the number of the function's cufftType"),
    ],
)
def test_a_wrong_released_rule_is_refused_at_its_line(tmp_path, rule, message):
    topic = f"functions:\n  {SORT_QUERY}\n  sort:\n    work: device\n    before:\n      {rule}"
    assert_refused(tiny_library(tmp_path, SORT, topic), message)


def test_a_released_rule_needs_its_size_query(tmp_path):
    topic = "functions:\n  run:\n    work: device\n    before: {buffer_fits: [work, 1, plan]}"
    assert_refused(tiny_library(tmp_path, PLAN, topic), "needs the size query run_bufferSize")


@pytest.mark.parametrize(
    ("line", "message"),
    [("plna: nullable", "has no plna"), ("plan: {length: 2}", "`length` contradicts")],
)
def test_other_problems_of_a_migrated_family_keep_their_lines(tmp_path, line, message):
    c = "Status execC2C(Box plan); Status execD2Z(Box plan);"
    topic = f"functions:\n  exec{{C2C,D2Z}}:\n    before: {{fft_executing: [plan]}}\n    {line}"
    assert_refused(tiny_library(tmp_path, c, topic), message)


@pytest.mark.parametrize("changed", ["sort(Box h, long n", "sort_bufferSize(Box h, long n"])
def test_a_changed_function_or_query_leaves_a_released_entry_out(tmp_path, changed):
    bindings(tmp_path, *CASES["buffer_fits"][:2])
    header = tmp_path / "tiny/tiny.h"
    header.write_text(header.read_text().replace(changed.replace("long", "int"), changed))
    result = generate_from(header.parent, tmp_path / "out")
    assert "check that the entry still holds" in result.stderr
    assert generate_from(header.parent, tmp_path / "out", "--skip-unreviewed").exit_code == 0
    assert b"_lib.sort(" not in (tmp_path / "out/tiny/topic.py").read_bytes()

"""Fields that the loaded library is too old for, with stand-ins that leave garbage in them."""

import pytest

from tests.api.processes import python, stand_in
from tests.generator.running import HEADER, LIBRARY, generate_from, write_library

COMMON = """
#include <stdlib.h>
#include <string.h>
static int report(int *version) { *version = atoi(getenv("STAND_IN_VERSION")); return 0; }
"""

RUNTIME = """
int cudaRuntimeGetVersion(int *version) { return report(version); }
int cudaPointerGetAttributes(int *attributes, void *pointer) {
    memset(attributes, 0, 24);
    attributes[1] = 3;
    attributes[6] = 7777;
    return 0;
}
int cudaGetDeviceProperties(int *properties, int device) { properties[190] = 5; return 0; }
int cudaGraphAddNode(void) { abort(); }
"""

DRIVER = """
int cuDriverGetVersion(int *version) { return report(version); }
/* The bindings call these two whenever a handle is dropped. */
int cuCtxGetId(void) { return 0; }
int cuThreadExchangeStreamCaptureMode(void) { return 0; }
static void fill(int *resource) {
    resource[0] = 1;
    resource[24] = 132;
    resource[27] = resource[28] = resource[34] = 7777;
}
int cuDeviceGetDevResource(int device, int *resource, int type) { fill(resource); return 0; }
int cuDevSmResourceSplitByCount(int *parts, unsigned *count, int *input, int *rest) {
    fill(parts);
    return 0;
}
/* It gives back what it finds in the space that it once filled. */
int cuDevResourceGenerateDesc(long *description, int *resources, unsigned count) {
    *description = resources[27] + resources[28] + resources[34];
    return 0;
}
/* Its status shows what it was given. */
int cuMemPoolCreate(long *pool, char *properties) { return 1 + properties[34]; }
int cuGraphAddNode_v2(void) { abort(); }
"""

PRELUDE = """
import copy, pickle
from cubind import driver as cu, runtime as rt
SM = cu.CU_DEV_RESOURCE_TYPE_SM
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stand_ins")
    libraries = {
        "CUBIND_DRIVER_LIBRARY": stand_in(folder, COMMON + DRIVER, "driver.so"),
        "CUBIND_RUNTIME_LIBRARY": stand_in(folder, COMMON + RUNTIME, "runtime.so"),
    }

    def run(version, *lines):
        return python(PRELUDE + "\n".join(lines), STAND_IN_VERSION=version, **libraries)

    return run


# How to get a struct, one of its fields, and that field's release.
NEWER = [
    ("rt.cudaPointerGetAttributes(4096)", "localityDomainOrdinal", "13.4"),
    ("cu.cuDeviceGetDevResource(0, SM, out=cu.CUdevResource())", "nextResource", "13.1"),
    ("cu.cuDeviceGetDevResource(0, SM)", "nextResource", "13.1"),
    ("cu.cuDeviceGetDevResource(0, SM).sm", "flags", "13.1"),
    ("cu.cuDevSmResourceSplitByCount(1, {}, 0, 8)[0][0].sm", "localityDomainId", "13.4"),
]


@pytest.mark.parametrize(("struct", "field", "release"), NEWER)
def test_a_field_that_the_library_lacks_is_unavailable_also_in_copies(run, struct, field, release):
    output = run(
        13000,
        f"first = {struct}",
        "unpickled = pickle.loads(pickle.dumps(first))",
        "for s in first, copy.copy(first), copy.deepcopy(first), unpickled:",
        f"    assert s == first and '{field}' not in repr(s) and '7777' not in repr(s), s",
        f"    print(repr(failure(getattr, s, '{field}')))",
    )
    assert output.count("UnavailableError(") == 4
    assert output.count(f".{field} needs CUDA {release} or later") == 4


@pytest.mark.parametrize(("struct", "field", "release"), NEWER)
def test_a_field_is_read_from_its_own_release_on(run, struct, field, release):
    assert run(release.replace(".", "0") + "0", f"print(int({struct}.{field}))") == "7777"


def test_the_older_fields_are_read_and_compared_as_ever(run):
    output = run(
        13000,
        "found = rt.cudaPointerGetAttributes(4096)",
        "print(found.device, rt.cudaGetDeviceProperties(0).deviceNumaId)",
        "print(found == rt.cudaPointerAttributes(device=3))",
        "print(found == rt.cudaPointerAttributes(device=3, localityDomainOrdinal=7777))",
    )
    assert output.split() == ["3", "5", "True", "False"]


def test_an_older_library_gets_back_what_it_left_in_its_reserved_space(run):
    code = "print(cu.cuDevResourceGenerateDesc([cu.cuDeviceGetDevResource(0, SM)]).address)"
    assert run(13000, code) == str(3 * 7777)


def test_a_newer_library_does_not_get_the_garbage_of_an_older_one(run):
    pickled = run(13010, "print(pickle.dumps(cu.cuDeviceGetDevResource(0, SM)))")
    code = f"print(cu.cuDevResourceGenerateDesc([pickle.loads({pickled})]).address)"
    assert run(13050, code) == str(2 * 7777)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            "cu.cuMemPoolCreate, {'gpuDirectRDMACapable': 1}",
            "cuMemPoolCreate(poolProps).gpuDirectRDMACapable needs CUDA 13.4 or later",
        ),
        (
            "cu.cuGraphAddNode, cu.CUgraph(8), [], None, "
            "cu.CUgraphNodeParams(eventRecord={'gCtx': cu.CUgreenCtx(8)})",
            ".eventRecord.gCtx needs CUDA 13.4 or later",
        ),
        (
            "rt.cudaGraphAddNode, cu.CUgraph(8), [], None, "
            "rt.cudaGraphNodeParams(host={'syncMode': 1})",
            ".host.syncMode needs CUDA 13.2 or later",
        ),
        (
            "rt.cudaGraphAddNode, cu.CUgraph(8), [], None, "
            "rt.cudaGraphNodeParams(kernel={'cuFunc': cu.CUfunction(8)})",
            ".kernel.functionType needs CUDA 13.2 or later",
        ),
        ("cu.cuDevResourceGenerateDesc, [{'sm': {'flags': 1}}]", "[0].sm.flags needs CUDA 13.1"),
    ],
)
def test_a_field_that_the_library_would_ignore_is_refused_before_the_call(run, call, message):
    output = run(13000, "for _ in range(3):", f"    print(repr(failure({call})))")
    assert output.count("UnavailableError(") == 3
    assert output.count(message) == output.count("is 13.0, and would ignore it") == 3


@pytest.mark.parametrize(("version", "value"), [(13000, 0), (13040, 1)])
def test_zero_goes_to_any_library_and_another_value_to_one_that_knows_it(run, version, value):
    code = f"print(int(failure(cu.cuMemPoolCreate, {{'gpuDirectRDMACapable': {value}}}).status))"
    assert run(version, code) == str(1 + value)


def test_setting_a_field_replaces_the_garbage_unless_the_value_is_refused(run):
    output = run(
        13000,
        "resource = cu.cuDeviceGetDevResource(0, SM)",
        "failure(setattr, resource.sm, 'localityDomainId', -1)",
        "print(type(failure(getattr, resource.sm, 'localityDomainId')).__name__)",
        "resource.sm.localityDomainId = 2",
        "print(resource.sm.localityDomainId)",
        "print(type(failure(cu.cuDevResourceGenerateDesc, [resource])).__name__)",
    )
    assert output.split() == ["UnavailableError", "2", "UnavailableError"]


def test_a_struct_that_the_user_built_needs_no_library(tmp_path):
    code = """
s = rt.cudaPointerAttributes(localityDomainOrdinal=2)
print(pickle.loads(pickle.dumps(s)) == copy.deepcopy(s), repr(s).rpartition(" ")[2])"""
    output = python(PRELUDE + code, CUBIND_RUNTIME_LIBRARY=tmp_path / "absent.so")
    assert output == "True localityDomainOrdinal=2)"


def test_any_library_can_date_its_fields_among_them_tags_and_members_of_unions(tmp_path):
    c = """
    typedef struct { union { int red; int green; }; Colour colour; union { int a; int b; }; } Paint;
    Status release(int *number);
    Paint mix(void);
    """
    topic = """\
functions: {release: {number: out}, mix: {}}
structs:
  Paint: {unions: [{selector: colour, cases: {RED: red, GREEN: green}}, {members: [a, b]}]}
"""
    tiny = write_library(tmp_path, c, topic, LIBRARY + "release_function: release\n")
    dated = "since: {1.2: [Paint.green, Paint.colour, Paint.a, Paint.b]}"
    (tiny / "releases.yaml").write_text(dated)
    result = generate_from(tiny, tmp_path / "out")
    assert result.exit_code == 0, result.stderr
    source = """
    Status release(int *number) { *number = 1010; return OK; }
    Paint mix(void) { return (Paint){.red = 4, .colour = 7777, .a = 7777}; }
    """
    code = f"""
    import sys; sys.path.append("{tmp_path}/out")
    from tiny import mix
    paint = mix()
    print(paint, failure(getattr, paint, "b"), sep="\\n")
    paint.green, paint.b = 5, 6
    print(paint)
    """
    output = python(code, CUBIND_TINY_LIBRARY=stand_in(tmp_path, HEADER + c + source))
    assert output.splitlines() == [
        "Paint(red=4)",
        "Paint.b needs 1.2 or later: this struct comes from an older version of tiny",
        "Paint(green=5, colour=<Colour.GREEN: 1>, b=6)",
    ]

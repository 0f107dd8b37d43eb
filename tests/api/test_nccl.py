"""What one GPU cannot show about NCCL: the configs of its header, and the counts of many ranks."""

import subprocess
from pathlib import Path

import pytest

from cubind import nccl
from cubind.generator import pipeline
from cubind.generator.preprocess import LIBC
from tests.api.processes import python, stand_in

INITIALIZERS = {
    "ncclConfig_t": "NCCL_CONFIG_INITIALIZER",
    "ncclCollConfig_t": "NCCL_COLLCONFIG_INITIALIZER",
    "ncclSimInfo_t": "NCCL_SIM_INFO_INITIALIZER",
    "ncclEncryptionConfig_t": "NCCL_ENCRYPTION_CONFIG_INITIALIZER",
}

RANK_1_OF_4 = """
#include <string.h>
int ncclGetVersion(int *version) { *version = 23207; return 0; }
int ncclCommCount(void *comm, int *count) { *count = 4; return 0; }
int ncclCommUserRank(void *comm, int *rank) { *rank = 1; return 0; }
int ncclCommDestroy(void *comm) { return 0; }

/* Each creator encodes its arguments in the handle. Split is two polls late. */
static long *late, value;
static int polls;
int ncclCommGetAsyncError(void *comm, int *state) {
    *state = late && polls++ < 2 ? 7 : 0;
    if (late && !*state) { *late = value; late = 0; }
    return 0;
}
int ncclCommSplit(long comm, int color, int key, long *made, void *config) {
    late = made, value = comm + 10 * color + key;
    return 7;
}
int ncclCommShrink(long comm, int *ranks, int count, long *made, int *config, int flags) {
    *made = comm + 1000 * ranks[count - 1] + 100 * count + 10 * config[4] + flags;
    return 0;
}
int ncclCommGrow(long comm, int ranks, char *id, int rank, long *made, void *config) {
    *made = comm + 1000 * ranks + 100 * id[127] + 10 * rank + (config != 0);
    return 0;
}
"""


@pytest.fixture(scope="module")
def on_rank_1_of_4(tmp_path_factory):
    library = stand_in(tmp_path_factory.mktemp("nccl"), RANK_1_OF_4)
    start = "from cubind import driver, nccl; comm = nccl.ncclComm_t(10_000); "
    return lambda *lines: python(start + "\n".join(lines), CUBIND_NCCL_LIBRARY=library)


def test_configs_start_as_the_headers_initializers(tmp_path):
    _, values = pipeline.Builder([]).resolve(Path(__file__).parents[2] / "specs" / "nccl")
    body = "".join(
        f"{{ static {name} c = {macro}; fwrite(&c, sizeof c, 1, stdout); }}"
        for name, macro in INITIALIZERS.items()
    )
    source = f"#include <stdio.h>\n#include <nccl.h>\nint main(void) {{ {body} }}"
    include = [f"-I{folder}" for folder in pipeline.include_folders(values.spec, [])]
    command = ["gcc", "-w", "-idirafter", LIBC, *include, "-xc", "-", "-o", tmp_path / "configs"]
    subprocess.run(command, input=source, text=True, check=True)
    configs = [getattr(nccl, name)() for name in INITIALIZERS]
    ours = b"".join(bytes(config._block.data[: config.size]) for config in configs)
    assert ours == subprocess.check_output(tmp_path / "configs")


@pytest.mark.parametrize(
    ("name", "rest", "sent", "received"),
    [
        ("AllGather", "", 1, 4),
        ("ReduceScatter", "0,", 4, 1),
        ("AlltoAll", "", 4, 4),
        ("Gather", "1,", 1, 4),
        ("Scatter", "1,", 4, 1),
    ],
)
def test_a_buffer_needs_a_part_for_each_rank(on_rank_1_of_4, name, rest, sent, received):
    output = on_rank_1_of_4(
        "short, long = driver.CUdeviceptr(256, 1), driver.CUdeviceptr(256, 999)",
        f"print(failure(nccl.nccl{name}, short, long, 10, nccl.ncclInt8, {rest} comm))",
        f"print(failure(nccl.nccl{name}, long, short, 10, nccl.ncclInt8, {rest} comm))",
    )
    assert output.splitlines() == [
        f"nccl{name}({buffer}) has 1 bytes, but the call needs {10 * parts}"
        for buffer, parts in [("sendbuff", sent), ("recvbuff", received)]
    ]


def test_only_the_root_needs_its_buffer(on_rank_1_of_4):
    output = on_rank_1_of_4(
        "from cubind._support.rules.nccl import nccl_parts_at_root",
        "print([nccl_parts_at_root(comm, root, 10) for root in range(3)])",
        "print(failure(nccl.ncclGather, 256, None, 10, nccl.ncclInt8, 1, comm))",
    )
    assert output.startswith("[0, 40, 0]\nncclGather: a buffer can be None only")


def test_a_late_result_arrives_when_its_parent_has_caught_up(on_rank_1_of_4):
    output = on_rank_1_of_4(
        "child = nccl.ncclCommSplit(comm, 2, 3)",
        "for _ in range(2): print(nccl.ncclCommGetAsyncError(comm).name, child.address)",
        "child.close()",
    )
    assert output.splitlines() == ["ncclInProgress 0", "ncclSuccess 10023"]


def test_shrinking_and_growing_pass_every_argument(on_rank_1_of_4):
    output = on_rank_1_of_4(
        "config, meeting = nccl.ncclConfig_t(blocking=1), nccl.ncclUniqueId(bytes([2] * 128))",
        "print(nccl.ncclCommShrink(comm, [0, 3], config, nccl.NCCL_SHRINK_ABORT).address)",
        "print(nccl.ncclCommGrow(None, 5, meeting, 4).address)",
    )
    assert output.split() == ["13211", "5240"]

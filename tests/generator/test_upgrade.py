"""The upgrade from CUDA 13.4 to 13.5, with the real headers and the specs cut back to 13.4."""

import shutil

import pytest
from ruamel.yaml import YAML

from cubind.generator import ledger, pin, pipeline
from cubind.generator.problems import Place, Problems
from cubind.generator.releases import History, Release
from cubind.generator.spec import family, read_history
from tests.generator.pasting import paste, unreviewed
from tests.generator.running import contents, generate, run

OLD, NEW = Release(13, 4), Release(13, 5)

# The new functions, tags, unions, pointers and flags of cuda.h. C explains the rest that is new.
NEEDS_REVIEW = {
    "cuFabricCpyBatchAsync",
    "cuTensorMapSetAllocationClass",
    *(
        f"CU_GRAPH_NODE_TYPE_{tag}"
        for tag in ("MEMCPY_BATCH", "FABRIC_CPY_BATCH", "EXTERNAL_ENGINE")
    ),
    *(f"CUgraphNodeParams.{member}" for member in ("memcpyBatch", "fabricCpyBatch")),
    *(
        f"CUDA_MEMCPY_BATCH_NODE_PARAMS.{field}"
        for field in ["dsts", "srcs", "sizes", "attrs", "attrsIdxs", "ctx", "gCtx"]
    ),
    *(f"CUDA_FABRIC_CPY_BATCH_NODE_PARAMS.{field}" for field in ["opList", "flags", "ctx", "gCtx"]),
    "CUDA_FABRIC_COPY_BATCH_OP.flags",
    "CUfabricCpyOperand.op",
    "CUfabricCpyOperand.op.ptr.ptr",
}


def without(data, names):
    """Drop the entries and the cases of these names, out of families too."""
    if isinstance(data, list):
        return [without(item, names) for item in data]
    if not isinstance(data, dict):
        return data
    kept = {}
    for key, value in data.items():
        members = family(key, Place(""))
        left = [name for name in members if name.partition(".")[0] not in names]
        if left:
            kept[key if len(left) == len(members) else f"{{{','.join(left)}}}"] = without(
                value, names
            )
    return kept


@pytest.fixture(scope="module")
def cut_back(tmp_path_factory):
    specs = tmp_path_factory.mktemp("cut") / "specs"
    driver = shutil.copytree(pipeline.SPECS / "driver", specs / "driver")
    history = read_history(driver / "releases.yaml", Problems())
    new = {name for name, release in history.since.items() if release > OLD}
    since = {name: release for name, release in history.since.items() if name not in new}
    until = {name: release for name, release in history.until.items() if release < OLD}
    (driver / "releases.yaml").write_text(pin.history_text(History(since, until)))
    for path in driver.glob("*.yaml"):
        if not path.name.startswith(("library", "release")):
            YAML().dump(without(YAML(typ="safe").load(path), new), path)
    lines = [line for lines in ledger.Ledger(driver).lines.values() for line in lines]
    kept = [line for line in lines if line.name.partition(".")[0] not in new]
    (driver / ledger.FILE).write_text(ledger.text_of(kept))
    toolkit = "package: cuda-toolkit\nlibraries: [driver]\nreleases: [13.3]\n"
    (specs / "toolkit.yaml").write_text(toolkit)
    for path, text in pin.pin(specs, str(OLD)).items():
        if path.name in ("library.yaml", "toolkit.yaml"):
            path.write_text(text)
    result = generate("--specs", specs, "--out", specs.with_name("out"))
    assert result.exit_code == 0, result.stderr
    assert 'RELEASE = "CUDA 13.4"' in (specs.with_name("out") / "driver/__init__.py").read_text()
    return specs


@pytest.fixture
def specs(cut_back, tmp_path):
    return shutil.copytree(cut_back, tmp_path / "specs")


def test_exactly_what_is_new_needs_review_and_pasting_the_suggestions_settles_it(specs, tmp_path):
    before, arguments = (
        contents(specs),
        ("--specs", specs, "--cuda", NEW, "--out", tmp_path / "out"),
    )
    result = generate(*arguments)
    assert result.exit_code == 1
    assert "CUresult cuFabricCpyBatchAsync(size_t numOps, " in result.stderr
    assert "CU_GRAPH_NODE_TYPE_MEMCPY_BATCH: memcpyBatch" in result.stderr
    assert contents(specs) == before
    assert not (tmp_path / "out").exists()

    problems = unreviewed(specs, release=str(NEW))
    assert {problem.name for problem in problems} == NEEDS_REVIEW
    paste(problems)
    result = generate(*arguments)
    assert result.exit_code == 0, result.stderr
    listing = (tmp_path / "out/driver/listing.txt").read_text()
    assert "opList: sequence of CUDA_FABRIC_COPY_BATCH_OP, length numOps" in listing


def test_after_pinning_the_same_specs_serve_both_releases(specs, tmp_path):
    assert run("pin", NEW, "--specs", specs).exit_code == 0
    problems = unreviewed(specs)
    assert {problem.name for problem in problems} == NEEDS_REVIEW
    paste(problems)
    for options, release in (((), NEW), (("--cuda", OLD), OLD)):
        result = generate("--specs", specs, "--out", tmp_path / "out", *options)
        assert result.exit_code == 0, result.stderr
        assert f'"CUDA {release}"' in (tmp_path / "out/driver/__init__.py").read_text()
    history = read_history(specs / "driver/releases.yaml", Problems())
    assert history.since["cuFabricCpyBatchAsync"] == NEW
    assert run("pin", NEW, "--specs", specs).stdout == "Already pinned.\n"


def test_the_rest_is_generated_when_the_unreviewed_is_skipped(specs, tmp_path):
    result = generate("--specs", specs, "--cuda", NEW, "--skip-unreviewed", "--out", tmp_path / "o")
    assert result.exit_code == 0, result.stderr
    assert all(name in result.stderr for name in NEEDS_REVIEW)
    listing = (tmp_path / "o/driver/listing.txt").read_text()
    assert "function cuFabricCpyBatchAsync -- not bound: its spec has not been reviewed" in listing
    assert "function cuMemAlloc -- dptr: result" in listing
    assert "memcpyBatch" not in listing

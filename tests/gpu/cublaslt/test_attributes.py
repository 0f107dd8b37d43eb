"""Attributes have the width that the library insists on, and come back typed."""

import pickle

import pytest
import torch

from cubind import cublas
from cubind import cublaslt as lt
from cubind import runtime as rt
from tests.gpu.cublaslt.problems import WORKSPACE, Problem

HALF, FLOAT, COMPUTE = rt.CUDA_R_16F, rt.CUDA_R_32F, cublas.CUBLAS_COMPUTE_32F
NEWER_THAN_13_0 = (
    "GROUPED",
    "EMULATION_DESCRIPTOR",
    "ALPHA_BATCH",
    "BETA_BATCH",
    "INVARIANCE",
    "A_EQUALS_B",
)


def of_every_release(attributes):
    return [item for item in attributes if not any(word in item.name for word in NEWER_THAN_13_0)]


@pytest.mark.parametrize(
    ("kind", "attributes", "arguments", "changed", "value"),
    [
        (
            "MatrixLayout",
            lt.cublasLtMatrixLayoutAttribute_t,
            (HALF, 4, 5, 6),
            "ORDER",
            lt.CUBLASLT_ORDER_ROW,
        ),
        ("MatmulDesc", lt.cublasLtMatmulDescAttributes_t, (COMPUTE, FLOAT), "FAST_ACCUM", True),
        (
            "MatrixTransformDesc",
            lt.cublasLtMatrixTransformDescAttributes_t,
            (FLOAT,),
            "TRANSB",
            cublas.CUBLAS_OP_T,
        ),
        ("MatmulPreference", lt.cublasLtMatmulPreferenceAttributes_t, (), "WORKSPACE_BYTES", 2**40),
    ],
)
def test_a_descriptor_takes_back_all_that_it_gives(kind, attributes, arguments, changed, value):
    create, get, put, reset, destroy = (
        getattr(lt, f"cublasLt{kind}{verb}")
        for verb in ("Create", "GetAttribute", "SetAttribute", "Init_internal", "Destroy")
    )
    descriptor, attributes = create(*arguments), of_every_release(attributes)
    defaults = {attribute: get(descriptor, attribute) for attribute in attributes}
    for attribute, default in defaults.items():
        put(descriptor, attribute, default)
    (attribute,) = (item for item in attributes if item.name.endswith(changed))
    put(descriptor, attribute, value)
    found = get(descriptor, attribute)
    assert (type(found), found) == (type(value), value)
    reset(descriptor, 256, *arguments)
    assert {attribute: get(descriptor, attribute) for attribute in attributes} == defaults
    destroy(descriptor)


def test_an_algorithm_can_be_rebuilt_from_its_configuration():
    problem = Problem()
    best = problem.heuristics(1)[0]
    settings = {
        attribute: lt.cublasLtMatmulAlgoConfigGetAttribute(best.algo, attribute)
        for attribute in lt.cublasLtMatmulAlgoConfigAttributes_t
    }
    identity, types = settings.pop(lt.CUBLASLT_ALGO_CONFIG_ID), (COMPUTE, FLOAT, *[HALF] * 4)
    assert identity in lt.cublasLtMatmulAlgoGetIds(problem.handle, *types, 100)
    algo = lt.cublasLtMatmulAlgoInit(problem.handle, *types, identity)
    for attribute, value in settings.items():
        lt.cublasLtMatmulAlgoConfigSetAttribute(algo, attribute, value)
    checked = lt.cublasLtMatmulAlgoCheck(problem.handle, problem.operation, *problem.layouts, algo)
    assert checked.workspaceSize <= WORKSPACE
    assert torch.equal(problem.run(algo=pickle.loads(pickle.dumps(algo))), problem.product)


@pytest.mark.parametrize(
    "capability", of_every_release(lt.cublasLtMatmulAlgoCapAttributes_t), ids=lambda c: c.name
)
def test_capabilities_admit_the_configuration_in_use(capability):
    algo = Problem().heuristics(1)[0].algo
    found = lt.cublasLtMatmulAlgoCapGetAttribute(algo, capability)
    if capability.name.endswith("_IDS"):
        setting = getattr(lt, capability.name.replace("CAP", "CONFIG")[:-1])
        assert lt.cublasLtMatmulAlgoConfigGetAttribute(algo, setting) in list(found)
    else:
        assert found >= 0


def test_versions_and_statuses():
    assert lt.cublasLtGetVersion() // 10000 == lt.cublasLtGetProperty(rt.MAJOR_VERSION) == 13
    assert lt.cublasLtGetCudartVersion() // 1000 == 13
    status = cublas.CUBLAS_STATUS_NOT_SUPPORTED
    assert lt.cublasLtGetStatusName(status) == status.name
    assert "not supported" in lt.cublasLtGetStatusString(status)


def process_wide_settings(path):
    lt.cublasLtHeuristicsCacheSetCapacity(96)
    logged = []
    lt.cublasLtLoggerOpenFile(path)
    lt.cublasLtLoggerSetCallback(lambda level, function, message: logged.append(function))
    lt.cublasLtLoggerSetLevel(5)
    lt.cublasLtLoggerSetMask(31)
    lt.cublasLtDestroy(lt.cublasLtCreate())
    lt.cublasLtLoggerForceDisable()
    return lt.cublasLtHeuristicsCacheGetCapacity(), logged


def test_the_cache_and_the_logger_are_configured(in_child, tmp_path):
    capacity, logged = in_child(process_wide_settings, str(tmp_path / "log"))
    assert capacity == 96
    assert "cublasLtCreate" in logged

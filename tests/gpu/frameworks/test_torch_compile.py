"""Kernels under torch.compile, and in a model that is trained."""

import re

import pytest

from tests.gpu.coverage import ROOT
from tests.gpu.frameworks.support import assert_all, isolated, operator


@isolated("torch")
def test_a_custom_operator_is_replayed_from_a_graph():
    import torch

    op, calls = operator(torch), []

    @torch.library.custom_op("cubind_tests::add_one", mutates_args=())
    def add_one(x: torch.Tensor) -> torch.Tensor:
        calls.append(None)
        return op(x)

    add_one.register_fake(lambda x: torch.empty_like(x))
    compiled = torch.compile(lambda x: add_one(add_one(x)), mode="reduce-overhead", fullgraph=True)
    for start in range(8):
        calls.clear()
        torch.compiler.cudagraph_mark_step_begin()
        assert_all(compiled(torch.full((1024,), float(start), device="cuda")), start + 2)
    assert not calls, "the last step ran the operator, instead of replaying a graph"


@pytest.mark.parametrize("backend", ["eager", "inductor"])
@isolated("torch")
def test_a_function_that_launches_can_be_compiled(backend):
    import torch

    op = operator(torch)
    alone = torch.compile(op, backend=backend)
    between = torch.compile(lambda x: 3 * op(2 * x), backend=backend)
    for start, count in enumerate([1024, 1024, 2048]):
        x = torch.full((count,), float(start), device="cuda")
        assert_all(alone(x), start + 1)
        assert_all(between(x), 3 * (2 * start + 1))


@pytest.mark.parametrize("mode", ["eager", "compiled", "graph"])
def test_training_matches_the_native_twin(mode, child, torch):
    printed = child(ROOT / "examples/gpu/train_with_pytorch.py", mode, timeout=60).stdout
    rows = re.findall(rf"{mode} +(\w+) +loss (\S+) to (\S+), peak (\S+) MiB", printed)
    found = {name: [float(number) for number in numbers] for name, *numbers in rows}
    (*native_losses, native_peak), (first, last, peak) = found["native"], found["cubind"]
    assert last < first
    assert [first, last] == pytest.approx(native_losses, rel=1e-3)
    assert peak == pytest.approx(native_peak, rel=0.1)

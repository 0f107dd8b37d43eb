"""What a cuFFT plan says about its input (side 0) and its output (side 1)."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import permutations

from cubind._support.core.blocks import Block
from cubind._support.core.handles import Handle
from cubind._support.lifetime.descriptors import bindings_of, remember, setting
from cubind._support.memory.shapes import Axes
from cubind._support.rules.math import integers

_TRANSFORMS = {0x29: "C2C", 0x2A: "R2C", 0x2C: "C2R", 0x69: "Z2Z", 0x6A: "D2Z", 0x6C: "Z2D"}
_HALVED_SIDE = {"R2C": 1, "D2Z": 1, "C2R": 0, "Z2D": 0}
_UNTOLD = Axes(())


def _lengths(kind: int, side: int, n: Sequence[int]) -> list[int]:
    """A real transform stores only the non-redundant half of its last complex axis."""
    halved = _HALVED_SIDE.get(_TRANSFORMS.get(kind, "")) == side
    return [*n[:-1], n[-1] // 2 + 1] if halved and n else list(n)


class _Side(Axes):
    """A batch of signals. `strides` start with the distance from one to the next."""

    def __init__(
        self, kind: int, side: int, batch: int, n: Sequence[int], strides: list[int] | None = None
    ) -> None:
        lengths = _lengths(kind, side, n)
        super().__init__([batch, *lengths], strides)
        self.mistaken: set[tuple[int, ...]] = set()
        """The shapes of a signal with its axes in another order, which halving can disguise."""
        if strides is None:
            orders = {tuple(_lengths(kind, side, order)) for order in permutations(n)}
            self.mistaken = {shape for shape in orders if 1 not in shape} - {tuple(lengths)}

    def contradicts(self, dense: Axes) -> bool:
        """The batch may be any axis of an array, as in a transform of a square matrix's columns."""
        rank = len(self.shape) - 1
        return self.swapped_in(dense) or dense.shape[-rank:] in self.mistaken


def _made(plan: Handle, kind: int, sides: list[Axes]) -> None:
    remember(plan, "transform", _TRANSFORMS.get(kind))
    remember(plan, "sides", sides)


def fft_planned(plan: Handle, kind: int, batch: int, *n: int) -> None:
    _made(plan, kind, [_Side(kind, side, batch, n) for side in (0, 1)])


def fft_planned_many(
    plan: Handle,
    kind: int,
    batch: int,
    lengths: Block,
    inembed: Block,
    istride: int,
    idist: int,
    onembed: Block,
    ostride: int,
    odist: int,
) -> None:
    n = integers(lengths)
    if not inembed.count:  # cuFFT then ignores all the strides, and has refused an `onembed`
        fft_planned(plan, kind, batch, *n)
        return
    sides: list[Axes] = []
    for side, (embed, stride, distance) in enumerate(
        [(inembed, istride, idist), (onembed, ostride, odist)]
    ):
        strides = [stride]
        for length in reversed(integers(embed)[1:]):
            strides.insert(0, strides[0] * length)
        sides.append(_Side(kind, side, batch, n, [distance, *strides]))
    _made(plan, kind, sides)


def fft_layout(plan: Handle, side: int) -> Axes:
    sides: list[Axes] | None = setting(plan, "sides")
    return sides[side] if sides else _UNTOLD


def fft_extent(plan: Handle, side: int) -> int:
    return fft_layout(plan, side).extent


def fft_executing(plan: Handle, kind: int, where: str) -> None:
    transform = setting(plan, "transform")
    if transform and transform != _TRANSFORMS[kind]:
        raise TypeError(f"{where}(plan) was made for CUFFT_{transform}")
    # Checked here, since the area may be given before the plan is made.
    if area := setting(plan, "work_area"):
        needed = bindings_of(plan).cufftGetSize(plan)
        area._require(needed, f"the work area of {where}(plan)")
        remember(plan, "work_area", None)

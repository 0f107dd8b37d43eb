"""Every copy moves exactly its bytes, and is checked against its kind and its memory."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from cubind import runtime as rt
from tests.gpu.driver.support import download, pattern, poison, poisoned, upload
from tests.gpu.driver.test_copies import PLACE, content
from tests.gpu.runtime.support import FLOAT, pitched

KINDS = {
    "HH": rt.cudaMemcpyHostToHost,
    "HD": rt.cudaMemcpyHostToDevice,
    "DH": rt.cudaMemcpyDeviceToHost,
    "DD": rt.cudaMemcpyDeviceToDevice,
}
SOURCE, TARGET = (4, 6, 32), (5, 8, 64)
IN_ORDER = rt.cudaMemcpySrcAccessOrderStream


@pytest.fixture(params=["", "Async"])
def copy(request, stream):
    """`copy(form, *arguments)` calls cudaMemcpy<form>, or its asynchronous twin."""
    suffix = request.param
    return lambda form, *arguments: getattr(rt, f"cudaMemcpy{form}{suffix}")(
        *arguments, *[stream] * bool(suffix)
    )


def ends(spaces, rank):
    """Return a source, a target, and the kind of copy. An array is on the device."""
    source, target = pattern(*SOURCE[-rank:]), poison(*TARGET[-rank:])
    return PLACE[spaces[0]](source), PLACE[spaces[1]](target), KINDS[spaces.replace("A", "D")]


def holds(target, size, start=None, at=None):
    """Whether just a box of the source, from `start`, is in the target at `at`. All are z, y, x."""
    rank = len(size)

    def box(corner):
        return tuple(slice(a, a + n) for a, n in zip(corner or [0] * rank, size, strict=True))

    expected = poison(*TARGET[-rank:])
    expected[box(at)] = pattern(*SOURCE[-rank:])[box(start)]
    return np.array_equal(content(target, expected.shape), expected)


@pytest.mark.parametrize("inferred", [False, True])
@pytest.mark.parametrize("spaces", KINDS)
def test_a_linear_copy(copy, spaces, inferred):
    source, target, kind = ends(spaces, 1)
    copy("", target, source, 20, rt.cudaMemcpyDefault if inferred else kind)
    assert holds(target, [20])


@pytest.mark.parametrize("spaces", KINDS)
def test_a_copy_of_another_kind_or_size_is_refused(copy, spaces):
    source, target, right = ends(spaces, 1)
    for kind in set(KINDS.values()) - {right}:
        with pytest.raises(TypeError, match=f"(src|dst) must be .* memory for {kind.name}"):
            copy("", target, source, 20, kind)
    with pytest.raises(ValueError, match="32 bytes"):
        copy("", target, source, 33, right)
    assert holds(target, [0])


def test_pinned_and_managed_memory_are_on_either_side():
    pinned, managed = rt.cudaMallocHost(1), rt.cudaMallocManaged(1)
    for value, kind in enumerate(KINDS.values(), 1):
        pinned.view()[0] = value
        rt.cudaMemcpy(managed, pinned, 1, kind)
        rt.cudaDeviceSynchronize()
        assert managed.view()[0] == value


def test_another_librarys_array_is_device_memory():
    import cupy

    array = cupy.zeros(32, np.uint8)
    rt.cudaMemcpy(array, pattern(32), 32, rt.cudaMemcpyHostToDevice)
    with pytest.raises(TypeError, match="dst must be host memory"):
        rt.cudaMemcpy(array, poison(32), 32, rt.cudaMemcpyHostToHost)
    assert array.tolist() == pattern(32).tolist()


def test_a_peer_copy_works_within_one_device(copy):
    source, target, _ = ends("DD", 1)
    copy("Peer", target + 8, 0, source + 4, 0, 20)
    assert holds(target, [20], [4], [8])


@pytest.mark.parametrize("spaces", KINDS)
def test_a_2d_copy(copy, spaces):
    source, target, kind = ends(spaces, 2)
    copy("2D", target, 64, source, 32, 9, 4, kind)
    with pytest.raises(ValueError, match="src"):
        copy("2D", target, 64, source, 32, 9, 7, kind)
    assert holds(target, (4, 9))


@pytest.mark.parametrize("space", "HD")
@pytest.mark.parametrize("rows", [1, 4])
def test_a_copy_to_an_array(copy, space, rows):
    source, target, kind = ends(f"{space}A", 2)
    form, size = ("ToArray", [9]) if rows == 1 else ("2DToArray", [32, 9, rows])
    copy(form, target, 5, 2, source, *size, kind)
    assert holds(target, (rows, 9), at=(2, 5))


@pytest.mark.parametrize("space", "HD")
def test_copies_from_an_array(copy, space):
    source, target, kind = ends(f"A{space}", 2)
    copy("FromArray", target, source, 3, 1, 9, kind)
    assert holds(target, (1, 9), start=(1, 3))
    copy("2DFromArray", target, 64, source, 3, 1, 9, 4, kind)
    assert holds(target, (4, 9), start=(1, 3))


def test_copies_between_arrays():
    source, target, _ = ends("AA", 2)
    rt.cudaMemcpyArrayToArray(target, 5, 2, source, 3, 1, 9)
    assert holds(target, (1, 9), (1, 3), (2, 5))
    rt.cudaMemcpy2DArrayToArray(target, 5, 2, source, 3, 1, 9, 4)
    assert holds(target, (4, 9), (1, 3), (2, 5))


@pytest.mark.parametrize(
    ("form", "spaces"),
    [*(("3D", spaces) for spaces in (*KINDS, "HA", "AD")), ("3DPeer", "DD"), ("3DPeer", "DA")],
)
def test_a_3d_copy(copy, form, spaces):
    source, target, kind = ends(spaces, 3)
    fields = {"srcPos": (3, 1, 2), "dstPos": (5, 2, 1), "extent": (9, 4, 2)}
    for side, memory, shape in (("src", source, SOURCE), ("dst", target, TARGET)):
        array = isinstance(memory, rt.cudaArray_t)
        fields |= {f"{side}Array": memory} if array else {f"{side}Ptr": pitched(memory, shape)}
    copy(form, fields | ({"kind": kind} if form == "3D" else {}))
    assert holds(target, (2, 4, 9), (2, 1, 3), (1, 2, 5))


def test_a_volume_makes_a_round_trip_through_pitched_memory():
    volume = np.arange(5 * 7 * 25, dtype=np.float32).reshape(5, 7, 25)
    back, extent = np.full_like(volume, -1), rt.cudaExtent(width=100, height=7, depth=5)
    padded = rt.cudaMalloc3D(extent)
    assert (padded.xsize, padded.ysize, padded.ptr.nbytes) == (100, 7, 35 * padded.pitch)
    assert padded.pitch > 100
    up = {"srcPtr": pitched(volume, (7, 100)), "dstPtr": padded, "kind": KINDS["HD"]}
    down = {"srcPtr": padded, "dstPtr": pitched(back, (7, 100)), "kind": KINDS["DH"]}
    for direction in (up, down):
        rt.cudaMemcpy3D({**direction, "extent": extent})
    assert np.array_equal(back, volume)
    assert np.array_equal(download(padded.ptr, np.float32).reshape(5, 7, -1)[..., :25], volume)

    with pytest.raises(ValueError, match="srcPtr"):
        rt.cudaMemcpy3D({**up, "extent": (100, 7, 6)})
    with pytest.raises(TypeError, match="dst must be host memory"):
        rt.cudaMemcpy3D({**up, "extent": extent, "kind": KINDS["DH"]})
    rt.cudaFree(padded.ptr)


def test_a_box_is_measured_in_an_arrays_elements_on_any_thread():
    array = rt.cudaMalloc3DArray(FLOAT, (16, 1, 1))
    short = {"srcArray": array, "dstPtr": pitched(poison(16), (1, 64)), "extent": (16, 1, 1)}
    with ThreadPoolExecutor() as fresh, pytest.raises(ValueError, match="needs 64"):
        fresh.submit(rt.cudaMemcpy3D, {**short, "kind": KINDS["DH"]}).result()


def test_a_batch_follows_its_tables(stream):
    source, target, _ = ends("DD", 1)
    targets, sources = [target + 8, target + 20], [source + 4, pattern(32)[16:]]
    rt.cudaMemcpyBatchAsync(targets, sources, [12, 8], [{"srcAccessOrder": IN_ORDER}], [0], stream)
    assert holds(target, [20], [4], [8])


def test_a_3d_batch_packs_a_box(stream):
    spaced = {"ptr": upload(pattern(*SOURCE)), "rowLength": 32, "layerHeight": 6}
    packed = poisoned(72)
    sides = {"src": {"op": {"ptr": spaced}}, "dst": {"op": {"ptr": {"ptr": packed}}}}
    operation = rt.cudaMemcpy3DBatchOp(**sides, extent=(9, 4, 2), srcAccessOrder=IN_ORDER)
    rt.cudaMemcpy3DBatchAsync([operation], 0, stream)
    assert download(packed).tobytes() == pattern(*SOURCE)[:2, :4, :9].tobytes()

"""Every copy moves the bytes that it was told to, and leaves the poison around them."""

import numpy as np
import pytest

from cubind import driver as cu
from tests.gpu.driver.support import current, download, pattern, poison, poisoned, upload

ORDERED = cu.CU_MEMCPY_SRC_ACCESS_ORDER_STREAM


def array_of(data):
    """Create an array of bytes with this content, of one to three dimensions."""
    sizes = dict(zip(("Width", "Height", "Depth"), reversed(data.shape), strict=False))
    array = cu.cuArray3DCreate({**sizes, "Format": cu.CU_AD_FORMAT_UNSIGNED_INT8, "NumChannels": 1})
    cu.cuMemcpy3D(cu.CUDA_MEMCPY3D(srcHost=data, dstArray=array, **whole(data.shape)))
    cu.cuCtxSynchronize()
    return array


def whole(shape):
    depth, height, width = (1, 1, *shape)[-3:]
    sides = {"srcPitch": width, "dstPitch": width, "srcHeight": height, "dstHeight": height}
    return {"WidthInBytes": width, "Height": height, "Depth": depth, **sides}


PLACE = {"H": np.copy, "D": upload, "A": array_of}
FIELD = {"H": "Host", "D": "Device", "A": "Array"}


def content(memory, shape):
    cu.cuCtxSynchronize()
    if isinstance(memory, cu.CUarray):
        data = poison(*shape)
        cu.cuMemcpy3D(cu.CUDA_MEMCPY3D(srcArray=memory, dstHost=data, **whole(shape)))
        return data
    return memory if isinstance(memory, np.ndarray) else download(memory).reshape(shape)


def at(memory, offset):
    if isinstance(memory, cu.CUarray):
        return memory, offset
    return (memory[offset:] if isinstance(memory, np.ndarray) else memory + offset,)


def expected_line():
    expected = poison(64)
    expected[8:28] = pattern(64)[4:24]
    return expected


@pytest.mark.parametrize(
    "kind",
    [
        *("HtoD", "DtoH", "DtoD", "HtoA", "AtoH", "DtoA", "AtoD", "AtoA"),
        *("HtoDAsync", "DtoHAsync", "DtoDAsync", "HtoAAsync", "AtoHAsync"),
    ],
)
def test_a_copy_between_named_spaces(stream, kind):
    source, target = PLACE[kind[0]](pattern(64)), PLACE[kind[3]](poison(64))
    queue = [stream] * kind.endswith("Async")
    getattr(cu, f"cuMemcpy{kind}")(*at(target, 8), *at(source, 4), 20, *queue)
    assert (content(target, [64]) == expected_line()).all()


@pytest.mark.parametrize("queued", [False, True])
@pytest.mark.parametrize("spaces", ["HH", "HD", "DH", "DD"])
def test_a_copy_that_infers_its_spaces(stream, spaces, queued):
    source, target = PLACE[spaces[0]](pattern(64)), PLACE[spaces[1]](poison(64))
    copy = cu.cuMemcpyAsync if queued else cu.cuMemcpy
    copy(*at(target, 8), *at(source, 4), 20, *[stream] * queued)
    assert (content(target, [64]) == expected_line()).all()


@pytest.mark.parametrize("named", [True, False])
def test_a_copy_between_contexts(device, primary, stream, named):
    targets = poisoned(64), poisoned(64)
    with cu.cuCtxCreate(None, 0, device) as other:
        source = upload(pattern(64))
        here, there = (primary, other) if named else (None, None)
        with current(primary):
            cu.cuMemcpyPeer(targets[0] + 8, here, source + 4, there, 20)
            cu.cuMemcpyPeerAsync(targets[1] + 8, here, source + 4, there, 20, stream)
            assert all((download(target) == expected_line()).all() for target in targets)


@pytest.mark.parametrize("spaces", ["HD", "DH", "DD", "HA", "AD"])
@pytest.mark.parametrize("name", ["cuMemcpy2D", "cuMemcpy2DUnaligned", "cuMemcpy2DAsync"])
def test_a_2d_copy(stream, name, spaces):
    source, target = PLACE[spaces[0]](pattern(6, 32)), PLACE[spaces[1]](poison(8, 64))
    copy = cu.CUDA_MEMCPY2D(srcXInBytes=3, srcY=1, srcPitch=32, WidthInBytes=9, Height=4)
    copy.dstXInBytes, copy.dstY, copy.dstPitch = 5, 2, 64
    setattr(copy, f"src{FIELD[spaces[0]]}", source)
    setattr(copy, f"dst{FIELD[spaces[1]]}", target)
    getattr(cu, name)(copy, *[stream] * name.endswith("Async"))
    expected = poison(8, 64)
    expected[2:6, 5:14] = pattern(6, 32)[1:5, 3:12]
    assert (content(target, (8, 64)) == expected).all()


@pytest.mark.parametrize("spaces", ["HD", "DH", "DA", "AH"])
@pytest.mark.parametrize("kind", ["3D", "3DAsync", "3DPeer", "3DPeerAsync"])
def test_a_3d_copy(primary, stream, kind, spaces):
    source, target = PLACE[spaces[0]](pattern(4, 6, 32)), PLACE[spaces[1]](poison(5, 8, 64))
    copy = cu.CUDA_MEMCPY3D()
    if "Peer" in kind:
        copy = cu.CUDA_MEMCPY3D_PEER(srcContext=primary, dstContext=primary)
    copy.WidthInBytes, copy.Height, copy.Depth = 9, 4, 2
    copy.srcXInBytes, copy.srcY, copy.srcZ, copy.srcPitch, copy.srcHeight = 3, 1, 2, 32, 6
    copy.dstXInBytes, copy.dstY, copy.dstZ, copy.dstPitch, copy.dstHeight = 5, 2, 1, 64, 8
    setattr(copy, f"src{FIELD[spaces[0]]}", source)
    setattr(copy, f"dst{FIELD[spaces[1]]}", target)
    getattr(cu, f"cuMemcpy{kind}")(copy, *[stream] * kind.endswith("Async"))
    expected = poison(5, 8, 64)
    expected[1:3, 2:6, 5:14] = pattern(4, 6, 32)[2:4, 1:5, 3:12]
    assert (content(target, (5, 8, 64)) == expected).all()


def test_a_batch_follows_its_tables_of_pointers_and_sizes(stream):
    data, on_device, on_host = pattern(64), poisoned(64), poison(64)
    source = upload(data)
    attributes = [
        cu.CUmemcpyAttributes(srcAccessOrder=ORDERED),
        cu.CUmemcpyAttributes(srcAccessOrder=cu.CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL),
    ]
    targets, sources = [on_host[8:], on_device + 8, on_device + 20], [source + 4] * 2 + [data[16:]]
    cu.cuMemcpyBatchAsync(targets, sources, [20, 12, 8], attributes, [0, 2], stream)
    assert (download(on_device) == expected_line()).all()
    assert (on_host == expected_line()).all()


def test_a_3d_batch_copies_between_pointers_and_arrays(stream):
    source = {"op": {"ptr": {"ptr": upload(pattern(4, 6, 32)), "rowLength": 32, "layerHeight": 6}}}
    packed, array = poisoned(80), array_of(poison(5, 8, 64))
    targets = [{"ptr": {"ptr": packed}}, {"array": {"array": array, "offset": (5, 2, 1)}}]
    operations = [
        cu.CUDA_MEMCPY3D_BATCH_OP(
            src=source, dst={"op": target}, extent=(9, 4, 2), srcAccessOrder=ORDERED
        )
        for target in targets
    ]
    cu.cuMemcpy3DBatchAsync(operations, 0, stream)
    box, expected = pattern(4, 6, 32)[:2, :4, :9], poison(5, 8, 64)
    expected[1:3, 2:6, 5:14] = box
    assert (download(packed) == np.append(box, poison(8))).all()
    assert (content(array, (5, 8, 64)) == expected).all()

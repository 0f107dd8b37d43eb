"""Each copy and memset takes memory of exactly the size it touches, and refuses one byte less."""

import ctypes
import inspect
import re

import pytest

from cubind import driver as cu

_COPIES = sorted(
    name
    for name in dir(cu)
    if re.fullmatch(r"cu(Memcpy|Memset|FabricCpy)[^_]*", name) and name != "cuMemcpyAtoA"
)
_WIDTH, _HEIGHT, _DEPTH, _PITCH, _ROWS = 12, 3, 2, 64, 5
_X, _Y, _Z = 4, 1, 1


def _needed(name):
    item = int(found[1]) // 8 if (found := re.search(r"D(8|16|32)", name)) else 1
    if "D2D" in name:
        return (_HEIGHT - 1) * _PITCH + _WIDTH * item
    if re.search("3D(Batch|With)", name):
        return (_DEPTH - 1) * _ROWS * _PITCH + (_HEIGHT - 1) * _PITCH + _WIDTH
    if found := re.search("Memcpy([23])D", name):
        slices = (_Z + _DEPTH - 1) * _ROWS * _PITCH if found[1] == "3" else 0
        return slices + (_Y + _HEIGHT - 1) * _PITCH + _X + _WIDTH
    return _WIDTH * item


def _pitched(name, dst, src):
    fields = {"WidthInBytes": _WIDTH, "Height": _HEIGHT}
    for side, memory in (("dst", dst), ("src", src)):
        space = "Device" if isinstance(memory, cu.CUdeviceptr) else "Host"
        own = {space: memory, "Pitch": _PITCH, "XInBytes": _X, "Y": _Y}
        own |= {"Z": _Z, "Height": _ROWS} if "3D" in name else {}
        fields |= {side + key: value for key, value in own.items()}
    return fields | ({"Depth": _DEPTH} if "3D" in name else {})


def _operation(name, dst, src):
    if "Fabric" in name:
        return {"dst": {"op": {"ptr": {"ptr": dst}}}, "src": {"op": {"ptr": {"ptr": src}}}} | {
            "size": _WIDTH
        }
    layout = {"rowLength": _PITCH, "layerHeight": _ROWS}
    return {
        "dst": {"op": {"ptr": {"ptr": dst, **layout}}},
        "src": {"op": {"ptr": {"ptr": src, **layout}}},
        "extent": (_WIDTH, _HEIGHT, _DEPTH),
    }


def _call(name, dst, src):
    function, attributes = getattr(cu, name), cu.CUmemcpyAttributes()
    values = {
        **dict.fromkeys(("dst", "dstDevice", "dstHost"), dst),
        **dict.fromkeys(("src", "srcDevice", "srcHost"), src),
        **dict.fromkeys(("ByteCount", "N", "Width", "size"), _WIDTH),
        **dict.fromkeys(("dstArray", "srcArray"), cu.CUarray(8)),
        **dict.fromkeys(("dstContext", "srcContext"), cu.cuCtxGetCurrent()),
        **{"dsts": [dst], "srcs": [src], "sizes": [_WIDTH], "attrsIdxs": [0]},
        **{"attr": attributes, "attrs": [attributes], "Height": _HEIGHT, "dstPitch": _PITCH},
        **{"pCopy": _pitched(name, dst, src), "op": _operation(name, dst, src)},
        "opList": [_operation(name, dst, src)],
    }
    function(**{key: values.get(key, 0) for key in inspect.signature(function).parameters})


def _spaces(name, side):
    """List the spaces that one side of a function can be in."""
    parameters = inspect.signature(getattr(cu, name)).parameters
    if f"{side}Host" in parameters:
        return ["host"]
    if f"{side}Device" in parameters or "Fabric" in name:
        return ["device"]
    return ["device", "host"] if {side, f"{side}s", "pCopy", "op", "opList"} & {*parameters} else []


def _memory(space, nbytes):
    return bytearray(nbytes) if space == "host" else cu.cuMemAlloc(nbytes + 16) + 16


def _call_with(name, side, memory):
    other = "src" if side == "dst" else "dst"
    ample = _memory(next(iter(_spaces(name, other)), "device"), 4096)
    _call(name, **{side: memory, other: ample})


_CASES = [
    (name, side, space)
    for name in _COPIES
    for side in ("dst", "src")
    for space in _spaces(name, side)
]


def test_every_copy_and_memset_has_a_case():
    assert {name for name, _, _ in _CASES} == set(_COPIES) > {"cuMemcpy3DPeer", "cuMemsetD2D32"}


@pytest.mark.parametrize(("name", "side", "space"), _CASES)
def test_the_exact_size_passes_and_one_byte_less_never_reaches_cuda(driver, name, side, space):
    with pytest.raises(ValueError, match=rf"{name}.*{side}.* needs {_needed(name)}"):
        _call_with(name, side, _memory(space, _needed(name) - 1))
    assert name not in driver.calls
    _call_with(name, side, _memory(space, _needed(name)))
    assert name in driver.calls


@pytest.mark.parametrize("name", [case[0] for case in _CASES if case[1:] == ("dst", "host")])
def test_bytes_are_not_written_to(driver, name):
    with pytest.raises(TypeError, match="read-only"):
        _call_with(name, "dst", bytes(4096))


def test_a_copy_to_an_array_counts_in_its_elements(driver):
    def describe(descriptor, array):
        ctypes.memmove(descriptor + 24, b"\xc5\0\0\0\4", 5)  # four 16-bit channels

    driver.cuArray3DGetDescriptor = describe
    target = {"op": {"array": {"array": cu.CUarray(8)}}}
    copy = {"src": {"op": {"ptr": {"ptr": bytearray(79)}}}, "dst": target, "extent": (10, 1, 1)}
    with pytest.raises(ValueError, match="needs 80"):
        cu.cuMemcpy3DBatchAsync([copy], 0, None)

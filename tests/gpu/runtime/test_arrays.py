"""Arrays, textures and surfaces."""

import numpy as np
import pytest

from cubind import driver as cu
from cubind import runtime as rt
from cubind.errors import ReleasedError
from tests.gpu.driver.support import PAGE, download, poisoned, require, upload
from tests.gpu.driver.test_arrays import IMAGE, SAMPLE, changes, descriptor, filled
from tests.gpu.runtime.support import FLOAT, load, run


def sampled(texture, *position):
    out = poisoned(4)
    run(load(SAMPLE, "sample" if position else "fetch"), out, texture, *np.float32(position))
    return download(out, np.float32)[0]


def test_an_array_has_the_format_shape_and_flags_that_it_was_made_with():
    pairs = rt.cudaCreateChannelDesc(16, 16, 0, 0, rt.cudaChannelFormatKindSigned)
    assert pairs == rt.cudaChannelFormatDesc(x=16, y=16, f=rt.cudaChannelFormatKindSigned)
    flags = rt.cudaArrayLayered | rt.cudaArraySurfaceLoadStore
    array = rt.cudaMalloc3DArray(pairs, (5, 3, 7), flags)
    assert rt.cudaArrayGetInfo(array) == (pairs, rt.cudaExtent(width=5, height=3, depth=7), flags)
    assert rt.cudaGetChannelDesc(array) == pairs
    rt.cudaFreeArray(array)
    with pytest.raises(ReleasedError):
        rt.cudaGetChannelDesc(array)


def test_a_level_is_smaller_and_ends_with_its_mipmap():
    mipmap = rt.cudaMallocMipmappedArray(FLOAT, (64, 32, 0), 3)
    level = rt.cudaGetMipmappedArrayLevel(mipmap, 2)
    assert rt.cudaArrayGetInfo(level).extent == rt.cudaExtent(width=16, height=8)
    rt.cudaFreeMipmappedArray(mipmap)
    with pytest.raises(ReleasedError):
        rt.cudaArrayGetInfo(level)


def test_a_video_frame_has_a_smaller_plane_of_colour():
    video = cu.CUDA_ARRAY3D_VIDEO_ENCODE_DECODE | cu.CUDA_ARRAY3D_SURFACE_LDST  # only the driver's
    frame = descriptor(64, 32, video)
    frame.Format, frame.NumChannels = cu.CU_AD_FORMAT_NV12, 3
    plane = rt.cudaArrayGetPlane(cu.cuArray3DCreate(frame), 1)
    assert rt.cudaArrayGetInfo(plane).extent == rt.cudaExtent(width=32, height=16)


def test_sparse_arrays_describe_their_tiles():
    require("SPARSE_CUDA_ARRAY_SUPPORTED")
    array = rt.cudaMallocArray(FLOAT, 512, 512, rt.cudaArraySparse)
    mipmap = rt.cudaMallocMipmappedArray(FLOAT, (512, 512, 0), 10, rt.cudaArraySparse)
    tile = rt.cudaArrayGetSparseProperties(array).tileExtent
    assert (tile.width, tile.height, tile.depth) == (128, 128, 1)
    assert rt.cudaMipmappedArrayGetSparseProperties(mipmap).miptailFirstLevel == 3


def test_arrays_without_memory_say_how_much_they_need(device):
    require("DEFERRED_MAPPING_CUDA_ARRAY_SUPPORTED")
    array = rt.cudaMallocArray(FLOAT, 512, 512, rt.cudaArrayDeferredMapping)
    mipmap = rt.cudaMallocMipmappedArray(FLOAT, (512, 512, 0), 2, rt.cudaArrayDeferredMapping)
    assert 4 * 512 * 512 <= rt.cudaArrayGetMemoryRequirements(array, device).size <= PAGE
    assert 5 * 512 * 512 <= rt.cudaMipmappedArrayGetMemoryRequirements(mipmap, device).size <= PAGE


def test_a_texture_interpolates_and_gives_its_descriptions_back():
    source = rt.cudaResourceDesc(
        res={"array": {"array": filled(rt.cudaMallocArray(FLOAT, 128, 4))}}
    )
    modes = [rt.cudaAddressModeBorder, rt.cudaAddressModeClamp, rt.cudaAddressModeClamp]
    how = {"addressMode": modes, "filterMode": rt.cudaFilterModeLinear, "borderColor": [-8] * 4}
    view = rt.cudaResourceViewDesc(format=rt.cudaResViewFormatFloat1, width=128, height=4)
    texture = rt.cudaCreateTextureObject(source, how, view)
    assert [sampled(texture, x, 1.5) for x in (3, -5)] == [130.5, -8]
    assert rt.cudaGetTextureObjectResourceDesc(texture) == source
    assert rt.cudaGetTextureObjectResourceViewDesc(texture) == view
    assert list(rt.cudaGetTextureObjectTextureDesc(texture).addressMode) == modes
    rt.cudaDestroyTextureObject(texture)
    with pytest.raises(ReleasedError):
        sampled(texture)


def test_a_texture_keeps_the_linear_memory_that_it_reads():
    linear = {"devPtr": upload(IMAGE), "desc": FLOAT, "sizeInBytes": IMAGE.nbytes}
    texture = rt.cudaCreateTextureObject({"res": {"linear": linear}}, {})
    del linear
    assert sampled(texture) == 130


def test_a_pitched_texture_must_have_room_for_its_last_texel():
    rows = {"desc": FLOAT, "width": 128, "height": 4, "pitchInBytes": 512}
    whole, short = ({"pitch2D": {"devPtr": upload(IMAGE.ravel()[:n]), **rows}} for n in (512, 511))
    assert sampled(rt.cudaCreateTextureObject({"res": whole}, {}), 2.5, 1.5) == 130
    with pytest.raises(ValueError, match="needs 2048"):
        rt.cudaCreateTextureObject({"res": short}, {})


def test_a_surface_is_written_by_a_kernel():
    array = filled(rt.cudaMallocArray(FLOAT, 128, 4, rt.cudaArraySurfaceLoadStore))
    target = rt.cudaResourceDesc(res={"array": {"array": array}})
    surface = rt.cudaCreateSurfaceObject(target)
    run(load(SAMPLE, "paint"), surface)
    assert (changes(array), rt.cudaGetSurfaceObjectResourceDesc(surface)) == ({(2, 3): -1}, target)
    rt.cudaDestroySurfaceObject(surface)
    with pytest.raises(ReleasedError):
        rt.cudaGetSurfaceObjectResourceDesc(surface)

"""Arrays, and the textures and surfaces that kernels read and write them through."""

import numpy as np
import pytest

from cubind import driver as cu
from cubind.errors import ReleasedError
from tests.gpu.driver.support import (
    PAGE,
    allocation_properties,
    download,
    launch,
    poisoned,
    require,
    upload,
)

FLOAT = {"Format": cu.CU_AD_FORMAT_FLOAT, "NumChannels": 1}
IMAGE = np.arange(4 * 128, dtype=np.float32).reshape(4, 128)
ROWS = {"WidthInBytes": 512, "Height": 4, "srcPitch": 512, "dstPitch": 512}
SAMPLE = """typedef unsigned long long Object;
extern "C" __global__ void sample(float *out, Object texture, float x, float y) {
    *out = tex2D<float>(texture, x, y);
}
extern "C" __global__ void fetch(float *out, Object texture) {
    *out = tex1Dfetch<float>(texture, 130);
}
extern "C" __global__ void paint(Object surface) { surf2Dwrite(-1.f, surface, 3 * 4, 2); }"""

# CUDA C++ has dropped references, but PTX still has them.
REFERENCES = """
.version 7.0
.target sm_75
.address_size 64
.global .texref picture;
.global .surfref canvas;
.visible .entry transfer()
{
    .reg .f32 %r, %g, %b, %a;
    tex.2d.v4.f32.f32 {%r, %g, %b, %a}, [picture, {0f40200000, 0f3FC00000}];
    sust.b.2d.b32.trap [canvas, {12, 2}], {%r};
    ret;
}"""


def descriptor(width=128, height=4, flags=0):
    return cu.CUDA_ARRAY3D_DESCRIPTOR(Width=width, Height=height, Flags=flags, **FLOAT)


def filled(array):
    cu.cuMemcpy2D({"srcHost": IMAGE, "dstArray": array, **ROWS})
    return array


def image(flags=0):
    return filled(cu.cuArray3DCreate(descriptor(flags=flags)))


def changes(array):
    """Map each position at which an array differs from IMAGE to its value."""
    data = np.full_like(IMAGE, np.nan)
    cu.cuMemcpy2D({"srcArray": array, "dstHost": data, **ROWS})
    return {(int(y), int(x)): data[y, x] for y, x in np.argwhere(data != IMAGE)}


def resource(**member):
    return cu.CUDA_RESOURCE_DESC(res=member)


@pytest.fixture
def sample(kernel):
    def sample(texture, *position):
        out, function = poisoned(4), kernel(SAMPLE, "sample" if position else "fetch")
        launch(function, out, texture, *np.float32(position))
        return download(out, np.float32)[0]

    return sample


def test_an_array_gives_its_descriptor_back():
    flat = cu.CUDA_ARRAY_DESCRIPTOR(Width=5, Height=3, Format=cu.CU_AD_FORMAT_HALF, NumChannels=2)
    array = cu.cuArrayCreate(flat)
    assert cu.cuArrayGetDescriptor(array) == flat
    cu.cuArrayDestroy(array)
    with pytest.raises(ReleasedError):
        cu.cuArrayGetDescriptor(array)
    deep = descriptor(flags=cu.CUDA_ARRAY3D_LAYERED | cu.CUDA_ARRAY3D_SURFACE_LDST)
    deep.Depth = 7
    assert cu.cuArray3DGetDescriptor(cu.cuArray3DCreate(deep)) == deep


def test_the_second_plane_of_a_video_frame_is_half_its_size():
    frame = {"Width": 64, "Height": 32, "Format": cu.CU_AD_FORMAT_NV12, "NumChannels": 3}
    frame["Flags"] = cu.CUDA_ARRAY3D_SURFACE_LDST | cu.CUDA_ARRAY3D_VIDEO_ENCODE_DECODE
    plane = cu.cuArrayGetDescriptor(cu.cuArrayGetPlane(cu.cuArray3DCreate(frame), 1))
    assert (plane.Width, plane.Height, plane.NumChannels) == (32, 16, 2)


def test_sparse_arrays_have_tiles_of_64_kib():
    require("SPARSE_CUDA_ARRAY_SUPPORTED")
    sparse = descriptor(512, 512, cu.CUDA_ARRAY3D_SPARSE)
    single = cu.cuArrayGetSparseProperties(cu.cuArray3DCreate(sparse))
    levels = cu.cuMipmappedArrayGetSparseProperties(cu.cuMipmappedArrayCreate(sparse, 10))
    tile = single.tileExtent
    assert 4 * tile.width * tile.height * tile.depth == 64 << 10
    assert (levels.tileExtent, levels.miptailFirstLevel) == (tile, 3)


def test_an_array_without_memory_works_once_it_is_mapped(device, stream):
    require("DEFERRED_MAPPING_CUDA_ARRAY_SUPPORTED")
    deferred = descriptor(flags=cu.CUDA_ARRAY3D_DEFERRED_MAPPING)
    array, properties = cu.cuArray3DCreate(deferred), allocation_properties()
    needs = cu.cuArrayGetMemoryRequirements(array, device)
    assert IMAGE.nbytes <= needs.size <= PAGE
    assert PAGE % needs.alignment == 0
    large = cu.cuMipmappedArrayCreate(descriptor(512, 512, deferred.Flags), 2)
    assert cu.cuMipmappedArrayGetMemoryRequirements(large, device).size >= 5 * 512 * 512

    properties.allocFlags.usage = cu.CU_MEM_CREATE_USAGE_TILE_POOL
    mapping = cu.CUarrayMapInfo(
        resource={"array": array},
        memOperationType=cu.CU_MEM_OPERATION_TYPE_MAP,
        memHandle={"memHandle": cu.cuMemCreate(PAGE, properties)},
        deviceBitMask=1,
    )
    cu.cuMemMapArrayAsync([mapping], stream)
    cu.cuStreamSynchronize(stream)
    assert changes(filled(array)) == {}


def test_a_texture_filters_and_has_a_border_as_described(sample):
    source = resource(array={"hArray": image()})
    how = cu.CUDA_TEXTURE_DESC(
        addressMode=[cu.CU_TR_ADDRESS_MODE_BORDER, cu.CU_TR_ADDRESS_MODE_CLAMP, 1],
        filterMode=cu.CU_TR_FILTER_MODE_LINEAR,
        borderColor=[-8, 0.25, 0.5, 0.75],
    )
    view = cu.CUDA_RESOURCE_VIEW_DESC(format=cu.CU_RES_VIEW_FORMAT_FLOAT_1X32, width=128, height=4)
    texture = cu.cuTexObjectCreate(source, how, view)
    assert sample(texture, 3, 1.5) == 130.5
    assert sample(texture, -5, 1.5) == -8
    assert sample(texture, 0.5, 99) == IMAGE[-1, 0]
    assert cu.cuTexObjectGetResourceDesc(texture) == source
    assert cu.cuTexObjectGetResourceViewDesc(texture) == view
    back = cu.cuTexObjectGetTextureDesc(texture)
    # Driver 580 does not give the border's colour back.
    assert (back.addressMode, back.filterMode) == (how.addressMode, how.filterMode)
    cu.cuTexObjectDestroy(texture)
    with pytest.raises(ReleasedError):
        sample(texture, 0, 0)


def test_textures_read_linear_and_pitched_memory_and_mipmaps(sample):
    memory = {"devPtr": upload(IMAGE), "format": cu.CU_AD_FORMAT_FLOAT, "numChannels": 1}
    mipmap = cu.cuMipmappedArrayCreate(descriptor(), 1)
    filled(cu.cuMipmappedArrayGetLevel(mipmap, 0))
    for source, position in (
        (resource(linear={**memory, "sizeInBytes": IMAGE.nbytes}), ()),
        (resource(pitch2D={**memory, "width": 100, "height": 4, "pitchInBytes": 512}), (2.5, 1.5)),
        (resource(mipmap={"hMipmappedArray": mipmap}), (2.5 / 128, 1.5 / 4)),
    ):
        normalized = source.resType is cu.CU_RESOURCE_TYPE_MIPMAPPED_ARRAY
        flags = cu.CU_TRSF_NORMALIZED_COORDINATES if normalized else 0
        with cu.cuTexObjectCreate(source, {"flags": flags}) as texture:
            assert sample(texture, *position) == 130
            assert cu.cuTexObjectGetResourceDesc(texture) == source


def test_a_kernel_writes_through_a_surface(kernel):
    array = image(cu.CUDA_ARRAY3D_SURFACE_LDST)
    surface = cu.cuSurfObjectCreate(resource(array={"hArray": array}))
    launch(kernel(SAMPLE, "paint"), surface)
    assert changes(array) == {(2, 3): -1}
    assert cu.cuSurfObjectGetResourceDesc(surface).res.array.hArray == array
    cu.cuSurfObjectDestroy(surface)


@pytest.mark.parametrize("pitched", [False, True])
def test_a_kernel_reads_and_writes_through_references(pitched):
    module = cu.cuModuleLoadData(REFERENCES)
    texture, surface = (
        cu.cuModuleGetTexRef(module, "picture"),
        cu.cuModuleGetSurfRef(module, "canvas"),
    )
    if pitched:
        cu.cuTexRefSetAddress2D(texture, {"Width": 100, "Height": 4, **FLOAT}, upload(IMAGE), 512)
    else:
        cu.cuTexRefSetArray(texture, image(), cu.CU_TRSA_OVERRIDE_FORMAT)
    cu.cuSurfRefSetArray(surface, image(cu.CUDA_ARRAY3D_SURFACE_LDST))
    function = cu.cuModuleGetFunction(module, "transfer")
    cu.cuParamSetTexRef(function, cu.CU_PARAM_TR_DEFAULT, texture)
    launch(function)
    assert changes(cu.cuSurfRefGetArray(surface)) == {(2, 3): 130}


@pytest.mark.parametrize(
    ("setting", "values"),
    [
        ("FilterMode", [cu.CU_TR_FILTER_MODE_LINEAR]),
        ("MipmapFilterMode", [cu.CU_TR_FILTER_MODE_LINEAR]),
        ("MipmapLevelBias", [0.375]),
        ("MipmapLevelClamp", [0.5, 2.5]),
        ("MaxAnisotropy", [4]),
        ("Format", [cu.CU_AD_FORMAT_SIGNED_INT16, 2]),
        ("Flags", [cu.CU_TRSF_READ_AS_INTEGER | cu.CU_TRSF_NORMALIZED_COORDINATES]),
    ],
)
def test_a_setting_of_a_texture_reference_comes_back(setting, values):
    texture = cu.cuTexRefCreate()
    getattr(cu, f"cuTexRefSet{setting}")(texture, *values)
    back = getattr(cu, f"cuTexRefGet{setting}")(texture)
    assert (list(back) if len(values) > 1 else [back]) == values
    cu.cuTexRefDestroy(texture)


def test_a_texture_reference_has_a_mode_for_each_axis_and_a_border():
    modes, color = [cu.CU_TR_ADDRESS_MODE_BORDER, cu.CU_TR_ADDRESS_MODE_MIRROR], [0.25, 0.5, 1, 2]
    with cu.cuTexRefCreate() as texture:
        for axis, mode in enumerate(modes):
            cu.cuTexRefSetAddressMode(texture, axis, mode)
        cu.cuTexRefSetBorderColor(texture, color)
        assert [cu.cuTexRefGetAddressMode(texture, axis) for axis in range(2)] == modes
        assert cu.cuTexRefGetBorderColor(texture) == color


def test_a_texture_reference_says_what_it_is_bound_to():
    memory, array, mipmap = upload(IMAGE), image(), cu.cuMipmappedArrayCreate(descriptor(), 2)
    with cu.cuTexRefCreate() as texture:
        cu.cuTexRefSetArray(texture, array, cu.CU_TRSA_OVERRIDE_FORMAT)
        assert cu.cuTexRefGetArray(texture) == array
        cu.cuTexRefSetMipmappedArray(texture, mipmap, cu.CU_TRSA_OVERRIDE_FORMAT)
        assert cu.cuTexRefGetMipmappedArray(texture) == mipmap
        assert cu.cuTexRefSetAddress(texture, memory + 16, 256) == 16
        assert cu.cuTexRefGetAddress(texture) in (memory, memory + 16)

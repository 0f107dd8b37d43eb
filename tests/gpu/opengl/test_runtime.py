"""Buffers and textures of OpenGL, through the runtime."""

import numpy as np
import pytest

from cubind import runtime as rt
from cubind.errors import ReleasedError
from tests.gpu.driver.support import pattern, poison
from tests.gpu.opengl.egl import TEXTURE_2D
from tests.gpu.runtime.support import append


def numbers(gl, buffer):
    return np.frombuffer(gl.read(buffer, 8), np.uint32).tolist()


def write_with_a_kernel(gl):
    buffer, stream = gl.buffer(np.uint32([4, 5]).tobytes()), rt.cudaStreamCreate()
    resource = rt.cudaGraphicsGLRegisterBuffer(buffer)
    rt.cudaGraphicsResourceSetMapFlags(resource, rt.cudaGraphicsMapFlagsNone)
    rt.cudaGraphicsMapResources([resource], stream)
    pointer, nbytes = rt.cudaGraphicsResourceGetMappedPointer(resource)
    assert pointer.nbytes == nbytes == 8
    append(pointer + 4, 7, stream)
    rt.cudaGraphicsUnmapResources([resource], stream)
    assert numbers(gl, buffer) == [4, 57]
    with pytest.raises(ReleasedError):
        append(pointer, 7)
    rt.cudaGraphicsUnregisterResource(resource)
    assert rt.cudaGLGetDevices(rt.cudaGLDeviceListAll) == [0]


def read_a_texture(gl):
    pixels, seen = pattern(4, 64), poison(4, 64)
    resources = [rt.cudaGraphicsGLRegisterImage(gl.texture(16, 4, pixels.tobytes()), TEXTURE_2D)]
    rt.cudaGraphicsMapResources(resources)
    array = rt.cudaGraphicsSubResourceGetMappedArray(*resources, 0, 0)
    rt.cudaMemcpy2DFromArray(seen, 64, array, 0, 0, 64, 4)
    assert np.array_equal(seen, pixels)
    levels = rt.cudaGraphicsResourceGetMappedMipmappedArray(*resources)
    assert rt.cudaArrayGetInfo(rt.cudaGetMipmappedArrayLevel(levels, 1)).extent.width == 8
    rt.cudaGraphicsUnmapResources(resources)


def write_the_deprecated_way(gl):
    rt.cudaGLRegisterBufferObject(buffer := gl.buffer(bytes(8)))
    rt.cudaGLSetBufferObjectMapFlags(buffer, rt.cudaGLMapFlagsNone)
    append(rt.cudaGLMapBufferObject(buffer), 1)
    rt.cudaGLUnmapBufferObject(buffer)
    append(rt.cudaGLMapBufferObjectAsync(buffer), 2)
    rt.cudaGLUnmapBufferObjectAsync(buffer)
    assert numbers(gl, buffer) == [12, 0]
    rt.cudaGLUnregisterBufferObject(buffer)
    with pytest.raises(rt.RuntimeApiError):
        rt.cudaGLMapBufferObject(buffer)


@pytest.mark.parametrize("use", [write_with_a_kernel, read_a_texture, write_the_deprecated_way])
def test_opengl_and_the_runtime_see_each_others_data(with_opengl, use):
    with_opengl(use)


def choose_the_device(gl):
    rt.cudaGLSetGLDevice(0)
    write_with_a_kernel(gl)
    with pytest.raises(rt.SetOnActiveProcessError):
        rt.cudaGLSetGLDevice(0)


def test_a_device_is_chosen_for_opengl_only_before_its_first_use(with_opengl):
    with_opengl(choose_the_device, context=False)

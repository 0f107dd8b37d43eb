"""Buffers and textures of OpenGL, through the driver."""

import pytest

from cubind import driver as cu
from cubind.errors import ReleasedError
from tests.gpu.driver.support import append_kernel, appended, download, pattern
from tests.gpu.opengl.egl import TEXTURE_2D

DATA = pattern(256).tobytes()


def share_a_buffer(gl):
    assert cu.cuGLGetDevices(cu.CU_GL_DEVICE_LIST_ALL) == [0]
    buffer = gl.buffer(DATA)
    resource = cu.cuGraphicsGLRegisterBuffer(buffer)
    cu.cuGraphicsResourceSetMapFlags(resource, cu.CU_GRAPHICS_MAP_RESOURCE_FLAGS_NONE)
    cu.cuGraphicsMapResources([resource])
    with pytest.raises(cu.AlreadyMappedError):
        cu.cuGraphicsResourceSetMapFlags(resource, cu.CU_GRAPHICS_MAP_RESOURCE_FLAGS_NONE)
    pointer, nbytes = cu.cuGraphicsResourceGetMappedPointer(resource)
    assert (download(pointer).tobytes(), nbytes) == (DATA, 256)
    cu.cuMemsetD8(pointer, 7, 4)
    cu.cuGraphicsUnmapResources([resource])
    assert gl.read(buffer, 256) == b"\7" * 4 + DATA[4:]
    with pytest.raises(ReleasedError):
        download(pointer)
    cu.cuGraphicsUnregisterResource(resource)


def test_a_buffer_is_read_and_written_while_it_is_mapped(with_opengl):
    with_opengl(share_a_buffer)


def share_a_texture(gl):
    with cu.cuGraphicsGLRegisterImage(gl.texture(16, 4, DATA), TEXTURE_2D) as resource:
        cu.cuGraphicsMapResources([resource])
        array, data = cu.cuGraphicsSubResourceGetMappedArray(resource, 0, 0), bytearray(256)
        cu.cuMemcpy2D(
            {"srcArray": array, "dstHost": data, "dstPitch": 64, "WidthInBytes": 64, "Height": 4}
        )
        assert data == DATA
        mipmap = cu.cuGraphicsResourceGetMappedMipmappedArray(resource)
        level = cu.cuArrayGetDescriptor(cu.cuMipmappedArrayGetLevel(mipmap, 1))
        assert (level.Width, level.Height, level.NumChannels) == (8, 2, 4)
        cu.cuGraphicsUnmapResources([resource])


def test_a_texture_is_mapped_as_arrays(with_opengl):
    with_opengl(share_a_texture)


def share_a_buffer_the_old_way(gl):
    with cu.cuGLCtxCreate(0, 0) as context:
        assert cu.cuCtxGetCurrent() == context
        assert appended(append_kernel()) == 47
        cu.cuGLInit()
        buffer = gl.buffer(DATA)
        cu.cuGLRegisterBufferObject(buffer)
        cu.cuGLSetBufferObjectMapFlags(buffer, cu.CU_GL_MAP_RESOURCE_FLAGS_NONE)
        for value, suffix in enumerate(["", "Async"], 7):
            pointer, nbytes = getattr(cu, f"cuGLMapBufferObject{suffix}")(buffer)
            cu.cuMemsetD8(pointer, value, 4)
            getattr(cu, f"cuGLUnmapBufferObject{suffix}")(buffer)
            assert gl.read(buffer, nbytes) == bytes([value] * 4) + DATA[4:]
        cu.cuGLUnregisterBufferObject(buffer)
        with pytest.raises(cu.DriverError):
            cu.cuGLMapBufferObject(buffer)


def test_the_deprecated_functions_map_a_buffer_too(with_opengl):
    with_opengl(share_a_buffer_the_old_way)

"""Just enough OpenGL, through EGL and without a display, to make buffers and textures."""

import ctypes
from ctypes import byref, c_int, c_ssize_t, c_uint, c_void_p

_PLATFORM_DEVICE, _OPENGL_API = 0x313F, 0x30A2
_ARRAY_BUFFER, _DYNAMIC_DRAW = 0x8892, 0x88E8
_RGBA8, _RGBA, _UNSIGNED_BYTE = 0x8058, 0x1908, 0x1401
TEXTURE_2D = 0x0DE1


class OpenGL:
    """A context that is current on this thread. Raises `OSError` where there can be none."""

    def __init__(self):
        self._find = ctypes.CDLL("libEGL.so.1").eglGetProcAddress
        self._find.restype = c_void_p
        device, count = c_void_p(), c_int()
        self._egl("eglQueryDevicesEXT", 1, byref(device), byref(count))
        display = self._egl("eglGetPlatformDisplayEXT", _PLATFORM_DEVICE, device, None, to=c_void_p)
        self._egl("eglInitialize", display, None, None)
        self._egl("eglBindAPI", _OPENGL_API)
        context = self._egl("eglCreateContext", display, None, None, None, to=c_void_p)
        self._egl("eglMakeCurrent", display, None, None, context)

    def _call(self, name, *arguments, to=c_uint):
        address = self._find(name.encode())
        if not address:
            raise OSError(f"there is no {name}")
        return to(ctypes.CFUNCTYPE(to)(address)(*arguments) or 0)

    def _egl(self, name, *arguments, to=c_uint):
        if not (result := self._call(name, *arguments, to=to)):
            raise OSError(f"{name} failed with {self._call('eglGetError').value:#x}")
        return result

    def buffer(self, data):
        name = c_uint()
        self._call("glGenBuffers", 1, byref(name))
        self._call("glBindBuffer", _ARRAY_BUFFER, name)
        self._call("glBufferData", _ARRAY_BUFFER, c_ssize_t(len(data)), data, _DYNAMIC_DRAW)
        return name.value

    def read(self, buffer, nbytes):
        data = ctypes.create_string_buffer(nbytes)
        self._call("glGetNamedBufferSubData", buffer, c_ssize_t(0), c_ssize_t(nbytes), data)
        return data.raw

    def texture(self, width, height, data):
        """Make a texture of two levels, and fill the first."""
        name = c_uint()
        self._call("glCreateTextures", TEXTURE_2D, 1, byref(name))
        self._call("glTextureStorage2D", name, 2, _RGBA8, width, height)
        self._call("glTextureSubImage2D", name, 0, 0, 0, width, height, _RGBA, _UNSIGNED_BYTE, data)
        return name.value


def attempt(function):
    """Call `function` with a context, or return why there is none."""
    try:
        gl = OpenGL()
    except OSError as error:
        return str(error)
    function(gl)
    return None

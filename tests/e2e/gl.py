"""OpenGL on EGL through ctypes, which needs no headers.

with Context() as gl:
    gl.BindTexture(TEXTURE_2D, texture)
"""

import ctypes
from ctypes import CFUNCTYPE, byref, c_char_p, c_int, c_uint, c_void_p

from conftest import BACKEND

TEXTURE_2D, TEXTURE_3D, TEXTURE_BINDING_2D = 0x0DE1, 0x806F, 0x8069
RED, RG, RGB, RGBA, RED_INTEGER, DEPTH_COMPONENT = 0x1903, 0x8227, 0x1907, 0x1908, 0x8D94, 0x1902
TYPES = {"uint8": 0x1401, "uint16": 0x1403, "int32": 0x1404, "float32": 0x1406, "float16": 0x140B}
R8, RGB8, RGBA8, SRGB8_ALPHA8, R16 = 0x8229, 0x8051, 0x8058, 0x8C43, 0x822A
R32F, RG32F, RGBA16F, RGBA32F, R32I, DEPTH32F = 0x822E, 0x8230, 0x881A, 0x8814, 0x8235, 0x8CAC
UNPACK_ALIGNMENT, PACK_ROW_LENGTH, PACK_SKIP_PIXELS, PACK_ALIGNMENT = 0xCF5, 0xD02, 0xD04, 0xD05
PIXEL_PACK_BUFFER, PIXEL_PACK_BUFFER_BINDING = 0x88EB, 0x88ED
READ_FRAMEBUFFER, READ_FRAMEBUFFER_BINDING, COLOR_ATTACHMENT0 = 0x8CA8, 0x8CAA, 0x8CE0
FRAMEBUFFER, FRAMEBUFFER_COMPLETE, COLOR, SCISSOR_TEST = 0x8D40, 0x8CD5, 0x1800, 0xC11
INVALID_ENUM = 0x500

EGL_NONE, EGL_EXTENSIONS, EGL_PLATFORM_DEVICE = 0x3038, 0x3055, 0x313F
EGL_OPENGL_ES_API, EGL_OPENGL_API, EGL_MAJOR_VERSION, EGL_MINOR_VERSION = (
    0x30A0,
    0x30A2,
    0x3098,
    0x30FB,
)


def find(name, result=c_int):
    get = ctypes.CDLL("libEGL.so.1").eglGetProcAddress
    get.restype = c_void_p
    function = ctypes.cast(get(name.encode()), CFUNCTYPE(result))
    function.argtypes = None
    return function


def open_display():
    """That of NVIDIA's first GPU on the CUDA back end, and otherwise the software renderer's."""
    devices, count = (c_void_p * 64)(), c_int()
    assert find("eglQueryDevicesEXT")(len(devices), devices, byref(count))
    wanted = b"EGL_NV_device_cuda" if BACKEND == "cuda" else b"EGL_MESA_device_software"
    describe = find("eglQueryDeviceStringEXT", c_char_p)
    found = map(c_void_p, devices[: count.value])
    device = next(each for each in found if wanted in describe(each, EGL_EXTENSIONS))
    display = c_void_p(
        find("eglGetPlatformDisplayEXT", c_void_p)(EGL_PLATFORM_DEVICE, device, None)
    )
    assert find("eglInitialize")(display, None, None)
    return display


class Context:
    """Its attributes are GL's functions, without their prefix."""

    def __init__(self, is_es=False):
        self.display = open_display()
        assert find("eglBindAPI")(EGL_OPENGL_ES_API if is_es else EGL_OPENGL_API)
        version = (c_int * 5)(EGL_MAJOR_VERSION, 3, EGL_MINOR_VERSION, 1 if is_es else 3, EGL_NONE)
        self.context = c_void_p(
            find("eglCreateContext", c_void_p)(self.display, None, None, version)
        )

    def __enter__(self):
        assert find("eglMakeCurrent")(self.display, None, None, self.context)
        self.PixelStorei(UNPACK_ALIGNMENT, 1)
        return self

    def __exit__(self, *exception):
        assert find("eglMakeCurrent")(self.display, None, None, None)
        assert find("eglDestroyContext")(self.display, self.context)

    def __getattr__(self, name):
        setattr(self, name, find(f"gl{name}"))
        return getattr(self, name)

    def get(self, name):
        value = c_int()
        self.GetIntegerv(name, byref(value))
        return value.value

    def generate(self, kind):
        name = c_uint()
        getattr(self, f"Gen{kind}")(1, byref(name))
        return name.value

    def texture(self, pixels, internal_format, format, texture=None):
        """`pixels` has the top row first. The texture stays bound."""
        texture = texture or self.generate("Textures")
        rows, (height, width) = pixels[::-1].tobytes(), pixels.shape[:2]
        self.BindTexture(TEXTURE_2D, texture)
        type = TYPES[pixels.dtype.name]
        self.TexImage2D(TEXTURE_2D, 0, internal_format, width, height, 0, format, type, rows)
        assert self.GetError() == 0
        return texture

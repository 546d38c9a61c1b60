/* The part of OpenGL that the library uses. It is found through the calling thread's context and
 * declared here, so that the library links no GL library and builds without GL's headers. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    GL_PACK_SWAP_BYTES = 0x0D00,
    GL_PACK_ROW_LENGTH = 0x0D02,
    GL_PACK_SKIP_ROWS = 0x0D03,
    GL_PACK_SKIP_PIXELS = 0x0D04,
    GL_PACK_ALIGNMENT = 0x0D05,
    GL_TEXTURE_2D = 0x0DE1,
    GL_TEXTURE_WIDTH = 0x1000,
    GL_TEXTURE_HEIGHT = 0x1001,
    GL_UNSIGNED_BYTE = 0x1401,
    GL_UNSIGNED_SHORT = 0x1403,
    GL_INT = 0x1404,
    GL_UNSIGNED_INT = 0x1405,
    GL_FLOAT = 0x1406,
    GL_HALF_FLOAT = 0x140B,
    GL_DEPTH_COMPONENT = 0x1902,
    GL_RED = 0x1903,
    GL_RGBA = 0x1908,
    GL_VENDOR = 0x1F00,
    GL_VERSION = 0x1F02,
    GL_TEXTURE_RED_SIZE = 0x805C,
    GL_TEXTURE_GREEN_SIZE = 0x805D,
    GL_TEXTURE_BLUE_SIZE = 0x805E,
    GL_TEXTURE_BINDING_2D = 0x8069,
    GL_RG = 0x8227,
    GL_RG_INTEGER = 0x8228,
    GL_BUFFER_SIZE = 0x8764,
    GL_BUFFER_USAGE = 0x8765,
    GL_TEXTURE_DEPTH_SIZE = 0x884A,
    GL_STREAM_READ = 0x88E1,
    GL_STREAM_COPY = 0x88E2,
    GL_PIXEL_PACK_BUFFER = 0x88EB,
    GL_PIXEL_PACK_BUFFER_BINDING = 0x88ED,
    GL_TEXTURE_RED_TYPE = 0x8C10,
    GL_UNSIGNED_NORMALIZED = 0x8C17,
    GL_READ_FRAMEBUFFER = 0x8CA8,
    GL_READ_FRAMEBUFFER_BINDING = 0x8CAA,
    GL_FRAMEBUFFER_COMPLETE = 0x8CD5,
    GL_COLOR_ATTACHMENT0 = 0x8CE0,
    GL_RED_INTEGER = 0x8D94,
    GL_RGBA_INTEGER = 0x8D99,

    GL_MAP_READ_BIT = 0x1,
    GL_TEXTURE_UPDATE_BARRIER_BIT = 0x100,
    GL_FRAMEBUFFER_BARRIER_BIT = 0x400,
};

// clang-format off
#define GL_FUNCTIONS(X) \
    X(const char *, GetString, (unsigned)) \
    X(unsigned, GetError, (void)) \
    X(void, GetIntegerv, (unsigned, int *)) \
    X(void, PixelStorei, (unsigned, int)) \
    X(void, MemoryBarrier, (unsigned)) \
    X(unsigned char, IsTexture, (unsigned)) \
    X(void, BindTexture, (unsigned, unsigned)) \
    X(void, GetTexLevelParameteriv, (unsigned, int, unsigned, int *)) \
    X(void, GetTexImage, (unsigned, int, unsigned, unsigned, void *)) \
    X(void, GenFramebuffers, (int, unsigned *)) \
    X(void, DeleteFramebuffers, (int, const unsigned *)) \
    X(void, BindFramebuffer, (unsigned, unsigned)) \
    X(void, FramebufferTexture2D, (unsigned, unsigned, unsigned, unsigned, int)) \
    X(unsigned, CheckFramebufferStatus, (unsigned)) \
    X(void, ReadPixels, (int, int, int, int, unsigned, unsigned, void *)) \
    X(unsigned char, IsBuffer, (unsigned)) \
    X(void, GenBuffers, (int, unsigned *)) \
    X(void, DeleteBuffers, (int, const unsigned *)) \
    X(void, BindBuffer, (unsigned, unsigned)) \
    X(void, BufferData, (unsigned, ptrdiff_t, const void *, unsigned)) \
    X(void, GetBufferParameteriv, (unsigned, unsigned, int *)) \
    X(void *, MapBufferRange, (unsigned, ptrdiff_t, ptrdiff_t, unsigned)) \
    X(unsigned char, UnmapBuffer, (unsigned))
// clang-format on

struct gl {
#define X(result, name, parameters) result(*name) parameters; // NOLINT(bugprone-macro-parentheses)
    GL_FUNCTIONS(X)
#undef X
    void *context;
    bool is_es, has_barriers;
};

/* The functions of this thread's current context, be it EGL's, GLX's or OSMesa's. Fails, and sets
 * farglass_error(), if there is none or it is too old. */
const struct gl *gl_find(void);

static inline int gl_get(const struct gl *gl, unsigned name)
{
    int value = 0;
    gl->GetIntegerv(name, &value);
    return value;
}

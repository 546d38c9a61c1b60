#include "gpu/texture.h"

#include <epoxy/gl.h>

#include "base/memory.h"
#include "gpu/image.h"

/* Pixels cross in bands of this size, which stay in the CPU's cache. */
enum { BAND_BYTES = 1 << 20 };

static const GLenum layouts[] = {0, GL_RED, GL_RG, GL_RGB, GL_RGBA};
static const GLenum sample_types[] = {GL_UNSIGNED_BYTE, GL_UNSIGNED_SHORT, GL_HALF_FLOAT, GL_FLOAT};

unsigned image_gl_format(struct shape shape)
{
    /* CUDA has no surfaces of three channels. */
    static const GLenum formats[][3] = {
        [SAMPLE_U8] = {GL_R8, GL_RG8, GL_RGBA8},
        [SAMPLE_U16] = {GL_R16, GL_RG16, GL_RGBA16},
        [SAMPLE_F16] = {GL_R16F, GL_RG16F, GL_RGBA16F},
        [SAMPLE_F32] = {GL_R32F, GL_RG32F, GL_RGBA32F},
    };
    return formats[shape.type][MIN(shape.channels, 3) - 1];
}

static size_t stored_bytes(struct shape shape, bool has_mipmaps)
{
    shape.channels += shape.channels == 3;
    return shape_bytes(shape) + (has_mipmaps ? shape_bytes(shape) / 3 : 0);
}

bool texture_create(struct gpu *gpu, struct texture *texture, struct shape shape, bool has_mipmaps,
                    struct error *error)
{
    if (!gpu_require_gl(gpu, error))
        return false;
    GLint limit = 0;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &limit);
    int side = MAX(shape.width, shape.height);
    if (side > limit)
        return FAIL(error, ERROR_LIMIT,
                    "%dx%d is past this OpenGL's limit of %d a side; use a kernel", shape.width,
                    shape.height, limit);
    if (!gpu_memory_claim(gpu, stored_bytes(shape, has_mipmaps), error))
        return false;

    *texture = (struct texture){.shape = shape, .has_mipmaps = has_mipmaps};
    glCreateTextures(GL_TEXTURE_2D, 1, &texture->name);
    int levels = has_mipmaps ? 32 - __builtin_clz(side) : 1;
    glTextureStorage2D(texture->name, levels, image_gl_format(shape), shape.width, shape.height);
    glTextureParameteri(texture->name, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    if (shape.channels == 1)
        glTextureParameteriv(texture->name, GL_TEXTURE_SWIZZLE_RGBA,
                             (GLint[]){GL_RED, GL_RED, GL_RED, GL_ONE});
    if (shape.channels == 3)
        glTextureParameteri(texture->name, GL_TEXTURE_SWIZZLE_A, GL_ONE);
    if (gpu_check_gl("making a texture", error))
        return true;
    texture_destroy(gpu, texture);
    return false;
}

void texture_destroy(struct gpu *gpu, struct texture *texture)
{
    if (texture->name) {
        glDeleteTextures(1, &texture->name);
        glDeleteBuffers(1, &texture->pixel_buffer);
        gpu_memory_return(gpu, stored_bytes(texture->shape, texture->has_mipmaps));
    }
    *texture = (struct texture){0};
}

bool texture_clear(const struct texture *texture, struct error *error)
{
    glClearTexImage(texture->name, 0, GL_RGBA, GL_FLOAT, NULL);
    return gpu_check_gl("clearing a texture", error);
}

/* Binds the pixel buffer, and returns how many rows it holds. */
static int bind_band(struct texture *texture, GLenum target)
{
    size_t length = shape_row_bytes(texture->shape);
    int rows = MIN((int)howmany(BAND_BYTES, length), texture->shape.height);
    if (!texture->pixel_buffer) {
        glCreateBuffers(1, &texture->pixel_buffer);
        glNamedBufferStorage(texture->pixel_buffer, (GLsizeiptr)(rows * length), NULL,
                             GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_CLIENT_STORAGE_BIT);
    }
    glBindBuffer(target, texture->pixel_buffer);
    return rows;
}

/* Maps the buffer, whose bottom row is first, as `count` rows from the top down. */
static bool map_band(const struct texture *texture, int count, GLbitfield access, struct rows *band,
                     struct error *error)
{
    size_t length = shape_row_bytes(texture->shape);
    uint8_t *bottom =
        glMapNamedBufferRange(texture->pixel_buffer, 0, (GLsizeiptr)(count * length), access);
    if (!bottom)
        return FAIL(error, ERROR_GPU, "cannot map a pixel buffer: OpenGL error 0x%x", glGetError());
    *band = (struct rows){bottom + (count - 1) * length, -(ptrdiff_t)length, length, count};
    return true;
}

static bool unmap_band(const struct texture *texture, struct error *error)
{
    return glUnmapNamedBuffer(texture->pixel_buffer) ||
           FAIL(error, ERROR_GPU, "OpenGL lost a pixel buffer's contents");
}

static bool write_band(struct texture *texture, const struct bitmap *from, int y, int count,
                       struct error *error)
{
    struct shape shape = texture->shape;
    struct rows band;
    if (!map_band(texture, count, GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT, &band, error))
        return false;
    rows_copy(band.first, band.pitch,
              (struct rows){bitmap_row(from, y), (ptrdiff_t)from->pitch, band.length, count});
    if (!unmap_band(texture, error))
        return false;
    glTextureSubImage2D(texture->name, 0, 0, shape.height - y - count, shape.width, count,
                        layouts[shape.channels], sample_types[shape.type], NULL);
    return true;
}

bool texture_write(struct texture *texture, const struct bitmap *from, struct error *error)
{
    int rows = bind_band(texture, GL_PIXEL_UNPACK_BUFFER), height = texture->shape.height;
    bool ok = true;
    for (int y = 0; ok && y < height; y += rows)
        ok = write_band(texture, from, y, MIN(rows, height - y), error);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    return ok && gpu_check_gl("filling a texture", error);
}

static bool read_band(struct gpu *gpu, struct texture *texture, uint8_t *to, int y, int count,
                      struct error *error)
{
    struct shape shape = texture->shape;
    size_t length = shape_row_bytes(shape);
    glGetTextureSubImage(texture->name, 0, 0, shape.height - y - count, 0, shape.width, count, 1,
                         layouts[shape.channels], sample_types[shape.type],
                         (GLsizei)(count * length), NULL);
    struct rows band;
    if (!map_band(texture, count, GL_MAP_READ_BIT, &band, error))
        return false;
    bool is_written = gpu->ops->write(gpu, to + y * length, band, error);
    return unmap_band(texture, error) && is_written;
}

bool texture_read(struct gpu *gpu, struct texture *texture, uint8_t *to, struct error *error)
{
    int rows = bind_band(texture, GL_PIXEL_PACK_BUFFER), height = texture->shape.height;
    bool ok = true;
    for (int y = 0; ok && y < height; y += rows)
        ok = read_band(gpu, texture, to, y, MIN(rows, height - y), error);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    return ok && gpu_check_gl("reading a texture", error);
}

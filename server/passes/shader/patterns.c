#include "passes/shader/patterns.h"

#include <epoxy/gl.h>
#include <string.h>

#include "base/memory.h"

/* A size of 0 is the request's. */
static const struct {
    const char *name;
    GLenum target;
    int width, height, depth;
} kinds[] = {
    [PATTERN_NONE] = {"", GL_TEXTURE_2D, 1, 1, 1},
    [PATTERN_TEST_PICTURE] = {"test-picture", GL_TEXTURE_2D, 0, 0, 1},
    [PATTERN_BLACK] = {"black", GL_TEXTURE_2D, 0, 0, 1},
    [PATTERN_SILENCE] = {"silence", GL_TEXTURE_2D, 512, 2, 1},
    [PATTERN_KEYBOARD] = {"keyboard", GL_TEXTURE_2D, KEY_COUNT, 3, 1},
    [PATTERN_NOISE] = {"noise", GL_TEXTURE_2D, 256, 256, 1},
    [PATTERN_CUBE_NOISE] = {"cube-noise", GL_TEXTURE_CUBE_MAP, 64, 64, 6},
    [PATTERN_VOLUME_NOISE] = {"volume-noise", GL_TEXTURE_3D, 32, 32, 32},
};

struct texel {
    uint8_t r, g, b, a;
};

enum pattern_kind pattern_from_name(const char *name)
{
    for (int i = 0; i < COUNT_OF(kinds); i++)
        if (strcmp(name, kinds[i].name) == 0)
            return (enum pattern_kind)i;
    return PATTERN_NONE;
}

const char *pattern_sampler_type(enum pattern_kind kind)
{
    GLenum target = kinds[kind].target;
    return target == GL_TEXTURE_CUBE_MAP ? "samplerCube"
           : target == GL_TEXTURE_3D     ? "sampler3D"
                                         : "sampler2D";
}

static uint8_t random_byte(int x, int y, int layer)
{
    uint32_t bits = (uint32_t)(x & 255) | (uint32_t)(y & 255) << 8 | (uint32_t)(layer + 1) << 16;
    for (int round = 0; round < 3; round++)
        bits = (bits ^ bits >> 15) * 0x9e3779b1u;
    return (uint8_t)(bits >> 24);
}

/* As in Shadertoy's own noise, green and alpha are red and blue moved 37 right and 17 down.
 * Many shaders count on that to get two layers of 3-D noise from one read. */
static struct texel noise_texel(int x, int y, int z)
{
    return (struct texel){random_byte(x, y, 2 * z), random_byte(x - 37, y + 17, 2 * z),
                          random_byte(x, y, 2 * z + 1), random_byte(x - 37, y + 17, 2 * z + 1)};
}

/* Colour bars above a grey ramp, and a chequered disc. */
static struct texel test_texel(const struct pattern *pattern, int variant, int x, int y)
{
    static const struct texel bars[] = {
        {235, 235, 235, 255}, {235, 210, 50, 255}, {50, 200, 220, 255}, {60, 190, 80, 255},
        {210, 70, 190, 255},  {225, 55, 50, 255},  {50, 70, 220, 255},
    };
    int width = pattern->width, height = pattern->height, radius = MIN(width, height) * 3 / 10;
    int dx = x - width / (2 + variant % 3), dy = y - height * 3 / 5, square = MAX(radius / 3, 1);
    if (y < height / 5) {
        uint8_t grey = (uint8_t)(255 * (variant % 2 ? width - 1 - x : x) / MAX(width - 1, 1));
        return (struct texel){grey, grey, grey, 255};
    }
    if ((int64_t)dx * dx + (int64_t)dy * dy < (int64_t)radius * radius) {
        uint8_t grey = ((dx + radius) / square + (dy + radius) / square) % 2 ? 250 : 15;
        return (struct texel){grey, grey, grey, 255};
    }
    return bars[(x * COUNT_OF(bars) / width + 3 * variant) % COUNT_OF(bars)];
}

/* Rows from the bottom: held, just pressed, and toggled. */
static struct texel key_texel(const struct moment *moment, int key, int row)
{
    const bool *rows[] = {moment->key_down, moment->key_just_pressed, moment->key_toggled};
    return (struct texel){rows[row][key] ? 255 : 0, 0, 0, 255};
}

static struct texel make_texel(const struct pattern *pattern, const struct pattern_request *request,
                               int x, int y, int z)
{
    switch (pattern->kind) {
    case PATTERN_TEST_PICTURE:
        return test_texel(pattern, request->variant, x, y);
    case PATTERN_SILENCE:
        return (struct texel){128, 128, 128, 255};
    case PATTERN_KEYBOARD:
        return key_texel(request->moment, x, y);
    default:
        return noise_texel(x, y, z);
    }
}

static bool fill(const struct pattern *pattern, const struct pattern_request *request,
                 struct error *error)
{
    int width = pattern->width, height = pattern->height, depth = pattern->depth;
    if (pattern->kind == PATTERN_BLACK) {
        glClearTexImage(pattern->texture, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
        return true;
    }
    struct blob *bytes = blob_create(sizeof(struct texel) * width * height * depth, error);
    if (!bytes)
        return false;
    struct texel *texel = (struct texel *)bytes->data;
    for (int z = 0; z < depth; z++)
        for (int y = 0; y < height; y++)
            for (int x = 0; x < width; x++)
                *texel++ =
                    make_texel(pattern, request, x, request->is_flipped ? height - 1 - y : y, z);
    if (depth > 1)
        glTextureSubImage3D(pattern->texture, 0, 0, 0, 0, width, height, depth, GL_RGBA,
                            GL_UNSIGNED_BYTE, bytes->data);
    else
        glTextureSubImage2D(pattern->texture, 0, 0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE,
                            bytes->data);
    blob_unref(bytes);
    return true;
}

static void allocate(struct pattern *pattern, bool has_mipmaps)
{
    GLenum target = kinds[pattern->kind].target;
    int levels = has_mipmaps ? 32 - __builtin_clz(MAX(pattern->width, pattern->height)) : 1;
    glCreateTextures(target, 1, &pattern->texture);
    if (target == GL_TEXTURE_3D)
        glTextureStorage3D(pattern->texture, levels, GL_RGBA8, pattern->width, pattern->height,
                           pattern->depth);
    else
        glTextureStorage2D(pattern->texture, levels, GL_RGBA8, pattern->width, pattern->height);
}

bool pattern_update(struct pattern *pattern, const struct pattern_request *request,
                    struct error *error)
{
    enum pattern_kind kind = request->kind;
    int width = kinds[kind].width ? kinds[kind].width : request->shape.width;
    int height = kinds[kind].height ? kinds[kind].height : request->shape.height;
    if (pattern->kind != kind || pattern->width != width || pattern->height != height) {
        pattern_release(pattern);
        *pattern = (struct pattern){kind, 0, width, height, kinds[kind].depth};
        allocate(pattern, request->has_mipmaps);
    } else if (kind != PATTERN_KEYBOARD) {
        return true;
    }
    bool is_filled = fill(pattern, request, error);
    if (is_filled && request->has_mipmaps)
        glGenerateTextureMipmap(pattern->texture);
    if (is_filled && gpu_check_gl("making a stand-in texture", error))
        return true;
    pattern_release(pattern);
    return false;
}

void pattern_release(struct pattern *pattern)
{
    if (pattern->texture)
        glDeleteTextures(1, &pattern->texture);
    *pattern = (struct pattern){0};
}

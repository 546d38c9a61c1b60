#include "gpu/image.h"

#include <epoxy/gl.h>

#include "base/memory.h"
#include "gpu/cuda_texture.h"
#include "kernels/copy.h"

enum { MAP_BATCH = 64 };

/* If neither home is current, the image has never been written, and reads as zeros. */
struct homes {
    struct image image;
    struct gpu *gpu;

    struct bitmap linear; /* its bytes are in the back end's memory */
    bool linear_is_current;
    bool linear_is_borrowed;
    struct blob *spare; /* for the next write, while a copy shares `linear` */

    struct texture texture;
    bool texture_is_current;
    uint64_t mipmaps_version;
    struct cuda_texture *shared; /* once a kernel has used the texture */
};

static struct homes *homes_of(struct image *image)
{
    return (struct homes *)image;
}

/* A constant in a build without CUDA, which lets the compiler drop the calls that it guards. */
#define SHARES_TEXTURES(gpu) (FARGLASS_CUDA && (gpu)->info.shares_textures)

static void mark_written(struct homes *homes, bool in_texture)
{
    static atomic_uint_fast64_t last_version;
    homes->image.version = ++last_version;
    homes->texture_is_current = in_texture;
    homes->linear_is_current = !in_texture;
}

static void drop_linear(struct homes *homes)
{
    if (homes->linear.bytes)
        gpu_memory_return(homes->gpu, shape_bytes(homes->image.shape));
    bitmap_release(&homes->linear);
    homes->linear_is_current = homes->linear_is_borrowed = false;
}

static void drop_texture(struct homes *homes)
{
    if (SHARES_TEXTURES(homes->gpu) && homes->shared)
        cuda_texture_unregister(homes->gpu, homes->shared);
    homes->shared = NULL;
    texture_destroy(homes->gpu, &homes->texture);
}

void image_free(struct image **slot)
{
    if (!*slot)
        return;
    drop_linear(homes_of(*slot));
    drop_texture(homes_of(*slot));
    blob_unref(homes_of(*slot)->spare);
    free(*slot);
    *slot = NULL;
}

bool image_reserve(struct gpu *gpu, struct image **slot, struct shape shape, struct error *error)
{
    if (*slot && shape_equal((*slot)->shape, shape))
        return true;
    if (!shape_check(shape, error))
        return false;
    image_free(slot);
    struct homes *homes = NEW(struct homes);
    homes->image.shape = shape;
    homes->gpu = gpu;
    mark_written(homes, false);
    homes->linear_is_current = false;
    *slot = &homes->image;
    return true;
}

static struct plane linear_plane(const struct homes *homes)
{
    return (struct plane){.shape = homes->image.shape,
                          .data = homes->linear.bytes->data,
                          .pitch = (long long)homes->linear.pitch};
}

static struct rows rows_of(const struct bitmap *bitmap)
{
    return (struct rows){bitmap->bytes->data, (ptrdiff_t)bitmap->pitch,
                         shape_row_bytes(bitmap->shape), bitmap->shape.height};
}

/* Only borrowed memory has gaps between its rows, and that is the host's. */
static bool copy_linear(struct gpu *gpu, const struct bitmap *to, const struct bitmap *from,
                        struct error *error)
{
    if (from->pitch != to->pitch)
        return gpu->ops->write(gpu, to->bytes->data, rows_of(from), error);
    return gpu->ops->copy(gpu, to->bytes->data, from->bytes->data, shape_bytes(to->shape), error);
}

/* Makes sure of linear memory that may be written: what is shared with others is left to them. */
static bool own_linear(struct homes *homes, bool keeps_contents, struct error *error)
{
    struct gpu *gpu = homes->gpu;
    struct bitmap old = homes->linear;
    if (old.bytes && !homes->linear_is_borrowed && !blob_is_shared(old.bytes))
        return true;
    struct shape shape = homes->image.shape;
    if (!old.bytes && !gpu_memory_claim(gpu, shape_bytes(shape), error))
        return false;
    struct blob *bytes =
        homes->spare ? homes->spare : gpu->ops->allocate(gpu, shape_bytes(shape), ON_DEVICE, error);
    homes->spare = NULL;
    if (!bytes) {
        gpu_memory_return(gpu, old.bytes ? 0 : shape_bytes(shape));
        return false;
    }
    struct bitmap own = {shape, shape_row_bytes(shape), bytes};
    if (old.bytes && keeps_contents && !copy_linear(gpu, &own, &old, error)) {
        homes->spare = bytes;
        return false;
    }
    homes->linear = own;
    homes->linear_is_borrowed = false;
    bitmap_release(&old);
    return true;
}

static bool mapped_plane(struct homes *homes, struct plane *plane, struct error *error)
{
    if (!SHARES_TEXTURES(homes->gpu))
        return FAIL(error, ERROR_GPU, "CUDA cannot share this texture");
    if (!homes->shared && !(homes->shared = cuda_texture_register(&homes->texture, error)))
        return false;
    if (!cuda_textures_map(homes->gpu, &homes->shared, 1, error))
        return false;
    *plane = cuda_texture_plane(homes->shared);
    return true;
}

static bool copy_plane(struct gpu *gpu, struct plane to, struct plane from, struct error *error)
{
    struct copy_args args = {from, to};
    return gpu_launch(gpu, &copy_kernel, &args, to.shape.width, to.shape.height, error);
}

static bool bring_to_linear(struct homes *homes, struct error *error)
{
    if (homes->linear_is_current)
        return true;
    if (!own_linear(homes, false, error))
        return false;
    struct gpu *gpu = homes->gpu;
    struct blob *bytes = homes->linear.bytes;
    struct plane mapped;
    if (!homes->texture_is_current)
        homes->linear_is_current = gpu->ops->fill(gpu, bytes->data, 0, bytes->size, error);
    else if (SHARES_TEXTURES(gpu))
        homes->linear_is_current = mapped_plane(homes, &mapped, error) &&
                                   copy_plane(gpu, linear_plane(homes), mapped, error);
    else
        homes->linear_is_current = texture_read(gpu, &homes->texture, bytes->data, error);
    return homes->linear_is_current;
}

static bool cross_to_texture(struct homes *homes, struct error *error)
{
    struct bitmap host = {0};
    bool ok = image_download(&homes->image, &host, error) && gpu_wait(homes->gpu, error) &&
              texture_write(&homes->texture, &host, error);
    bitmap_release(&host);
    return ok;
}

static bool bring_to_texture(struct homes *homes, struct error *error)
{
    if (homes->texture_is_current)
        return true;
    struct plane mapped;
    if (!homes->linear_is_current)
        homes->texture_is_current = texture_clear(&homes->texture, error);
    else if (SHARES_TEXTURES(homes->gpu))
        homes->texture_is_current = mapped_plane(homes, &mapped, error) &&
                                    copy_plane(homes->gpu, mapped, linear_plane(homes), error);
    else
        homes->texture_is_current = cross_to_texture(homes, error);
    return homes->texture_is_current;
}

/* Whether a kernel should be given the texture itself. Once GL has asked for an image, it is likely
 * to ask again, so kernels write it there. */
static bool works_in_place(const struct homes *homes, enum access access)
{
    return SHARES_TEXTURES(homes->gpu) && homes->texture.name &&
           (homes->texture_is_current || access == ACCESS_WRITE);
}

bool image_plane(struct image *image, enum access access, struct plane *plane, struct error *error)
{
    struct homes *homes = homes_of(image);
    bool writes = access == ACCESS_WRITE || access == ACCESS_UPDATE;
    bool in_place = works_in_place(homes, access) && (writes || !homes->linear_is_current);
    if (in_place) {
        if (!mapped_plane(homes, plane, error))
            return false;
    } else {
        if (access != ACCESS_WRITE && !bring_to_linear(homes, error))
            return false;
        if (writes && !own_linear(homes, access == ACCESS_UPDATE, error))
            return false;
        *plane = linear_plane(homes);
    }
    if (writes)
        mark_written(homes, in_place);
    return true;
}

static bool return_to_gl(struct gpu *gpu, struct error *error)
{
    return !SHARES_TEXTURES(gpu) || cuda_textures_unmap(gpu, error);
}

/* Storage is immutable, so a texture that needs more levels is replaced. */
static bool own_texture(struct homes *homes, bool has_mipmaps, struct error *error)
{
    if (homes->texture.name && (homes->texture.has_mipmaps || !has_mipmaps))
        return true;
    struct shape shape = homes->image.shape;
    struct texture texture;
    if (!texture_create(homes->gpu, &texture, shape, has_mipmaps, error))
        return false;
    if (homes->texture_is_current)
        glCopyImageSubData(homes->texture.name, GL_TEXTURE_2D, 0, 0, 0, 0, texture.name,
                           GL_TEXTURE_2D, 0, 0, 0, 0, shape.width, shape.height, 1);
    drop_texture(homes);
    homes->texture = texture;
    return gpu_check_gl("replacing a texture", error);
}

bool image_texture(struct image *image, enum access access, unsigned *texture, struct error *error)
{
    struct homes *homes = homes_of(image);
    if (!return_to_gl(homes->gpu, error) ||
        !own_texture(homes, access == ACCESS_READ_MIPMAPS, error))
        return false;
    if (access != ACCESS_WRITE &&
        !(bring_to_texture(homes, error) && return_to_gl(homes->gpu, error)))
        return false;
    if (access == ACCESS_WRITE || access == ACCESS_UPDATE)
        mark_written(homes, true);
    *texture = homes->texture.name;
    if (access != ACCESS_READ_MIPMAPS || homes->mipmaps_version == image->version)
        return true;
    glGenerateTextureMipmap(*texture);
    homes->mipmaps_version = image->version;
    return gpu_check_gl("making mip levels", error);
}

bool image_map_all(struct image *const *images, int count, struct error *error)
{
    struct cuda_texture *batch[MAP_BATCH];
    struct gpu *gpu = NULL;
    int size = 0;
    for (int i = 0; i < count && size < MAP_BATCH; i++) { /* any others are mapped when used */
        if (images[i] && homes_of(images[i])->shared) {
            gpu = homes_of(images[i])->gpu;
            batch[size++] = homes_of(images[i])->shared;
        }
    }
    return !gpu || !FARGLASS_CUDA || cuda_textures_map(gpu, batch, size, error);
}

static bool hold_linear(struct homes *homes, const struct bitmap *bitmap, struct error *error)
{
    drop_linear(homes);
    if (!gpu_memory_claim(homes->gpu, shape_bytes(bitmap->shape), error))
        return false;
    homes->linear = (struct bitmap){bitmap->shape, bitmap->pitch, blob_ref(bitmap->bytes)};
    return true;
}

static bool borrow(struct homes *homes, const struct bitmap *bitmap, struct error *error)
{
    homes->linear_is_borrowed = hold_linear(homes, bitmap, error);
    return homes->linear_is_borrowed;
}

bool image_upload(struct gpu *gpu, struct image **slot, const struct bitmap *bitmap,
                  struct error *error)
{
    if (!image_reserve(gpu, slot, bitmap->shape, error))
        return false;
    struct homes *homes = homes_of(*slot);
    struct rows rows = rows_of(bitmap);
    bool is_aligned =
        (uintptr_t)rows.first % 16 == 0 && rows.pitch % sample_bytes(bitmap->shape.type) == 0;
    bool ok = !gpu->cuda && is_aligned
                  ? borrow(homes, bitmap, error)
                  : own_linear(homes, false, error) &&
                        gpu->ops->write(gpu, homes->linear.bytes->data, rows, error);
    if (ok)
        mark_written(homes, false);
    return ok;
}

/* The target's old memory goes to the source, so a source that is copied after each write passes
 * the same few blocks round and allocates nothing. */
static bool share_linear(struct homes *target, struct homes *source, struct error *error)
{
    struct blob *old = target->linear.bytes;
    if (old && !target->linear_is_borrowed && !blob_is_shared(old) && !source->spare)
        source->spare = blob_ref(old);
    return hold_linear(target, &source->linear, error);
}

bool image_copy(struct image **slot, struct image *from, struct error *error)
{
    struct homes *source = homes_of(from);
    /* What is borrowed must go back to its lender soon, so no copy may keep it. */
    if (!bring_to_linear(source, error) ||
        (source->linear_is_borrowed && !own_linear(source, true, error)) ||
        !image_reserve(source->gpu, slot, from->shape, error) ||
        !share_linear(homes_of(*slot), source, error))
        return false;
    (*slot)->meaning = from->meaning;
    mark_written(homes_of(*slot), false);
    return true;
}

bool image_download(struct image *image, struct bitmap *bitmap, struct error *error)
{
    struct homes *homes = homes_of(image);
    *bitmap = (struct bitmap){0};
    if (!bring_to_linear(homes, error))
        return false;
    *bitmap = homes->linear;
    bitmap->bytes = homes->gpu->ops->read(homes->gpu, homes->linear.bytes, error);
    return bitmap->bytes != NULL;
}

/* Moves an image between linear memory and its texture. */
#include <epoxy/gl.h>

#include "base/memory.h"
#include "gpu/homes.h"
#include "kernels/copy.h"

enum { MAP_BATCH = 64 };

/* A constant in a build without CUDA, which lets the compiler drop the calls that it guards. */
#define SHARES_TEXTURES(gpu) (FARGLASS_CUDA && (gpu)->info.shares_textures)

/* Leaves the image with only the samples of its shape. */
static void drop_exact(struct homes *homes)
{
    struct image *image = &homes->image;
    block_release(&homes->exact.ref);
    gpu_buffer_free(homes->gpu, &homes->palette);
    blob_unref(image->palette);
    image->palette = NULL;
    image->element = raster_of_shape(image->shape).element;
    image->true_channels = image->shape.channels;
}

void homes_mark_written(struct homes *homes, enum home home)
{
    static atomic_uint_fast64_t last_version;
    homes->image.version = ++last_version;
    homes->texture_is_current = home == HOME_TEXTURE;
    homes->linear_is_current = home == HOME_LINEAR;
    if (home != HOME_EXACT)
        drop_exact(homes);
}

void homes_drop_linear(struct homes *homes)
{
    block_release(&homes->linear.ref);
    homes->linear_is_current = false;
}

void homes_drop_texture(struct homes *homes)
{
    if (SHARES_TEXTURES(homes->gpu) && homes->shared)
        cuda_texture_unregister(homes->gpu, homes->shared);
    homes->shared = NULL;
    texture_destroy(homes->gpu, &homes->texture);
    homes->texture_is_current = false;
    homes->mipmaps_version = 0;
}

void image_free(struct image **slot)
{
    if (!*slot)
        return;
    struct homes *homes = homes_of(*slot);
    block_pool_close(&homes->pool);
    drop_exact(homes);
    homes_drop_linear(homes);
    homes_drop_texture(homes);
    free(homes);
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
    homes_mark_written(homes, HOME_LINEAR);
    homes->linear_is_current = false;
    *slot = &homes->image;
    return true;
}

bool homes_linear_plane(struct homes *homes, struct plane *plane, struct error *error)
{
    struct raster raster;
    if (!store_fetch(&homes->linear, &raster, error))
        return false;
    *plane = (struct plane){
        .shape = homes->image.shape, .data = raster.data, .pitch = raster.row_stride};
    return true;
}

/* Gives linear memory that may be written: what is shared with others is left to them. */
static bool own_linear(struct homes *homes, bool keeps_contents, struct plane *plane,
                       struct error *error)
{
    struct store *linear = &homes->linear;
    bool ok = !keeps_contents ? store_reserve(linear, homes->gpu, &homes->pool,
                                              raster_of_shape(homes->image.shape), error)
                              : block_is_writable(&linear->ref) ||
                                    store_detach(linear, homes->gpu, &homes->pool, error);
    return ok && homes_linear_plane(homes, plane, error);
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

static bool fill_linear(struct homes *homes, struct error *error)
{
    struct gpu *gpu = homes->gpu;
    struct plane linear, mapped;
    if (homes->exact.ref.block)
        return homes_narrow(homes, error);
    if (!own_linear(homes, false, &linear, error))
        return false;
    if (!homes->texture_is_current)
        return gpu->ops->fill(gpu, linear.data, 0, shape_bytes(linear.shape), error);
    if (SHARES_TEXTURES(gpu))
        return mapped_plane(homes, &mapped, error) && copy_plane(gpu, linear, mapped, error);
    return texture_read(gpu, &homes->texture, linear.data, error);
}

bool homes_bring_to_linear(struct homes *homes, struct error *error)
{
    homes->linear_is_current = homes->linear_is_current || fill_linear(homes, error);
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
    if (homes->exact.ref.block && !homes_bring_to_linear(homes, error))
        return false;
    struct plane linear, mapped;
    if (!homes->linear_is_current)
        homes->texture_is_current = texture_clear(&homes->texture, error);
    else if (SHARES_TEXTURES(homes->gpu))
        homes->texture_is_current = mapped_plane(homes, &mapped, error) &&
                                    homes_linear_plane(homes, &linear, error) &&
                                    copy_plane(homes->gpu, mapped, linear, error);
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
    if (!in_place && access != ACCESS_WRITE && !homes_bring_to_linear(homes, error))
        return false;
    bool ok = in_place ? mapped_plane(homes, plane, error)
              : writes ? own_linear(homes, access == ACCESS_UPDATE, plane, error)
                       : homes_linear_plane(homes, plane, error);
    if (ok && writes)
        homes_mark_written(homes, in_place ? HOME_TEXTURE : HOME_LINEAR);
    return ok;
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
    bool is_current = homes->texture_is_current;
    homes_drop_texture(homes);
    homes->texture = texture;
    homes->texture_is_current = is_current;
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
        homes_mark_written(homes, HOME_TEXTURE);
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

bool image_upload(struct gpu *gpu, struct image **slot, const struct bitmap *bitmap,
                  struct error *error)
{
    if (!image_reserve(gpu, slot, bitmap->shape, error))
        return false;
    struct homes *homes = homes_of(*slot);
    struct raster raster = raster_of_shape(bitmap->shape);
    struct rows rows = {bitmap->bytes->data, (ptrdiff_t)bitmap->pitch, raster.row_stride,
                        raster.height};
    raster.data = rows.first;
    raster.row_stride = rows.pitch;
    bool is_aligned = raster_is_plane(&raster) && rows.pitch % raster.channel_stride == 0;
    struct plane plane;
    bool ok = !gpu->cuda && is_aligned
                  ? store_borrow(&homes->linear, gpu, &raster, bitmap->bytes, error)
                  : own_linear(homes, false, &plane, error) &&
                        gpu->ops->write(gpu, plane.data, rows, error);
    if (ok)
        homes_mark_written(homes, HOME_LINEAR);
    return ok;
}

bool image_download(struct image *image, struct bitmap *bitmap, struct error *error)
{
    struct homes *homes = homes_of(image);
    struct plane plane;
    *bitmap = (struct bitmap){0};
    if (!homes_bring_to_linear(homes, error) || !homes_linear_plane(homes, &plane, error))
        return false;
    struct raster ignored;
    *bitmap = (struct bitmap){image->shape, plane.pitch,
                              store_download(&homes->linear, homes->gpu, &ignored, error)};
    return bitmap->bytes != NULL;
}

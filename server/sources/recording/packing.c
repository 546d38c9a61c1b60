#include "sources/recording/packing.h"

#include <string.h>

#include "base/memory.h"

enum { MOST_SIDE = 1 << 20, MOST_STEP = 8 };

json_t *packing_write(const struct packing *packing)
{
    if (packing->kind == PACKING_NONE)
        return NULL;
    bool is_yuv = packing->kind == PACKING_YUV;
    json_t *planes = json_array();
    for (int i = 0; i < (is_yuv ? 3 : 1); i++) {
        struct packed_plane plane = packing->planes[i];
        json_array_append_new(planes,
                              json_pack("{sI sI sI}", "offset", (json_int_t)plane.offset, "pitch",
                                        (json_int_t)plane.pitch, "step", (json_int_t)plane.step));
    }
    return json_pack("{ss si si si s[ii] so}", "kind", is_yuv ? "yuv" : "mipi", "width",
                     packing->width, "height", packing->height, "bits", packing->bits,
                     "chroma_shift", packing->chroma_shift_x, packing->chroma_shift_y, "planes",
                     planes);
}

/* `last_row` and `row_bytes` say how far it reaches. Wide samples must be aligned. */
static bool plane_fits(struct packed_plane plane, int last_row, int64_t row_bytes, int alignment,
                       size_t size)
{
    return plane.offset >= 0 && plane.pitch >= 0 &&
           (plane.offset | plane.pitch | plane.step) % alignment == 0 &&
           (double)plane.offset + (double)plane.pitch * last_row + (double)row_bytes <=
               (double)size;
}

static bool yuv_fits(const struct packing *packing, size_t size)
{
    const struct packed_plane *planes = packing->planes;
    if ((packing->bits != 8 && packing->bits != 10) ||
        ((packing->chroma_shift_x | packing->chroma_shift_y) & ~1) ||
        planes[1].pitch != planes[2].pitch || planes[1].step != planes[2].step)
        return false;
    int sample_size = packing->bits == 8 ? 1 : 2;
    for (int i = 0; i < 3; i++) {
        int last_x = (packing->width - 1) >> (i ? packing->chroma_shift_x : 0);
        int last_y = (packing->height - 1) >> (i ? packing->chroma_shift_y : 0);
        if (planes[i].step < 1 || planes[i].step > MOST_STEP ||
            !plane_fits(planes[i], last_y, last_x * planes[i].step + sample_size, sample_size,
                        size))
            return false;
    }
    return true;
}

static bool mipi_fits(const struct packing *packing, size_t size)
{
    int group = packing->bits == 10 ? 4 : 2; /* pixels, which take one byte more */
    int64_t row_bytes = (int64_t)howmany(packing->width, group) * (group + 1);
    return (packing->bits == 10 || packing->bits == 12) &&
           plane_fits(packing->planes[0], packing->height - 1, row_bytes, 1, size);
}

static bool parse(struct packing *packing, json_t *json)
{
    const char *kind;
    json_t *planes;
    if (json_unpack(json, "{ss si si si s[ii] so}", "kind", &kind, "width", &packing->width,
                    "height", &packing->height, "bits", &packing->bits, "chroma_shift",
                    &packing->chroma_shift_x, &packing->chroma_shift_y, "planes", &planes) != 0)
        return false;
    packing->kind = strcmp(kind, "yuv") == 0    ? PACKING_YUV
                    : strcmp(kind, "mipi") == 0 ? PACKING_MIPI
                                                : PACKING_NONE;
    for (int i = 0; i < (packing->kind == PACKING_YUV ? 3 : 1); i++) {
        json_int_t offset, pitch, step;
        if (json_unpack(json_array_get(planes, i), "{sI sI sI}", "offset", &offset, "pitch", &pitch,
                        "step", &step) != 0)
            return false;
        packing->planes[i] = (struct packed_plane){offset, pitch, step};
    }
    return packing->kind != PACKING_NONE && MIN(packing->width, packing->height) >= 1 &&
           MAX(packing->width, packing->height) <= MOST_SIDE;
}

bool packing_read(struct array *array, const json_t *json, struct error *error)
{
    struct packing packing = {0};
    if (json &&
        (!parse(&packing, (json_t *)json) || (uintptr_t)array->data % 2 != 0 ||
         !(packing.kind == PACKING_YUV ? yuv_fits : mipi_fits)(&packing, array_bytes(array))))
        return FAIL(error, ERROR_BAD_FILE, "its packing is malformed, or does not fit its bytes");
    array->packing = packing;
    return true;
}

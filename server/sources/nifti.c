/* NIfTI-1 and NIfTI-2 in one file, plain or gzipped. The axes keep the file's order (i, j, k, t),
 * as nibabel's do. The orientation names them, so that the patient's front is up and their right is
 * on the right. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "sources/decoder.h"
#include "sources/nifti_header.h"

enum { SPACE = NIFTI_SPACE, FIRST_CIFTI_INTENT = 3000, LAST_CIFTI_INTENT = 3099 };

static const struct datatype {
    int code;
    enum element element;
    int colours;
} datatypes[] = {
    {2, ELEMENT_U8, 0},      {512, ELEMENT_U16, 0}, {768, ELEMENT_U32, 0}, {1280, ELEMENT_U64, 0},
    {256, ELEMENT_I8, 0},    {4, ELEMENT_I16, 0},   {8, ELEMENT_I32, 0},   {1024, ELEMENT_I64, 0},
    {16, ELEMENT_F32, 0},    {64, ELEMENT_F64, 0},  {32, ELEMENT_C64, 0},  {128, ELEMENT_U8, 3},
    {1792, ELEMENT_C128, 0}, {2304, ELEMENT_U8, 4},
};

/* The colours of an RGB type become a last axis. */
static bool describe(const struct nifti_header *header, const struct datatype *type,
                     struct array *array, struct error *error)
{
    if (header->dim[0] < 2 || header->dim[0] > 7)
        return FAIL(error, ERROR_BAD_FILE, "it has %" PRId64 " dimensions, and an image has 2 to 7",
                    header->dim[0]);
    int rank = (int)header->dim[0];
    int64_t sizes[ARRAY_MAX_AXES];
    memcpy(sizes, &header->dim[1], rank * sizeof *sizes);
    sizes[rank] = type->colours;
    if (!array_describe(array, type->element, rank + (type->colours > 0), sizes, error))
        return false;
    array->is_swapped = header->is_swapped;
    int64_t stride = type->colours ? type->colours : element_bytes(type->element);
    for (int i = 0; i < rank; i++) {
        array->axes[i].stride = stride;
        stride *= sizes[i];
    }
    return true;
}

static bool orient(const struct nifti_header *header, bool is_rgb, struct array *array,
                   struct error *error)
{
    int rank = (int)header->dim[0];
    const enum nifti_direction *directions = header->directions;
    char layout[ARRAY_MAX_AXES + 1] = "WHZTCAB";
    for (int i = 0; i < MIN(rank, SPACE); i++) {
        int direction = directions[i];
        layout[i] = "WHZ"[direction / 2];
        array->axes[i].is_reversed =
            direction == NIFTI_R2L || direction == NIFTI_P2A || direction == NIFTI_I2S;
        double spacing = fabs(header->pixdim[1 + i]);
        array->axes[i].spacing = isnormal(spacing) ? spacing : 0;
        memcpy(array->axes[i].step, header->steps[i], sizeof header->steps[i]);
    }
    memcpy(array->appearance.position, header->position, sizeof header->position);
    /* A single slice is shown in its own plane, whichever that is. */
    if (rank == 2 || header->dim[3] == 1)
        memcpy(layout, directions[0] < directions[1] ? "WHZ" : "HWZ", SPACE);
    if (is_rgb) {
        layout[4] = 'N';
        layout[rank++] = 'C';
    }
    layout[rank] = '\0';
    return array_set_layout(array, layout, LAYOUT_FROM_FILE, error);
}

static void set_appearance(const struct nifti_header *header, int colours,
                           struct appearance *appearance)
{
    appearance->is_rgb = colours > 0;
    appearance->alpha = colours == 4 ? ALPHA_STRAIGHT : ALPHA_NONE;
    double intercept = isfinite(header->intercept) ? header->intercept : 0;
    if (!colours && isnormal(header->slope) && (header->slope != 1 || intercept != 0)) {
        appearance->scale = header->slope;
        appearance->offset = intercept;
    }
    strcpy(appearance->unit, header->unit);
}

static bool read_nifti(struct input *input, struct array *array, struct error *error)
{
    struct nifti_header header;
    if (!nifti_read_header(input, &header, error))
        return false;
    if (header.intent >= FIRST_CIFTI_INTENT && header.intent <= LAST_CIFTI_INTENT)
        return FAIL(error, ERROR_BAD_FILE, "it is a CIFTI table, and no image");
    const struct datatype *type = datatypes;
    while (type->code != header.datatype)
        if (++type == datatypes + COUNT_OF(datatypes))
            return FAIL(error, ERROR_BAD_FILE,
                        "the datatype %d is not read: save the voxels as integers or floats of 8 "
                        "to 64 bits",
                        header.datatype);
    if (!describe(&header, type, array, error) || !orient(&header, type->colours, array, error))
        return false;
    set_appearance(&header, type->colours, &array->appearance);
    return check_claim(header.data_offset, input->size, 1, error) &&
           stored_array_attach(array, input, (uint64_t)header.data_offset, error);
}

bool decode_nifti(struct input *file, UNUSED const char *name, struct decoded *out,
                  struct error *error)
{
    uint8_t start[2];
    if (!input_read(file, 0, sizeof start, start, error))
        return false;
    bool is_gzip = memcmp(start, "\x1f\x8b", sizeof start) == 0;
    struct input *input = is_gzip ? input_from_gzip(file) : input_ref(file);
    bool ok = read_nifti(input, &out->array, error);
    input_unref(input);
    return ok;
}

/* NIfTI-1 and NIfTI-2 in one file, plain or gzipped. The axes keep the file's order (i, j, k, t),
 * as nibabel's do. The orientation names them, so that the patient's front is up and their right is
 * on the right. libnifti2 knows the headers; it can only read paths, so the voxels are read here.
 */
#include <nifti2_io.h>

#include "base/memory.h"
#include "sources/decoder.h"

enum { SPACE = 3, FIRST_CIFTI_INTENT = 3000, LAST_CIFTI_INTENT = 3099 };

/* What is needed of either version. */
struct header {
    bool is_swapped;
    int datatype, intent, units;
    int64_t dim[8];
    double pixdim[8], data_offset, slope, intercept;
    nifti_dmat44 to_world;
};

/* The two structs have the same members, of different types. */
#define COPY_HEADER(to, from)                                                                      \
    do {                                                                                           \
        for (int i = 0; i < 8; i++) {                                                              \
            (to)->dim[i] = (from).dim[i];                                                          \
            (to)->pixdim[i] = (from).pixdim[i];                                                    \
        }                                                                                          \
        (to)->datatype = (from).datatype;                                                          \
        (to)->intent = (from).intent_code;                                                         \
        (to)->units = XYZT_TO_SPACE((from).xyzt_units);                                            \
        (to)->data_offset = (double)(from).vox_offset;                                             \
        (to)->slope = (from).scl_slope;                                                            \
        (to)->intercept = (from).scl_inter;                                                        \
        (to)->to_world = (from).qform_code > 0 ? rotation((from).quatern_b, (from).quatern_c,      \
                                                          (from).quatern_d, (from).pixdim[0])      \
                                               : rotation(0, 0, 0, 1);                             \
        for (int i = 0; (from).sform_code > 0 && i < SPACE; i++) {                                 \
            (to)->to_world.m[0][i] = (from).srow_x[i];                                             \
            (to)->to_world.m[1][i] = (from).srow_y[i];                                             \
            (to)->to_world.m[2][i] = (from).srow_z[i];                                             \
        }                                                                                          \
    } while (0)

static nifti_dmat44 rotation(double b, double c, double d, double handedness)
{
    return nifti_quatern_to_dmat44(b, c, d, 0, 0, 0, 1, 1, 1, handedness);
}

static bool read_version_1(struct input *input, struct header *header, struct error *error)
{
    nifti_1_header stored;
    if (!input_read(input, 0, sizeof stored, &stored, error))
        return false;
    if (strncmp(stored.magic, "n+1", sizeof stored.magic) != 0)
        return FAIL(error, ERROR_BAD_FILE,
                    "it is the header of a .hdr and .img pair: convert the two to one .nii");
    if (header->is_swapped)
        nifti_swap_as_nifti1(&stored);
    COPY_HEADER(header, stored);
    header->data_offset = fmax(header->data_offset, sizeof stored + 4); /* some writers leave 0 */
    return true;
}

static bool read_version_2(struct input *input, struct header *header, struct error *error)
{
    nifti_2_header stored;
    if (!input_read(input, 0, sizeof stored, &stored, error))
        return false;
    if (strncmp(stored.magic, "n+2", sizeof stored.magic) != 0)
        return FAIL(error, ERROR_BAD_FILE, "it is no NIfTI-2 image in one file");
    if (header->is_swapped)
        nifti_swap_as_nifti2(&stored);
    COPY_HEADER(header, stored);
    header->data_offset = fmax(header->data_offset, sizeof stored + 4);
    return true;
}

/* A header starts with its own size, which gives its version and byte order. */
static bool read_header(struct input *input, struct header *header, struct error *error)
{
    uint32_t size;
    if (!input_read(input, 0, sizeof size, &size, error))
        return false;
    header->is_swapped = size > UINT16_MAX;
    size = header->is_swapped ? __builtin_bswap32(size) : size;
    if (size == sizeof(nifti_1_header))
        return read_version_1(input, header, error);
    if (size == sizeof(nifti_2_header))
        return read_version_2(input, header, error);
    return FAIL(error, ERROR_BAD_FILE, "it is no NIfTI file%s",
                input->parent ? ", and compressed with gzip: unpack it" : "");
}

static const struct datatype {
    int code;
    enum element element;
    int colours;
} datatypes[] = {
    {DT_UINT8, ELEMENT_U8, 0},        {DT_UINT16, ELEMENT_U16, 0},    {DT_UINT32, ELEMENT_U32, 0},
    {DT_UINT64, ELEMENT_U64, 0},      {DT_INT8, ELEMENT_I8, 0},       {DT_INT16, ELEMENT_I16, 0},
    {DT_INT32, ELEMENT_I32, 0},       {DT_INT64, ELEMENT_I64, 0},     {DT_FLOAT32, ELEMENT_F32, 0},
    {DT_FLOAT64, ELEMENT_F64, 0},     {DT_COMPLEX64, ELEMENT_C64, 0}, {DT_RGB24, ELEMENT_U8, 3},
    {DT_COMPLEX128, ELEMENT_C128, 0}, {DT_RGBA32, ELEMENT_U8, 4},
};

/* The colours of an RGB type become a last axis. */
static bool describe(const struct header *header, const struct datatype *type, struct array *array,
                     struct error *error)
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

/* For each of i, j and k, a code such as NIFTI_L2R. */
static void find_directions(const struct header *header, int directions[SPACE])
{
    nifti_dmat44_to_orientation(header->to_world, &directions[0], &directions[1], &directions[2]);
    if (!directions[0] || !directions[1] || !directions[2]) /* the matrix is singular */
        memcpy(directions, (int[]){NIFTI_L2R, NIFTI_P2A, NIFTI_I2S}, SPACE * sizeof(int));
}

static bool orient(const struct header *header, bool is_rgb, struct array *array,
                   struct error *error)
{
    int rank = (int)header->dim[0], directions[SPACE] = {0};
    find_directions(header, directions);
    char layout[ARRAY_MAX_AXES + 1] = "WHZTCAB";
    for (int i = 0; i < MIN(rank, SPACE); i++) {
        int direction = directions[i];
        layout[i] = "WHZ"[(direction - NIFTI_L2R) / 2];
        array->axes[i].is_reversed =
            direction == NIFTI_R2L || direction == NIFTI_P2A || direction == NIFTI_I2S;
        double spacing = fabs(header->pixdim[1 + i]);
        array->axes[i].spacing = isnormal(spacing) ? spacing : 0;
    }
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

static void set_appearance(const struct header *header, int colours, struct appearance *appearance)
{
    appearance->is_rgb = colours > 0;
    appearance->alpha = colours == 4 ? ALPHA_STRAIGHT : ALPHA_NONE;
    double intercept = isfinite(header->intercept) ? header->intercept : 0;
    if (!colours && isnormal(header->slope) && (header->slope != 1 || intercept != 0)) {
        appearance->scale = header->slope;
        appearance->offset = intercept;
    }
    strcpy(appearance->unit, header->units == NIFTI_UNITS_METER    ? "m"
                             : header->units == NIFTI_UNITS_MM     ? "mm"
                             : header->units == NIFTI_UNITS_MICRON ? "µm"
                                                                   : "");
}

static bool read_nifti(struct input *input, struct array *array, struct error *error)
{
    struct header header = {0};
    if (!read_header(input, &header, error))
        return false;
    if (header.intent >= FIRST_CIFTI_INTENT && header.intent <= LAST_CIFTI_INTENT)
        return FAIL(error, ERROR_BAD_FILE, "it is a CIFTI table, and no image");
    const struct datatype *type = datatypes;
    while (type->code != header.datatype)
        if (++type == datatypes + COUNT_OF(datatypes))
            return FAIL(error, ERROR_BAD_FILE, "the datatype %d (%s) is not read", header.datatype,
                        nifti_datatype_string(header.datatype));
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

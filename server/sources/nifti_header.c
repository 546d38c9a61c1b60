#include "sources/nifti_header.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

enum { SPACE = NIFTI_SPACE, SIZE_1 = 348, SIZE_2 = 540, EXTENSION_FLAG_SIZE = 4 };

/* Where a number, or the first of several, lies in the header. */
struct field {
    int offset, bytes;
    enum { INTEGER, REAL } kind;
};

struct version {
    int size, magic_offset;
    const char *magic, *if_other_magic;
    struct field dim, intent_code, datatype, pixdim, vox_offset, scl, xyzt_units, form_codes,
        quatern, srow;
};

static const struct version version_1 = {
    .size = SIZE_1,
    .magic_offset = 344,
    .magic = "n+1",
    .if_other_magic = "it is the header of a .hdr and .img pair: convert the two to one .nii",
    .dim = {40, 2},
    .intent_code = {68, 2},
    .datatype = {70, 2},
    .pixdim = {76, 4, REAL},
    .vox_offset = {108, 4, REAL},
    .scl = {112, 4, REAL},
    .xyzt_units = {123, 1},
    .form_codes = {252, 2},
    .quatern = {256, 4, REAL},
    .srow = {280, 4, REAL},
};

static const struct version version_2 = {
    .size = SIZE_2,
    .magic_offset = 4,
    .magic = "n+2",
    .if_other_magic = "it is no NIfTI-2 image in one file",
    .datatype = {12, 2},
    .dim = {16, 8},
    .pixdim = {104, 8, REAL},
    .vox_offset = {168, 8},
    .scl = {176, 8, REAL},
    .form_codes = {344, 4},
    .quatern = {352, 8, REAL},
    .srow = {400, 8, REAL},
    .xyzt_units = {500, 4},
    .intent_code = {504, 4},
};

struct stored {
    const struct version *version;
    bool is_swapped;
    uint8_t bytes[SIZE_2];
};

static int64_t integer_at(const struct stored *stored, struct field field, int index)
{
    const uint8_t *bytes = stored->bytes + field.offset + index * field.bytes;
    uint64_t bits = 0;
    for (int i = 0; i < field.bytes; i++)
        bits |= (uint64_t)bytes[stored->is_swapped ? i : field.bytes - 1 - i] << (56 - 8 * i);
    return (int64_t)bits >> (64 - 8 * field.bytes);
}

static double number_at(const struct stored *stored, struct field field, int index)
{
    union {
        int64_t bits;
        float single;
        double twice;
    } number = {integer_at(stored, field, index)};
    return field.kind == INTEGER ? (double)number.bits
           : field.bytes == 4    ? number.single
                                 : number.twice;
}

/* A quaternion whose first part is left out, and a sign for k. */
static void read_qform(const struct stored *stored, double axes[SPACE][SPACE])
{
    struct field quatern = stored->version->quatern;
    double b = number_at(stored, quatern, 0), c = number_at(stored, quatern, 1),
           d = number_at(stored, quatern, 2), a = sqrt(fmax(1 - b * b - c * c - d * d, 0));
    double k = number_at(stored, stored->version->pixdim, 0) < 0 ? -1 : 1;
    double rotated[SPACE][SPACE] = {
        {a * a + b * b - c * c - d * d, 2 * (b * c + a * d), 2 * (b * d - a * c)},
        {2 * (b * c - a * d), a * a + c * c - b * b - d * d, 2 * (c * d + a * b)},
        {k * 2 * (b * d + a * c), k * 2 * (c * d - a * b), k * (a * a + d * d - b * b - c * c)},
    };
    memcpy(axes, rotated, sizeof rotated);
}

/* From the sform, or else the qform. False if the file gives neither. */
static bool read_affine(const struct stored *stored, struct nifti_header *header)
{
    const struct version *version = stored->version;
    bool has_sform = integer_at(stored, version->form_codes, 1) > 0;
    if (!has_sform && integer_at(stored, version->form_codes, 0) <= 0)
        return false;
    read_qform(stored, header->steps);
    for (int i = 0; i < SPACE; i++) {
        double *step = header->steps[i], spacing = fabs(header->pixdim[1 + i]);
        for (int j = 0; j < SPACE; j++)
            step[j] = has_sform ? number_at(stored, version->srow, 4 * j + i)
                                : step[j] * (isnormal(spacing) ? spacing : 1);
        header->position[i] = has_sform ? number_at(stored, version->srow, 4 * i + 3)
                                        : number_at(stored, version->quatern, 3 + i);
        if (!isnormal(hypot(hypot(step[0], step[1]), step[2])))
            return false;
    }
    return true;
}

static double cosine(const double step[SPACE], int axis)
{
    return step[axis] / hypot(hypot(step[0], step[1]), step[2]);
}

/* Pairs i, j and k with the patient's axes in the way that fits best. */
static void find_directions(struct nifti_header *header)
{
    static const int orders[][SPACE] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2},
                                        {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    double best_fit = 0;
    for (int n = 0; n < COUNT_OF(orders); n++) {
        const int *order = orders[n];
        double fit = 0;
        for (int i = 0; i < SPACE; i++)
            fit += fabs(cosine(header->steps[i], order[i]));
        for (int i = 0; fit > best_fit && i < SPACE; i++)
            header->directions[i] = 2 * order[i] + (header->steps[i][order[i]] < 0);
        best_fit = fmax(fit, best_fit);
    }
}

/* A header starts with its own size, which gives its version and byte order. */
static bool read_stored(struct input *input, struct stored *stored, struct error *error)
{
    uint32_t size;
    if (!input_read(input, 0, sizeof size, &size, error))
        return false;
    stored->is_swapped = size > UINT16_MAX;
    size = stored->is_swapped ? __builtin_bswap32(size) : size;
    if (size != SIZE_1 && size != SIZE_2)
        return FAIL(error, ERROR_BAD_FILE, "it is no NIfTI file%s",
                    input->parent ? ", and compressed with gzip: unpack it" : "");
    const struct version *version = stored->version = size == SIZE_1 ? &version_1 : &version_2;
    return input_read(input, 0, size, stored->bytes, error) &&
           (memcmp(stored->bytes + version->magic_offset, version->magic, sizeof "n+1") == 0 ||
            FAIL(error, ERROR_BAD_FILE, "%s", version->if_other_magic));
}

bool nifti_read_header(struct input *input, struct nifti_header *header, struct error *error)
{
    static const char *const units[8] = {"", "m", "mm", "µm", "", "", "", ""};
    struct stored stored;
    if (!read_stored(input, &stored, error))
        return false;
    const struct version *version = stored.version;
    *header = (struct nifti_header){
        .is_swapped = stored.is_swapped,
        .datatype = (int)integer_at(&stored, version->datatype, 0),
        .intent = (int)integer_at(&stored, version->intent_code, 0),
        .unit = units[integer_at(&stored, version->xyzt_units, 0) & 7],
        /* Some writers leave 0. */
        .data_offset =
            fmax(number_at(&stored, version->vox_offset, 0), version->size + EXTENSION_FLAG_SIZE),
        .directions = {NIFTI_L2R, NIFTI_P2A, NIFTI_I2S},
        .slope = number_at(&stored, version->scl, 0),
        .intercept = number_at(&stored, version->scl, 1),
    };
    for (int i = 0; i < COUNT_OF(header->dim); i++) {
        header->dim[i] = integer_at(&stored, version->dim, i);
        header->pixdim[i] = number_at(&stored, version->pixdim, i);
    }
    struct nifti_header placed = *header;
    if (read_affine(&stored, &placed)) {
        find_directions(&placed);
        *header = placed;
    }
    return true;
}

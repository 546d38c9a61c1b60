#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "sources/format.h"
#include "sources/scanner.h"
#include "sources/source.h"

enum { MOST_ALIASES = 6 };

static const struct format {
    decoder *decode;
    const char *signatures[MOST_ALIASES];
    const char *extensions[MOST_ALIASES];
} formats[] = {
    {decode_png, {"\x89PNG"}, {".png"}},
    {decode_jpeg, {"\xff\xd8\xff"}, {".jpg", ".jpeg", ".jpe", ".jfif"}},
    {decode_tiff, {"II*", "II+", "MM"}, {".tif", ".tiff"}},
    {decode_pnm, {"P1", "P2", "P3", "P4", "P5", "P6"}, {".pnm", ".pbm", ".pgm", ".ppm"}},
    {decode_pfm, {"PF", "Pf"}, {".pfm"}},
    {decode_npy, {"\x93NUMPY"}, {".npy"}},
};

/* What turns up in place of those. */
static const struct {
    const char *signature, *name;
} strangers[] = {
    {"\xff\xfe", "UTF-16 text: save it as UTF-8"},
    {"\xfe\xff", "UTF-16 text: save it as UTF-8"},
    {"PK\x03\x04", "a zip archive, such as .npz or .pt: save one array with numpy.save"},
    {"\x1f\x8b", "compressed with gzip: unpack it"},
    {"version https://git-lfs", "a Git LFS pointer: run `git lfs pull`"},
    {"<", "HTML or XML, perhaps from a download that failed"},
    {"GIF8", "a GIF"},
    {"BM", "a BMP"},
    {"RIFF", "a WebP or AVI"},
    {"P7", "a PAM"},
    {"v/1\x01", "an OpenEXR"},
};

static bool starts_with(const struct blob *file, const char *signature)
{
    struct scanner scanner = scanner_start(file);
    return scanner_take(&scanner, signature);
}

bool format_refuse(const struct blob *file, const char *expected, struct error *error)
{
    if (file->size == 0)
        return FAIL(error, ERROR_BAD_FILE, "the file is empty");
    for (int i = 0; i < COUNT_OF(strangers); i++)
        if (starts_with(file, strangers[i].signature))
            return FAIL(error, ERROR_BAD_FILE, "not a %s file; it is %s", expected,
                        strangers[i].name);
    return FAIL(error, ERROR_BAD_FILE, "not a %s file", expected);
}

static const struct format *find_format(const struct blob *file)
{
    for (int i = 0; i < COUNT_OF(formats); i++)
        for (int j = 0; j < MOST_ALIASES && formats[i].signatures[j]; j++)
            if (starts_with(file, formats[i].signatures[j]))
                return &formats[i];
    return NULL;
}

bool decode_any(struct blob *file, int page, struct decoded *out, struct error *error)
{
    *out = (struct decoded){0};
    const struct format *format = find_format(file);
    if (!format)
        return format_refuse(file, "PNG, JPEG, TIFF, PNM, PFM or .npy", error);
    if (format->decode(file, page, out, error))
        return true;
    bitmap_release(&out->bitmap);
    *out = (struct decoded){0};
    return false;
}

bool decoded_from_array(struct decoded *out, const struct array *array, struct blob *bytes,
                        struct error *error)
{
    out->meaning = meaning_of_samples(element_sample_type(array->element));
    return array_to_bitmap(array, bytes, &out->bitmap, error);
}

bool check_claim(double claimed, size_t found, int expansion, struct error *error)
{
    if (claimed <= (double)found * expansion)
        return true;
    return FAIL(error, ERROR_BAD_FILE,
                "the file is truncated, or its header is wrong: it describes %.0f bytes of data, "
                "and %zu%s are there",
                claimed, found, expansion > 1 ? " compressed ones" : "");
}

bool source_is_image_path(const char *path)
{
    for (int i = 0; i < COUNT_OF(formats); i++)
        for (int j = 0; j < MOST_ALIASES && formats[i].extensions[j]; j++)
            if (path_has_extension(path, formats[i].extensions[j]))
                return true;
    return false;
}

bool source_decode(struct blob *file, struct bitmap *bitmap, struct meaning *meaning,
                   struct error *error)
{
    struct decoded decoded;
    bool ok = decode_any(file, 0, &decoded, error);
    *bitmap = decoded.bitmap;
    *meaning = decoded.meaning;
    return ok;
}

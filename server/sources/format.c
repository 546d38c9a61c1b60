#include "sources/format.h"

#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "sources/scanner.h"

/* What turns up in place of the file that was meant. */
static const struct {
    struct signature signature;
    const char *name;
} mishaps[] = {
    {SIGNATURE("\xff\xfe"), "UTF-16 text: save it as UTF-8"},
    {SIGNATURE("\xfe\xff"), "UTF-16 text: save it as UTF-8"},
    {SIGNATURE("\x1f\x8b"), "compressed with gzip: unpack it"},
    {SIGNATURE("version https://git-lfs"), "a Git LFS pointer: run `git lfs pull`"},
    {SIGNATURE("<"), "HTML or XML, perhaps from a download that failed"},
};

enum { MOST_EXTENSIONS = 8 };

/* `before` and `after` go around the file's name, to make an array of it. */
static const struct foreign_format {
    const char *name;
    struct signature signature;
    const char *extensions[MOST_EXTENSIONS];
    const char *module, *before, *after;
} foreign_formats[] = {
    // clang-format off
    {"an HDF5 file", SIGNATURE("\x89HDF"), {".h5", ".hdf5", ".hdf"},
     "h5py", "h5py.File(", ")[\"NAME\"]"},
    {"a NetCDF file", SIGNATURE("CDF"), {".nc", ".nc4", ".grib", ".grib2"},
     "xarray", "xarray.open_dataset(", ")[\"NAME\"]"},
    {"a FITS file", SIGNATURE("SIMPLE  ="), {".fits", ".fit", ".fts", ".fits.gz"},
     "astropy.io.fits", "astropy.io.fits.getdata(", "), origin=\"lower\""},
    {"a DICOM file", SIGNATURE_AT(128, "DICM"), {".dcm", ".dicom", ".ima"},
     "pydicom", "pydicom.dcmread(", ").pixel_array"},
    {"a PyTorch file or another zip archive", SIGNATURE("PK\3\4"), {".pt", ".pth"},
     "torch", "torch.load(", ")"},
    {"a safetensors file", SIGNATURE_AT(8, "{\""), {".safetensors"},
     "safetensors.numpy", "safetensors.numpy.load_file(", ")[\"NAME\"]"},
    {"a MATLAB file", SIGNATURE("MATLAB"), {".mat"},
     "scipy.io", "scipy.io.loadmat(", ")[\"NAME\"]"},
    {"an MRC file", SIGNATURE_AT(208, "MAP "), {".mrc", ".mrcs"},
     "mrcfile", "mrcfile.read(", ")"},
    {"an NRRD or MetaImage file", SIGNATURE("NRRD"), {".nrrd", ".nhdr", ".mha", ".mhd"},
     "SimpleITK as sitk", "sitk.GetArrayFromImage(sitk.ReadImage(", ")), layout=\"ZHW\""},
    {"a Radiance image", SIGNATURE("#?RADIANCE"), {0},
     "cv2", "cv2.imread(", ", cv2.IMREAD_UNCHANGED)[..., ::-1]"},
    {"an Analyze or FreeSurfer volume", {0}, {".hdr", ".img", ".mgh", ".mgz"},
     "nibabel", "nibabel.load(", ").get_fdata().T, layout=\"ZHW\""},
    {"a microscope's own file", SIGNATURE("ZISRAW"), {".czi", ".nd2", ".lif"},
     "bioio", "bioio.BioImage(", ").data, layout=\"TCZHW\""},
    {"a Zarr store", {0}, {".zarr", ".zarr/"},
     "zarr", "zarr.open(", ", mode=\"r\")"},
    {"a table", {0}, {".csv"},
     "numpy", "numpy.genfromtxt(", ", delimiter=\",\")"},
    {"a video", SIGNATURE_AT(4, "ftypisom"), {".mp4", ".mov", ".mkv", ".avi", ".webm", ".y4m"},
     "imageio.v3", "imageio.v3.imread(", "), layout=\"THWC\""},
    {"a GIF", SIGNATURE("GIF8"), {".gif"},
     "PIL.Image", "PIL.Image.open(", ")"},
    {"a BMP", SIGNATURE("BM"), {".bmp"},
     "PIL.Image", "PIL.Image.open(", ")"},
    {"a WebP", SIGNATURE_AT(8, "WEBP"), {".webp"},
     "PIL.Image", "PIL.Image.open(", ")"},
    /* The last one is also for whatever is not known. */
    {"of a format that Farglass does not read", {0}, {".tga", ".jp2", ".avif", ".dds", ".ico"},
     "PIL.Image", "PIL.Image.open(", ")"},
    // clang-format on
};

bool check_claim(double claimed, size_t found, int expansion, struct error *error)
{
    if (claimed <= (double)found * expansion)
        return true;
    return FAIL(error, ERROR_BAD_FILE,
                "the file is truncated, or its header is wrong: it describes %.0f bytes of data, "
                "and %zu%s are there",
                claimed, found, expansion > 1 ? " compressed ones" : "");
}

bool signature_matches(struct signature signature, const struct blob *start)
{
    struct scanner scanner = scanner_start(start);
    return signature.bytes && scanner_left(&scanner) >= signature.offset + signature.size &&
           memcmp(scanner.at + signature.offset, signature.bytes, signature.size) == 0;
}

static const char *find_mishap(const struct blob *start)
{
    for (int i = 0; i < COUNT_OF(mishaps); i++)
        if (signature_matches(mishaps[i].signature, start))
            return mishaps[i].name;
    return start->size == 0 ? "empty" : NULL;
}

bool format_refuse(const struct blob *file, const char *expected, struct error *error)
{
    const char *mishap = find_mishap(file);
    return mishap ? FAIL(error, ERROR_BAD_FILE, "not a %s file; it is %s", expected, mishap)
                  : FAIL(error, ERROR_BAD_FILE, "not a %s file", expected);
}

static const struct foreign_format *find_by_extension(const char *path)
{
    for (int i = 0; i < COUNT_OF(foreign_formats); i++)
        for (int j = 0; j < MOST_EXTENSIONS && foreign_formats[i].extensions[j]; j++)
            if (path_has_extension(path, foreign_formats[i].extensions[j]))
                return &foreign_formats[i];
    return NULL;
}

static const struct foreign_format *find_by_signature(const struct blob *start)
{
    for (int i = 0; i < COUNT_OF(foreign_formats); i++)
        if (signature_matches(foreign_formats[i].signature, start))
            return &foreign_formats[i];
    return NULL;
}

bool format_is_foreign(const char *path)
{
    return find_by_extension(path) != NULL;
}

/* A JSON string is also a Python one. The caller frees it. */
static char *quote(const char *path)
{
    char *text = text_from_bytes(path);
    json_t *string = json_string(text);
    char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    json_decref(string);
    free(text);
    return quoted;
}

bool format_refuse_foreign(const struct blob *start, const char *path, struct error *error)
{
    path = path ? path : "FILE";
    const struct foreign_format *format = find_by_signature(start);
    format = format ? format : find_by_extension(path);
    const char *mishap = find_mishap(start);
    if (!format && mishap)
        return FAIL(error, ERROR_BAD_FILE, "the file is %s", mishap);
    format = format ? format : &foreign_formats[COUNT_OF(foreign_formats) - 1];
    char name[NAME_SIZE], *quoted = quote(path);
    name_from_path(name, path);
    error_set(error, ERROR_BAD_FILE,
              "the file is %s. Python can show it:\n"
              "    import farglass, %s\n"
              "    farglass.Stream(\"%s\").show(%s%s%s)",
              format->name, format->module, name, format->before, quoted, format->after);
    free(quoted);
    return false;
}

/* NumPy's .npz: a zip archive of .npy files. minizip finds the members; each is then read in place,
 * so that a large one stays unread as an .npy does. */
#include <minizip/unzip.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "sources/npy.h"

enum {
    MOST_MEMBERS = 65536,
    /* Fewer elements are a matrix or a few settings, rather than the picture. */
    LEAST_PICTURE = 64,
    IS_ENCRYPTED = 1,
    END_RECORD_SIZE = 22,
};

struct archive {
    struct input *input;
    uint64_t position;
    unzFile zip;
    struct error failure; /* of a read */
    struct error refusal; /* of the first member that cannot be shown */
    unz64_file_pos members[DECODED_MAX_NAMES];
    int usual, usual_merit; /* the member to open, if none is named */
};

static voidpf open_stream(voidpf archive, UNUSED const void *name, UNUSED int mode)
{
    return archive;
}

static uLong read_stream(voidpf context, UNUSED voidpf stream, void *to, uLong size)
{
    struct archive *archive = context;
    int64_t count = input_read_some(archive->input, archive->position, size, to, &archive->failure);
    archive->position += MAX(count, 0);
    return MAX(count, 0);
}

static ZPOS64_T tell_stream(voidpf context, UNUSED voidpf stream)
{
    return ((struct archive *)context)->position;
}

static long seek_stream(voidpf context, UNUSED voidpf stream, ZPOS64_T offset, int origin)
{
    struct archive *archive = context;
    archive->position = offset + (origin == ZLIB_FILEFUNC_SEEK_CUR   ? archive->position
                                  : origin == ZLIB_FILEFUNC_SEEK_END ? archive->input->size
                                                                     : 0);
    return 0;
}

static int do_nothing(UNUSED voidpf context, UNUSED voidpf stream)
{
    return 0;
}

static bool fail(const struct archive *archive, struct error *error)
{
    *error = archive->failure;
    return !error->code && FAIL(error, ERROR_BAD_FILE, "the .npz is truncated or damaged");
}

/* The member that minizip is at. */
static struct input *open_member(struct archive *archive, struct error *error)
{
    unz_file_info64 info;
    if (unzGetCurrentFileInfo64(archive->zip, &info, NULL, 0, NULL, 0, NULL, 0) != UNZ_OK) {
        fail(archive, error);
        return NULL;
    }
    bool is_deflated = info.compression_method == Z_DEFLATED;
    if (info.flag & IS_ENCRYPTED || (info.compression_method && !is_deflated)) {
        error_set(error, ERROR_BAD_FILE,
                  "it is encrypted, or compressed otherwise than NumPy does");
        return NULL;
    }
    if (unzOpenCurrentFile2(archive->zip, NULL, NULL, true) != UNZ_OK) {
        fail(archive, error);
        return NULL;
    }
    uint64_t offset = unzGetCurrentFileZStreamPos64(archive->zip);
    unzCloseCurrentFile(archive->zip);
    if (!check_claim((double)offset + (double)info.compressed_size, archive->input->size, 1, error))
        return NULL;
    struct input *packed = input_from_range(archive->input, offset, info.compressed_size);
    if (!is_deflated)
        return packed;
    struct input *member = input_from_deflate(packed, info.uncompressed_size, (uint32_t)info.crc);
    input_unref(packed);
    return member;
}

/* Lists the member that minizip is at, if it can be shown. */
static bool consider_member(struct archive *archive, struct decoded *out, struct error *error)
{
    char name[PARAM_TEXT_SIZE] = "";
    if (unzGetCurrentFileInfo64(archive->zip, NULL, name, sizeof name - 1, NULL, 0, NULL, 0))
        return fail(archive, error);
    if (!path_has_extension(name, ".npy"))
        return true;
    *strrchr(name, '.') = '\0';
    struct array array;
    struct input *member = open_member(archive, error);
    bool can_be_shown = member && npy_read_header(member, &array, &(uint64_t){0}, error);
    input_unref(member);
    if (!can_be_shown) {
        error_prefix(error, "it holds no array that can be shown; %s", name);
        archive->refusal = archive->refusal.code ? archive->refusal : *error;
        return error->code == ERROR_BAD_FILE || error->code == ERROR_LIMIT;
    }
    int index = (int)json_array_size(out->names);
    /* The usual one is the first picture, or else the first small table, or else the first curve.
     */
    int merit = array.rank < 2 ? 0 : array_count(&array) < LEAST_PICTURE ? 1 : 2;
    if (merit > archive->usual_merit) {
        archive->usual = index;
        archive->usual_merit = merit;
    }
    return decoded_add_name(out, name, error) &&
           (unzGetFilePos64(archive->zip, &archive->members[index]) == UNZ_OK ||
            fail(archive, error));
}

static bool list_members(struct archive *archive, struct decoded *out, struct error *error)
{
    unz_global_info64 info;
    if (unzGetGlobalInfo64(archive->zip, &info) != UNZ_OK)
        return fail(archive, error);
    if (info.number_entry > MOST_MEMBERS)
        return FAIL(error, ERROR_LIMIT, "the archive has more than %d members", MOST_MEMBERS);
    for (uint64_t i = 0; i < info.number_entry; i++) {
        if ((i ? unzGoToNextFile(archive->zip) : unzGoToFirstFile(archive->zip)) != UNZ_OK)
            return fail(archive, error);
        if (!consider_member(archive, out, error))
            return false;
    }
    *error = archive->refusal;
    return out->names ||
           (!error->code && FAIL(error, ERROR_BAD_FILE,
                                 "it is a zip archive with no .npy in it, and so no .npz. For a "
                                 "PyTorch file, pass what torch.load() gives to show()"));
}

static bool read_archive(struct archive *archive, const char *name, struct decoded *out,
                         struct error *error)
{
    if (!list_members(archive, out, error) || !decoded_choose(out, name, archive->usual, error))
        return false;
    if (unzGoToFilePos64(archive->zip, &archive->members[out->chosen]) != UNZ_OK)
        return fail(archive, error);
    struct input *member = open_member(archive, error);
    bool ok = member && decode_npy(member, NULL, out, error);
    input_unref(member);
    return ok;
}

/* minizip-ng, which some systems have in minizip's place, would show what is left of an archive
 * that has lost its end record. Only a comment may follow that record. */
static bool has_end_record(struct archive *archive)
{
    static const char signature[4] = "PK\5\6";
    size_t size = MIN(archive->input->size, END_RECORD_SIZE + UINT16_MAX);
    char *tail = memory_zeroed(size + 1, 1);
    bool has_one =
        size >= END_RECORD_SIZE &&
        input_read(archive->input, archive->input->size - size, size, tail, &archive->failure) &&
        memmem(tail, size - END_RECORD_SIZE + sizeof signature, signature, sizeof signature);
    free(tail);
    return has_one;
}

bool decode_npz(struct input *input, const char *name, struct decoded *out, struct error *error)
{
    struct archive *archive = NEW(struct archive);
    archive->input = input;
    zlib_filefunc64_def functions = {open_stream, read_stream, NULL,       tell_stream,
                                     seek_stream, do_nothing,  do_nothing, archive};
    archive->zip = has_end_record(archive) ? unzOpen2_64("", &functions) : NULL;
    bool ok = archive->zip ? read_archive(archive, name, out, error) : fail(archive, error);
    if (archive->zip)
        unzClose(archive->zip);
    free(archive);
    return ok;
}

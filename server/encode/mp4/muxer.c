#include "base/memory.h"
#include "encode/mp4/boxes.h"

enum { NAL_IDR = 5, NAL_SPS = 7, NAL_PPS = 8, NAL_TYPE_MASK = 31, LEAST_SPS_SIZE = 4 };
enum {
    BASE_IS_FRAGMENT = 0x20000,
    RUN_HAS_OFFSET_DURATION_SIZE_FLAGS = 0x701,
    SAMPLE_IS_KEY = 0x2000000,
    SAMPLE_IS_PREDICTED = 0x1010000,
};

struct nal {
    const uint8_t *data;
    size_t size;
};

struct mp4_muxer *mp4_create(struct mp4_track track, bool is_file)
{
    struct mp4_muxer *muxer = NEW(struct mp4_muxer);
    muxer->track = track;
    muxer->track.width = roundup(track.width, 2);
    muxer->track.height = roundup(track.height, 2);
    muxer->index = is_file ? g_array_new(false, false, sizeof(struct index_entry)) : NULL;
    return muxer;
}

void mp4_destroy(struct mp4_muxer *muxer)
{
    if (!muxer)
        return;
    g_bytes_unref(muxer->sps);
    g_bytes_unref(muxer->pps);
    if (muxer->index)
        g_array_unref(muxer->index);
    free(muxer);
}

static struct blob *to_blob(GByteArray *out)
{
    size_t size = out->len;
    uint8_t *data = g_byte_array_free(out, false);
    return blob_wrap(data, size, g_free, data);
}

/* Takes the first NAL unit off `rest`. It has no data at the end. */
static struct nal next_nal(struct nal *rest)
{
    const uint8_t *end = rest->data + rest->size,
                  *start = memmem(rest->data, rest->size, "\0\0\1", 3);
    if (!start || (start += 3) == end)
        return (struct nal){0};
    const uint8_t *next = memmem(start, end - start, "\0\0\1", 3);
    next = next ? next : end;
    *rest = (struct nal){next, end - next};
    while (next > start + 1 && next[-1] == 0)
        next--;
    return (struct nal){start, next - start};
}

static GBytes *find_nal(const struct blob *access_unit, int type)
{
    struct nal rest = {access_unit->data, access_unit->size}, nal;
    while ((nal = next_nal(&rest)).data)
        if ((nal.data[0] & NAL_TYPE_MASK) == type)
            return g_bytes_new(nal.data, nal.size);
    return NULL;
}

static bool is_nal(GBytes *bytes, struct nal nal)
{
    return g_bytes_get_size(bytes) == nal.size &&
           memcmp(g_bytes_get_data(bytes, NULL), nal.data, nal.size) == 0;
}

/* The header has the parameter sets. Only once another encoder has taken over, with sets of its
 * own, do they stay in the pictures. Returns whether it is a key frame. */
static bool put_picture(GByteArray *out, struct mp4_muxer *muxer, const struct blob *access_unit)
{
    struct nal rest = {access_unit->data, access_unit->size}, nal;
    bool is_key_frame = false;
    while ((nal = next_nal(&rest)).data) {
        int type = nal.data[0] & NAL_TYPE_MASK;
        is_key_frame |= type == NAL_IDR;
        bool is_set = type == NAL_SPS || type == NAL_PPS;
        muxer->has_other_parameter_sets |=
            is_set && !is_nal(type == NAL_SPS ? muxer->sps : muxer->pps, nal);
        if (is_set && !muxer->has_other_parameter_sets)
            continue;
        put(out, 4, nal.size);
        g_byte_array_append(out, nal.data, nal.size);
    }
    return is_key_frame;
}

static bool put_header(GByteArray *out, struct mp4_muxer *muxer, struct mp4_sample first,
                       struct error *error)
{
    muxer->origin = first.time;
    muxer->sps = find_nal(first.access_unit, NAL_SPS);
    muxer->pps = find_nal(first.access_unit, NAL_PPS);
    if (!muxer->sps || !muxer->pps || g_bytes_get_size(muxer->sps) < LEAST_SPS_SIZE)
        return FAIL(error, ERROR_SYSTEM, "the encoder's first picture has no SPS and PPS");
    BOX (out, "ftyp") {
        put_text(out, "isom");
        put(out, 4, 0);
        put_text(out, "isomiso5avc1mp41");
    }
    if (muxer->index)
        BOX (out, "free")
            put(out, MP4_PATCH_SIZE - 8, 0);
    BOX (out, "moov")
        mp4_put_movie(out, muxer, NULL);
    return true;
}

static void put_fragment_header(GByteArray *out, const struct mp4_muxer *muxer,
                                struct index_entry entry, int64_t time)
{
    size_t fragment_at = out->len, offset_at = 0;
    BOX (out, "moof") {
        BOX (out, "mfhd")
            put(out, 4 + 4, muxer->count + 1);
        BOX (out, "traf") {
            BOX (out, "tfhd") {
                put_version(out, 0, BASE_IS_FRAGMENT);
                put(out, 4, TRACK_ID);
            }
            BOX (out, "tfdt") {
                put_version(out, 1, 0);
                put(out, 8, time);
            }
            BOX (out, "trun") {
                put_version(out, 0, RUN_HAS_OFFSET_DURATION_SIZE_FLAGS);
                put(out, 4, 1);
                offset_at = out->len;
                put(out, 4 + 4, entry.duration);
                put(out, 4, entry.size);
                put(out, 4, entry.is_key_frame ? SAMPLE_IS_KEY : SAMPLE_IS_PREDICTED);
            }
        }
    }
    store(out->data + offset_at, 4, out->len - fragment_at + 8);
}

struct blob *mp4_add(struct mp4_muxer *muxer, struct mp4_sample sample, int64_t end,
                     struct error *error)
{
    g_autoptr(GByteArray) out = g_byte_array_new();
    g_autoptr(GByteArray) picture = g_byte_array_new();
    if (muxer->count == 0 && !put_header(out, muxer, sample, error))
        return NULL;
    bool is_key_frame = put_picture(picture, muxer, sample.access_unit);
    struct index_entry entry = {.size = picture->len,
                                .duration = CLAMP(end - sample.time, 1, INT32_MAX),
                                .is_key_frame = is_key_frame};
    put_fragment_header(out, muxer, entry, sample.time - muxer->origin);
    BOX (out, "mdat") {
        entry.offset = muxer->size + out->len;
        g_byte_array_append(out, picture->data, picture->len);
    }
    if (muxer->index)
        g_array_append_val(muxer->index, entry);
    muxer->count++;
    muxer->size += out->len;
    muxer->duration += entry.duration;
    return to_blob(g_steal_pointer(&out));
}

struct blob *mp4_finish(const struct mp4_muxer *muxer, uint8_t patch[MP4_PATCH_SIZE])
{
    store(patch, 4, 1); /* the size follows the type, in eight bytes */
    memcpy(patch + 4, (char[]){'m', 'd', 'a', 't'}, 4);
    store(patch + 8, 8, muxer->size - MP4_PATCH_AT);
    GByteArray *out = g_byte_array_new();
    BOX (out, "moov")
        mp4_put_movie(out, muxer, muxer->index);
    return to_blob(out);
}

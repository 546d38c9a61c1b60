/* The movie box, which describes the track and, in a finished file, lists its pictures. */
#include "encode/mp4/boxes.h"

enum { FIXED_ONE = 0x10000, LANGUAGE_UNDETERMINED = 0x55c4, DPI_72 = 72 << 16, PROFILE_HIGH = 100 };
enum { TRACK_IS_ENABLED_IN_MOVIE = 3, DATA_IS_IN_THIS_FILE = 1 };

static void put_parameter_set(GByteArray *out, GBytes *set)
{
    put(out, 2, g_bytes_get_size(set));
    g_byte_array_append(out, g_bytes_get_data(set, NULL), g_bytes_get_size(set));
}

static void put_decoder_configuration(GByteArray *out, const struct mp4_muxer *muxer)
{
    const uint8_t *sps = g_bytes_get_data(muxer->sps, NULL);
    put(out, 1, 1);
    g_byte_array_append(out, sps + 1, 3); /* profile, constraints and level */
    put(out, 2, 0xffe1);                  /* lengths take four bytes, and there is one SPS */
    put_parameter_set(out, muxer->sps);
    put(out, 1, 1);
    put_parameter_set(out, muxer->pps);
    if (sps[1] >= PROFILE_HIGH)
        put(out, 4, 0xfdf8f800); /* 4:2:0, eight bits, no extensions */
}

static void put_sample_description(GByteArray *out, const struct mp4_muxer *muxer)
{
    struct h264_colour colour = muxer->track.colour;
    put(out, 8, 1); /* the data reference */
    put(out, 16, 0);
    put(out, 2, muxer->track.width);
    put(out, 2, muxer->track.height);
    put(out, 4, DPI_72);
    put(out, 4, DPI_72);
    put(out, 6, 1);  /* pictures in a sample */
    put(out, 32, 0); /* the compressor's name */
    put(out, 2, 24); /* depth */
    put(out, 2, 0xffff);
    BOX (out, "avcC")
        put_decoder_configuration(out, muxer);
    if (muxer->track.pixel_width > 0)
        BOX (out, "pasp") {
            put(out, 4, muxer->track.pixel_width);
            put(out, 4, muxer->track.pixel_height);
        }
    BOX (out, "colr") {
        put_text(out, "nclx");
        put(out, 2, colour.primaries);
        put(out, 2, colour.transfer);
        put(out, 2, colour.matrix);
        put(out, 1, colour.is_full_range << 7);
    }
}

/* A table's version and flags, which are zero, and its number of rows. */
static void put_table_head(GByteArray *out, uint32_t rows)
{
    put(out, 8, rows);
}

static void put_durations(GByteArray *out, const struct index_entry *index, uint32_t count)
{
    uint32_t runs = 0;
    for (uint32_t i = 0; i < count; i++)
        runs += i == 0 || index[i].duration != index[i - 1].duration;
    put_table_head(out, runs);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && index[end].duration == index[first].duration)
            end++;
        put(out, 4, end - first);
        put(out, 4, index[first].duration);
    }
}

static void put_key_frames(GByteArray *out, const struct index_entry *index, uint32_t count)
{
    uint32_t keys = 0;
    for (uint32_t i = 0; i < count; i++)
        keys += index[i].is_key_frame;
    put_table_head(out, keys);
    for (uint32_t i = 0; i < count; i++)
        if (index[i].is_key_frame)
            put(out, 4, i + 1);
}

static void put_sample_tables(GByteArray *out, const struct mp4_muxer *muxer, const GArray *array)
{
    const struct index_entry *index = array ? (const struct index_entry *)array->data : NULL;
    uint32_t count = array ? array->len : 0;
    BOX (out, "stsd") {
        put_table_head(out, 1);
        BOX (out, "avc1")
            put_sample_description(out, muxer);
    }
    BOX (out, "stts")
        put_durations(out, index, count);
    if (count > 0)
        BOX (out, "stss")
            put_key_frames(out, index, count);
    BOX (out, "stsc") {
        put_table_head(out, count > 0);
        for (int field = 0; field < 3 && count > 0; field++)
            put(out, 4, 1); /* from the first chunk on, one sample each, of the one description */
    }
    BOX (out, "stsz") {
        put(out, 12, count);
        for (uint32_t i = 0; i < count; i++)
            put(out, 4, index[i].size);
    }
    BOX (out, count > 0 ? "co64" : "stco") {
        put_table_head(out, count);
        for (uint32_t i = 0; i < count; i++)
            put(out, 8, index[i].offset);
    }
}

/* The start of a movie's or a medium's header. Neither says when it was made. */
static void put_times(GByteArray *out, const struct mp4_muxer *muxer, const GArray *index)
{
    put_version(out, 1, 0);
    put(out, 16 + 4, muxer->track.ticks_per_second);
    put(out, 8, index ? muxer->duration : 0);
}

static void put_unit_matrix(GByteArray *out)
{
    put(out, 4, FIXED_ONE);
    put(out, 16, FIXED_ONE);
    put(out, 16, 1 << 30);
}

static void put_medium(GByteArray *out, const struct mp4_muxer *muxer, const GArray *index)
{
    BOX (out, "mdhd") {
        put_times(out, muxer, index);
        put(out, 4, LANGUAGE_UNDETERMINED << 16);
    }
    BOX (out, "hdlr") {
        put(out, 8, 0);
        put_text(out, "vide");
        put(out, 12 + 1, 0); /* and an empty name */
    }
    BOX (out, "minf") {
        BOX (out, "vmhd") {
            put_version(out, 0, 1);
            put(out, 8, 0);
        }
        BOX (out, "dinf")
            BOX (out, "dref") {
                put_table_head(out, 1);
                BOX (out, "url ")
                    put_version(out, 0, DATA_IS_IN_THIS_FILE);
            }
        BOX (out, "stbl")
            put_sample_tables(out, muxer, index);
    }
}

static void put_track_header(GByteArray *out, const struct mp4_muxer *muxer, const GArray *index)
{
    put_version(out, 1, TRACK_IS_ENABLED_IN_MOVIE);
    put(out, 16 + 4, TRACK_ID);
    put(out, 4 + 8, index ? muxer->duration : 0);
    put(out, 16, 0); /* layer, group and volume */
    put_unit_matrix(out);
    struct mp4_track track = muxer->track;
    double stretch = track.pixel_width > 0 ? (double)track.pixel_width / track.pixel_height : 1;
    put(out, 4, (uint64_t)(MIN(track.width * stretch, UINT16_MAX) * FIXED_ONE));
    put(out, 4, (uint64_t)track.height * FIXED_ONE);
}

void mp4_put_movie(GByteArray *out, const struct mp4_muxer *muxer, const GArray *index)
{
    BOX (out, "mvhd") {
        put_times(out, muxer, index);
        put(out, 4, FIXED_ONE); /* rate */
        put(out, 2, 0x100);     /* volume */
        put(out, 10, 0);
        put_unit_matrix(out);
        put(out, 24 + 4, TRACK_ID + 1);
    }
    BOX (out, "trak") {
        BOX (out, "tkhd")
            put_track_header(out, muxer, index);
        BOX (out, "mdia")
            put_medium(out, muxer, index);
    }
    if (!index)
        BOX (out, "mvex")
            BOX (out, "trex") {
                put(out, 4 + 4, TRACK_ID);
                put(out, 4, 1); /* the description */
                put(out, 12, 0);
            }
}

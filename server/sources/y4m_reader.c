#include "sources/y4m_reader.h"

#include <string.h>

#include "base/bitmap.h"
#include "base/memory.h"
#include "base/text.h"

enum { LONGEST_LINE = 1024, NEUTRAL_CHROMA = 128 };

static const struct {
    const char *name;
    int across, down; /* how many pixels share a chroma sample */
} samplings[] = {{"420", 2, 2}, {"420jpeg", 2, 2}, {"420mpeg2", 2, 2}, {"420paldv", 2, 2},
                 {"422", 2, 1}, {"444", 1, 1},     {"mono", 0, 0}};

static bool read_line(struct y4m_reader *reader, char line[LONGEST_LINE], const char *start)
{
    return fgets(line, LONGEST_LINE, reader->file) && text_starts_with(line, start) &&
           strchr(line, '\n');
}

static bool choose_sampling(struct y4m_reader *reader, const char *name, struct error *error)
{
    int i = 0;
    while (i < COUNT_OF(samplings) && strcmp(samplings[i].name, name) != 0)
        i++;
    if (i == COUNT_OF(samplings))
        return FAIL(error, ERROR_BAD_FILE,
                    "its samples are C%s, and H.264 here takes 8 bits; convert it with ffmpeg "
                    "-pix_fmt yuv420p",
                    name);
    if (samplings[i].across == 0)
        return true;
    reader->chroma_width = howmany(reader->width, samplings[i].across);
    reader->chroma_height = howmany(reader->height, samplings[i].down);
    reader->chroma = blob_create((size_t)reader->chroma_width * reader->chroma_height, error);
    return reader->chroma;
}

static int read_number(const char *text)
{
    long number = strtol(text, NULL, 10);
    return number > 0 && number <= INT32_MAX ? (int)number : 0;
}

/* Gives zeros unless both terms are positive. */
static void read_ratio(const char *text, int *first, int *second)
{
    const char *colon = strchr(text, ':');
    *second = colon && read_number(text) ? read_number(colon + 1) : 0;
    *first = *second ? read_number(text) : 0;
}

static bool read_header(struct y4m_reader *reader, struct error *error)
{
    char line[LONGEST_LINE], *rest = line;
    if (!read_line(reader, line, "YUV4MPEG2 "))
        return FAIL(error, ERROR_BAD_FILE, "this is not Y4M; raw frames need --raw WxH:FORMAT");
    const char *sampling = "420";
    for (const char *field; (field = strsep(&rest, " \n"));) {
        if (field[0] == 'W')
            reader->width = read_number(field + 1);
        else if (field[0] == 'H')
            reader->height = read_number(field + 1);
        else if (field[0] == 'C')
            sampling = field + 1;
        else if (field[0] == 'F')
            read_ratio(field + 1, &reader->frames, &reader->seconds);
        else if (field[0] == 'A')
            read_ratio(field + 1, &reader->pixel_width, &reader->pixel_height);
        reader->is_full_range |= strcmp(field, "XCOLORRANGE=FULL") == 0;
    }
    return shape_check((struct shape){reader->width, reader->height, 1, SAMPLE_U8}, error) &&
           choose_sampling(reader, sampling, error);
}

bool y4m_open(struct y4m_reader *reader, const char *path, struct error *error)
{
    *reader = (struct y4m_reader){.path = path,
                                  .file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe")};
    bool ok = reader->file ? read_header(reader, error) : FAIL(error, ERROR_NOT_FOUND, "%m");
    if (!ok)
        error_prefix(error, "%s", path);
    return ok;
}

void y4m_close(struct y4m_reader *reader)
{
    if (reader->file && reader->file != stdin)
        fclose(reader->file);
    blob_unref(reader->chroma);
}

static size_t i420_chroma_size(const struct y4m_reader *reader)
{
    return (size_t)howmany(reader->width, 2) * howmany(reader->height, 2);
}

size_t y4m_i420_size(const struct y4m_reader *reader)
{
    return (size_t)reader->width * reader->height + 2 * i420_chroma_size(reader);
}

bool y4m_is_at_end(struct y4m_reader *reader)
{
    return ungetc(getc(reader->file), reader->file) == EOF && !ferror(reader->file);
}

/* Along a side that is halved already, both neighbours are the same sample. */
static void average_chroma(const struct y4m_reader *reader, uint8_t *to)
{
    int width = howmany(reader->width, 2), height = howmany(reader->height, 2);
    int across = reader->chroma_width > width, down = reader->chroma_height > height;
    for (int y = 0; y < height; y++) {
        const uint8_t *top = reader->chroma->data + ((size_t)y << down) * reader->chroma_width;
        bool has_next_row = (y << down) + down < reader->chroma_height;
        const uint8_t *bottom = top + (has_next_row ? down * reader->chroma_width : 0);
        for (int x = 0; x < width; x++) {
            int left = x << across, right = MIN(left + across, reader->chroma_width - 1);
            *to++ = (top[left] + top[right] + bottom[left] + bottom[right] + 2) / 4;
        }
    }
}

static bool read_chroma(struct y4m_reader *reader, uint8_t *to)
{
    if (!reader->chroma)
        memset(to, NEUTRAL_CHROMA, i420_chroma_size(reader));
    else if (fread(reader->chroma->data, reader->chroma->size, 1, reader->file) == 1)
        average_chroma(reader, to);
    else
        return false;
    return true;
}

bool y4m_read_i420(struct y4m_reader *reader, uint8_t *i420, struct error *error)
{
    char line[LONGEST_LINE];
    size_t luma_size = (size_t)reader->width * reader->height;
    int index = reader->count++;
    if (read_line(reader, line, "FRAME") && fread(i420, luma_size, 1, reader->file) == 1 &&
        read_chroma(reader, i420 + luma_size) &&
        read_chroma(reader, i420 + luma_size + i420_chroma_size(reader)))
        return true;
    if (ferror(reader->file))
        return FAIL(error, ERROR_SYSTEM, "%s: cannot read frame %d: %m", reader->path, index);
    if (feof(reader->file))
        return FAIL(error, ERROR_UNAVAILABLE, "%s ends after %d whole frames", reader->path, index);
    return FAIL(error, ERROR_BAD_FILE, "%s: frame %d does not begin with FRAME", reader->path,
                index);
}

#include "cli/output.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"

enum { MOST_DIGITS = 16 };

static const struct {
    const char *extension;
    enum snapshot_format format;
} formats[] = {{".png", SNAPSHOT_PNG},
               {".jpg", SNAPSHOT_JPEG},
               {".jpeg", SNAPSHOT_JPEG},
               {".npy", SNAPSHOT_NPY}};

/* The path never reaches printf(), so any other % in it is just a character. */
static void find_number(struct output *output)
{
    for (const char *at = output->path; (at = strchr(at, '%')); at++) {
        size_t length = strspn(at + 1, "0123456789");
        if (at[1 + length] != 'd')
            continue;
        output->number_at = (int)(at - output->path);
        output->number_length = (int)length + 2;
        output->digits = (int)MIN(strtol(at + 1, NULL, 10), MOST_DIGITS);
        output->takes_every_frame = true;
    }
}

bool output_init(struct output *output, const char *path, double fps, struct error *error)
{
    *output = (struct output){.path = path, .fps = fps, .format = SNAPSHOT_Y4M};
    if (!path)
        return FAIL(error, ERROR_BAD_REQUEST, "render needs -o OUT, such as -o frame.png");
    if (strcmp(path, "-") == 0) {
        output->takes_every_frame = true;
        return true;
    }
    find_number(output);
    for (int i = 0; i < COUNT_OF(formats); i++) {
        output->format = formats[i].format;
        if (path_has_extension(path, formats[i].extension))
            return true;
    }
    return FAIL(error, ERROR_BAD_REQUEST, "-o %s: expected .png, .jpg, .npy, or - for Y4M", path);
}

static bool write_y4m(struct output *output, int index, const struct blob *file,
                      struct error *error)
{
    const char *size = (const char *)file->data;
    int length = (int)strcspn(size, "\n");
    if (index == 0) {
        int scale = output->fps == floor(output->fps) ? 1 : 1000;
        text_print(output->y4m_size, sizeof output->y4m_size, "%.*s\n", length, size);
        printf("YUV4MPEG2 %.*s F%.0f:%d Ip A1:1 C444 XCOLORRANGE=FULL\n", length, size,
               output->fps * scale, scale);
    }
    if (!text_starts_with(size, output->y4m_size))
        return FAIL(error, ERROR_CONFLICT, "frame %d has another size; fix one with --size", index);
    size_t rest = file->size - length - 1;
    return (fwrite(size + length + 1, 1, rest, stdout) == rest && fflush(stdout) == 0) ||
           FAIL(error, ERROR_SYSTEM, "cannot write to standard output: %m");
}

bool output_write(struct output *output, int index, const struct blob *file, struct error *error)
{
    if (output->format == SNAPSHOT_Y4M)
        return write_y4m(output, index, file, error);
    if (!output->takes_every_frame)
        return file_write(output->path, file->data, file->size, error);
    char *path = text_format("%.*s%0*d%s", output->number_at, output->path, output->digits, index,
                             output->path + output->number_at + output->number_length);
    bool ok = file_write(path, file->data, file->size, error);
    free(path);
    return ok;
}

#include "cli/video_output.h"

#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"
#include "encode/scale.h"

#define TOLERATED_EXCESS 1.25

static bool open_encoder(struct video_output *video, struct gpu *gpu, const struct image *picture,
                         struct error *error)
{
    struct video_format *format = &video->format;
    if (format->width == 0) {
        struct shape size = video_fit_size(picture->shape);
        format->width = size.width;
        format->height = size.height;
        if (size.width != picture->shape.width || size.height != picture->shape.height)
            log_warn("H.264 cannot carry %dx%d, so the video is %dx%d", picture->shape.width,
                     picture->shape.height, size.width, size.height);
    }
    if (!(video->encoder = video_encoder_create(gpu, *format, error)))
        return false;
    log_debug("encoding with %s", video_encoder_name(video->encoder));
    return true;
}

static bool fit_picture(struct video_output *video, struct gpu *gpu, struct image **picture,
                        struct error *error)
{
    int width = video->format.width, height = video->format.height;
    if ((*picture)->shape.width == width && (*picture)->shape.height == height)
        return true;
    bool ok = scale_picture_to_fit(gpu, &video->fitted, *picture, width, height, error);
    *picture = video->fitted;
    return ok;
}

struct blob *video_output_encode(struct video_output *video, struct gpu *gpu, struct image *picture,
                                 const uint8_t *i420, struct error *error)
{
    if ((!video->encoder && !open_encoder(video, gpu, picture, error)) ||
        (picture && !fit_picture(video, gpu, &picture, error)))
        return NULL;
    int64_t interval = MAX(SECOND * video->seconds / video->frames, 1);
    struct video_job job = bit_budget_plan(&video->budget, interval);
    job.encoder = video->encoder;
    job.picture = picture;
    job.i420 = i420;
    int64_t key_spacing = MAX(llround((double)MP4_KEY_FRAME_INTERVAL / (double)interval), 1);
    job.wants_key_frame = video->is_mp4 && video->encoded++ % key_spacing == 0;
    struct blob *access_unit = video_encode_now(&job, error);
    if (access_unit)
        bit_budget_spend(&video->budget, 8.0 * (double)access_unit->size, interval);
    return access_unit;
}

void video_output_close_encoder(struct video_output *video)
{
    video_encoder_destroy(video->encoder);
    video->encoder = NULL;
    image_free(&video->fitted);
}

static bool open_file(struct video_output *video, struct error *error)
{
    int fd = open(video->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd >= 0)
        video->writer = (struct file_writer){.path = text_format("%s", video->path), .fd = fd};
    else if (!file_writer_open(&video->writer, video->path, error))
        return false;
    video->can_seek = lseek(video->writer.fd, 0, SEEK_CUR) == 0;
    struct video_format format = video->format;
    struct mp4_track track = {format.width,  format.height,      format.colour,
                              video->frames, video->pixel_width, video->pixel_height};
    if (!video->is_mp4 && video->pixel_width != video->pixel_height)
        log_warn("the pixels are not square, which only an .mp4 file would record");
    video->muxer = video->is_mp4 ? mp4_create(track, video->can_seek) : NULL;
    return true;
}

/* Takes over `bytes`, which is NULL after a failure. */
static bool append(struct video_output *video, struct blob *bytes, struct error *error)
{
    bool ok = bytes && file_writer_write(&video->writer, bytes->data, bytes->size, error);
    blob_unref(bytes);
    return ok;
}

bool video_output_write(struct video_output *video, struct blob *access_unit, struct error *error)
{
    if (video->written == 0 && !open_file(video, error))
        return false;
    video->written_bits += 8.0 * (double)access_unit->size;
    struct mp4_sample sample = {access_unit, video->written++ * video->seconds};
    return append(video,
                  video->muxer ? mp4_add(video->muxer, sample, sample.time + video->seconds, error)
                               : blob_ref(access_unit),
                  error);
}

static bool add_index(struct video_output *video, struct error *error)
{
    uint8_t patch[MP4_PATCH_SIZE];
    return append(video, mp4_finish(video->muxer, patch), error) &&
           (pwrite(video->writer.fd, patch, sizeof patch, MP4_PATCH_AT) == sizeof patch ||
            FAIL(error, ERROR_SYSTEM, "cannot write %s: %m", video->path));
}

/* Within a second, the first key frame may not have been made up for. */
static void check_bit_rate(const struct video_output *video)
{
    double seconds = (double)video->written * video->seconds / MAX(video->frames, 1);
    double asked = video->budget.bit_rate;
    if (asked > 0 && seconds >= 1 && video->written_bits > TOLERATED_EXCESS * asked * seconds)
        log_warn("%s takes %.0f kbit/s, since its pictures do not fit into --bitrate; a smaller "
                 "size or frame rate would help",
                 video->path, video->written_bits / seconds / 1000);
}

bool video_output_finish(struct video_output *video, struct error *error)
{
    check_bit_rate(video);
    bool takes_index = video->muxer && video->can_seek;
    return video->written == 0 ||
           ((!takes_index || add_index(video, error)) && file_writer_commit(&video->writer, error));
}

void video_output_abandon(struct video_output *video)
{
    file_writer_abandon(&video->writer);
    mp4_destroy(video->muxer);
    video->muxer = NULL;
}

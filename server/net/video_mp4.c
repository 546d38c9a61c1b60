/* A fragment states how long its picture is shown, so each is held back until the next has come. */
#include "net/video_mp4.h"

#include "base/log.h"
#include "base/memory.h"
#include "encode/bit_rate.h"
#include "sinks/video_recording.h"

enum { KEEP_ALIVE_INTERVAL = SECOND, LONGEST_ARGUMENT = 32 };

struct video_mp4 {
    struct connection *connection;
    struct video_recording_options options;
    struct video_recording *recording;
    struct mp4_muxer *muxer; /* from the first picture on */
    struct mp4_sample held;
    lws_sorted_usec_list_t timer;
    bool is_silent;
};

static void note_silence(lws_sorted_usec_list_t *timer)
{
    struct video_mp4 *video = lws_container_of(timer, struct video_mp4, timer);
    video->is_silent = true;
    connection_wake(video->connection);
}

/* Takes over `bytes`. */
static void send_bytes(struct video_mp4 *video, struct blob *bytes)
{
    struct connection *connection = video->connection;
    send_queue_add(&connection->send_queue, bytes);
    blob_unref(bytes);
    video->is_silent = false;
    lws_sul_schedule(lws_get_context(connection->wsi), 0, &video->timer, note_silence,
                     KEEP_ALIVE_INTERVAL);
}

static bool add_picture(struct exchange *exchange, struct mp4_sample sample, struct mp4_track track,
                        struct error *error)
{
    struct video_mp4 *video = exchange->state;
    struct mp4_sample last = video->held;
    video->held = sample;
    if (!last.access_unit)
        return true;
    if (!video->muxer) {
        video->muxer = mp4_create(track, false);
        respond_head(exchange, HTTP_STATUS_OK, "video/mp4", -1, "");
    }
    struct blob *fragment = mp4_add(video->muxer, last, sample.time, error);
    blob_unref(last.access_unit);
    if (fragment)
        send_bytes(video, fragment);
    return fragment;
}

static void fail(struct exchange *exchange, const struct error *error)
{
    struct video_mp4 *video = exchange->state;
    exchange->refill = NULL;
    if (!video->muxer) {
        respond_error(exchange, error);
        return;
    }
    log_warn("%s: a recording has ended: %s", exchange->name, error->message);
    connection_drop(video->connection);
}

static void refill(struct exchange *exchange)
{
    /* Only writing shows that a client has left, and players skip this empty box. */
    static uint8_t filler[] = {0, 0, 0, 8, 'f', 'r', 'e', 'e'};
    struct video_mp4 *video = exchange->state;
    struct mp4_sample sample;
    struct mp4_track track;
    struct error error;
    if (!video_recording_take(video->recording, &sample, &track, &error) ||
        (sample.access_unit && !add_picture(exchange, sample, track, &error)))
        fail(exchange, &error);
    else if (video->is_silent)
        send_bytes(video, blob_wrap(filler, sizeof filler, NULL, NULL));
    else if (video->muxer && send_queue_is_empty(&video->connection->send_queue))
        exchange_pause(exchange);
}

static void close_video(struct exchange *exchange)
{
    struct video_mp4 *video = exchange->state;
    lws_sul_cancel(&video->timer);
    if (video->recording)
        video_recording_close(video->recording);
    stream_leave(exchange->stream, video);
    mp4_destroy(video->muxer);
    blob_unref(video->held.access_unit);
    free(video);
}

/* The stream has a current frame, or has said why not. */
static void start(struct connection *connection, const struct answer *answer, UNUSED int64_t id)
{
    struct exchange *exchange = connection->exchange;
    struct video_mp4 *video = exchange->state;
    if (answer->error) {
        respond_error(exchange, answer->error);
        return;
    }
    video->recording = video_recording_open(stream_delivery(exchange->stream), &video->options);
    exchange->refill = refill;
    connection_expect_progress(connection);
}

static bool read_size(const char *text, struct video_recording_options *options,
                      struct error *error)
{
    char *end;
    long width = strtol(text, &end, 10), height = *end == 'x' ? strtol(end + 1, &end, 10) : 0;
    options->width = (int)MIN(width, SHAPE_MAX_SIDE);
    options->height = (int)MIN(height, SHAPE_MAX_SIDE);
    return (!*end && width > 0 && height > 0 && video_size_fits(options->width, options->height)) ||
           FAIL(error, ERROR_BAD_REQUEST,
                "size: expected one such as 1920x1080, up to 4096x2304, not \"%s\"", text);
}

static bool read_options(struct lws *wsi, struct video_recording_options *options,
                         struct error *error)
{
    char text[LONGEST_ARGUMENT];
    const char *size = url_argument(wsi, "size", text, sizeof text);
    if (size && !read_size(size, options, error))
        return false;
    const char *bit_rate = url_argument(wsi, "bitrate", text, sizeof text);
    if (!bit_rate || video_parse_bit_rate(bit_rate, &options->bit_rate, error))
        return true;
    error_prefix(error, "bitrate");
    return false;
}

/* As a page does when it is the only viewer. Otherwise, or if --size has fixed it, the picture
 * keeps its size and is scaled. */
static void ask_for_size(struct exchange *exchange)
{
    struct video_mp4 *video = exchange->state;
    if (video->options.width == 0 || exchange->role != ROLE_CONTROL ||
        delivery_is_watched(stream_delivery(exchange->stream)))
        return;
    struct error error;
    json_t *update = json_pack("{s[ii]}", "view.size", video->options.width, video->options.height);
    if (!stream_set_for(exchange->stream, video, update, NULL, &error))
        log_debug("%s: a recording is scaled: %s", exchange->name, error.message);
    json_decref(update);
}

void serve_video_mp4(struct exchange *exchange)
{
    struct connection *connection = exchange->connection;
    struct video_recording_options options = {connection_waker(connection)};
    struct reply reply;
    struct error error;
    if (!read_options(connection->wsi, &options, &error) ||
        (!exchange->is_head && !connection_ask(connection, start, 0, &reply, &error))) {
        respond_error(exchange, &error);
    } else if (exchange->is_head) {
        respond_head(exchange, HTTP_STATUS_OK, "video/mp4", -1, "");
    } else {
        struct video_mp4 *video = exchange->state = NEW(struct video_mp4);
        *video = (struct video_mp4){connection, options};
        exchange->on_close = close_video;
        ask_for_size(exchange);
        stream_await_frame(exchange->stream, reply);
    }
}

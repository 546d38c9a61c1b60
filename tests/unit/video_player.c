#include "video_player.h"

#include <semaphore.h>
#include <string.h>
#include <wels/codec_api.h>

#include "base/memory.h"
#include "pictures.h"
#include "sps.h"

struct player {
    struct video_player public;
    struct gpu *gpu;
    struct image *image;
    int shown;
    ISVCDecoder *decoder;
    sem_t has_result;
    struct blob *unit;
};

struct video_player *video_player_open(struct gpu *gpu, int width, int height)
{
    struct player *player = NEW(struct player);
    struct video_player *public = &player->public;
    player->gpu = gpu;
    struct video_format format = {width, height, VIDEO_COLOUR_SRGB, .may_pad = true};
    assert_ok(public->encoder = video_encoder_create(gpu, format, &public->error), public->error);
    public->picture = test_picture(CONTENT_SCENE, width, height, 1);
    public->rgb = memory_zeroed((size_t)width * height, 3);
    assert_int_equal(sem_init(&player->has_result, 0, 0), 0);
    assert_int_equal(WelsCreateDecoder(&player->decoder), 0);
    SDecodingParam settings = {.eEcActiveIdc = ERROR_CON_DISABLE};
    assert_int_equal((*player->decoder)->Initialize(player->decoder, &settings), 0);
    return public;
}

void video_player_close(struct video_player *public)
{
    struct player *player = (struct player *)public;
    video_encoder_destroy(public->encoder);
    WelsDestroyDecoder(player->decoder);
    sem_destroy(&player->has_result);
    image_free(&player->image);
    bitmap_release(&public->picture);
    free(public->rgb);
    free(player);
}

static void take_result(void *context, const struct video_result *result)
{
    struct player *player = context;
    player->unit = result->access_unit;
    player->public.may_retry = result->may_retry;
    player->public.was_key_frame = result->is_key_frame;
    if (result->error)
        player->public.error = *result->error;
    sem_post(&player->has_result);
}

/* BT.601 with limited range, as its standard gives the inverse. */
static void to_rgb(uint8_t *rgb, int y, int cb, int cr)
{
    double luma = (y - 16) / 219.0, blue = (cb - 128) / 224.0, red = (cr - 128) / 224.0;
    double colour[] = {luma + 1.402 * red, luma - 0.3441 * blue - 0.7141 * red,
                       luma + 1.772 * blue};
    for (int i = 0; i < 3; i++)
        rgb[i] = clamp_int((int)(255 * colour[i] + 0.5), 0, 255);
}

static void decode(struct player *player)
{
    struct video_player *public = &player->public;
    struct shape shape = public->picture.shape;
    uint8_t *planes[3];
    SBufferInfo info = {0};
    ISVCDecoder *decoder = player->decoder;
    assert_int_equal((*decoder)->DecodeFrameNoDelay(decoder, player->unit->data,
                                                    (int)player->unit->size, planes, &info),
                     dsErrorFree);
    if (!info.iBufferStatus) /* this decoder holds back all but Baseline, whatever the SPS says */
        assert_int_equal((*decoder)->FlushFrame(decoder, planes, &info), dsErrorFree);
    assert_int_equal(info.iBufferStatus, 1);
    SSysMEMBuffer layout = info.UsrData.sSystemBuffer;
    assert_true(layout.iWidth >= shape.width && layout.iHeight >= shape.height);
    for (int y = 0; y < shape.height; y++)
        for (int x = 0; x < shape.width; x++) {
            int chroma = y / 2 * layout.iStride[1] + x / 2;
            to_rgb(public->rgb + 3 * (y * shape.width + x), planes[0][y * layout.iStride[0] + x],
                   planes[1][chroma], planes[2][chroma]);
        }
    struct region whole = {0, 0, shape.width, shape.height};
    public->psnr = test_picture_psnr(&public->picture, whole, public->rgb);
}

static void pan(struct bitmap *picture)
{
    for (int y = 0; y < picture->shape.height; y++) {
        uint32_t *row = (uint32_t *)bitmap_row(picture, y), first = row[0];
        memmove(row, row + 1, 4 * (picture->shape.width - 1));
        row[picture->shape.width - 1] = first;
    }
}

bool video_player_show(struct video_player *public, struct video_job job)
{
    struct player *player = (struct player *)public;
    test_picture_upload(player->gpu, &player->image, &public->picture, player->shown++ % 2);
    job.picture = player->image;
    job.encoder = public->encoder;
    video_encoders_submit(&job, 1);
    assert_ok(gpu_wait(player->gpu, &public->error), public->error);
    video_encoder_collect(public->encoder, take_result, player);
    assert_int_equal(sem_wait(&player->has_result), 0);
    if (!player->unit)
        return false;

    public->bytes = player->unit->size;
    if (public->was_key_frame)
        assert_key_frame_suits_browsers(player->unit);
    decode(player);
    blob_unref(player->unit);
    pan(&public->picture);
    return true;
}

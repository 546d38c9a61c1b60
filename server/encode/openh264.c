/* H.264 in software, from a frame in host memory.
 *
 * We choose each picture's quantiser. The library's own rate control works over seconds, and lets
 * a key frame grow to many times its share. */
#include <math.h>
#include <string.h>
#include <wels/codec_api.h>

#include "base/memory.h"
#include "base/workers.h"
#include "encode/video_backend.h"

enum {
    LEAST_SIDE = 16,
    LIVE_PIXELS = 1920 * 1200, /* a core encodes this many at 26 pictures a second */
    LEAST_QP = 12,
    MOST_QP = 51,
    KEY_FRAME_TRIES = 4,
};

/* Six steps of the quantiser halve the bits, and about eight do at its coarse end. */
#define QP_PER_DOUBLING 6.0
#define COARSE_QP_PER_DOUBLING 8.0
#define PHOTO_BITS_PER_PIXEL 1.0 /* of a key frame, at PHOTO_QP */
#define PHOTO_QP 28.0
#define GAIN 0.35 /* a finer quantiser makes one picture far larger, so a full step would swing */
#define LONGEST_FALL 2.0
#define TOLERATED_EXCESS 1.25

struct openh264 {
    struct video_session session;
    ISVCEncoder *encoder;
    SEncParamExt settings;
    long long pictures;
    double qp;   /* for the next predicted picture, */
    int qp_bits; /* if it may take this many */
};

static struct video_limits limits(UNUSED const struct gpu *gpu)
{
    /* Half of the cores are left to the program that is being watched. */
    return (struct video_limits){26.0 * LIVE_PIXELS,
                                 (double)MAX(workers_count() / 2, 2) * LIVE_PIXELS, true};
}

static bool check(int result, const char *function, struct error *error)
{
    return result == cmResultSuccess ||
           FAIL(error, ERROR_SYSTEM, "OpenH264's %s failed with code %d", function, result);
}

#define WELS(error, self, function, ...)                                                           \
    check((*(self)->encoder)->function((self)->encoder, __VA_ARGS__), #function, error)

static void choose_settings(SEncParamExt *settings, struct yuv_frame frame,
                            struct h264_colour colour)
{
    int bit_rate = video_most_bits(frame) * VIDEO_NOMINAL_FRAME_RATE;
    settings->iUsageType = CAMERA_VIDEO_REAL_TIME;
    settings->iComplexityMode = LOW_COMPLEXITY;
    settings->iPicWidth = frame.width;
    settings->iPicHeight = frame.height;
    settings->iRCMode = RC_OFF_MODE;
    settings->iTargetBitrate = bit_rate;
    settings->fMaxFrameRate = VIDEO_NOMINAL_FRAME_RATE;
    settings->iEntropyCodingModeFlag = 1; /* CABAC */
    settings->iMultipleThreadIdc = 1;     /* viewers share the cores */
    settings->eSpsPpsIdStrategy = CONSTANT_ID;
    /* Every picture comes out, and a key frame only on request. */
    settings->bEnableFrameSkip = false;
    settings->bEnableSceneChangeDetect = false;
    settings->uiIntraPeriod = 0;
    /* These guess at a camera's noise, and would freeze slow changes in clean data. */
    settings->bEnableBackgroundDetection = false;
    settings->bEnableAdaptiveQuant = false;

    settings->sSpatialLayers[0] = (SSpatialLayerConfig){
        .iVideoWidth = frame.width,
        .iVideoHeight = frame.height,
        .fFrameRate = settings->fMaxFrameRate,
        .iSpatialBitrate = bit_rate,
        .iDLayerQp = MOST_QP,
        .uiProfileIdc = PRO_MAIN,
        .bVideoSignalTypePresent = true,
        .uiVideoFormat = VIDEO_FORMAT_UNSPECIFIED,
        .bFullRange = colour.is_full_range,
        .bColorDescriptionPresent = true,
        .uiColorPrimaries = colour.primaries,
        .uiTransferCharacteristics = colour.transfer,
        .uiColorMatrix = colour.matrix,
    };
}

static void close_encoder(struct video_session *session)
{
    struct openh264 *self = (struct openh264 *)session;
    if (self->encoder)
        WelsDestroySVCEncoder(self->encoder);
    self->encoder = NULL;
}

static bool restart(struct openh264 *self, struct error *error)
{
    int trace_level = WELS_LOG_QUIET;
    close_encoder(&self->session);
    if (!check(WelsCreateSVCEncoder(&self->encoder), "WelsCreateSVCEncoder", error) ||
        !WELS(error, self, SetOption, ENCODER_OPTION_TRACE_LEVEL, &trace_level) ||
        !WELS(error, self, GetDefaultParams, &self->settings))
        return false;
    choose_settings(&self->settings, self->session.frame, self->session.format.colour);
    return WELS(error, self, InitializeExt, &self->settings);
}

static bool open_encoder(struct video_session *session, struct error *error)
{
    return video_reserve_frame(session, LEAST_SIDE, LEAST_SIDE, ON_HOST, error) &&
           restart((struct openh264 *)session, error);
}

static double limit_qp(double qp)
{
    return fmin(fmax(qp, LEAST_QP), MOST_QP);
}

static bool set_qp(struct openh264 *self, int qp, struct error *error)
{
    int *current = &self->settings.sSpatialLayers[0].iDLayerQp;
    if (qp == *current)
        return true;
    *current = qp;
    return WELS(error, self, SetOption, ENCODER_OPTION_SVC_ENCODE_PARAM_EXT, &self->settings);
}

static bool encode(struct openh264 *self, double qp, bool is_key_frame, SFrameBSInfo *coded,
                   struct error *error)
{
    struct yuv_frame frame = self->session.frame;
    int luma_size = frame.pitch * frame.height;
    SSourcePicture picture = {
        .iColorFormat = videoFormatI420,
        .iStride = {frame.pitch, frame.pitch / 2, frame.pitch / 2},
        .pData = {frame.data, frame.data + luma_size, frame.data + luma_size + luma_size / 4},
        .iPicWidth = frame.width,
        .iPicHeight = frame.height,
        .uiTimeStamp = self->pictures++ * 1000 / VIDEO_NOMINAL_FRAME_RATE,
    };
    if (!set_qp(self, (int)lround(qp), error) ||
        (is_key_frame && !WELS(error, self, ForceIntraFrame, true)))
        return false;
    int result = (*self->encoder)->EncodeFrame(self->encoder, &picture, coded);
    /* Noise at a fine quantiser overflows the library's buffer, and it then shuts down. */
    if (result == cmMallocMemeError && qp < MOST_QP) {
        self->qp = limit_qp(qp + QP_PER_DOUBLING);
        return restart(self, error) && encode(self, self->qp, true, coded, error);
    }
    return check(result, "EncodeFrame", error) &&
           (coded->iFrameSizeInBytes > 0 ||
            FAIL(error, ERROR_SYSTEM, "OpenH264 dropped a picture"));
}

/* A key frame depends on nothing, so one of the wrong size can simply be made again. */
static bool encode_key_frame(struct openh264 *self, SFrameBSInfo *coded, struct error *error)
{
    struct yuv_frame frame = self->session.frame;
    double bits = self->session.job.key_frame_bits;
    double excess = PHOTO_BITS_PER_PIXEL * frame.width * frame.height / bits;
    self->qp = limit_qp(PHOTO_QP + COARSE_QP_PER_DOUBLING * log2(excess));
    self->qp_bits = self->session.job.bits;
    for (int try = 1; encode(self, self->qp, true, coded, error); try++) {
        excess = 8.0 * coded->iFrameSizeInBytes / bits;
        bool is_too_large = excess > TOLERATED_EXCESS && self->qp < MOST_QP;
        bool is_too_small = excess < 0.5 && self->qp > LEAST_QP && try == 1;
        if (try == KEY_FRAME_TRIES || !(is_too_large || is_too_small))
            return true;
        double slope = is_too_large ? COARSE_QP_PER_DOUBLING *
        try : QP_PER_DOUBLING
            ;
        self->qp = limit_qp(self->qp + slope * log2(excess));
    }
    return false;
}

/* After a cut, a predicted picture may take far more than it was given. It cannot be made again,
 * since the library now predicts from it, but a key frame can take its place. */
static bool encode_predicted(struct openh264 *self, SFrameBSInfo *coded, struct error *error)
{
    const struct video_job *job = &self->session.job;
    double change = QP_PER_DOUBLING * log2((double)self->qp_bits / job->bits);
    self->qp = limit_qp(self->qp + fmax(change, -LONGEST_FALL));
    self->qp_bits = job->bits;
    if (!encode(self, self->qp, false, coded, error))
        return false;
    double bits = 8.0 * coded->iFrameSizeInBytes;
    if (bits > 2.0 * job->key_frame_bits && self->qp < MOST_QP - QP_PER_DOUBLING)
        return encode_key_frame(self, coded, error);
    change = GAIN * QP_PER_DOUBLING * log2(bits / job->bits);
    self->qp = limit_qp(self->qp + fmax(change, -LONGEST_FALL));
    return true;
}

static size_t layer_size(const SLayerBSInfo *layer)
{
    size_t size = 0;
    for (int i = 0; i < layer->iNalCount; i++)
        size += layer->pNalLengthInByte[i];
    return size;
}

static struct blob *join_layers(const SFrameBSInfo *coded, struct error *error)
{
    struct blob *joined = blob_create(coded->iFrameSizeInBytes, error);
    if (!joined)
        return NULL;
    uint8_t *at = joined->data;
    for (int i = 0; i < coded->iLayerNum; i++)
        at = mempcpy(at, coded->sLayerInfo[i].pBsBuf, layer_size(&coded->sLayerInfo[i]));
    return joined;
}

static bool collect(struct video_session *session, struct video_result *result, struct error *error)
{
    struct openh264 *self = (struct openh264 *)session;
    bool wants_key_frame = session->job.wants_key_frame;
    SFrameBSInfo coded = {0};
    bool ok = session->format.qp ? encode(self, session->format.qp, wants_key_frame, &coded, error)
              : wants_key_frame  ? encode_key_frame(self, &coded, error)
                                 : encode_predicted(self, &coded, error);
    result->is_key_frame = coded.eFrameType == videoFrameTypeIDR;
    return ok && (result->access_unit = join_layers(&coded, error));
}

const struct video_backend video_openh264 = {.name = "OpenH264",
                                             .session_size = sizeof(struct openh264),
                                             .limits = limits,
                                             .open = open_encoder,
                                             .submit = video_fill_frames,
                                             .collect = collect,
                                             .collects_on_worker = true,
                                             .close = close_encoder};

/* H.264 in software, from a frame in host memory. */
#include "encode/h264.h"

#include <string.h>
#include <wels/codec_api.h>

#include "base/memory.h"

enum { LEAST_SIDE = 16 };

struct openh264 {
    struct h264 codec;
    ISVCEncoder *encoder;
    long long pictures;
};

static bool check(int result, const char *function, struct error *error)
{
    return result == cmResultSuccess ||
           FAIL(error, ERROR_SYSTEM, "OpenH264's %s failed with code %d", function, result);
}

#define WELS(error, self, function, ...)                                                           \
    check((*(self)->encoder)->function((self)->encoder, __VA_ARGS__), #function, error)

static void choose_settings(SEncParamExt *settings, struct yuv_frame frame)
{
    int bit_rate = h264_most_bits(frame) * H264_FRAME_RATE;
    settings->iUsageType = CAMERA_VIDEO_REAL_TIME;
    settings->iComplexityMode = LOW_COMPLEXITY;
    settings->iPicWidth = frame.width;
    settings->iPicHeight = frame.height;
    settings->iRCMode = RC_BITRATE_MODE;
    settings->iTargetBitrate = bit_rate;
    settings->fMaxFrameRate = H264_FRAME_RATE;
    settings->iMinQp = 12;
    settings->iMaxQp = 51;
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
        .uiProfileIdc = PRO_MAIN,
        .bVideoSignalTypePresent = true,
        .uiVideoFormat = H264_FORMAT_UNSPECIFIED,
        .bColorDescriptionPresent = true,
        .uiColorPrimaries = H264_PRIMARIES_SRGB,
        .uiTransferCharacteristics = H264_TRANSFER_SRGB,
        .uiColorMatrix = H264_MATRIX_BT601,
    };
}

static bool set_bits(struct h264 *codec, int bits_per_picture, struct error *error)
{
    SBitrateInfo rate = {SPATIAL_LAYER_ALL, bits_per_picture * H264_FRAME_RATE};
    return WELS(error, (struct openh264 *)codec, SetOption, ENCODER_OPTION_BITRATE, &rate);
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
    struct blob *unit = blob_create(coded->iFrameSizeInBytes, error);
    if (!unit)
        return NULL;
    uint8_t *at = unit->data;
    for (int i = 0; i < coded->iLayerNum; i++)
        at = mempcpy(at, coded->sLayerInfo[i].pBsBuf, layer_size(&coded->sLayerInfo[i]));
    return unit;
}

static bool encode(struct h264 *codec, bool wants_key_frame, struct video_result *result,
                   struct error *error)
{
    struct openh264 *self = (struct openh264 *)codec;
    struct yuv_frame frame = codec->frame;
    int luma_size = frame.pitch * frame.height;
    SSourcePicture picture = {
        .iColorFormat = videoFormatI420,
        .iStride = {frame.pitch, frame.pitch / 2, frame.pitch / 2},
        .pData = {frame.data, frame.data + luma_size, frame.data + luma_size + luma_size / 4},
        .iPicWidth = frame.width,
        .iPicHeight = frame.height,
        .uiTimeStamp = self->pictures++ * 1000 / H264_FRAME_RATE,
    };
    SFrameBSInfo coded = {0};
    if ((wants_key_frame && !WELS(error, self, ForceIntraFrame, true)) ||
        !WELS(error, self, EncodeFrame, &picture, &coded))
        return false;
    if (coded.iFrameSizeInBytes == 0)
        return FAIL(error, ERROR_SYSTEM, "OpenH264 dropped a picture");
    result->is_key_frame = coded.eFrameType == videoFrameTypeIDR;
    result->unit = join_layers(&coded, error);
    return result->unit;
}

static void close_encoder(struct h264 *codec)
{
    struct openh264 *self = (struct openh264 *)codec;
    if (self->encoder)
        WelsDestroySVCEncoder(self->encoder);
}

static bool start(struct openh264 *self, struct error *error)
{
    SEncParamExt settings;
    int trace_level = WELS_LOG_QUIET;
    if (!check(WelsCreateSVCEncoder(&self->encoder), "WelsCreateSVCEncoder", error) ||
        !WELS(error, self, SetOption, ENCODER_OPTION_TRACE_LEVEL, &trace_level) ||
        !WELS(error, self, GetDefaultParams, &settings))
        return false;
    choose_settings(&settings, self->codec.frame);
    return WELS(error, self, InitializeExt, &settings);
}

struct h264 *h264_open_openh264(struct gpu *gpu, int width, int height, struct error *error)
{
    struct openh264 *self = NEW(struct openh264);
    self->codec = (struct h264){.name = "OpenH264",
                                .gpu = gpu,
                                .set_bits = set_bits,
                                .encode = encode,
                                .close = close_encoder};
    if (h264_reserve_frame(&self->codec, MAX(width, LEAST_SIDE), MAX(height, LEAST_SIDE), ON_HOST,
                           error) &&
        start(self, error))
        return &self->codec;
    h264_close(&self->codec);
    return NULL;
}

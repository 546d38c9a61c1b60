/* What the hardware would do: read NV12 from the device, and encode it as the settings say. */
#include <dlfcn.h>
#include <string.h>
#include <wels/codec_api.h>

#include "stand_in_parts.h"

enum { POINTER_ATTRIBUTE_MEMORY_TYPE = 2, MEMORY_TYPE_DEVICE = 2 };

void *device_context(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD), *context = NULL;
    if (driver) {
        int (*get_current)(void **) = dlsym(driver, "cuCtxGetCurrent");
        REQUIRE(get_current(&context) == 0 && context);
    }
    return context;
}

void device_read(void *to, const void *address, size_t size)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    if (!driver) {
        memcpy(to, address, size);
        return;
    }
    int (*get_attribute)(void *, int, const void *) = dlsym(driver, "cuPointerGetAttribute");
    int (*copy)(void *, const void *, size_t) = dlsym(driver, "cuMemcpyDtoH_v2");
    unsigned type;
    REQUIRE(get_attribute(&type, POINTER_ATTRIBUTE_MEMORY_TYPE, address) == 0);
    REQUIRE(type == MEMORY_TYPE_DEVICE && copy(to, address, size) == 0);
}

struct engine {
    ISVCEncoder *encoder;
    long long pictures, frame_rate;
};

struct engine *engine_create(const NV_ENC_INITIALIZE_PARAMS *settings)
{
    struct engine *engine = calloc(1, sizeof *engine);
    REQUIRE(engine && WelsCreateSVCEncoder(&engine->encoder) == 0);
    ISVCEncoder *encoder = engine->encoder;
    engine->frame_rate = settings->frameRateNum;
    const NV_ENC_CONFIG *config = settings->encodeConfig;
    const NV_ENC_CONFIG_H264_VUI_PARAMETERS *tags =
        &config->encodeCodecConfig.h264Config.h264VUIParameters;

    SEncParamExt wels;
    REQUIRE((*encoder)->GetDefaultParams(encoder, &wels) == 0);
    wels.sSpatialLayers[0] = (SSpatialLayerConfig){
        .iVideoWidth = wels.iPicWidth = settings->encodeWidth,
        .iVideoHeight = wels.iPicHeight = settings->encodeHeight,
        .fFrameRate = wels.fMaxFrameRate = settings->frameRateNum,
        .iSpatialBitrate = wels.iTargetBitrate = config->rcParams.averageBitRate,
        .iDLayerQp = config->rcParams.constQP.qpIntra,
        .bVideoSignalTypePresent = tags->videoSignalTypePresentFlag,
        .uiVideoFormat = tags->videoFormat,
        .bFullRange = tags->videoFullRangeFlag,
        .bColorDescriptionPresent = tags->colourDescriptionPresentFlag,
        .uiColorPrimaries = tags->colourPrimaries,
        .uiTransferCharacteristics = tags->transferCharacteristics,
        .uiColorMatrix = tags->colourMatrix,
    };
    bool has_fixed_qp = config->rcParams.rateControlMode == NV_ENC_PARAMS_RC_CONSTQP;
    wels.iRCMode = has_fixed_qp ? RC_OFF_MODE : RC_BITRATE_MODE;
    wels.eSpsPpsIdStrategy = CONSTANT_ID;
    wels.bEnableFrameSkip = wels.bEnableSceneChangeDetect = false;
    REQUIRE((*encoder)->SetOption(encoder, ENCODER_OPTION_TRACE_LEVEL, &(int){WELS_LOG_QUIET}) ==
            0);
    REQUIRE((*encoder)->InitializeExt(encoder, &wels) == 0);
    return engine;
}

void engine_destroy(struct engine *engine)
{
    if (engine)
        WelsDestroySVCEncoder(engine->encoder);
    free(engine);
}

void engine_set_bit_rate(struct engine *engine, uint32_t bit_rate)
{
    SBitrateInfo rate = {SPATIAL_LAYER_ALL, (int)bit_rate};
    REQUIRE((*engine->encoder)->SetOption(engine->encoder, ENCODER_OPTION_BITRATE, &rate) == 0);
}

static void copy_unit(const SFrameBSInfo *coded, NV_ENC_LOCK_BITSTREAM *lock)
{
    char *at = lock->bitstreamBufferPtr = malloc(coded->iFrameSizeInBytes);
    REQUIRE(at);
    for (const SLayerBSInfo *layer = coded->sLayerInfo;
         layer < coded->sLayerInfo + coded->iLayerNum; layer++)
        for (int i = 0, from = 0; i < layer->iNalCount; from += layer->pNalLengthInByte[i++])
            at = mempcpy(at, layer->pBsBuf + from, layer->pNalLengthInByte[i]);
    lock->bitstreamSizeInBytes = coded->iFrameSizeInBytes;
    lock->pictureType =
        coded->eFrameType == videoFrameTypeIDR ? NV_ENC_PIC_TYPE_IDR : NV_ENC_PIC_TYPE_P;
}

void engine_encode(struct engine *engine, const NV_ENC_REGISTER_RESOURCE *input, bool forces_idr,
                   NV_ENC_LOCK_BITSTREAM *lock)
{
    int pitch = (int)input->pitch, luma = pitch * (int)input->height;
    unsigned char *nv12 = malloc(2 * (size_t)luma);
    REQUIRE(nv12);
    device_read(nv12, input->resourceToRegister, luma + luma / 2);
    unsigned char *cb = nv12 + luma + luma / 2, *cr = cb + luma / 4;
    for (int i = 0; i < luma / 4; i++) {
        cb[i] = nv12[luma + 2 * i];
        cr[i] = nv12[luma + 2 * i + 1];
    }
    SSourcePicture picture = {.iColorFormat = videoFormatI420,
                              .iStride = {pitch, pitch / 2, pitch / 2},
                              .pData = {nv12, cb, cr},
                              .iPicWidth = (int)input->width,
                              .iPicHeight = (int)input->height,
                              .uiTimeStamp = engine->pictures++ * 1000 / engine->frame_rate};
    SFrameBSInfo coded = {0};
    REQUIRE(!forces_idr || (*engine->encoder)->ForceIntraFrame(engine->encoder, true) == 0);
    REQUIRE((*engine->encoder)->EncodeFrame(engine->encoder, &picture, &coded) == 0);
    copy_unit(&coded, lock);
    free(nv12);
}

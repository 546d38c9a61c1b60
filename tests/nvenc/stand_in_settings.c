#include <string.h>

#include "stand_in_parts.h"

bool is_all_zeros(const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (((const char *)bytes)[i])
            return false;
    return true;
}

bool is_same_guid(GUID a, GUID b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

/* Newer drivers have dropped all others. */
static bool is_numbered_preset(GUID preset)
{
    const GUID numbered[] = {NV_ENC_PRESET_P1_GUID, NV_ENC_PRESET_P2_GUID, NV_ENC_PRESET_P3_GUID,
                             NV_ENC_PRESET_P4_GUID, NV_ENC_PRESET_P5_GUID, NV_ENC_PRESET_P6_GUID,
                             NV_ENC_PRESET_P7_GUID};
    return memmem(numbered, sizeof numbered, &preset, sizeof preset);
}

static void check_rate(const NV_ENC_RC_PARAMS *rate, uint32_t frame_rate)
{
    REQUIRE(rate->zeroReorderDelay && !rate->enableLookahead);
    if (rate->rateControlMode == NV_ENC_PARAMS_RC_CONSTQP) {
        REQUIRE(rate->constQP.qpIntra <= 51 && rate->constQP.qpInterP == rate->constQP.qpIntra);
        return;
    }
    REQUIRE(rate->rateControlMode == NV_ENC_PARAMS_RC_CBR && rate->averageBitRate > 0);
    REQUIRE(rate->vbvBufferSize == rate->averageBitRate / frame_rate);
    REQUIRE(rate->vbvInitialDelay <= rate->vbvBufferSize);
}

static void check_h264(const NV_ENC_CONFIG_H264 *h264)
{
    REQUIRE(h264->idrPeriod == NVENC_INFINITE_GOPLENGTH && h264->chromaFormatIDC == 1);
    REQUIRE(h264->repeatSPSPPS && !h264->disableSPSPPS);
    REQUIRE(h264->h264VUIParameters.bitstreamRestrictionFlag);
    REQUIRE_ZEROS(h264->reserved1);
}

void settings_check(const NV_ENC_INITIALIZE_PARAMS *settings)
{
    REQUIRE(settings->version == NV_ENC_INITIALIZE_PARAMS_VER);
    REQUIRE(is_same_guid(settings->encodeGUID, NV_ENC_CODEC_H264_GUID));
    REQUIRE(is_numbered_preset(settings->presetGUID));
    REQUIRE(settings->tuningInfo == NV_ENC_TUNING_INFO_ULTRA_LOW_LATENCY);
    int width = (int)settings->encodeWidth, height = (int)settings->encodeHeight;
    REQUIRE(width >= STAND_IN_LEAST_WIDTH && width <= stand_in.most_side && width % 2 == 0);
    REQUIRE(height >= STAND_IN_LEAST_HEIGHT && height <= stand_in.most_side && height % 2 == 0);
    REQUIRE(settings->frameRateNum > 0 && settings->frameRateDen == 1);
    REQUIRE(settings->enablePTD && !settings->enableEncodeAsync && !settings->privData);
    REQUIRE_ZEROS(settings->reserved);

    const NV_ENC_CONFIG *config = settings->encodeConfig;
    REQUIRE(config && config->version == NV_ENC_CONFIG_VER);
    REQUIRE(config->gopLength == NVENC_INFINITE_GOPLENGTH && config->frameIntervalP == 1);
    REQUIRE(config->frameFieldMode == NV_ENC_PARAMS_FRAME_FIELD_MODE_FRAME);
    REQUIRE_ZEROS(config->reserved);
    check_rate(&config->rcParams, settings->frameRateNum);
    check_h264(&config->encodeCodecConfig.h264Config);
}

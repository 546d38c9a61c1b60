/* H.264 on the GPU's video engine, from a frame in CUDA memory. Calls are synchronous, and the
 * frame is complete before they start, so NVENC needs no stream of ours. */
#include "encode/h264.h"

#include <dlfcn.h>
#include <ffnvcodec/nvEncodeAPI.h>

#include "base/log.h"
#include "base/memory.h"
#include "gpu/cuda_api.h"

#define PRESET NV_ENC_PRESET_P3_GUID
#define TUNING NV_ENC_TUNING_INFO_ULTRA_LOW_LATENCY

struct nvenc {
    struct h264 codec;
    CUcontext context;
    NV_ENCODE_API_FUNCTION_LIST api;
    void *session;
    NV_ENC_INITIALIZE_PARAMS settings;
    NV_ENC_CONFIG config;
    NV_ENC_REGISTERED_PTR input;
    NV_ENC_OUTPUT_PTR output;
    uint64_t pictures;
    /* What is held during a picture, and afterwards only if giving it back failed. */
    NV_ENC_INPUT_PTR mapped_input;
    bool is_output_locked;
};

static bool check(struct nvenc *self, NVENCSTATUS status, const char *function, struct error *error)
{
    if (status == NV_ENC_SUCCESS)
        return true;
    const char *detail = self->session ? self->api.nvEncGetLastErrorString(self->session) : NULL;
    if (error)
        error_set(error, ERROR_GPU, "NVENC's %s failed with status %d: %s", function, status,
                  detail && *detail ? detail : "no reason given");
    else
        log_warn("NVENC's %s failed with status %d", function, status);
    return false;
}

/* With a NULL `error` a failure is logged, which suits clean-up. */
#define NVENC(error, self, function, ...)                                                          \
    check(self, (self)->api.function((self)->session, __VA_ARGS__), #function, error)

/* Opening */

static bool load_library(struct nvenc *self, struct error *error)
{
    void *library = dlopen("libnvidia-encode.so.1", RTLD_NOW); /* and kept, as the driver is */
    if (!library)
        return FAIL(error, ERROR_UNAVAILABLE,
                    "NVENC's library (libnvidia-encode.so.1) is missing; in a container, add "
                    "video to NVIDIA_DRIVER_CAPABILITIES");
    __typeof__(NvEncodeAPIGetMaxSupportedVersion) *get_version =
        dlsym(library, "NvEncodeAPIGetMaxSupportedVersion");
    __typeof__(NvEncodeAPICreateInstance) *create = dlsym(library, "NvEncodeAPICreateInstance");
    uint32_t version = 0;
    if (get_version &&
        !check(self, get_version(&version), "NvEncodeAPIGetMaxSupportedVersion", error))
        return false;
    if (!create || version < (NVENCAPI_MAJOR_VERSION << 4 | NVENCAPI_MINOR_VERSION))
        return FAIL(error, ERROR_UNAVAILABLE,
                    "the driver has NVENC %u.%u, and this build needs %d.%d; update the driver",
                    version >> 4, version & 15, NVENCAPI_MAJOR_VERSION, NVENCAPI_MINOR_VERSION);
    self->api.version = NV_ENCODE_API_FUNCTION_LIST_VER;
    return check(self, create(&self->api), "NvEncodeAPICreateInstance", error);
}

static bool open_session(struct nvenc *self, struct error *error)
{
    if (!CUDA(error, cuCtxGetCurrent, &self->context))
        return false;
    NV_ENC_OPEN_ENCODE_SESSION_EX_PARAMS request = {
        .version = NV_ENC_OPEN_ENCODE_SESSION_EX_PARAMS_VER,
        .deviceType = NV_ENC_DEVICE_TYPE_CUDA,
        .device = self->context,
        .apiVersion = NVENCAPI_VERSION,
    };
    /* Even a refusal may leave a session, which must be destroyed. */
    NVENCSTATUS status = self->api.nvEncOpenEncodeSessionEx(&request, &self->session);
    if (status == NV_ENC_ERR_UNSUPPORTED_DEVICE || status == NV_ENC_ERR_NO_ENCODE_DEVICE)
        return FAIL(error, ERROR_UNAVAILABLE, "%s has no NVENC", gpu_info(self->codec.gpu)->name);
    if (status == NV_ENC_ERR_OUT_OF_MEMORY || status == NV_ENC_ERR_INCOMPATIBLE_CLIENT_KEY)
        return FAIL(
            error, ERROR_LIMIT,
            "NVENC is full: the card has as many encoders open as it allows, or is out of memory");
    return check(self, status, "nvEncOpenEncodeSessionEx", error);
}

static bool query(struct nvenc *self, NV_ENC_CAPS capability, int *value, struct error *error)
{
    NV_ENC_CAPS_PARAM request = {.version = NV_ENC_CAPS_PARAM_VER, .capsToQuery = capability};
    return NVENC(error, self, nvEncGetEncodeCaps, NV_ENC_CODEC_H264_GUID, &request, value);
}

static bool reserve_frame(struct nvenc *self, int width, int height, struct error *error)
{
    int least_width, least_height, most_width, most_height;
    if (!query(self, NV_ENC_CAPS_WIDTH_MIN, &least_width, error) ||
        !query(self, NV_ENC_CAPS_HEIGHT_MIN, &least_height, error) ||
        !query(self, NV_ENC_CAPS_WIDTH_MAX, &most_width, error) ||
        !query(self, NV_ENC_CAPS_HEIGHT_MAX, &most_height, error))
        return false;
    if (width > most_width || height > most_height)
        return FAIL(error, ERROR_LIMIT, "this NVENC takes pictures up to %dx%d", most_width,
                    most_height);
    return h264_reserve_frame(&self->codec, MAX(width, least_width), MAX(height, least_height),
                              ON_DEVICE, error);
}

/* A buffer of one picture, so that none is much larger than the rest. */
static void choose_rate(NV_ENC_RC_PARAMS *rate, int bits_per_picture)
{
    rate->rateControlMode = NV_ENC_PARAMS_RC_CBR;
    rate->averageBitRate = rate->maxBitRate = bits_per_picture * H264_FRAME_RATE;
    rate->vbvBufferSize = rate->vbvInitialDelay = bits_per_picture;
}

/* One picture in, one out, here and in the viewer's decoder. */
static void choose_low_latency(NV_ENC_CONFIG *config)
{
    config->profileGUID = NV_ENC_H264_PROFILE_HIGH_GUID;
    config->gopLength = NVENC_INFINITE_GOPLENGTH;
    config->frameIntervalP = 1;
    config->rcParams.enableLookahead = 0;
    config->rcParams.zeroReorderDelay = 1;

    NV_ENC_CONFIG_H264 *h264 = &config->encodeCodecConfig.h264Config;
    h264->idrPeriod = NVENC_INFINITE_GOPLENGTH;
    h264->maxNumRefFrames = 1;
    h264->repeatSPSPPS = 1;
    h264->chromaFormatIDC = 1;
    h264->h264VUIParameters = (NV_ENC_CONFIG_H264_VUI_PARAMETERS){
        .videoSignalTypePresentFlag = 1,
        .videoFormat = H264_FORMAT_UNSPECIFIED,
        .colourDescriptionPresentFlag = 1,
        .colourPrimaries = H264_PRIMARIES_SRGB,
        .transferCharacteristics = H264_TRANSFER_SRGB,
        .colourMatrix = H264_MATRIX_BT601,
        .bitstreamRestrictionFlag = 1,
    };
}

static bool initialise(struct nvenc *self, struct error *error)
{
    NV_ENC_PRESET_CONFIG preset = {.version = NV_ENC_PRESET_CONFIG_VER,
                                   .presetCfg.version = NV_ENC_CONFIG_VER};
    if (!NVENC(error, self, nvEncGetEncodePresetConfigEx, NV_ENC_CODEC_H264_GUID, PRESET, TUNING,
               &preset))
        return false;
    struct yuv_frame frame = self->codec.frame;
    self->config = preset.presetCfg;
    self->config.version = NV_ENC_CONFIG_VER;
    choose_low_latency(&self->config);
    choose_rate(&self->config.rcParams, h264_most_bits(frame));
    self->settings = (NV_ENC_INITIALIZE_PARAMS){
        .version = NV_ENC_INITIALIZE_PARAMS_VER,
        .encodeGUID = NV_ENC_CODEC_H264_GUID,
        .presetGUID = PRESET,
        .tuningInfo = TUNING,
        .encodeWidth = frame.width,
        .encodeHeight = frame.height,
        .darWidth = frame.width,
        .darHeight = frame.height,
        .frameRateNum = H264_FRAME_RATE,
        .frameRateDen = 1,
        .enablePTD = 1,
        .encodeConfig = &self->config,
    };
    return NVENC(error, self, nvEncInitializeEncoder, &self->settings);
}

static bool attach_buffers(struct nvenc *self, struct error *error)
{
    struct yuv_frame frame = self->codec.frame;
    NV_ENC_REGISTER_RESOURCE input = {
        .version = NV_ENC_REGISTER_RESOURCE_VER,
        .resourceType = NV_ENC_INPUT_RESOURCE_TYPE_CUDADEVICEPTR,
        .width = frame.width,
        .height = frame.height,
        .pitch = frame.pitch,
        .resourceToRegister = frame.data,
        .bufferFormat = NV_ENC_BUFFER_FORMAT_NV12,
        .bufferUsage = NV_ENC_INPUT_IMAGE,
    };
    if (!NVENC(error, self, nvEncRegisterResource, &input))
        return false;
    self->input = input.registeredResource;
    NV_ENC_CREATE_BITSTREAM_BUFFER output = {.version = NV_ENC_CREATE_BITSTREAM_BUFFER_VER};
    if (!NVENC(error, self, nvEncCreateBitstreamBuffer, &output))
        return false;
    self->output = output.bitstreamBuffer;
    return true;
}

/* Encoding, on a worker */

static bool set_bits(struct h264 *codec, int bits_per_picture, struct error *error)
{
    struct nvenc *self = (struct nvenc *)codec;
    choose_rate(&self->config.rcParams, bits_per_picture);
    NV_ENC_RECONFIGURE_PARAMS request = {.version = NV_ENC_RECONFIGURE_PARAMS_VER,
                                         .reInitEncodeParams = self->settings};
    return CUDA(error, cuCtxSetCurrent, self->context) &&
           NVENC(error, self, nvEncReconfigureEncoder, &request);
}

static bool submit_picture(struct nvenc *self, bool wants_key_frame, struct error *error)
{
    NV_ENC_MAP_INPUT_RESOURCE mapping = {.version = NV_ENC_MAP_INPUT_RESOURCE_VER,
                                         .registeredResource = self->input};
    if (!NVENC(error, self, nvEncMapInputResource, &mapping))
        return false;
    self->mapped_input = mapping.mappedResource;
    NV_ENC_PIC_PARAMS picture = {
        .version = NV_ENC_PIC_PARAMS_VER,
        .inputWidth = self->codec.frame.width,
        .inputHeight = self->codec.frame.height,
        .inputPitch = self->codec.frame.pitch,
        .encodePicFlags =
            wants_key_frame ? NV_ENC_PIC_FLAG_FORCEIDR | NV_ENC_PIC_FLAG_OUTPUT_SPSPPS : 0,
        .inputTimeStamp = self->pictures++,
        .inputBuffer = mapping.mappedResource,
        .outputBitstream = self->output,
        .bufferFmt = mapping.mappedBufferFmt,
        .pictureStruct = NV_ENC_PIC_STRUCT_FRAME,
    };
    return NVENC(error, self, nvEncEncodePicture, &picture);
}

static bool fetch_unit(struct nvenc *self, struct video_result *result, struct error *error)
{
    NV_ENC_LOCK_BITSTREAM lock = {.version = NV_ENC_LOCK_BITSTREAM_VER,
                                  .outputBitstream = self->output};
    if (!NVENC(error, self, nvEncLockBitstream, &lock))
        return false;
    self->is_output_locked = true;
    result->is_key_frame = lock.pictureType == NV_ENC_PIC_TYPE_IDR;
    result->unit = blob_copy(lock.bitstreamBufferPtr, lock.bitstreamSizeInBytes, error);
    return result->unit;
}

static bool give_back(struct nvenc *self, struct error *error)
{
    if (self->is_output_locked && NVENC(error, self, nvEncUnlockBitstream, self->output))
        self->is_output_locked = false;
    if (self->mapped_input && NVENC(error, self, nvEncUnmapInputResource, self->mapped_input))
        self->mapped_input = NULL;
    return !self->is_output_locked && !self->mapped_input;
}

/* After a failure the encoder is only closed, which gives back what it holds. */
static bool encode(struct h264 *codec, bool wants_key_frame, struct video_result *result,
                   struct error *error)
{
    struct nvenc *self = (struct nvenc *)codec;
    return CUDA(error, cuCtxSetCurrent, self->context) &&
           submit_picture(self, wants_key_frame, error) && fetch_unit(self, result, error) &&
           give_back(self, error);
}

static void close_encoder(struct h264 *codec)
{
    struct nvenc *self = (struct nvenc *)codec;
    NV_ENC_PIC_PARAMS end = {.version = NV_ENC_PIC_PARAMS_VER,
                             .encodePicFlags = NV_ENC_PIC_FLAG_EOS};
    if (self->pictures > 0)
        NVENC(NULL, self, nvEncEncodePicture, &end);
    give_back(self, NULL);
    if (self->output)
        NVENC(NULL, self, nvEncDestroyBitstreamBuffer, self->output);
    if (self->input)
        NVENC(NULL, self, nvEncUnregisterResource, self->input);
    void *session = self->session;
    self->session = NULL; /* it cannot be asked why this failed */
    if (session)
        check(self, self->api.nvEncDestroyEncoder(session), "nvEncDestroyEncoder", NULL);
}

struct h264 *h264_open_nvenc(struct gpu *gpu, int width, int height, struct error *error)
{
    if (gpu_info(gpu)->backend != BACKEND_CUDA) {
        error_set(error, ERROR_UNAVAILABLE, "NVENC needs the CUDA back end");
        return NULL;
    }
    struct nvenc *self = NEW(struct nvenc);
    self->codec = (struct h264){.name = "NVENC",
                                .gpu = gpu,
                                .set_bits = set_bits,
                                .encode = encode,
                                .close = close_encoder};
    if (load_library(self, error) && open_session(self, error) &&
        reserve_frame(self, width, height, error) && initialise(self, error) &&
        attach_buffers(self, error))
        return &self->codec;
    h264_close(&self->codec);
    return NULL;
}

/* H.264 on the GPU's video engine, from a frame in CUDA memory. Calls are synchronous, and the
 * frame is complete before they start, so NVENC needs no stream of ours. */
#include <dlfcn.h>
#include <ffnvcodec/nvEncodeAPI.h>

#include "base/log.h"
#include "base/memory.h"
#include "encode/video_backend.h"
#include "gpu/cuda_api.h"

#define RATE_TOLERANCE 0.15 /* a smaller change is not worth a call */
#define PRESET NV_ENC_PRESET_P3_GUID
#define TUNING NV_ENC_TUNING_INFO_ULTRA_LOW_LATENCY

struct nvenc {
    struct video_session base;
    CUcontext context;
    NV_ENCODE_API_FUNCTION_LIST api;
    void *session;
    NV_ENC_INITIALIZE_PARAMS settings;
    NV_ENC_CONFIG config;
    NV_ENC_REGISTERED_PTR input;
    NV_ENC_OUTPUT_PTR output;
    uint64_t pictures;
    int bits; /* for each picture, as configured */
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
        return FAIL(error, ERROR_UNAVAILABLE, "%s has no NVENC", gpu_info(self->base.gpu)->name);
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

static bool require(struct nvenc *self, NV_ENC_CAPS capability, const char *what,
                    struct error *error)
{
    int has_it;
    return query(self, capability, &has_it, error) &&
           (has_it || FAIL(error, ERROR_LIMIT, "this NVENC cannot %s", what));
}

static bool check_rate_control(struct nvenc *self, struct error *error)
{
    return self->base.format.qp || (require(self, NV_ENC_CAPS_SUPPORT_DYN_BITRATE_CHANGE,
                                            "change its bit rate while it runs", error) &&
                                    require(self, NV_ENC_CAPS_SUPPORT_CUSTOM_VBV_BUF_SIZE,
                                            "limit the size of each picture", error));
}

static bool reserve_frame(struct nvenc *self, struct error *error)
{
    int width = self->base.format.width, height = self->base.format.height;
    int least_width, least_height, most_width, most_height, most_macroblocks;
    if (!query(self, NV_ENC_CAPS_WIDTH_MIN, &least_width, error) ||
        !query(self, NV_ENC_CAPS_HEIGHT_MIN, &least_height, error) ||
        !query(self, NV_ENC_CAPS_WIDTH_MAX, &most_width, error) ||
        !query(self, NV_ENC_CAPS_HEIGHT_MAX, &most_height, error) ||
        !query(self, NV_ENC_CAPS_MB_NUM_MAX, &most_macroblocks, error))
        return false;
    if (width > most_width || height > most_height ||
        howmany(width, 16) * howmany(height, 16) > most_macroblocks)
        return FAIL(error, ERROR_LIMIT, "this NVENC takes pictures up to %dx%d and %d macroblocks",
                    most_width, most_height, most_macroblocks);
    return video_reserve_frame(&self->base, least_width, least_height, ON_DEVICE, error);
}

/* A buffer of one picture, so that none is much larger than it was told to be. */
static void choose_rate(struct nvenc *self, int bits_per_picture)
{
    NV_ENC_RC_PARAMS *rate = &self->config.rcParams;
    rate->rateControlMode = NV_ENC_PARAMS_RC_CBR;
    rate->averageBitRate = rate->maxBitRate = bits_per_picture * VIDEO_NOMINAL_FRAME_RATE;
    rate->vbvBufferSize = rate->vbvInitialDelay = self->bits = bits_per_picture;
}

static void choose_qp(NV_ENC_RC_PARAMS *rate, uint32_t qp)
{
    rate->rateControlMode = NV_ENC_PARAMS_RC_CONSTQP;
    rate->constQP = (NV_ENC_QP){qp, qp, qp};
}

/* One picture in, one out, here and in the viewer's decoder. */
static void choose_low_latency(NV_ENC_CONFIG *config, struct h264_colour colour)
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
        .videoFormat = (int)VIDEO_FORMAT_UNSPECIFIED, /* newer headers have an enum for it */
        .videoFullRangeFlag = colour.is_full_range,
        .colourDescriptionPresentFlag = 1,
        .colourPrimaries = colour.primaries,
        .transferCharacteristics = colour.transfer,
        .colourMatrix = colour.matrix,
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
    struct yuv_frame frame = self->base.frame;
    self->config = preset.presetCfg;
    self->config.version = NV_ENC_CONFIG_VER;
    choose_low_latency(&self->config, self->base.format.colour);
    if (self->base.format.qp)
        choose_qp(&self->config.rcParams, self->base.format.qp);
    else
        choose_rate(self, video_most_bits(frame));
    self->settings = (NV_ENC_INITIALIZE_PARAMS){
        .version = NV_ENC_INITIALIZE_PARAMS_VER,
        .encodeGUID = NV_ENC_CODEC_H264_GUID,
        .presetGUID = PRESET,
        .tuningInfo = TUNING,
        .encodeWidth = frame.width,
        .encodeHeight = frame.height,
        .darWidth = frame.width,
        .darHeight = frame.height,
        .frameRateNum = VIDEO_NOMINAL_FRAME_RATE,
        .frameRateDen = 1,
        .enablePTD = 1,
        .encodeConfig = &self->config,
    };
    return NVENC(error, self, nvEncInitializeEncoder, &self->settings);
}

static bool attach_buffers(struct nvenc *self, struct error *error)
{
    struct yuv_frame frame = self->base.frame;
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

static bool set_bits(struct nvenc *self, struct error *error)
{
    const struct video_job *job = &self->base.job;
    int bits = MIN(job->wants_key_frame ? job->key_frame_bits : job->bits,
                   video_most_bits(self->base.frame));
    if (self->base.format.qp || abs(bits - self->bits) <= RATE_TOLERANCE * self->bits)
        return true;
    choose_rate(self, bits);
    NV_ENC_RECONFIGURE_PARAMS request = {.version = NV_ENC_RECONFIGURE_PARAMS_VER,
                                         .reInitEncodeParams = self->settings};
    return NVENC(error, self, nvEncReconfigureEncoder, &request);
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
        .inputWidth = self->base.frame.width,
        .inputHeight = self->base.frame.height,
        .inputPitch = self->base.frame.pitch,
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

static bool fetch_picture(struct nvenc *self, struct video_result *result, struct error *error)
{
    NV_ENC_LOCK_BITSTREAM lock = {.version = NV_ENC_LOCK_BITSTREAM_VER,
                                  .outputBitstream = self->output};
    if (!NVENC(error, self, nvEncLockBitstream, &lock))
        return false;
    self->is_output_locked = true;
    result->is_key_frame = lock.pictureType == NV_ENC_PIC_TYPE_IDR;
    result->access_unit = blob_copy(lock.bitstreamBufferPtr, lock.bitstreamSizeInBytes, error);
    return result->access_unit;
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
static bool collect(struct video_session *base, struct video_result *result, struct error *error)
{
    struct nvenc *self = (struct nvenc *)base;
    return CUDA(error, cuCtxSetCurrent, self->context) && set_bits(self, error) &&
           submit_picture(self, base->job.wants_key_frame, error) &&
           fetch_picture(self, result, error) && give_back(self, error);
}

static void close_encoder(struct video_session *base)
{
    struct nvenc *self = (struct nvenc *)base;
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

static bool open_encoder(struct video_session *base, struct error *error)
{
    struct nvenc *self = (struct nvenc *)base;
    if (gpu_info(base->gpu)->backend != BACKEND_CUDA)
        return FAIL(error, ERROR_UNAVAILABLE, "NVENC needs the CUDA back end");
    return load_library(self, error) && open_session(self, error) &&
           check_rate_control(self, error) && reserve_frame(self, error) &&
           initialise(self, error) && attach_buffers(self, error);
}

/* The speed is a cautious half of NVIDIA's figure for one engine, and the capacity what that serves
 * at 60 pictures a second. A card that allows fewer sessions refuses them by itself. */
static struct video_limits limits(UNUSED const struct gpu *gpu)
{
    return (struct video_limits){.speed = 500.0 * 1920 * 1080, .capacity = 8.0 * 1920 * 1200};
}

const struct video_backend video_nvenc = {.name = "NVENC",
                                          .session_size = sizeof(struct nvenc),
                                          .limits = limits,
                                          .open = open_encoder,
                                          .submit = video_fill_frames,
                                          .collect = collect,
                                          .collects_on_worker = true,
                                          .close = close_encoder};

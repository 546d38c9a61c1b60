/* The order of calls, and the lifetimes of buffers. A session has one input and one output, whose
 * handles are the addresses of their flags. */
#include "stand_in_parts.h"

enum { LIVE_SESSION = 0x5e5510 };

struct stand_in stand_in = {.driver_version = NVENCAPI_MAJOR_VERSION << 4 | NVENCAPI_MINOR_VERSION,
                            .session_limit = 8,
                            .most_side = 4096};

struct session {
    int tag;
    void *context;
    bool is_refused;
    struct engine *engine; /* once it is initialised */
    NV_ENC_INITIALIZE_PARAMS settings;
    NV_ENC_REGISTER_RESOURCE input;
    NV_ENC_LOCK_BITSTREAM unit;
    bool is_registered, is_mapped, has_output, is_locked;
    bool is_pending, forces_idr, needs_flush;
};

static bool is_failing(const char *function)
{
    if (++stand_in.calls != stand_in.failing_call)
        return false;
    stand_in.failed_function = function;
    return true;
}

#define FAIL_IF_ASKED()                                                                            \
    if (is_failing(__func__))                                                                      \
    return stand_in.failure

static struct session *opened(void *handle)
{
    struct session *session = handle;
    REQUIRE(session && session->tag == LIVE_SESSION && !session->is_refused);
    REQUIRE(!device_context() || device_context() == session->context);
    return session;
}

static struct session *initialised(void *handle)
{
    REQUIRE(opened(handle)->engine);
    return handle;
}

static NVENCSTATUS open_session(NV_ENC_OPEN_ENCODE_SESSION_EX_PARAMS *request, void **handle)
{
    REQUIRE(request->version == NV_ENC_OPEN_ENCODE_SESSION_EX_PARAMS_VER);
    REQUIRE(request->apiVersion == NVENCAPI_VERSION && !request->reserved);
    REQUIRE(request->deviceType == NV_ENC_DEVICE_TYPE_CUDA && request->device);
    REQUIRE_ZEROS(request->reserved1);
    struct session *session = *handle = malloc(sizeof *session);
    REQUIRE(session);
    *session =
        (struct session){.tag = LIVE_SESSION, .context = request->device, .is_refused = true};
    if (++stand_in.sessions > stand_in.session_limit)
        return NV_ENC_ERR_OUT_OF_MEMORY;
    FAIL_IF_ASKED();
    session->is_refused = false;
    return NV_ENC_SUCCESS;
}

static NVENCSTATUS get_caps(void *handle, GUID codec, NV_ENC_CAPS_PARAM *request, int *value)
{
    opened(handle);
    REQUIRE(is_same_guid(codec, NV_ENC_CODEC_H264_GUID) &&
            request->version == NV_ENC_CAPS_PARAM_VER);
    FAIL_IF_ASKED();
    int macroblocks_across = stand_in.most_side / 16;
    const int answers[NV_ENC_CAPS_EXPOSED_COUNT] = {
        [NV_ENC_CAPS_WIDTH_MIN] = STAND_IN_LEAST_WIDTH,
        [NV_ENC_CAPS_HEIGHT_MIN] = STAND_IN_LEAST_HEIGHT,
        [NV_ENC_CAPS_WIDTH_MAX] = stand_in.most_side,
        [NV_ENC_CAPS_HEIGHT_MAX] = stand_in.most_side,
        [NV_ENC_CAPS_MB_NUM_MAX] = macroblocks_across * macroblocks_across,
        [NV_ENC_CAPS_SUPPORT_DYN_BITRATE_CHANGE] = !stand_in.has_fixed_bit_rate,
        [NV_ENC_CAPS_SUPPORT_CUSTOM_VBV_BUF_SIZE] = true,
    };
    REQUIRE(request->capsToQuery < NV_ENC_CAPS_EXPOSED_COUNT);
    *value = answers[request->capsToQuery];
    return NV_ENC_SUCCESS;
}

/* Its answer is as unhelpful as a preset may be. */
static NVENCSTATUS get_preset(void *handle, GUID codec, GUID preset, NV_ENC_TUNING_INFO tuning,
                              NV_ENC_PRESET_CONFIG *answer)
{
    (void)preset;
    opened(handle);
    REQUIRE(is_same_guid(codec, NV_ENC_CODEC_H264_GUID) && tuning != NV_ENC_TUNING_INFO_UNDEFINED);
    REQUIRE(answer->version == NV_ENC_PRESET_CONFIG_VER &&
            answer->presetCfg.version == NV_ENC_CONFIG_VER);
    FAIL_IF_ASKED();
    answer->presetCfg = (NV_ENC_CONFIG){
        .gopLength = 250,
        .frameIntervalP = 3,
        .frameFieldMode = NV_ENC_PARAMS_FRAME_FIELD_MODE_FRAME,
        .rcParams = {.rateControlMode = NV_ENC_PARAMS_RC_VBR, .enableLookahead = 1},
    };
    return NV_ENC_SUCCESS;
}

static NVENCSTATUS initialise(void *handle, NV_ENC_INITIALIZE_PARAMS *settings)
{
    struct session *session = opened(handle);
    REQUIRE(!session->engine);
    settings_check(settings);
    FAIL_IF_ASKED();
    session->settings = *settings;
    session->engine = engine_create(settings);
    return NV_ENC_SUCCESS;
}

static NVENCSTATUS reconfigure(void *handle, NV_ENC_RECONFIGURE_PARAMS *request)
{
    struct session *session = initialised(handle);
    const NV_ENC_INITIALIZE_PARAMS *settings = &request->reInitEncodeParams;
    REQUIRE(request->version == NV_ENC_RECONFIGURE_PARAMS_VER && !session->is_pending);
    REQUIRE(!stand_in.has_fixed_bit_rate);
    settings_check(settings);
    REQUIRE(settings->encodeWidth == session->settings.encodeWidth);
    REQUIRE(settings->encodeHeight == session->settings.encodeHeight);
    FAIL_IF_ASKED();
    stand_in.reconfigurations++;
    session->forces_idr |= request->resetEncoder || request->forceIDR;
    engine_set_bit_rate(session->engine, settings->encodeConfig->rcParams.averageBitRate);
    return NV_ENC_SUCCESS;
}

static NVENCSTATUS register_input(void *handle, NV_ENC_REGISTER_RESOURCE *input)
{
    struct session *session = initialised(handle);
    REQUIRE(input->version == NV_ENC_REGISTER_RESOURCE_VER && !session->is_registered);
    REQUIRE(input->resourceType == NV_ENC_INPUT_RESOURCE_TYPE_CUDADEVICEPTR);
    REQUIRE(input->bufferFormat == NV_ENC_BUFFER_FORMAT_NV12 &&
            input->bufferUsage == NV_ENC_INPUT_IMAGE);
    REQUIRE(input->width == session->settings.encodeWidth &&
            input->height == session->settings.encodeHeight);
    REQUIRE(input->pitch >= input->width && input->pitch % 4 == 0 && input->subResourceIndex == 0);
    REQUIRE_ZEROS(input->reserved1);
    FAIL_IF_ASKED();
    session->is_registered = true;
    input->registeredResource = &session->is_registered;
    session->input = *input;
    return NV_ENC_SUCCESS;
}

static NVENCSTATUS unregister_input(void *handle, NV_ENC_REGISTERED_PTR input)
{
    struct session *session = initialised(handle);
    REQUIRE(input == &session->is_registered && session->is_registered);
    REQUIRE(!session->is_mapped && !session->needs_flush);
    device_read(&(char){0}, session->input.resourceToRegister, 1); /* it must not be freed yet */
    session->is_registered = false;
    return is_failing(__func__) ? stand_in.failure : NV_ENC_SUCCESS;
}

static NVENCSTATUS create_output(void *handle, NV_ENC_CREATE_BITSTREAM_BUFFER *request)
{
    struct session *session = initialised(handle);
    REQUIRE(request->version == NV_ENC_CREATE_BITSTREAM_BUFFER_VER && !session->has_output);
    FAIL_IF_ASKED();
    session->has_output = true;
    request->bitstreamBuffer = &session->has_output;
    return NV_ENC_SUCCESS;
}

static NVENCSTATUS destroy_output(void *handle, NV_ENC_OUTPUT_PTR output)
{
    struct session *session = initialised(handle);
    REQUIRE(output == &session->has_output && session->has_output);
    REQUIRE(!session->is_locked && !session->needs_flush);
    session->has_output = false;
    return is_failing(__func__) ? stand_in.failure : NV_ENC_SUCCESS;
}

static NVENCSTATUS map_input(void *handle, NV_ENC_MAP_INPUT_RESOURCE *mapping)
{
    struct session *session = initialised(handle);
    REQUIRE(mapping->version == NV_ENC_MAP_INPUT_RESOURCE_VER && !session->is_mapped);
    REQUIRE(mapping->registeredResource == &session->is_registered && session->is_registered);
    FAIL_IF_ASKED();
    session->is_mapped = true;
    mapping->mappedResource = &session->is_mapped;
    mapping->mappedBufferFmt = session->input.bufferFormat;
    return NV_ENC_SUCCESS;
}

static NVENCSTATUS unmap_input(void *handle, NV_ENC_INPUT_PTR input)
{
    struct session *session = initialised(handle);
    REQUIRE(input == &session->is_mapped && session->is_mapped && !session->is_pending);
    FAIL_IF_ASKED();
    session->is_mapped = false;
    return NV_ENC_SUCCESS;
}

static NVENCSTATUS encode_picture(void *handle, NV_ENC_PIC_PARAMS *picture)
{
    struct session *session = initialised(handle);
    REQUIRE(picture->version == NV_ENC_PIC_PARAMS_VER && !picture->completionEvent);
    if (picture->encodePicFlags & NV_ENC_PIC_FLAG_EOS) {
        session->is_pending = session->needs_flush = false;
        return is_failing(__func__) ? stand_in.failure : NV_ENC_SUCCESS;
    }
    REQUIRE(picture->inputBuffer == &session->is_mapped && session->is_mapped);
    REQUIRE(picture->outputBitstream == &session->has_output && session->has_output);
    REQUIRE(!session->is_locked && !session->is_pending);
    REQUIRE(picture->inputWidth == session->input.width &&
            picture->inputHeight == session->input.height);
    REQUIRE(picture->inputPitch == session->input.pitch &&
            picture->bufferFmt == session->input.bufferFormat);
    REQUIRE(picture->pictureStruct == NV_ENC_PIC_STRUCT_FRAME);
    FAIL_IF_ASKED();
    session->is_pending = session->needs_flush = true;
    session->forces_idr |= (picture->encodePicFlags & NV_ENC_PIC_FLAG_FORCEIDR) != 0;
    return NV_ENC_SUCCESS;
}

/* The input is read only now, which is as late as hardware may. */
static NVENCSTATUS lock_output(void *handle, NV_ENC_LOCK_BITSTREAM *lock)
{
    struct session *session = initialised(handle);
    REQUIRE(lock->version == NV_ENC_LOCK_BITSTREAM_VER && !lock->doNotWait);
    REQUIRE(lock->outputBitstream == &session->has_output && session->is_pending);
    FAIL_IF_ASKED();
    engine_encode(session->engine, &session->input, session->forces_idr, lock);
    session->unit = *lock;
    session->is_pending = session->forces_idr = false;
    session->is_locked = true;
    return NV_ENC_SUCCESS;
}

static NVENCSTATUS unlock_output(void *handle, NV_ENC_OUTPUT_PTR output)
{
    struct session *session = initialised(handle);
    REQUIRE(output == &session->has_output && session->is_locked);
    FAIL_IF_ASKED();
    free(session->unit.bitstreamBufferPtr);
    session->is_locked = false;
    return NV_ENC_SUCCESS;
}

static NVENCSTATUS destroy_session(void *handle)
{
    struct session *session = handle;
    REQUIRE(session && session->tag == LIVE_SESSION);
    REQUIRE(!session->is_registered && !session->has_output);
    engine_destroy(session->engine);
    free(session);
    stand_in.sessions--;
    return is_failing(__func__) ? stand_in.failure : NV_ENC_SUCCESS;
}

static const char *get_last_error(void *handle)
{
    REQUIRE(handle && ((struct session *)handle)->tag == LIVE_SESSION);
    return "the stand-in was told to fail";
}

NVENCSTATUS NvEncodeAPIGetMaxSupportedVersion(uint32_t *version)
{
    FAIL_IF_ASKED();
    *version = stand_in.driver_version;
    return NV_ENC_SUCCESS;
}

NVENCSTATUS NvEncodeAPICreateInstance(NV_ENCODE_API_FUNCTION_LIST *functions)
{
    REQUIRE(functions->version == NV_ENCODE_API_FUNCTION_LIST_VER);
    FAIL_IF_ASKED();
    *functions = (NV_ENCODE_API_FUNCTION_LIST){
        .version = functions->version,
        .nvEncOpenEncodeSessionEx = open_session,
        .nvEncGetEncodeCaps = get_caps,
        .nvEncGetEncodePresetConfigEx = get_preset,
        .nvEncInitializeEncoder = initialise,
        .nvEncReconfigureEncoder = reconfigure,
        .nvEncRegisterResource = register_input,
        .nvEncUnregisterResource = unregister_input,
        .nvEncCreateBitstreamBuffer = create_output,
        .nvEncDestroyBitstreamBuffer = destroy_output,
        .nvEncMapInputResource = map_input,
        .nvEncUnmapInputResource = unmap_input,
        .nvEncEncodePicture = encode_picture,
        .nvEncLockBitstream = lock_output,
        .nvEncUnlockBitstream = unlock_output,
        .nvEncDestroyEncoder = destroy_session,
        .nvEncGetLastErrorString = get_last_error,
    };
    return NV_ENC_SUCCESS;
}

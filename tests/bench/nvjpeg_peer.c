#include "nvjpeg_peer.h"

#include <dlfcn.h>
#include <nvjpeg.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "bench.h"
#include "gpu/cuda_api.h"

struct nvjpeg_peer {
    struct gpu *gpu;
    struct shape shape;
    struct gpu_buffer rgb, file;
    void *library;
    nvjpegHandle_t handle;
    nvjpegEncoderState_t state;
    nvjpegEncoderParams_t settings;
    /* Looked up beforehand, as these calls are timed. */
    __typeof__(nvjpegEncodeImage) *encode;
    __typeof__(nvjpegEncodeRetrieveBitstream) *retrieve;
};

static void check(nvjpegStatus_t status, const char *function)
{
    struct error error;
    bench_check(status == NVJPEG_STATUS_SUCCESS ||
                    FAIL(&error, ERROR_GPU, "%s failed with status %d", function, status),
                &error);
}

static void *find(struct nvjpeg_peer *peer, const char *function)
{
    void *address = dlsym(peer->library, function);
    check(address ? NVJPEG_STATUS_SUCCESS : NVJPEG_STATUS_IMPLEMENTATION_NOT_SUPPORTED, function);
    return address;
}

#define NVJPEG(peer, function, ...)                                                                \
    check(((__typeof__(function) *)find(peer, #function))(__VA_ARGS__), #function)

static void upload(struct nvjpeg_peer *peer, const struct bitmap *picture)
{
    struct error error;
    size_t size = 3 * (size_t)peer->shape.width * peer->shape.height;
    uint8_t *rgb = memory_zeroed(size, 1), *at = rgb;
    for (int y = 0; y < peer->shape.height; y++)
        for (int x = 0; x < peer->shape.width; x++)
            at = mempcpy(at, bitmap_row(picture, y) + 4 * x, 3);
    bench_check(gpu_buffer_reserve(peer->gpu, &peer->rgb, size, ON_DEVICE, &error) &&
                    gpu_buffer_reserve(peer->gpu, &peer->file, size, ON_HOST, &error) &&
                    gpu_buffer_write(peer->gpu, &peer->rgb, rgb, size, &error),
                &error);
    free(rgb);
}

struct nvjpeg_peer *nvjpeg_peer_create(struct gpu *gpu, const struct bitmap *picture, int quality,
                                       struct error *error)
{
    char name[32];
    text_print(name, sizeof name, "libnvjpeg.so.%d", NVJPEG_VER_MAJOR);
    void *library = dlopen(name, RTLD_NOW);
    if (!library) {
        error_set(error, ERROR_UNAVAILABLE, "%s", dlerror());
        return NULL;
    }
    struct nvjpeg_peer *peer = NEW(struct nvjpeg_peer);
    *peer = (struct nvjpeg_peer){.gpu = gpu, .shape = picture->shape, .library = library};
    peer->encode = find(peer, "nvjpegEncodeImage");
    peer->retrieve = find(peer, "nvjpegEncodeRetrieveBitstream");
    upload(peer, picture);
    CUstream stream = cuda_stream(gpu);
    NVJPEG(peer, nvjpegCreateSimple, &peer->handle);
    NVJPEG(peer, nvjpegEncoderStateCreate, peer->handle, &peer->state, stream);
    NVJPEG(peer, nvjpegEncoderParamsCreate, peer->handle, &peer->settings, stream);
    NVJPEG(peer, nvjpegEncoderParamsSetQuality, peer->settings, quality, stream);
    NVJPEG(peer, nvjpegEncoderParamsSetSamplingFactors, peer->settings, NVJPEG_CSS_420, stream);
    NVJPEG(peer, nvjpegEncoderParamsSetOptimizedHuffman, peer->settings, 0, stream);
    return peer;
}

void nvjpeg_peer_destroy(struct nvjpeg_peer *peer)
{
    NVJPEG(peer, nvjpegEncoderParamsDestroy, peer->settings);
    NVJPEG(peer, nvjpegEncoderStateDestroy, peer->state);
    NVJPEG(peer, nvjpegDestroy, peer->handle);
    gpu_buffer_free(peer->gpu, &peer->rgb);
    gpu_buffer_free(peer->gpu, &peer->file);
    free(peer);
}

const uint8_t *nvjpeg_peer_encode(struct nvjpeg_peer *peer, size_t *size)
{
    struct error error;
    CUstream stream = cuda_stream(peer->gpu);
    nvjpegImage_t source = {.channel = {peer->rgb.data}, .pitch = {3 * (size_t)peer->shape.width}};
    check(peer->encode(peer->handle, peer->state, peer->settings, &source, NVJPEG_INPUT_RGBI,
                       peer->shape.width, peer->shape.height, stream),
          "nvjpegEncodeImage");
    *size = peer->file.size;
    check(peer->retrieve(peer->handle, peer->state, peer->file.data, size, stream),
          "nvjpegEncodeRetrieveBitstream");
    bench_check(gpu_wait(peer->gpu, &error), &error);
    return peer->file.data;
}

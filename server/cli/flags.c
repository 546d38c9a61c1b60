#include "base/bitmap.h"
#include "base/memory.h"
#include "cli/flag.h"
#include "encode/regions.h"
#include "graph/scene.h"

#define AT(member) .offset = offsetof(struct options, member)
#define TIB 0x1p40
#define YEAR (365 * 24 * 3600.0)

// clang-format off
const struct flag flags[] = {
    {.help = "For the source before them"},
    {"then", "PASS", "a shader, kernel or built-in to apply next",
     flag_read_pass, .scope = FLAG_SOURCE},
    {"set", "NAME=VALUE", "a parameter's first value; vectors as 1,0,0,1",
     flag_read_assignment, .scope = FLAG_SOURCE},
    {"params", "FILE", "first values from a file that the page saved",
     flag_read_params_file, .scope = FLAG_SOURCE},
    {"raw", "WxH:FORMAT", "raw frames, in FFmpeg's pixel format names",
     flag_read_raw, .scope = FLAG_SOURCE},
    {"stride", "BYTES", "from one raw row to the next",
     flag_read_raw_number, .min = 1, .max = INT32_MAX, .scope = FLAG_SOURCE},
    {"bits", "N", "how many low bits of a raw sample are in use",
     flag_read_raw_number, .min = 1, .max = 16, .scope = FLAG_SOURCE},

    {.help = "Rendering"},
    {"size", "WxH", "fix the picture's size",
     flag_read_size, .min = 1, .max = PICTURE_MAX_SIDE},
    {"fps", "N", "frame cap; 0 for none (60)",
     flag_read_number, AT(engine.fps), .max = 100000},
    {"backend", "auto|cuda|cpu", "where frames are made (auto)",
     flag_read_choice, AT(engine.gpu.backend)},
    {"gpu", "N", "which GPU, as CUDA counts (0)",
     flag_read_int, AT(engine.gpu.index), .max = 1023},
    {"shader-path", "auto|compute|fragment", "how full-screen shaders run (auto)",
     flag_read_choice, AT(engine.gpu.shader_path)},

    {.help = "For render"},
    {"output", "OUT", ".png, .jpg, .npy, f%04d.png, .mp4, .h264, or - for Y4M",
     flag_read_text, AT(output), .scope = FLAG_RENDER, .letter = 'o'},
    {"time", "T", "the first frame's time in seconds (0)",
     flag_read_number, AT(engine.start_time), .min = -1e9, .max = 1e9, .scope = FLAG_RENDER},
    {"frames", "N", "how many frames to run, 1/fps apart (1)",
     flag_read_int, AT(frames), .min = 1, .max = 1e9, .scope = FLAG_RENDER},
    {"qp", "N", "H.264's quantiser, 10 (best) to 51 (23)",
     flag_read_int, AT(qp), .min = 10, .max = 51, .scope = FLAG_RENDER},
    {"bitrate", "RATE", "or its bits a second, such as 8M",
     flag_read_bit_rate, AT(bit_rate), .scope = FLAG_RENDER},

    {.help = "Serving"},
    {"host", "ADDRESS", "where to listen (127.0.0.1)", flag_read_text, AT(server.host)},
    {"port", "N", "0 picks any (8460, or the next free one)",
     flag_read_int, AT(server.port), .max = 65535},
    {"token", "TOKEN", "allows everything (random)", flag_read_token, AT(token)},
    {"token-file", "FILE", "the same, from a file", flag_read_token_file, AT(token)},
    {"view-token", "TOKEN", "allows watching only (random)", flag_read_token, AT(view_token)},
    {"view-token-file", "FILE", "the same, from a file", flag_read_token_file, AT(view_token)},
    {"no-auth", NULL, "ask for no token", flag_read_switch, AT(has_no_auth)},
    {"cert", "FILE", "serve TLS with this PEM certificate chain", flag_read_text, AT(server.cert)},
    {"key", "FILE", "and this PEM key", flag_read_text, AT(server.key)},
    {"public-url", "URL", "the address that a proxy gives the server",
     flag_read_url, AT(server.public_url)},
    {"socket", "PATH", "where publishers connect (private to the user)",
     flag_read_text, AT(socket)},
    {"socket-mode", "user|group|all", "who may publish (user)",
     flag_read_choice, AT(socket_mode)},
    {"idle-exit", "SECONDS", "serve no gallery, and end when unused this long; 0 never",
     flag_read_number, AT(idle_exit), .max = YEAR},

    {.help = "Limits; a SIZE is in bytes, or ends in K, M or G"},
    {"max-connections", "N", "at once, with a token (1024)",
     flag_read_int, AT(server.limits.connections), .min = 1, .max = 1 << 20},
    {"max-message", "SIZE", "one control message (64K)",
     flag_read_bytes, AT(server.limits.message_size), .min = 256, .max = 1 << 26},
    {"max-depth", "N", "nesting in a control message (16)",
     flag_read_int, AT(server.limits.message_depth), .min = 3, .max = 1024},
    {"max-rate", "N", "messages a second on one WebSocket (2000)",
     flag_read_int, AT(server.limits.message_rate), .min = 1, .max = 1e6},
    {"max-upload", "SIZE", "one POSTed image (512M)",
     flag_read_bytes, AT(server.limits.upload_size), .min = 1, .max = TIB},
    {"max-video", "N", "H.264 encoders at once (4)",
     flag_read_int, AT(server.limits.video_encoders), .min = 1, .max = 1024},
    {"max-pixels", "N", "in one image (1073741824)",
     flag_read_int, AT(max_pixels), .min = 1, .max = SHAPE_MAX_PIXELS},
    {"max-streams", "N", "(256)", flag_read_int, AT(engine.max_streams), .min = 1, .max = 4096},
    {"max-passes", "N", "in one stream (64)",
     flag_read_int, AT(engine.max_passes), .min = 1, .max = SCENE_MAX_STEPS},
    {"max-gpu-memory", "SIZE", "for all images and buffers (no limit)",
     flag_read_bytes, AT(engine.gpu.memory_limit), .min = 1, .max = TIB},
    {"history-memory", "SIZE", "a stream's stored frames (1G; 32M on the CPU)",
     flag_read_bytes, AT(engine.history_memory), .min = 1, .max = TIB},
    {"timeout", "SECONDS", "drop a connection that makes no progress (20)",
     flag_read_int, AT(server.limits.timeout), .min = 1, .max = 86400},
    {"hang-timeout", "SECONDS", "switch off a pass that takes longer (20)",
     flag_read_number, AT(hang_timeout), .min = 0.5, .max = YEAR},

    {.help = "Other"},
    {"log-level", "error|warn|info|debug", "(info)", flag_read_choice, AT(log_level)},
    {"log-json", NULL, "log one JSON object a line", flag_read_switch, AT(logs_json)},
    {"help", NULL, "show this", flag_read_switch, AT(wants_help), .scope = FLAG_ACTION,
     .letter = 'h'},
    {"version", NULL, "show the version", flag_read_switch, AT(wants_version),
     .scope = FLAG_ACTION},
};
// clang-format on

const int flag_count = COUNT_OF(flags);

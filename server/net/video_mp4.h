#pragma once

#include "net/exchange.h"

/* GET /api/streams/NAME/video.mp4: the live stream as fragmented MP4, until the client leaves. */
void serve_video_mp4(struct exchange *exchange);

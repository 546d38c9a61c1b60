/* Which kinds of encoder this process may use, in which order, and how much of each is in use. For
 * the render thread. */
#pragma once

#include "encode/video_backend.h"

/* Opens the best kind that has room and is not in `excluded`, a bit for each `enum video_kind`.
 * `passed_over` gets the reason why the last kind that was tried did not open, if any failed. */
struct video_session *video_session_open(struct gpu *gpu, struct video_format format,
                                         unsigned excluded, struct error *passed_over);

/* Accepts NULL. */
void video_session_close(struct video_session *session);

enum video_kind video_session_kind(const struct video_session *session);

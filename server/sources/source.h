/* Passes that bring data in from outside. */
#pragma once

#include "data/pass.h"

/* Whether source_open_file() is the one to open it, or to refuse it with advice. */
bool source_is_image_path(const char *path);

/* An image or array file; or a folder or numbered name, which is a series of them. */
pass_opener source_open_file;

/* A folder that a recorder wrote, or is writing. source_open_file() hands such a one on to this. */
pass_opener source_open_recording;

/* Fails, for a file of no format that is read here, with the two lines of Python that show it. */
bool source_refuse(const char *path, struct error *error);

/* Raw frames from a file, a FIFO or "-". */
pass_opener source_open_raw;

/* These decode a file's bytes, whose format is found from their start. Any thread may call them. */

/* Its main array, for posted_feed(). */
struct frame *source_decode_frame(struct blob *file, struct error *error);

/* Its first picture, as a shader samples it: palettes are applied, and 0 is black. */
bool source_decode_bitmap(struct blob *file, struct bitmap *bitmap, struct error *error);

/* What the fuzzers share. They are linked so that a path in an input leads nowhere: there are only
 * the embedded files, and the one that fuzz_offer() makes. */
#pragma once

#include "data/pass.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Unlike assert(), it is in every build. */
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *condition, const char *file, int line);

/* A refusal must have a code, and a message that can be sent as JSON. */
void fuzz_check_error(const struct error *error);

/* The input as file_read_text() would give it, but for its line ends. The caller frees it. */
char *fuzz_text(const uint8_t *data, size_t size);

/* Until the next call, `path` reads as `text`. Both are borrowed. */
void fuzz_offer(const char *path, const char *text);

/* A pass with nothing of its own, for headers to declare things in. */
struct pass *fuzz_pass(void);

/* Reads a scene or a Shadertoy export. */
void fuzz_scene(const uint8_t *data, size_t size);

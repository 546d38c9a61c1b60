/* What the fuzzers of image formats share. */
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Decodes a file's first and last arrays, and reads their first and last pictures. Returns what
 * libFuzzer expects: -1 for an input that starts with none of the characters of `firsts`, and so is
 * of another format. A zero byte counts as one of them. */
int fuzz_image_file(const uint8_t *data, size_t size, const char *firsts);

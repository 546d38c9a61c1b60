/* Lines on standard error, from any thread. Control characters in them are made harmless. */
#pragma once

#include "base/error.h"

enum log_level { LOG_LEVEL_ERROR, LOG_LEVEL_WARN, LOG_LEVEL_INFO, LOG_LEVEL_DEBUG };

/* Call before any thread starts. The default is plain text, up to LOG_LEVEL_INFO. */
void log_configure(enum log_level most, bool as_json);

void log_write(enum log_level level, const char *format, ...) PRINTF_LIKE(2);

/* A compiler's lines are written bare, so that editors can follow them. */
void log_failure(const struct error *error);

#define log_error(...) log_write(LOG_LEVEL_ERROR, __VA_ARGS__)
#define log_warn(...) log_write(LOG_LEVEL_WARN, __VA_ARGS__)
#define log_info(...) log_write(LOG_LEVEL_INFO, __VA_ARGS__)
#define log_debug(...) log_write(LOG_LEVEL_DEBUG, __VA_ARGS__)

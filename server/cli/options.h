/* The command line and the environment, checked and sorted. */
#pragma once

#include <stdio.h>

#include "base/log.h"
#include "net/server.h"
#include "publish/publish.h"

enum { EXIT_USAGE = 2, DEFAULT_PORT = 8460, PORT_NOT_GIVEN = -1, IDLE_EXIT_NOT_GIVEN = -1 };

struct options {
    const struct command *command;
    /* One object per source, with the "name", "entries" and "assignments" of a `struct
     * stream_plan`. Options that come before any source make the first, whose entry has no "use"
     * until then. */
    json_t *sources;
    json_t *operands; /* strings, in their place, for a command that controls a server */
    const char *url;  /* of that server */
    struct engine_options engine;
    struct server_options server;
    char token[TOKEN_MAX_LENGTH + 1], view_token[TOKEN_MAX_LENGTH + 1]; /* empty if not given */
    bool has_no_auth;
    bool is_fps_given; /* on the command line */
    const char *socket;
    enum socket_mode socket_mode;
    double idle_exit, hang_timeout; /* seconds */
    int max_pixels;
    const char *output;
    /* 0 if not given. */
    int frames, qp;
    double bit_rate;
    enum log_level log_level;
    bool logs_json, wants_help, wants_version;
};

/* Wrong usage is ERROR_BAD_REQUEST. Release the options whether or not this succeeds. */
bool options_parse(struct options *options, int count, char **arguments, struct error *error);
void options_release(struct options *options);

/* Of a command that controls a server. NULL past the last. */
const char *options_operand(const struct options *options, int index);

/* How many sources were named. */
int options_source_count(const struct options *options);

/* The plan for the source at `index`, which borrows from `options`. */
struct stream_plan options_stream_plan(const struct options *options, int index);

/* Starts the next source. */
void options_add_source(struct options *options, const char *use);

/* The "entries" or "assignments" of the last source. */
json_t *options_current(const struct options *options, const char *list);

void options_print_help(FILE *to);

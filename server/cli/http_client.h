/* Requests to a Farglass server, for the commands that control one. They go through no proxy and
 * follow no redirect, so the token reaches only the address that was named. */
#pragma once

#include <jansson.h>

#include "base/file_writer.h"

struct http_server {
    const char *url;   /* http:// or https://, with any sub-path. What follows ? or # is ignored */
    const char *token; /* may be NULL */
    bool is_own;       /* it gave its address on this user's socket, so any certificate will do */
};

struct http_request {
    const char *method;
    const char *path; /* percent-encoded, with no leading slash */
    const json_t *body;
    struct file_writer *file; /* takes the body of a successful answer */
};

/* Returns the answer, or JSON's null if that went to the file. A refusal becomes the server's own
 * error, and one that says to try again is tried again for a while. */
json_t *http_ask(const struct http_server *server, const struct http_request *request,
                 struct error *error);

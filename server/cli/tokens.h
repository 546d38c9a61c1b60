/* The tokens of a server. Those that it generates are kept in a private file, so that a server
 * which is started on the same port a few minutes later lets the same pages and links in. */
#pragma once

#include "cli/options.h"

enum { TOKENS_KEPT_SECONDS = 300 };

/* Fills in the tokens that were not given, and points options->server at both. `port` is the one
 * that the server listens on. */
bool tokens_settle(struct options *options, int port, struct error *error);

/* Records that the server is still running. The time that the tokens are kept counts from the last
 * call, so call it well within that time, and on stopping. */
void tokens_renew(int port);

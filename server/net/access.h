/* Who may do what, judged from a request's headers. */
#pragma once

#include <libwebsockets.h>

#include "net/server.h"

enum role { ROLE_NONE, ROLE_VIEW, ROLE_CONTROL };

/* False if either is NULL. The time taken does not depend on where they differ. */
bool access_is_secret(const char *offered, const char *secret);

/* By the better of the Authorization header and the access_token argument. */
enum role access_role(const struct server_options *options, struct lws *wsi);

/* The request's Origin if that is one of the options' own, and otherwise NULL. */
const char *access_allowed_origin(const struct server_options *options, struct lws *wsi);

/* Refuses a request that another site's page has made, unless that site is allowed. */
bool access_check_origin(const struct server_options *options, struct lws *wsi,
                         struct error *error);

/* For a server on loopback without a token, which a site could reach by pointing its own name at
 * 127.0.0.1: refuses a Host that is neither loopback's nor that of the public URL. */
bool access_check_host(const struct server_options *options, struct lws *wsi, struct error *error);

/* The value of an argument in the URL, or NULL. One that does not fit is cut short. */
const char *url_argument(struct lws *wsi, const char *name, char *value, size_t size);

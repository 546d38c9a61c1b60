#include "net/access.h"

#include <arpa/inet.h>

enum { HEADER_SIZE = TOKEN_MAX_LENGTH + 32, ARGUMENT_SIZE = 4096 };

/* Empty if it is missing or does not fit. */
static const char *read_header(struct lws *wsi, enum lws_token_indexes name, char to[HEADER_SIZE])
{
    return lws_hdr_copy(wsi, to, HEADER_SIZE, name) > 0 ? to : "";
}

const char *url_argument(struct lws *wsi, const char *name, char *value, size_t size)
{
    char argument[ARGUMENT_SIZE];
    size_t length = strlen(name);
    for (int i = 0;
         lws_hdr_copy_fragment(wsi, argument, sizeof argument, WSI_TOKEN_HTTP_URI_ARGS, i) >= 0;
         i++)
        if (strncmp(argument, name, length) == 0 && argument[length] == '=') {
            text_print(value, size, "%s", argument + length + 1);
            return value;
        }
    return NULL;
}

bool access_is_secret(const char *offered, const char *secret)
{
    char padded[2][HEADER_SIZE] = {0};
    if (!offered || !secret)
        return false;
    memcpy(padded[0], offered, strnlen(offered, HEADER_SIZE));
    memcpy(padded[1], secret, strnlen(secret, HEADER_SIZE));
    return lws_timingsafe_bcmp(padded[0], padded[1], HEADER_SIZE) == 0;
}

enum role access_role(const struct server_options *options, struct lws *wsi)
{
    if (!options->token)
        return ROLE_CONTROL;
    static const char scheme[] = "Bearer ";
    char header[HEADER_SIZE], argument[HEADER_SIZE];
    const char *authorization = read_header(wsi, WSI_TOKEN_HTTP_AUTHORIZATION, header);
    const char *bearer = strncasecmp(authorization, scheme, strlen(scheme)) == 0
                             ? authorization + strlen(scheme)
                             : NULL;
    const char *in_url = url_argument(wsi, "access_token", argument, sizeof argument);
    if (access_is_secret(bearer, options->token) || access_is_secret(in_url, options->token))
        return ROLE_CONTROL;
    return access_is_secret(bearer, options->view_token) ||
                   access_is_secret(in_url, options->view_token)
               ? ROLE_VIEW
               : ROLE_NONE;
}

struct span {
    const char *text;
    size_t length;
};

static bool span_ends_with(struct span span, const char *end)
{
    size_t length = strlen(end);
    return span.length >= length && strncasecmp(span.text + span.length - length, end, length) == 0;
}

/* The host and port of a URL or a Host header, without a port that goes without saying. */
static struct span authority_of(const char *url)
{
    const char *slashes = strstr(url, "://"), *text = slashes ? slashes + 3 : url;
    struct span authority = {text, strcspn(text, "/?#, ")};
    authority.length -= span_ends_with(authority, ":80")    ? 3
                        : span_ends_with(authority, ":443") ? 4
                                                            : 0;
    return authority;
}

static bool share_authority(const char *url, const char *other)
{
    struct span a = authority_of(url), b = authority_of(other ? other : "");
    return a.length > 0 && a.length == b.length && strncasecmp(a.text, b.text, a.length) == 0;
}

const char *access_allowed_origin(const struct server_options *options, struct lws *wsi)
{
    char text[HEADER_SIZE];
    const char *origin = read_header(wsi, WSI_TOKEN_ORIGIN, text);
    for (int i = 0; i < options->origins.count; i++)
        if (strcmp(origin, options->origins.names[i]) == 0)
            return options->origins.names[i];
    return NULL;
}

bool access_check_origin(const struct server_options *options, struct lws *wsi, struct error *error)
{
    if (lws_hdr_total_length(wsi, WSI_TOKEN_ORIGIN) == 0)
        return true; /* not a browser */
    /* No page can set this on a request to another site, so only a proxy can have. */
    static const char forwarded_name[] = "x-forwarded-host:";
    char origin_text[HEADER_SIZE], host[HEADER_SIZE], forwarded[HEADER_SIZE];
    const char *origin = read_header(wsi, WSI_TOKEN_ORIGIN, origin_text);
    bool is_forwarded = lws_hdr_custom_copy(wsi, forwarded, sizeof forwarded, forwarded_name,
                                            (int)strlen(forwarded_name)) > 0;
    if (access_allowed_origin(options, wsi) ||
        share_authority(origin, read_header(wsi, WSI_TOKEN_HOST, host)) ||
        share_authority(origin, options->public_url) ||
        (is_forwarded && share_authority(origin, forwarded)))
        return true;
    return FAIL(error, ERROR_FORBIDDEN,
                "the Origin \"%s\" is not this server's; behind a proxy, give --public-url, and "
                "for a page of your own, --allow-origin",
                origin);
}

static bool names_loopback(const char *host)
{
    char name[HEADER_SIZE];
    size_t length = host[0] == '[' ? strcspn(host, "]") : strcspn(host, ":");
    text_print(name, sizeof name, "%.*s", (int)length, host);
    struct in_addr address;
    return strcasecmp(name, "localhost") == 0 || strcmp(name, "[::1") == 0 ||
           span_ends_with((struct span){name, length}, ".localhost") ||
           (inet_pton(AF_INET, name, &address) == 1 &&
            ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET);
}

bool access_check_host(const struct server_options *options, struct lws *wsi, struct error *error)
{
    char text[HEADER_SIZE];
    const char *host = read_header(wsi, WSI_TOKEN_HOST, text);
    if (lws_hdr_total_length(wsi, WSI_TOKEN_HOST) == 0 || names_loopback(host) ||
        share_authority(host, options->public_url))
        return true;
    return FAIL(error, ERROR_FORBIDDEN,
                "the Host \"%s\" is refused under --no-auth; use localhost, or give --public-url",
                host);
}

/* What an option's text means. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "cli/flag.h"
#include "encode/bit_rate.h"

#define MEMBER(type) (*(type *)((char *)options + flag->offset))
#define EXPECTED(format, ...)                                                                      \
    FAIL(error, ERROR_BAD_REQUEST, "expected " format ", not \"%s\"", __VA_ARGS__, text)

bool flag_read_switch(const struct flag *flag, const char *text, struct options *options,
                      struct error *error)
{
    bool is_on = !text || strcmp(text, "1") == 0 || strcasecmp(text, "true") == 0;
    MEMBER(bool) = is_on;
    return is_on || strcmp(text, "0") == 0 || strcasecmp(text, "false") == 0 ||
           EXPECTED("%s", "1 or 0");
}

bool flag_read_text(const struct flag *flag, const char *text, struct options *options,
                    struct error *error)
{
    MEMBER(const char *) = text;
    return text[0] || EXPECTED("%s", flag->argument);
}

static bool is_within(const struct flag *flag, double number)
{
    return number >= flag->min && number <= flag->max;
}

static bool read_whole(const struct flag *flag, const char *text, int *whole, struct error *error)
{
    char *end;
    long number = strtol(text, &end, 10);
    *whole = (int)number;
    return (end > text && !*end && is_within(flag, (double)number)) ||
           EXPECTED("a whole number from %.0f to %.0f", flag->min, flag->max);
}

bool flag_read_int(const struct flag *flag, const char *text, struct options *options,
                   struct error *error)
{
    return read_whole(flag, text, &MEMBER(int), error);
}

bool flag_read_number(const struct flag *flag, const char *text, struct options *options,
                      struct error *error)
{
    char *end;
    MEMBER(double) = strtod(text, &end);
    return (end > text && !*end && is_within(flag, MEMBER(double))) ||
           EXPECTED("a number from %.10g to %.10g", flag->min, flag->max);
}

bool flag_read_bytes(const struct flag *flag, const char *text, struct options *options,
                     struct error *error)
{
    static const char units[] = "KMGT";
    char *end;
    double number = strtod(text, &end);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit) {
        number = ldexp(number, 10 * (int)(unit - units + 1));
        end++;
    }
    bool is_ended = !*end || strcasecmp(end, "B") == 0 || (unit && strcasecmp(end, "iB") == 0);
    if (!is_ended || !is_within(flag, number))
        return EXPECTED("a size such as 64M, from %.0f to %.0f bytes", flag->min, flag->max);
    MEMBER(size_t) = (size_t)number;
    return true;
}

bool flag_read_bit_rate(const struct flag *flag, const char *text, struct options *options,
                        struct error *error)
{
    return video_parse_bit_rate(text, &MEMBER(double), error);
}

bool flag_read_choice(const struct flag *flag, const char *text, struct options *options,
                      struct error *error)
{
    const char *word = flag->argument;
    for (unsigned index = 0; *word; index++) {
        size_t length = strcspn(word, "|");
        if (strlen(text) == length && strncasecmp(word, text, length) == 0) {
            MEMBER(unsigned) = index;
            return true;
        }
        word += length + (word[length] == '|');
    }
    return EXPECTED("%s", flag->argument);
}

bool flag_read_size(const struct flag *flag, const char *text, struct options *options,
                    struct error *error)
{
    char *end;
    long width = strtol(text, &end, 10);
    long height = tolower((unsigned char)*end) == 'x' ? strtol(end + 1, &end, 10) : 0;
    options->engine.width = (int)width;
    options->engine.height = (int)height;
    return (!*end && is_within(flag, (double)width) && is_within(flag, (double)height)) ||
           EXPECTED("a size such as 1920x1080, up to %.0f a side", flag->max);
}

static bool is_visible_ascii(const char *text)
{
    while (isgraph((unsigned char)*text))
        text++;
    return !*text;
}

/* What follows the scheme, or NULL if that is no HTTP address. */
static const char *find_host(const char *url)
{
    bool has_scheme = text_starts_with(url, "http://") || text_starts_with(url, "https://");
    const char *host = has_scheme && is_visible_ascii(url) ? strstr(url, "//") + 2 : "";
    return strcspn(host, "/?#") > 0 ? host : NULL;
}

/* The message leaves the text out, since that may hold a token. */
bool flag_read_server_url(const struct flag *flag, const char *text, struct options *options,
                          struct error *error)
{
    MEMBER(const char *) = text;
    return find_host(text) || FAIL(error, ERROR_BAD_REQUEST,
                                   "expected an address such as http://localhost:8460/#token=...");
}

/* Writes it as a browser does: in lower case, with no default port and no slash. */
static bool tidy_origin(char *origin)
{
    for (char *at = origin; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    char *host = (char *)find_host(origin), *end = host ? host + strcspn(host, "/?#*@") : NULL;
    if (!host || (*end && strcmp(end, "/") != 0))
        return strcmp(origin, "null") == 0;
    *end = '\0';
    char *port = strrchr(host, ':');
    if (port && strcmp(port, text_starts_with(origin, "https") ? ":443" : ":80") == 0)
        *port = '\0';
    return true;
}

bool flag_read_origins(const struct flag *flag, const char *text, struct options *options,
                       struct error *error)
{
    struct allowed_origins *origins = &MEMBER(struct allowed_origins);
    for (const char *at = text;; at++) {
        int length = (int)strcspn(at, ",");
        if (origins->count == MAX_ORIGINS)
            return FAIL(error, ERROR_BAD_REQUEST, "at most %d origins", MAX_ORIGINS);
        char *origin = origins->names[origins->count++];
        text_print(origin, ORIGIN_SIZE, "%.*s", length, at);
        if (length >= ORIGIN_SIZE || !tidy_origin(origin))
            return EXPECTED("%s", "an origin such as https://example.org, with no path or *");
        if (!*(at += length))
            return true;
    }
}

bool flag_read_url(const struct flag *flag, const char *text, struct options *options,
                   struct error *error)
{
    MEMBER(const char *) = text;
    return (find_host(text) && !strpbrk(text, "?#")) ||
           EXPECTED("%s", "an address such as https://example.org/gpu/");
}

/* The message leaves the token out, since it goes to the log. */
bool flag_read_token(const struct flag *flag, const char *text, struct options *options,
                     struct error *error)
{
    if (!text[0] || strlen(text) > TOKEN_MAX_LENGTH || !is_visible_ascii(text))
        return FAIL(error, ERROR_BAD_REQUEST, "a token is 1 to %d ASCII characters with no spaces",
                    TOKEN_MAX_LENGTH);
    strcpy(&MEMBER(char), text);
    options->has_no_auth &= &MEMBER(char) != options->token;
    return true;
}

bool flag_read_token_file(const struct flag *flag, const char *text, struct options *options,
                          struct error *error)
{
    char *content = file_read_text(text, error);
    if (!content)
        return false;
    for (char *end = strchr(content, '\0'); end > content && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    bool ok = flag_read_token(flag, content + strspn(content, " \t\n"), options, error);
    free(content);
    return ok;
}

bool flag_read_pass(UNUSED const struct flag *flag, const char *text, struct options *options,
                    UNUSED struct error *error)
{
    json_array_append_new(options_current(options, "entries"),
                          json_pack("{so}", "use", json_string_nocheck(text)));
    return true;
}

bool flag_read_assignment(UNUSED const struct flag *flag, const char *text, struct options *options,
                          struct error *error)
{
    size_t length = strcspn(text, "=");
    json_t *pair = text[length] ? json_pack("[s%s]", text, length, text + length + 1) : NULL;
    return json_array_append_new(options_current(options, "assignments"), pair) == 0 ||
           EXPECTED("%s", "NAME=VALUE in UTF-8");
}

bool flag_read_params_file(UNUSED const struct flag *flag, const char *text,
                           struct options *options, struct error *error)
{
    json_t *params = file_read_json(text, error), *value;
    if (!params)
        return false;
    const char *name;
    json_object_foreach (params, name, value)
        json_array_append_new(options_current(options, "assignments"),
                              json_pack("[sOo]", name, value, json_string_nocheck(text)));
    bool is_object = json_is_object(params);
    json_decref(params);
    return is_object ||
           FAIL(error, ERROR_BAD_FILE, "%s must hold an object of names and values", text);
}

bool flag_read_layer(const struct flag *flag, const char *text, struct options *options,
                     UNUSED struct error *error)
{
    json_t *source = json_array_get(options_current(options, "entries"), 0);
    if (!json_object_get(source, flag->name))
        json_object_set_new(source, flag->name, json_array());
    json_array_append_new(json_object_get(source, flag->name), json_string_nocheck(text));
    return true;
}

bool flag_read_raw(const struct flag *flag, const char *text, struct options *options,
                   UNUSED struct error *error)
{
    json_object_set_new(json_array_get(options_current(options, "entries"), 0), flag->name,
                        json_string_nocheck(text));
    return true;
}

bool flag_read_raw_number(const struct flag *flag, const char *text, struct options *options,
                          struct error *error)
{
    int number;
    if (!read_whole(flag, text, &number, error))
        return false;
    json_object_set_new(json_array_get(options_current(options, "entries"), 0), flag->name,
                        json_integer(number));
    return true;
}

bool flag_read_record(const struct flag *flag, const char *text, struct options *options,
                      struct error *error)
{
    json_object_set_new(json_array_get(options->sources, json_array_size(options->sources) - 1),
                        flag->name, json_string_nocheck(text));
    return text[0] || FAIL(error, ERROR_BAD_REQUEST, "expected a folder");
}

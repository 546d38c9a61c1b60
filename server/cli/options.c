#include "cli/options.h"

#include <ctype.h>
#include <getopt.h>
#include <string.h>

#include "base/memory.h"
#include "cli/commands.h"
#include "cli/flag.h"

/* What getopt_long() returns for an operand, and for the table's first row. */
enum { OPERAND = 1, FIRST_FLAG = 256 };

static void begin_source(struct options *options)
{
    json_array_append_new(options->sources, json_pack("{s[{}] s[]}", "entries", "assignments"));
}

static json_t *source_entry(const struct options *options, size_t index)
{
    return json_array_get(json_object_get(json_array_get(options->sources, index), "entries"), 0);
}

const char *options_operand(const struct options *options, int index)
{
    return json_string_value(json_array_get(options->operands, index));
}

int options_source_count(const struct options *options)
{
    bool has_any = json_object_get(source_entry(options, 0), "use");
    return has_any ? (int)json_array_size(options->sources) : 0;
}

void options_add_source(struct options *options, const char *use)
{
    int index = options_source_count(options);
    if (index > 0)
        begin_source(options);
    json_object_set_new(source_entry(options, index), "use", json_string_nocheck(use));
    char name[STREAM_NAME_SIZE];
    stream_name_from_path(name, use);
    json_object_set_new(json_array_get(options->sources, index), "name", json_string(name));
}

json_t *options_current(const struct options *options, const char *list)
{
    return json_object_get(json_array_get(options->sources, json_array_size(options->sources) - 1),
                           list);
}

struct stream_plan options_stream_plan(const struct options *options, int index)
{
    const json_t *source = json_array_get(options->sources, index);
    return (struct stream_plan){.name = json_string_value(json_object_get(source, "name")),
                                .entries = json_object_get(source, "entries"),
                                .assignments = json_object_get(source, "assignments"),
                                .record = json_string_value(json_object_get(source, "record"))};
}

static bool read_variable(const struct flag *flag, struct options *options, struct error *error)
{
    char name[64];
    text_print(name, sizeof name, "FARGLASS_%s", flag->name);
    for (char *at = name; *at; at++)
        *at = (char)(*at == '-' ? '_' : toupper(*at));
    const char *text = getenv(name);
    if (!text || !text[0] || flag->read(flag, text, options, error))
        return true;
    error_prefix(error, "%s", name);
    return false;
}

/* A flag wins over its variable, even over one that is malformed. */
static bool read_environment(struct options *options, const bool *is_given, struct error *error)
{
    for (int i = 0; i < flag_count; i++)
        if (flags[i].name && flags[i].scope == FLAG_GLOBAL && !is_given[i] &&
            !read_variable(&flags[i], options, error))
            return false;
    return true;
}

static void read_operand(struct options *options, const char *text)
{
    bool is_first = !options->command;
    if (is_first)
        options->command = command_find(text);
    if (!is_first && options->command->is_remote)
        json_array_append_new(options->operands, json_string_nocheck(text));
    else if (!is_first || !options->command->name)
        options_add_source(options, text);
}

struct parser {
    int count;
    char **arguments;
    struct option *longs;
};

static void restart(struct parser *parser)
{
    int count = 0;
    for (int i = 0; i < flag_count; i++)
        if (flags[i].name)
            parser->longs[count++] =
                (struct option){flags[i].name, flags[i].argument ? required_argument : no_argument,
                                NULL, FIRST_FLAG + i};
    optind = 0;
}

/* As getopt_long(), but a letter gives its row too. */
static int next(const struct parser *parser)
{
    int found = getopt_long(parser->count, parser->arguments, "-:ho:", parser->longs, NULL);
    for (int i = 0; i < flag_count; i++)
        if (flags[i].letter && flags[i].letter == found)
            return FIRST_FLAG + i;
    return found;
}

static bool refuse(const struct parser *parser, int found, struct error *error)
{
    const char *given = parser->arguments[optind - 1];
    if (found == ':')
        return FAIL(error, ERROR_BAD_REQUEST, "%s needs a value", given);
    if (optopt >= FIRST_FLAG)
        return FAIL(error, ERROR_BAD_REQUEST, "--%s takes no value",
                    flags[optopt - FIRST_FLAG].name);
    if (optopt)
        return FAIL(error, ERROR_BAD_REQUEST, "there is no option -%c", optopt);
    return FAIL(error, ERROR_BAD_REQUEST, "there is no option %.*s", (int)strcspn(given, "="),
                given);
}

static bool find_given(struct parser *parser, bool *is_given, struct error *error)
{
    restart(parser);
    for (int found; (found = next(parser)) != -1;)
        if (found >= FIRST_FLAG)
            is_given[found - FIRST_FLAG] = true;
        else if (found != OPERAND)
            return refuse(parser, found, error);
    return true;
}

static bool read_arguments(struct parser *parser, struct options *options, struct error *error)
{
    restart(parser);
    for (int found; (found = next(parser)) != -1;) {
        const struct flag *flag = found == OPERAND ? NULL : &flags[found - FIRST_FLAG];
        if (!flag) {
            read_operand(options, optarg);
        } else if (!flag->read(flag, optarg, options, error)) {
            error_prefix(error, "--%s", flag->name);
            return false;
        }
    }
    for (int i = optind; i < parser->count; i++) /* those after "--" */
        read_operand(options, parser->arguments[i]);
    if (!options->command)
        options->command = command_find("");
    return true;
}

static bool check_scope(const struct flag *flag, const struct command *command, struct error *error)
{
    bool takes_output = command->run == command_snapshot && flag->letter == 'o';
    if (flag->scope == FLAG_RENDER && command->run != command_render && !takes_output)
        return FAIL(error, ERROR_BAD_REQUEST, "--%s is for farglass render", flag->name);
    if (command->is_remote && !flag->suits_remote && !takes_output)
        return FAIL(error, ERROR_BAD_REQUEST, "--%s is not for farglass %s%s", flag->name,
                    command->name,
                    flag->read == flag_read_size ? ": set view.size=W,H instead" : "");
    /* Or `farglass stop --url` would end this user's own server. */
    if (flag->read == flag_read_server_url && !command->is_remote)
        return FAIL(error, ERROR_BAD_REQUEST, "--url is for get, set, snapshot and remove");
    return true;
}

static bool check_usage(const struct options *options, const bool *is_given, struct error *error)
{
    const struct command *command = options->command;
    for (int i = 0; i < flag_count; i++)
        if (is_given[i] && !check_scope(&flags[i], command, error))
            return false;
    int count = options_source_count(options) + (int)json_array_size(options->operands);
    if (count < command->min_operands || count > command->max_operands)
        return FAIL(error, ERROR_BAD_REQUEST, "expected farglass %s", command->usage);
    if (options_operand(options, 0) && !options_operand(options, 0)[0])
        return FAIL(error, ERROR_BAD_REQUEST, "the stream's name is empty");
    for (size_t i = 0; i < json_array_size(options->sources); i++) {
        const json_t *entry = source_entry(options, i);
        if (options_stream_plan(options, (int)i).record && command->run != command_serve)
            return FAIL(error, ERROR_BAD_REQUEST, "--record is for a server; render writes to -o");
        bool describes_raw = json_object_get(entry, "stride") || json_object_get(entry, "bits");
        if (describes_raw && !json_object_get(entry, "raw"))
            return FAIL(error, ERROR_BAD_REQUEST, "--stride and --bits need --raw");
    }
    return !options->server.cert == !options->server.key ||
           FAIL(error, ERROR_BAD_REQUEST, "--cert and --key go together");
}

static bool is_flag_given(const bool *is_given, const char *name)
{
    for (int i = 0; i < flag_count; i++)
        if (is_given[i] && strcmp(flags[i].name, name) == 0)
            return true;
    return false;
}

/* The page saves a paused picture with its time. `render` starts there and runs on, unless --time
 * gives another start. */
static void drop_saved_clock(struct options *options, bool has_time)
{
    json_t *assignments = options_current(options, "assignments");
    for (size_t i = json_array_size(assignments); i-- > 0;) {
        const json_t *assignment = json_array_get(assignments, i);
        const char *name = json_string_value(json_array_get(assignment, 0));
        bool is_saved = json_array_get(assignment, 2);
        bool is_clock = strcmp(name, "time.now") == 0 || strcmp(name, "time.frame") == 0;
        if (is_saved && (strcmp(name, "time.paused") == 0 || (has_time && is_clock)))
            json_array_remove(assignments, i);
    }
}

bool options_parse(struct options *options, int count, char **arguments, struct error *error)
{
    *options = (struct options){
        .sources = json_array(),
        .operands = json_array(),
        .engine = {.fps = 60, .max_streams = ENGINE_DEFAULT_MAX_STREAMS},
        .server = {.host = "127.0.0.1", .port = PORT_NOT_GIVEN},
        .idle_exit = IDLE_EXIT_NOT_GIVEN,
        .hang_timeout = 20,
        .log_level = LOG_LEVEL_INFO,
    };
    begin_source(options);
    struct parser parser = {count, arguments, memory_zeroed(flag_count + 1, sizeof *parser.longs)};
    bool *is_given = memory_zeroed(flag_count, sizeof *is_given);
    bool ok =
        find_given(&parser, is_given, error) && read_environment(options, is_given, error) &&
        read_arguments(&parser, options, error) &&
        (options->wants_help || options->wants_version || check_usage(options, is_given, error));
    if (ok && options->command->run == command_render)
        drop_saved_clock(options, is_flag_given(is_given, "time"));
    options->is_fps_given = is_flag_given(is_given, "fps");
    free(is_given);
    free(parser.longs);
    return ok;
}

void options_release(struct options *options)
{
    json_decref(options->sources);
    json_decref(options->operands);
}

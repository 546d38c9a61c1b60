/* A long run has millions of samples, and Jansson takes five times as long to make a value of each
 * as it takes to read them. So the two lists are read here, and Jansson gets what is left. */
#include "sources/recording/curve_lines.h"

#include <string.h>

#include "base/memory.h"

static char *skip_space(char *text)
{
    while (*text == ' ' || *text == '\t')
        text++;
    return text;
}

/* Just after the bracket that opens that key's list. A quote within a string is escaped, so only a
 * key can match. */
static char *find_list(char *text, const char *quoted_key)
{
    while ((text = strstr(text, quoted_key))) {
        text = skip_space(text + strlen(quoted_key));
        if (*text == ':' && *(text = skip_space(text + 1)) == '[')
            return text + 1;
    }
    return NULL;
}

/* Each returns where its number ends, or `text` if there is none. */
static char *read_step(char *text, struct sample *sample)
{
    sample->step = strtoll(text, &text, 10);
    return text;
}

static char *read_value(char *text, struct sample *sample)
{
    bool is_quoted = *text == '"';
    char *end;
    sample->value = strtod(text + is_quoted, &end);
    return end == text + is_quoted || (is_quoted && *end != '"') ? text : end + is_quoted;
}

/* Returns where the closing bracket is, or NULL unless the list has one entry for each sample. */
static char *read_list(char *text, struct curve_line *parsed,
                       char *(*read)(char *, struct sample *))
{
    for (size_t i = 0;; text++) {
        char *start = skip_space(text), *end = read(start, &parsed->samples[i++]);
        text = skip_space(end);
        if (end == start || *text != (i < parsed->count ? ',' : ']'))
            return NULL;
        if (i == parsed->count)
            return text;
    }
}

static void cut(char *from, char *to)
{
    memmove(from, to, strlen(to) + 1);
}

bool curve_line_parse(const struct line *line, struct curve_line *parsed)
{
    *parsed = (struct curve_line){.run = "", .count = 1};
    char *steps = find_list(line->text, "\"step\""), *values = find_list(line->text, "\"value\"");
    if (!steps || !values)
        return false;
    for (const char *at = steps; *at && *at != ']'; at++)
        parsed->count += *at == ',';
    parsed->samples = memory_resize(NULL, parsed->count, sizeof *parsed->samples);
    char *steps_end = read_list(steps, parsed, read_step);
    char *values_end = read_list(values, parsed, read_value);
    if (!steps_end || !values_end)
        return false;
    cut(MAX(steps, values), MAX(steps_end, values_end));
    cut(MIN(steps, values), MIN(steps_end, values_end));
    parsed->members = json_loads(line->text, 0, NULL);
    return json_unpack(parsed->members, "{ss s?s}", "name", &parsed->name, "run", &parsed->run) ==
           0;
}

void curve_line_release(struct curve_line *parsed)
{
    json_decref(parsed->members);
    free(parsed->samples);
}

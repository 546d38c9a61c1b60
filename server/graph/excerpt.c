#include "graph/excerpt.h"

#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

enum { MAX_PLACES = 3, CONTEXT_LINES = 2, MAX_LINE_LENGTH = 240 };

static void add_line(json_t *excerpt, const char *path, int number, const char *text,
                     bool is_marked)
{
    size_t i;
    json_t *entry;
    json_array_foreach (excerpt, i, entry) {
        if (json_integer_value(json_object_get(entry, "line")) == number &&
            strcmp(json_string_value(json_object_get(entry, "file")), path) == 0) {
            if (is_marked)
                json_object_set_new(entry, "marked", json_true());
            return;
        }
    }
    char line[MAX_LINE_LENGTH];
    text_print(line, sizeof line, "%s", text);
    json_array_append_new(excerpt, json_pack("{ss si ss sb}", "file", path, "line", number, "text",
                                             line, "marked", is_marked));
}

static void add_place(json_t *excerpt, const char *path, long marked)
{
    struct error unreadable;
    char *text = file_read_text(path, &unreadable), *rest = text;
    for (int number = 1; rest && number - CONTEXT_LINES <= marked; number++) {
        const char *line = strsep(&rest, "\n");
        if (number + CONTEXT_LINES >= marked)
            add_line(excerpt, path, number, line, number == marked);
    }
    free(text);
}

/* Cuts `line` after its FILE, and returns its LINE, or 0. */
static long split_place(char *line)
{
    for (char *colon = strchr(line, ':'), *end; colon; colon = strchr(colon + 1, ':')) {
        long number = strtol(colon + 1, &end, 10);
        if (number > 0 && *end == ':') {
            *colon = '\0';
            return number;
        }
    }
    return 0;
}

json_t *excerpt_collect(const char *message)
{
    json_t *excerpt = json_array();
    char *lines = text_format("%s", message), *rest = lines;
    for (int places = 0; rest && places < MAX_PLACES;) {
        char *line = strsep(&rest, "\n");
        long number = split_place(line);
        if (number == 0 || !file_exists(line))
            continue;
        add_place(excerpt, line, number);
        places++;
    }
    free(lines);
    return excerpt;
}

#include "net/page_join.h"

#include <stdio.h>
#include <string.h>

#include "base/embedded.h"
#include "base/file.h"
#include "base/text.h"
#include "base/text_buffer.h"

#define LOADER "web/loader.js"

static const char *next_line(const char *line)
{
    const char *end = strchrnul(line, '\n');
    return *end ? end + 1 : end;
}

struct blob *page_join_styles(struct error *error)
{
    struct text_buffer out;
    text_buffer_open(&out);
    for (const char *line = embedded_find("web/page.css")->data; *line; line = next_line(line)) {
        char name[128] = "web/";
        const struct embedded *sheet = sscanf(line, "@import \"%100[^\"]", name + strlen(name)) == 1
                                           ? embedded_find(name)
                                           : NULL;
        if (sheet)
            fputs(sheet->data, out.file);
    }
    return text_buffer_close(&out, error);
}

/* `import {a} from "b";` becomes `const {a} = await $load("b");`, and `export` goes. */
static void write_line(FILE *out, const char *line)
{
    const char *end = next_line(line);
    bool is_import = text_starts_with(line, "import {") || text_starts_with(line, "} from \"");
    if (text_starts_with(line, "import ")) {
        fputs("const", out);
        line += strlen("import");
    } else if (text_starts_with(line, "export ")) {
        line += strlen("export ");
    }
    const char *from = is_import ? memmem(line, end - line, "} from \"", 8) : NULL;
    char path[128];
    if (from && sscanf(from, "} from \"%127[^\"]", path) == 1)
        fprintf(out, "%.*s} = await $load(\"%s\");\n", (int)(from - line), line, path);
    else
        fwrite(line, 1, end - line, out);
}

static void write_exported_name(FILE *out, const char *line)
{
    if (!text_starts_with(line, "export "))
        return;
    line += text_starts_with(line, "export async ") ? strlen("export async ") : strlen("export ");
    char name[128];
    if (sscanf(line, "%*[a-z] %127[A-Za-z0-9_]", name) == 1)
        fprintf(out, "%s, ", name);
}

static void write_module(FILE *out, const struct embedded *file)
{
    fprintf(out, "\"%s\": async ($load) => {\n", file->name + strlen("web/"));
    for (const char *line = file->data; *line; line = next_line(line))
        write_line(out, line);
    fputs("return { ", out);
    for (const char *line = file->data; *line; line = next_line(line))
        write_exported_name(out, line);
    fputs("};\n},\n", out);
}

struct blob *page_join_scripts(struct error *error)
{
    struct text_buffer out;
    text_buffer_open(&out);
    fprintf(out.file, "%sawait start({\n", embedded_find(LOADER)->data);
    for (const struct embedded *file = embedded_files; file->name; file++)
        if (text_starts_with(file->name, "web/") && path_has_extension(file->name, ".js") &&
            strcmp(file->name, LOADER) != 0)
            write_module(out.file, file);
    fputs("});\n", out.file);
    return text_buffer_close(&out, error);
}

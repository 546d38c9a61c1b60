#include "base/memory.h"
#include "cli/commands.h"
#include "cli/flag.h"
#include "graph/catalog.h"
#include "passes/passes.h"

enum { HELP_COLUMN = 28 };

static void print_flag(FILE *to, const struct flag *flag)
{
    int width = flag->letter ? fprintf(to, "  -%c, --%s", flag->letter, flag->name)
                             : fprintf(to, "  --%s", flag->name);
    if (flag->argument)
        width += fprintf(to, " %s", flag->argument);
    if (width + 2 > HELP_COLUMN) {
        fputc('\n', to);
        width = 0;
    }
    fprintf(to, "%*s%s\n", HELP_COLUMN - width, "", flag->help);
}

static void print_names(FILE *to)
{
    char *path, name[NAME_SIZE];
    fputs("\nGallery:", to);
    for (int i = 0; (path = catalog_gallery_path(i)); i++) {
        name_from_path(name, path);
        fprintf(to, " %s", name);
        free(path);
    }
    fputs("\nBuilt-in passes:", to);
    for (int i = 0; render_filter_name(i); i++)
        fprintf(to, " %s", render_filter_name(i));
    fputc('\n', to);
}

void options_print_help(FILE *to)
{
    for (int i = 0; i < command_count; i++)
        fprintf(to, "%s farglass %s\n", i ? "  or: " : "Usage:", commands[i].usage);
    fputs("\nSee what a headless GPU computes, live in a browser, and steer it.\n\nCommands:\n",
          to);
    for (int i = 0; i < command_count; i++)
        fprintf(to, "  %-10s%s\n", commands[i].name ? commands[i].name : "(none)",
                commands[i].help);
    fputs("\nA SOURCE is a shader (.frag, .glsl, .fs), a kernel (.cu), a scene or Shadertoy\n"
          "export (.json), an image (PNG, JPEG, TIFF, PNM, PFM, .npy), a mesh (.ply), raw\n"
          "frames (a file, a FIFO or -, with --raw) or a gallery name.\n",
          to);
    print_names(to);
    for (int i = 0; i < flag_count; i++)
        if (flags[i].name)
            print_flag(to, &flags[i]);
        else
            fprintf(to, "\n%s:\n", flags[i].help);
    fputs("\nThe environment can give the global options: FARGLASS_PORT for --port, and so on.\n",
          to);
}

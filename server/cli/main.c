#include <signal.h>
#include <stdlib.h>

#include "base/bitmap.h"
#include "cli/commands.h"

static int run(struct options *options)
{
    if (options->wants_help) {
        options_print_help(stdout);
        return EXIT_SUCCESS;
    }
    if (options->wants_version) {
        puts("farglass " FARGLASS_VERSION);
        return EXIT_SUCCESS;
    }
    log_configure(options->log_level, options->logs_json);
    if (options->max_pixels)
        shape_limit_pixels(options->max_pixels);
    signal(SIGPIPE, SIG_IGN); /* the write fails instead, and says so */
    signal(SIGXFSZ, SIG_IGN); /* likewise, past ulimit -f */
    return options->command->run(options);
}

int main(int count, char **arguments)
{
    struct options options;
    struct error error;
    int status;
    if (options_parse(&options, count, arguments, &error)) {
        status = run(&options);
    } else {
        status = command_status(&error);
        log_error("%s%s", error.message, status == EXIT_USAGE ? "; see farglass --help" : "");
    }
    options_release(&options);
    return status;
}

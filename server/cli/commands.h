/* What the program can be asked to do. Each command logs its own failures, and returns the exit
 * status. */
#pragma once

#include "cli/options.h"

typedef int command_runner(struct options *options);

struct command {
    const char *name; /* NULL for the default */
    const char *usage, *help;
    command_runner *run;
    int min_operands, max_operands;
    bool is_remote; /* it controls a server, so its operands are no sources */
};

extern const struct command commands[];
extern const int command_count;

/* The command of that name, or else the default. */
const struct command *command_find(const char *name);

command_runner command_serve, command_render, command_check, command_doctor, command_get,
    command_set, command_snapshot, command_remove;

/* The status for a failure: EXIT_USAGE if the command line is at fault. */
int command_status(const struct error *error);

/* Logs the failure too. */
int command_fail(const struct error *error);

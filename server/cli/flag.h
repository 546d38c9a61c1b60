/* One table describes every option, for the parser, the environment and --help. */
#pragma once

#include "cli/options.h"

enum flag_scope {
    FLAG_GLOBAL, /* also read from FARGLASS_NAME */
    FLAG_SOURCE, /* belongs to the source before it */
    FLAG_RENDER, /* an error with any other command */
    FLAG_ACTION,
};

struct flag;

/* Stores `text`, which is NULL for a switch. An error says what was expected. */
typedef bool flag_reader(const struct flag *flag, const char *text, struct options *options,
                         struct error *error);

struct flag {
    const char *name;     /* NULL makes the row a heading in the help */
    const char *argument; /* NULL for a switch. For a choice, its words in the order of its enum */
    const char *help;
    flag_reader *read;
    size_t offset; /* of its member in `struct options` */
    double min, max;
    enum flag_scope scope;
    char letter;
    bool suits_remote; /* the commands that control a server take it, and refuse all others */
};

extern const struct flag flags[];
extern const int flag_count;

/* These store into the flag's member. */
flag_reader flag_read_switch, flag_read_text, flag_read_int, flag_read_number, flag_read_bytes,
    flag_read_bit_rate, flag_read_choice, flag_read_size, flag_read_url, flag_read_server_url,
    flag_read_origins, flag_read_token, flag_read_token_file;

/* These add to the current source. */
flag_reader flag_read_pass, flag_read_assignment, flag_read_params_file, flag_read_layer,
    flag_read_raw, flag_read_raw_number, flag_read_record;

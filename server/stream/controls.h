/* All of a stream's parameters, and their values. The stream's lock guards it.
 *
 * The list has every parameter that the stream can have, so any can be set before the data comes.
 * Values are kept as they were set. Viewers are offered the parameters that suit the present data,
 * with values that are clamped to it. */
#pragma once

#include "stream/history.h"
#include "stream/layer_controls.h"
#include "stream/settings.h"

/* Who set a value, which decides how long it lasts. */
enum setter {
    SET_BY_USER,    /* for good */
    SET_BY_PROGRAM, /* until the next run */
    SETTER_COUNT,
};

/* The parameters that every stream has, in their order. */
enum own_param {
    OWN_SIZE,
    OWN_PAUSED,
    OWN_STEP,
    OWN_SPEED,
    OWN_RESTART,
    OWN_TIME,
    OWN_FRAME,
    OWN_DEPTH,
    OWN_BACK,
    OWN_STORED_STEP,
    OWN_PREVIOUS,
    OWN_NEXT,
    OWN_PIN,
    OWN_UNPIN,
    OWN_COMPARE,
    OWN_WIPE,
    OWN_POINTER,
    OWN_PRESSED,
    OWN_DRAG,
    OWN_KEYS,
    OWN_COUNT,
};

/* A view.size that lasts as long as its viewer. */
struct held_size {
    const void *viewer;
    double size[2];
};

struct control_value {
    struct value set;   /* or else the default. An event's is how many frames it is owed */
    struct value found; /* by the last frame; it stands in for the other while its `is_set` */
    struct value told;  /* to viewers */
};

struct controls {
    /* The chain's come first, then the display's, the stream's own, and a program's. */
    struct param_list params;
    struct param_list fitted; /* the chain's and the display's, as they suit the data */
    struct control_value *values;
    struct layer_controls layers;
    int first_display, first_own; /* indices */
    json_t *set_by[SETTER_COUNT]; /* by name. They outlast the list, which a reload replaces */
    uint32_t revision, taken_revision;
    uint64_t version; /* of `values[].set` as a whole, so that a frame reads them only if it must */
    uint64_t list_version; /* the one in which the list was last built */
    int frames_owed;       /* until every event has had its own */

    struct input input;
    /* What was set since the last frame. */
    bool sets_time, sets_index, has_new_range;
    struct seek seek;

    bool holds_frame;             /* history does, or has been asked to */
    int fixed_params;             /* see struct position */
    struct held_size *held_sizes; /* the newest last */
    int held_size_count;

    /* What the list is built from, beside the chain. */
    struct param_list declared; /* by a program */
    bool is_fed;                /* by a program, or by POST */
    bool has_program, has_ended;
    int fixed_width, fixed_height; /* 0 unless --size is given */
};

/* The list: controls_list.c */

void controls_init(struct controls *controls);
void controls_release(struct controls *controls);

/* Lists the parameters afresh, or changes nothing. `chain` may be NULL. If it is a new one, call
 * controls_fit() before anything else. */
bool controls_build(struct controls *controls, const struct chain *chain, struct error *error);

/* Takes the chain's and the display's parameters as they now are. Returns whether viewers must be
 * given the list again. */
bool controls_fit(struct controls *controls, const struct param *params, int count);

/* The parameter as it suits the data. It borrows its options. */
struct param controls_offer(const struct controls *controls, int index);

/* Each of the display's ranges is followed by its switch for automatic ranging. */
bool controls_is_range(const struct controls *controls, int index);

json_t *controls_describe(const struct controls *controls);

/* Updates: controls_set.c */

struct update {
    const json_t *values; /* by name */
    enum setter setter;
    const void *viewer; /* whose leaving undoes a view.size; or NULL */
    /* The list suits the data that the update is meant for, so what it lacks can be refused. */
    bool is_strict;
};

/* Applies it, all or nothing. Returns what was set, as clamped, with its side effects. */
json_t *controls_set(struct controls *controls, struct update update, struct error *error);

/* Whether controls_set() would take this value alone, whatever the data. */
bool controls_accepts(const struct controls *controls, const char *name, const json_t *value,
                      struct error *error);

/* Fails if the value that was set does not suit the present data. */
bool controls_check_effect(const struct controls *controls, const char *name, struct error *error);

/* Returns a parameter to its default. It need not be in the list. */
void controls_unset(struct controls *controls, const char *name);

/* Forgets the viewer's size. Returns whether view.size has changed. */
bool controls_release_size(struct controls *controls, const void *viewer);

/* First values: controls_assign.c */

/* Applies first values, an array of [name, value] or [name, value, file]. Strings are read as on
 * the command line. What a file has and the stream lacks is skipped, and told in `notices`. */
bool controls_assign(struct controls *controls, const json_t *assignments, json_t *notices,
                     struct error *error);

/* Values: controls.c */

/* What was set, or the default. */
const struct value *controls_own(const struct controls *controls, enum own_param param);

/* The width and height that passes see. */
const double *controls_view_size(const struct controls *controls);

/* What viewers are shown. */
struct value controls_shown(const struct controls *controls, int index);

/* The same as JSON, which a long text is only to be had as. */
json_t *controls_write(const struct controls *controls, int index);

/* Those of all that are offered, by name. */
json_t *controls_values(const struct controls *controls);

/* Those that were set and are not offered at present, such as a volume's opacity while it is drawn
 * as a surface. A saved file should have them too. */
json_t *controls_hidden_values(const struct controls *controls);

/* Those that have changed by themselves since the last call, or NULL. */
json_t *controls_take_news(struct controls *controls);

/* Notes that viewers have been told every value. */
void controls_note_told(struct controls *controls);

bool controls_is_paused(const struct controls *controls);

/* Fills `settings`, and brings its values up to date. */
void controls_read(const struct controls *controls, struct settings *settings);

/* The same for a frame, which uses up one of each event. Returns whether there were any: the frame
 * after this one will then differ from it. */
bool controls_take(struct controls *controls, struct settings *settings);

/* What a frame found for the values that are left to the server. */
struct findings {
    struct shape data;
    const struct display *display; /* NULL if it made no picture */
    struct shape picture;
};

/* Returns whether that changed what a restart should bring back. */
bool controls_follow(struct controls *controls, const struct findings *findings);

/* Stored frames and the clock: controls_history.c */

/* Adds to `values`, which is a copy of `given`, a return to the present where that is needed for
 * the update to be seen. */
void controls_add_history_effects(const struct controls *controls, json_t *given, json_t *values);

/* Notes what an update, which has been applied, asks of history and of the clock. */
void controls_note_seek(struct controls *controls, const json_t *values);

/* Whether a stored frame has been asked for since the last frame. */
bool controls_looks_back(const struct controls *controls);

/* Whether the next frame is likely to be a stored one. */
bool controls_stays_back(const struct controls *controls);

/* Returns whether that changed what a restart should bring back. */
bool controls_follow_position(struct controls *controls, const struct position *position);

/* history.back, and perhaps history.step, if they have changed since viewers were told. Or NULL. */
json_t *controls_take_position(struct controls *controls, bool tells_step);

/* For the controls' own files. */

/* Makes a found value one that outlasts a restart. Returns whether it is a new one. */
bool controls_keep_found(struct controls *controls, enum own_param param);

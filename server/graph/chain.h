/* A chain is a stream's passes, open and wired. A loader thread builds it; then it belongs to the
 * render thread, though the next load reads its constant parts. */
#pragma once

#include "graph/scene.h"
#include "graph/unit.h"

/* What a stream is made from. */
struct recipe {
    struct unit *given; /* a first pass that is open already, or NULL */
    const char *name;   /* of that pass */
    json_t *entries;    /* the other passes, as in a scene */
    int max_passes;
};

struct wire {
    int node; /* -1 for none. From the reader's own index on, it is the previous frame */
    int output;
};

struct node {
    /* Constant. */
    char name[NAME_SIZE];
    bool is_prefixed;
    struct unit *unit;
    const char *adapter; /* what the unit needed when the chain was built */
    struct shape format; /* no channels for none */
    bool takes_view_size;
    struct wire inputs[PASS_MAX_INPUTS];
    unsigned read_outputs, fed_back_outputs; /* a bit for each */
    int *param_indices;                      /* into the chain's params */

    /* What it last ran with. */
    bool is_current, has_just_run;
    struct value *values;
    uint64_t input_versions[PASS_MAX_INPUTS];
    struct shape shape;
    int view_width, view_height;
    unsigned wanted_outputs;
};

struct chain {
    struct node *nodes;
    int count;
    struct param_list params; /* under their full names */
    unsigned uses;            /* by any pass */
    json_t *defaults;         /* that its scenes give to parameters, the server's included */
    json_t *notices;
    json_t *outputs; /* the names of all that can be viewed; the last is the default */
};

/* Units of `old`, which may be NULL, are used again where nothing changed. Every file that is tried
 * is added to `stamps`, also on failure. */
struct chain *chain_open(const struct recipe *recipe, const struct chain *old,
                         const struct pass_spec *base, json_t *stamps, struct error *error);
void chain_close(struct chain *chain);

/* Finds "pass" or "pass.output". */
bool chain_find_output(const struct chain *chain, const char *name, struct wire *wire,
                       struct error *error);

struct chain_frame {
    struct gpu *gpu;
    const struct moment *moment;
    const struct value *values; /* in the order of the chain's params */
    int view_width, view_height;
    unsigned changed; /* of `enum pass_uses` */
    bool takes_news, is_offline, is_timed;
};

bool chain_has_news(const struct chain *chain);

/* Queues the passes that something has changed for. */
bool chain_run(struct chain *chain, const struct chain_frame *frame, struct error *error);

/* After gpu_wait(), whether or not the run succeeded. */
void chain_finish(struct chain *chain);

/* Whether a source's data now needs another built-in after it than it has. */
bool chain_needs_adapting(const struct chain *chain);

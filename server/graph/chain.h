/* A chain is a stream's passes, open and wired. A loader thread builds it; then it belongs to the
 * render thread, though loaders go on reading its constant parts.
 *
 * After each source come the adapters for all that it may bring. Each frame switches on those that
 * suit it, so the chain stays the same whatever data comes:
 *
 *                ┌─ array ────► slicer ──► (debayer) ─┐
 *     source ────┼─ 1-D array ► curve ────────────────┼──► the scene's next pass
 *                └─ layers ───► world ────────────────┘ */
#pragma once

#include "graph/catalog.h"
#include "graph/instance.h"
#include "graph/scene.h"

/* What a stream is made from. */
struct recipe {
    struct instance *given; /* a first pass that is open already, or NULL */
    const char *name;       /* of that pass */
    json_t *entries;        /* the other passes, as in a scene */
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
    char prefix[NAME_SIZE + 1]; /* its name and a dot if so, and otherwise empty */
    struct instance *instance;
    const struct adapter *adapter; /* NULL for a step of the scene */
    int first, last;               /* the nodes of its step: the pass itself, then its adapters */
    int frame_from;                /* the node whose frames it works on, or -1 */
    struct shape format;           /* no channels for none */
    bool takes_view_size;
    struct wire inputs[PASS_MAX_INPUTS];
    unsigned read_outputs, fed_back_outputs; /* a bit for each */
    int *param_indices;                      /* into the chain's params */

    /* What chain_prepare() found. */
    bool is_active;
    struct param_list fitted; /* empty until the pass has fitted its params to some data */
    struct value *values;
    bool has_new_values;                  /* since it last read a frame */
    uint64_t fitted_values, fitted_frame; /* the versions that all this was found for; or 0 */
    int64_t stored_index;                 /* that it last read a frame with */
    bool is_prepared;                     /* for the frame in the making */

    /* What it last ran with. */
    bool is_current, has_just_run;
    json_t *named;
    uint64_t input_versions[PASS_MAX_INPUTS], frame_version;
    struct shape shape;
    int view_width, view_height;
    unsigned wanted_outputs;
};

struct chain {
    /* Constant. */
    struct node *nodes;
    int count;
    struct param_list params; /* all that it can have, under their full names; view.pass is last */
    unsigned uses;            /* by any pass */
    bool is_live;             /* as any pass is */
    bool depends_on_data;     /* which params it offers does */
    json_t *defaults;         /* that its scenes give to parameters, the server's included */
    json_t *scene_notices;
    bool (*find_layer_param)(const char *name, struct param *param); /* NULL if it has no layers */

    bool has_new_fit; /* chain_fit_params() would give something else than last time */
    bool took_news;   /* in this frame */
};

/* Building: chain_open.c */

/* Instances of `old`, which may be NULL, are used again where nothing changed. Every file that is
 * tried is added to `stamps`, also on failure. */
struct chain *chain_open(const struct recipe *recipe, const struct chain *old,
                         const struct pass_spec *base, json_t *stamps, struct error *error);
void chain_close(struct chain *chain);

/* Asking: chain_query.c */

/* Finds "pass" or "pass.output". */
bool chain_find_output(const struct chain *chain, const char *name, struct wire *wire,
                       struct error *error);

/* Where the image really comes from, given which adapters are active. The node is -1 if that step
 * makes no such image of this frame's data. */
struct wire chain_route(const struct chain *chain, struct wire wire);

/* The frame that `node` was made from, or else the first source's. It may be NULL. */
struct frame *chain_source_frame(const struct chain *chain, int node);

/* The first active slicer, or NULL. */
const struct node *chain_slicer(const struct chain *chain);

bool chain_has_news(const struct chain *chain);
bool chain_has_draft(const struct chain *chain);

/* Whether its first source brings the frames of a run: a pipe's, or a recording's. */
bool chain_is_run(const struct chain *chain);

/* Whether any pass reads what it made in the frame before. */
bool chain_has_feedback(const struct chain *chain);

/* Of its scenes and its active passes. The caller owns the array. */
json_t *chain_notices(const struct chain *chain);

/* On a loader: whether any pass follows files by itself, and whether one must be opened anew. */
bool chain_polls(const struct chain *chain);
bool chain_poll(const struct chain *chain);

/* Parameters: chain_params.c */

/* The output that view.pass chooses, or else the last. */
struct wire chain_viewed(const struct chain *chain, const struct value *values);

/* Sets `params`, which are as many as the chain's, to what suits the present data. Returns the
 * options of view.pass, which the caller frees once it has copied them. */
const char **chain_fit_params(struct chain *chain, struct param *params);

/* Appends those of its active passes' layers. */
void chain_list_layer_params(const struct chain *chain, struct param_list *params);

/* Running: chain_prepare.c and chain_run.c */

struct chain_job {
    struct gpu *gpu;
    const struct moment *moment;
    /* A drag that was loaded and not made: its start and end, as shares of a picture. Or NULL. */
    const double *drag;
    const struct value *values; /* as they were set, in the order of the chain's params */
    json_t *named;              /* those of layers: the same object until one changes */
    const uint64_t *changed_in; /* the version in which each of `values` last changed */
    uint64_t common_version; /* the same for all else that can be set and that any pass may use */
    int view_width, view_height;
    unsigned changed;     /* of `enum pass_uses` */
    int64_t stored_index; /* see struct pass_run */
    bool takes_news, is_offline, is_timed, may_draft;
};

enum readiness { CHAIN_READY, CHAIN_WAITING, CHAIN_FAILED };

/* Reads the sources, switches the adapters, and gives each pass its values. It queues no work.
 * After CHAIN_WAITING, call it again with the same job once a pass has used its waker. */
enum readiness chain_prepare(struct chain *chain, const struct chain_job *job, struct error *error);

/* The same for the first pass alone, so that history can have its frame before the others do. */
enum readiness chain_read_source(struct chain *chain, const struct chain_job *job,
                                 struct error *error);

/* As much of that as takes no news and waits for nothing, to learn the parameters of a new chain.
 */
void chain_survey(struct chain *chain, const struct chain_job *job);

/* Queues the passes that something has changed for. */
bool chain_run(struct chain *chain, const struct chain_job *job, struct error *error);

/* After gpu_wait(), whether or not the chain was ready, and the run succeeded. */
void chain_finish(struct chain *chain);

/* Moves its images off the GPU. See image_park(). */
bool chain_park(struct chain *chain, struct error *error);

/* Frees the images that the next run can make again. */
void chain_drop_images(struct chain *chain);

/* For the chain's own files. */

bool chain_gather_params(struct chain *chain, struct error *error);

bool node_makes_images(const struct node *node);

/* Its source's frame, or what an adapter before it has derived from that. It may be NULL. */
struct frame *node_frame(const struct chain *chain, const struct node *node);

/* Fits its parameters to its frame, and gives it their values. */
void node_fit_params(struct chain *chain, struct node *node, const struct chain_job *job);

/* What any of the node's functions is called with, but for its images. */
struct pass_run node_arguments(const struct chain *chain, const struct node *node,
                               const struct chain_job *job);

/* Whether the clock, a viewer's input or news gives the node something to do. */
bool node_is_stirred(const struct node *node, const struct chain_job *job);

/* Says which pass failed, where there is more than one. Returns false. */
bool node_blame(const struct chain *chain, const struct node *node, struct error *error);

/* What outlasts a crash: each stream's state, the last frames that nobody would send again, and
 * which of the user's passes were at work. It lies in memory that the supervisor shares with its
 * children, so a note costs no system call.
 *
 * A pass is known by a key, which changes with its files. In a process with no journal, the child's
 * functions do nothing. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "base/blob.h"

enum { JOURNAL_KEY_SIZE = 320, JOURNAL_TEXT_SIZE = 512, JOURNAL_MAX_LOADERS = 4 };

/* For the supervisor. */

bool journal_open(int max_streams, struct error *error);

/* When the turn that is in progress began, or 0. */
int64_t journal_turn_start(void);

/* Whether the child has called journal_note_saving(). */
bool journal_is_saving(void);

/* What journal_abandon() was told, or NULL. */
const char *journal_fault(void);

/* Once a child is dead. A lone suspect is switched off, and its file's name returned. Several are
 * put on probation, to be told apart the next time. `cause` follows the name: "crashed". */
const char *journal_blame(const char *cause);

/* For the child. */

/* One stream's state. Only one thread at a time may use a page, and all accept NULL. */
struct journal_page;

/* The page that an earlier child used under `key`, or else a blank one. NULL if there is no room.
 * Only one thread at a time may call this or journal_list_unclaimed(). */
struct journal_page *journal_claim(const char *key);

/* The states on the pages of earlier children that this one has not claimed, as an array. */
json_t *journal_list_unclaimed(void);

void journal_remember(struct journal_page *page, const json_t *state);

/* What was last remembered, or NULL. The caller owns it. */
json_t *journal_recall(const struct journal_page *page);

/* Frees the page for another stream. */
void journal_forget(struct journal_page *page);

/* Bytes that a later child can get back by their offset and size, until the blob is released. */
struct kept {
    struct blob *bytes; /* read-only; NULL for none */
    int64_t offset;
};

/* Copies `head` and then `body`. With no journal it succeeds, and keeps nothing. */
bool journal_keep(const struct blob *head, const struct blob *body, struct kept *kept,
                  struct error *error);
bool journal_fetch(int64_t offset, size_t size, struct kept *kept, struct error *error);

/* Room for the name of the stream that has the folder of --record. It starts empty. */
char *journal_recorded_name(void);

void journal_note_turn(int64_t start);

/* The child has stopped, but for writing recordings. It will give up by itself if that stalls. */
void journal_note_saving(void);

/* Each loader has its own suspects. All other threads work for the render thread, and share its. */
void journal_enrol_loader(int index);

/* Adds the pass to this thread's suspects, or fails with the reason why it is switched off. */
bool journal_suspect(uint32_t key, const char *path, struct error *error);
void journal_acquit(void);

/* Such a pass must run with no other in flight. */
bool journal_is_on_probation(uint32_t key);

/* Says whose suspects count: this thread's, or nobody's. Both are safe in a signal handler. */
void journal_note_crash(void);
void journal_note_kill(void);

/* Ends the process after a GPU fault, which nothing in it can mend. */
void journal_abandon(const struct error *fault);

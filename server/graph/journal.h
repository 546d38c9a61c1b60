/* What outlasts a crash: each stream's chosen values, and which of the user's passes were at work.
 * It lies in memory that the supervisor shares with its children, so a note costs no system call.
 *
 * A pass is known by a key, which changes with its files. In a process with no journal, the child's
 * functions do nothing. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "base/error.h"

enum { JOURNAL_TEXT_SIZE = 512, JOURNAL_MAX_LOADERS = 4 };

/* For the supervisor. */

bool journal_open(int max_streams, struct error *error);

/* When the turn that is in progress began, or 0. */
int64_t journal_turn_start(void);

/* What journal_abandon() was told, or NULL. */
const char *journal_fault(void);

/* Once a child is dead. A lone suspect is switched off, and its file's name returned. Several are
 * put on probation, to be told apart the next time. `cause` follows the name: "crashed". */
const char *journal_blame(const char *cause);

/* For the child. */

/* Only one thread at a time may write about one stream. */
void journal_remember(const char *stream, const json_t *state);

/* What was last remembered, or NULL. The caller owns it. */
json_t *journal_recall(const char *stream);

void journal_note_turn(int64_t start);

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

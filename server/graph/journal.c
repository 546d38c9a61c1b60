#include "graph/journal.h"

#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/stream_name.h"
#include "base/text.h"
#include "graph/journal_pages.h"

enum { MAX_SUSPECTS = 1024, MAX_BANS = 256 };
enum { RENDERER, FIRST_LOADER, NOBODY = FIRST_LOADER + JOURNAL_MAX_LOADERS };

struct suspects {
    uint32_t keys[MAX_SUSPECTS];
    atomic_int count;
    char last_path[JOURNAL_TEXT_SIZE];
};

struct ban {
    uint32_t key;
    char reason[2 * JOURNAL_TEXT_SIZE];
};

static struct journal {
    _Atomic int64_t turn_start;
    atomic_bool is_saving;
    char fault[JOURNAL_TEXT_SIZE];
    char recorded_name[STREAM_NAME_SIZE];
    struct suspects threads[NOBODY + 1];
    atomic_int guilty_thread;
    /* These change only between children. Past MAX_BANS, the oldest pass gets another try. */
    struct suspects on_probation;
    struct ban bans[MAX_BANS];
    int ban_count;
} * journal;

static _Thread_local int this_thread = RENDERER;

bool journal_open(int max_streams, struct error *error)
{
    journal = journal_share(sizeof *journal, error);
    return journal && journal_open_pages(max_streams, error);
}

char *journal_recorded_name(void)
{
    static char without_journal[STREAM_NAME_SIZE];
    return journal ? journal->recorded_name : without_journal;
}

void journal_note_turn(int64_t start)
{
    if (journal)
        journal->turn_start = start;
}

int64_t journal_turn_start(void)
{
    return journal->turn_start;
}

void journal_note_saving(void)
{
    if (journal)
        journal->is_saving = true;
}

bool journal_is_saving(void)
{
    return journal->is_saving;
}

void journal_enrol_loader(int index)
{
    this_thread = FIRST_LOADER + index;
}

static bool is_among(const struct suspects *suspects, uint32_t key)
{
    for (int i = 0; i < suspects->count; i++)
        if (suspects->keys[i] == key)
            return true;
    return false;
}

static void add_suspect(struct suspects *suspects, uint32_t key)
{
    if (suspects->count < MAX_SUSPECTS && !is_among(suspects, key)) {
        suspects->keys[suspects->count] = key;
        suspects->count++;
    }
}

bool journal_suspect(uint32_t key, const char *path, struct error *error)
{
    if (!journal)
        return true;
    for (int i = 0; i < MIN(journal->ban_count, MAX_BANS); i++)
        if (journal->bans[i].key == key)
            return FAIL(error, ERROR_GPU, "%s", journal->bans[i].reason);
    struct suspects *suspects = &journal->threads[this_thread];
    snprintf(suspects->last_path, sizeof suspects->last_path, "%s", path);
    add_suspect(suspects, key);
    return true;
}

void journal_acquit(void)
{
    if (journal)
        journal->threads[this_thread].count = 0;
}

bool journal_is_on_probation(uint32_t key)
{
    return journal && is_among(&journal->on_probation, key);
}

void journal_note_crash(void)
{
    journal->guilty_thread = this_thread;
}

void journal_note_kill(void)
{
    journal->guilty_thread = NOBODY;
}

void journal_abandon(const struct error *fault)
{
    if (!journal)
        return;
    text_print(journal->fault, sizeof journal->fault, "%s", fault->message);
    _exit(EXIT_FAILURE);
}

const char *journal_fault(void)
{
    return journal->fault[0] ? journal->fault : NULL;
}

static void switch_off(const struct suspects *lone, const char *cause)
{
    struct ban *ban = &journal->bans[journal->ban_count++ % MAX_BANS];
    ban->key = lone->keys[0];
    text_print(ban->reason, sizeof ban->reason, "%s %s, and is switched off until its file changes",
               lone->last_path, cause);
    journal->on_probation.count = 0;
}

const char *journal_blame(const char *cause)
{
    const struct suspects *suspects = &journal->threads[journal->guilty_thread];
    bool is_lone = suspects->count == 1;
    if (is_lone)
        switch_off(suspects, cause);
    for (int i = 0; !is_lone && i < suspects->count; i++)
        add_suspect(&journal->on_probation, suspects->keys[i]);

    for (int i = 0; i < NOBODY; i++)
        journal->threads[i].count = 0;
    journal->guilty_thread = RENDERER;
    journal->fault[0] = '\0';
    journal->turn_start = 0;
    journal->is_saving = false;
    return is_lone ? suspects->last_path : NULL;
}

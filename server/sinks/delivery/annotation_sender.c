#include "sinks/delivery/annotation_sender.h"

#include <string.h>

#include "base/clock.h"
#include "base/memory.h"

enum {
    SMALL_BYTES = 4 << 10,          /* this much goes with its picture on any link */
    WHOLE_TIME = 100 * MILLISECOND, /* and so does what the link carries in this time */
    PIECE_TIME = 25 * MILLISECOND,
};

/* Or -1. */
static int find_same(const struct annotations *values, const struct annotation *wanted)
{
    for (int i = 0; i < values->count; i++)
        if (values->items[i].json == wanted->json && !strcmp(values->items[i].name, wanted->name))
            return i;
    return -1;
}

void annotation_sender_offer(struct annotation_sender *sender, const struct annotations *values)
{
    struct annotation_sender next = {.has_news = sender->has_news};
    for (int i = 0; i < values->count; i++) {
        int old = find_same(&sender->values, &values->items[i]);
        if (old >= 0)
            next.progress[i] = sender->progress[old];
        next.has_news |= old < 0;
        annotations_add_text(&next.values, values->items[i].name, values->items[i].json);
    }
    next.has_news |= values->count != sender->values.count;
    annotations_clear(&sender->values);
    *sender = next;
}

bool annotation_sender_lacks(const struct annotation_sender *sender,
                             const struct annotations *values)
{
    for (int i = 0; i < values->count; i++) {
        int own = find_same(&sender->values, &values->items[i]);
        if (own < 0 || sender->progress[own].sent < values->items[i].json->size)
            return true;
    }
    return sender->has_news || values->count != sender->values.count;
}

int annotation_sender_take(struct annotation_sender *sender, double rate,
                           struct annotation_piece pieces[MAX_ANNOTATIONS])
{
    double whole_budget = rate * WHOLE_TIME, piece_budget = MAX(rate * PIECE_TIME, SMALL_BYTES);
    for (int i = 0; i < sender->values.count; i++) {
        const struct annotation *value = &sender->values.items[i];
        size_t sent = sender->progress[i].sent, length = value->json->size - sent;
        if (sender->progress[i].is_listed) {
            length = (size_t)MIN((double)length, piece_budget);
            piece_budget -= (double)length;
        } else if (length > SMALL_BYTES) {
            length = (double)length <= whole_budget ? length : 0;
            whole_budget -= (double)length;
        }
        pieces[i] = (struct annotation_piece){value->name, blob_ref(value->json), sent, length};
        sender->progress[i].sent += length;
        sender->progress[i].is_listed = true;
    }
    sender->has_news = false;
    return sender->values.count;
}

void annotation_sender_reset(struct annotation_sender *sender)
{
    annotations_clear(&sender->values);
    *sender = (struct annotation_sender){0};
}

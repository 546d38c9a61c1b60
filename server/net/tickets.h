/* A ticket stands in for a token where that would be saved, as in a notebook's output or a proxy's
 * access log. It works once, and only soon after it was issued. */
#pragma once

#include <stdint.h>

#include "base/secret.h"

enum { TICKET_SECONDS = 60, MAX_TICKETS = 256 };

/* All zeros holds none. When it is full, a new ticket replaces the oldest. */
struct tickets {
    struct ticket {
        char secret[SECRET_LENGTH + 1];
        int64_t expires_at;
    } items[MAX_TICKETS];
    int next;
};

/* The text is good until MAX_TICKETS more have been issued. */
const char *tickets_issue(struct tickets *tickets, int64_t now, struct error *error);

/* NULL unless `offered`, which may be NULL, is a ticket that still works. */
struct ticket *tickets_find(struct tickets *tickets, const char *offered, int64_t now);

/* Accepts NULL. */
void ticket_spend(struct ticket *ticket);

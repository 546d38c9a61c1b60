#include "net/tickets.h"

#include "base/clock.h"
#include "net/access.h"

const char *tickets_issue(struct tickets *tickets, int64_t now, struct error *error)
{
    struct ticket *ticket = &tickets->items[tickets->next];
    if (!secret_make(ticket->secret, error))
        return NULL;
    ticket->expires_at = now + TICKET_SECONDS * SECOND;
    tickets->next = (tickets->next + 1) % MAX_TICKETS;
    return ticket->secret;
}

struct ticket *tickets_find(struct tickets *tickets, const char *offered, int64_t now)
{
    for (struct ticket *ticket = tickets->items; ticket < tickets->items + MAX_TICKETS; ticket++)
        if (now < ticket->expires_at && access_is_secret(offered, ticket->secret))
            return ticket;
    return NULL;
}

void ticket_spend(struct ticket *ticket)
{
    if (ticket)
        ticket->expires_at = 0;
}

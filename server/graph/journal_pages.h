/* The part of the journal that holds the streams. For journal.c. */
#pragma once

#include "graph/journal.h"

/* Zeroed memory that children share. What is never touched takes none. */
void *journal_share(size_t size, struct error *error);

bool journal_open_pages(int count, struct error *error);

/* The page has over a hundred files, and a browser fetches only six at a time. These join them, so
 * that it opens in a few round trips. */
#pragma once

#include "base/blob.h"

/* web/page.css, with each sheet that it imports in the place of that line. */
struct blob *page_join_styles(struct error *error);

/* One module, in which each of the page's is a function that web/loader.js calls. This works line
 * by line, so the modules keep to these forms, at the start of a line, and import in no cycle:
 *
 *     import { a, b } from "./path.js";          perhaps over several lines
 *     export [async] function|const|class NAME
 *
 * tests/browser/units.test.js holds them to that. */
struct blob *page_join_scripts(struct error *error);

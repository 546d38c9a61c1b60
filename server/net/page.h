/* The page's files, which anyone may fetch. index.html names the others in a folder whose name has
 * a checksum of them all. They can never change there, so a browser keeps them. Besides the files
 * of web/ there are joined/page.js and joined/page.css: see page_join.h. Network thread only. */
#pragma once

#include "net/exchange.h"

/* False if the page has no such file. */
bool page_serve(struct exchange *exchange, const char *path);

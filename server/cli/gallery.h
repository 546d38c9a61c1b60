#pragma once

#include "cli/options.h"

/* Makes the gallery's entries the sources, where none was named. The page saves parameters as
 * NAME.params.json, so a file that is given to --params goes to the entry that it is named after,
 * and that entry comes first. */
void gallery_add_sources(struct options *options);

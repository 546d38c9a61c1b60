/* A source whose frames also hold other files, as layers: `--with`, or "with" in a scene. */
#pragma once

#include "data/pass.h"

/* Opens the source at spec->path, and reads the files that its entry names, all through `open`.
 * Each becomes a layer under the file's name. One that changes has the whole source opened anew. */
struct pass *combined_source_open(const struct pass_spec *spec, pass_opener *open,
                                  struct error *error);

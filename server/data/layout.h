#pragma once

#include "base/param.h"

/* data.layout, hidden. The slicer shares it with the sources that may show a table as points. */
extern const struct param layout_param;

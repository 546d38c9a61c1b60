/* Until its users have moved. */
#include "snapshots/options.h"

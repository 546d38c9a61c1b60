/* Until its users have moved. */
#include "snapshots/snapshot.h"

/* The old names, until mjpeg.c has moved to the new. */
#pragma once

#include "net/socket_group.h"

#define room_recount socket_group_recount
#define spool send_queue
#define spool_add send_queue_add
#define spool_print send_queue_print

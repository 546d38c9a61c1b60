/* Tokens and tickets. */
#pragma once

#include "base/error.h"

enum { SECRET_LENGTH = 32 };

/* 128 bits from the system's random source, in hexadecimal. */
bool secret_make(char secret[SECRET_LENGTH + 1], struct error *error);

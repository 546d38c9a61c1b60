#include "base/secret.h"

#include <stdint.h>
#include <stdio.h>
#include <sys/random.h>

bool secret_make(char secret[SECRET_LENGTH + 1], struct error *error)
{
    uint8_t bytes[SECRET_LENGTH / 2];
    if (getentropy(bytes, sizeof bytes) != 0)
        return FAIL(error, ERROR_SYSTEM, "the system gives no random bytes for a secret: %m");
    for (size_t i = 0; i < sizeof bytes; i++)
        sprintf(secret + 2 * i, "%02x", bytes[i]);
    return true;
}

/* On Shadertoy the author binds the keyboard to a channel, and code that is copied from there does
 * not say so. But the keyboard is read in a way that no picture is. */
#pragma once

#include "passes/shader/tokens.h"

/* Whether the channel is read, and only ever at the column of a key and a fixed row.
 * `mentions_keys` is whether a name in the code has "key" in it; macros count. */
bool keyboard_is_channel(const struct tokens *tokens, const char *channel, bool mentions_keys);

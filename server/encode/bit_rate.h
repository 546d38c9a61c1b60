/* Shares out a recording's bit rate among its pictures. This reads no clock. */
#pragma once

#include "encode/video.h"

#define LEAST_BIT_RATE 1e4
#define MOST_BIT_RATE 1e9

/* Reads bits per second, such as "8M", "2.5M", "500k" or "64000". The suffixes are decimal. */
bool video_parse_bit_rate(const char *text, double *bit_rate, struct error *error);

struct bit_budget {
    double bit_rate;
    double overspent; /* bits, which later pictures make up for; negative if some were left */
};

/* A job with the bits for a picture that covers `interval` microseconds, and nothing else. */
struct video_job bit_budget_plan(const struct bit_budget *budget, int64_t interval);

void bit_budget_spend(struct bit_budget *budget, double bits, int64_t interval);

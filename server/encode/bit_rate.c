#include "encode/bit_rate.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"

enum { REPAYMENT_TIME = SECOND / 2, KEY_FRAME_FACTOR = 6 };

bool video_parse_bit_rate(const char *text, double *bit_rate, struct error *error)
{
    char *suffix;
    double number = strtod(text, &suffix);
    double unit = !suffix[0]                ? 1
                  : suffix[1]               ? 0
                  : strchr("kK", suffix[0]) ? 1e3
                  : strchr("mM", suffix[0]) ? 1e6
                  : strchr("gG", suffix[0]) ? 1e9
                                            : 0;
    *bit_rate = number * unit;
    return (*bit_rate >= LEAST_BIT_RATE && *bit_rate <= MOST_BIT_RATE) ||
           FAIL(error, ERROR_BAD_REQUEST,
                "expected bits per second from 10k to 1G, such as 8M, not \"%s\"", text);
}

static double share_of(const struct bit_budget *budget, int64_t interval)
{
    return budget->bit_rate * (double)interval / SECOND;
}

struct video_job bit_budget_plan(const struct bit_budget *budget, int64_t interval)
{
    double share = share_of(budget, interval);
    double repaid = budget->overspent * fmin((double)interval / REPAYMENT_TIME, 1);
    double bits = fmin(fmax(share - repaid, share / 4), MOST_BIT_RATE);
    int key_frame_bits = (int)fmin(KEY_FRAME_FACTOR * bits, MOST_BIT_RATE);
    bool is_in_debt = repaid > share / 4; /* so that one cut after another keeps to the rate */
    return (struct video_job){.bits = (int)bits,
                              .key_frame_bits = key_frame_bits,
                              .cut_bits = is_in_debt ? 0 : key_frame_bits};
}

void bit_budget_spend(struct bit_budget *budget, double bits, int64_t interval)
{
    /* What a still scene leaves over may not all go into one burst later. */
    double least = -share_of(budget, REPAYMENT_TIME);
    budget->overspent = fmax(budget->overspent + bits - share_of(budget, interval), least);
}

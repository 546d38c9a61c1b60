#include "view/volume/transfer.h"

#include <stdio.h>

/* A point takes at least four characters. */
enum { MOST_POINTS = PARAM_TEXT_SIZE / 4 };

struct curve {
    double x[MOST_POINTS], y[MOST_POINTS];
    int count;
};

static bool is_share(double number)
{
    return number >= 0 && number <= 1;
}

static bool curve_parse(struct curve *curve, const char *text)
{
    int n = 0, length;
    // NOLINTNEXTLINE(cert-err34-c): the range is checked
    while (n < MOST_POINTS &&
           sscanf(text, "%lf ,%lf %n", &curve->x[n], &curve->y[n], &length) == 2) {
        if (!is_share(curve->x[n]) || !is_share(curve->y[n]) ||
            (n > 0 && curve->x[n] < curve->x[n - 1]))
            break;
        text += length;
        n++;
    }
    curve->count = n;
    return n > 0 && !*text;
}

/* Straight between the points, and flat outside them. */
static double curve_at(const struct curve *curve, double x)
{
    int after = 0;
    while (after < curve->count && curve->x[after] <= x)
        after++;
    if (after == 0 || after == curve->count)
        return curve->y[after ? after - 1 : 0];
    double share = (x - curve->x[after - 1]) / (curve->x[after] - curve->x[after - 1]);
    return curve->y[after - 1] + share * (curve->y[after] - curve->y[after - 1]);
}

bool opacity_curve_check(const struct param *param, struct value *value, struct error *error)
{
    struct curve curve;
    return curve_parse(&curve, value->text) ||
           FAIL(error, ERROR_BAD_PARAM,
                "%s takes points such as \"0.1,0 0.5,0.2 1,1\": a share of the range and an "
                "opacity, both from 0 to 1, with the shares in rising order",
                param->name);
}

void transfer_fill(vec4 sums[TRANSFER_SIZE + 1], const char *curve, double density,
                   const unsigned palette[TRANSFER_SIZE])
{
    struct curve points = {0};
    curve_parse(&points, curve);
    double sum[4] = {0};
    sums[0] = vec4_of(0, 0, 0, 0);
    for (int i = 0; i < TRANSFER_SIZE; i++) {
        double extinction = density * curve_at(&points, i / (TRANSFER_SIZE - 1.0));
        for (int c = 0; c < 4; c++) {
            sum[c] += extinction * (c < 3 ? (palette[i] >> 8 * c & 255) / 255.0 : 1);
            sums[i + 1][c] = (float)sum[c];
        }
    }
}

#include "bench.h"

#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/memory.h"

enum { LEAST_RUNS = 5, MOST_RUNS = 4001 };

static bool wants_json;
static json_t *rows;

struct gpu *bench_start(int *argc, char **argv)
{
    int kept = 0;
    for (int i = 0; i < *argc; i++)
        if (strcmp(argv[i], "--json") == 0)
            wants_json = true;
        else
            argv[kept++] = argv[i];
    *argc = kept;
    argv[kept] = NULL;
    rows = json_array();

    struct gpu_options options = {0};
    const char *name = getenv("FARGLASS_BACKEND");
    if (name && strcmp(name, "auto") != 0)
        options.backend = strcmp(name, "cuda") == 0 ? BACKEND_CUDA : BACKEND_CPU;
    struct error error;
    struct gpu *gpu = gpu_open(&options, &error);
    bench_check(gpu, &error);
    if (!wants_json)
        printf("%s", gpu_info(gpu)->name);
    return gpu;
}

int bench_finish(struct gpu *gpu)
{
    json_t *report = json_pack("{ssso}", "device", gpu_info(gpu)->name, "rows", rows);
    if (wants_json)
        json_dumpf(report, stdout, JSON_REAL_PRECISION(9));
    json_decref(report);
    gpu_close(gpu);
    return puts("") >= 0 && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

void bench_fail(const struct error *error)
{
    fprintf(stderr, "%s\n", error->message);
    exit(EXIT_FAILURE);
}

/* Finer than clock_now(): some stages take a few microseconds. */
static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static int compare_times(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

double bench_median(void (*run)(void *context), void *context, double seconds)
{
    run(context);
    for (double end = seconds_now() + seconds / 10; seconds_now() < end;)
        run(context);
    double times[MOST_RUNS], end = seconds_now() + seconds;
    int count = 0;
    while (count < LEAST_RUNS || (count < MOST_RUNS && seconds_now() < end)) {
        double start = seconds_now();
        run(context);
        times[count++] = seconds_now() - start;
    }
    qsort(times, count, sizeof *times, compare_times);
    return times[count / 2] * 1e6;
}

void bench_row(const char *name_format, ...)
{
    va_list arguments;
    va_start(arguments, name_format);
    json_t *name = json_vsprintf(name_format, arguments);
    va_end(arguments);
    if (!wants_json)
        printf("\n%-48s", json_string_value(name));
    json_array_append_new(rows, json_pack("{so}", "name", name));
}

void bench_value(const char *key, double value)
{
    json_object_set_new(json_array_get(rows, json_array_size(rows) - 1), key, json_real(value));
    if (!wants_json)
        printf(" %10.*f %s", value < 1000 ? 2 : 0, value, key);
}

#include "sinks/delivery/sheet.h"

#include <string.h>

#include "base/memory.h"
#include "base/workers.h"
#include "encode/png.h"

enum { PIECES_PER_JOB = 8 };

struct grid sheet_grid(int width, int height)
{
    return (struct grid){width, height, PIECE_WIDTH, PIECE_HEIGHT};
}

/* False when there is no more to do. */
static bool encode_next_piece(struct sheet *sheet)
{
    int index = atomic_fetch_add(&sheet->next, 1);
    if (index >= grid_count(sheet->grid) || sheet->is_abandoned)
        return false;
    struct error error;
    if (!sheet->files[index])
        sheet->files[index] = encode_png(&sheet->picture, grid_region(sheet->grid, index), &error);
    if (!sheet->files[index] && !atomic_exchange(&sheet->is_abandoned, true))
        sheet->error = error;
    return true;
}

static void run_job(void *context)
{
    struct sheet *sheet = context;
    int count = 0;
    while (count < PIECES_PER_JOB && encode_next_piece(sheet))
        count++;
    if (count == PIECES_PER_JOB) {
        workers_post(run_job, sheet);
    } else if (atomic_fetch_sub(&sheet->working, 1) == 1) {
        bitmap_release(&sheet->picture);
        sheet->done(sheet->context, sheet);
    }
}

struct sheet *sheet_start(const struct edition *edition, struct bitmap *picture,
                          const struct sheet *last, sheet_callback *done, void *context)
{
    struct grid grid = sheet_grid(picture->shape.width, picture->shape.height);
    int count = grid_count(grid), jobs = MIN(workers_count(), howmany(count, PIECES_PER_JOB));
    struct sheet *sheet = NEW(struct sheet);
    *sheet = (struct sheet){.edition = *edition,
                            .grid = grid,
                            .files = memory_zeroed(count, sizeof *sheet->files),
                            .picture = *picture,
                            .working = jobs,
                            .done = done,
                            .context = context};
    *picture = (struct bitmap){0};

    if (last && memcmp(&grid, &last->grid, sizeof grid) == 0)
        for (int i = 0; i < count; i++)
            if (edition_version_of(edition, grid, i) <= last->edition.stamp.version)
                sheet->files[i] = blob_ref(last->files[i]);
    for (int i = 0; i < jobs; i++)
        workers_post(run_job, sheet);
    return sheet;
}

void sheet_free(struct sheet *sheet)
{
    if (!sheet)
        return;
    for (int i = 0; i < grid_count(sheet->grid); i++)
        blob_unref(sheet->files[i]);
    free(sheet->files);
    free(sheet);
}

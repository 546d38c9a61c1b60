#include "graph/journal_pages.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"

enum { STATE_SIZE = 128 << 10 };

/* A crash may come in the middle of a write, so the two texts are written in turn. */
struct journal_page {
    _Atomic pid_t child; /* that claimed it last; 0 if it is free */
    char key[JOURNAL_KEY_SIZE];
    atomic_int current;
    bool has_overflowed;
    char texts[2][STATE_SIZE];
};

static struct pages {
    /* Kept bytes lie in one sparse file in memory. No offset is used twice, and what is released
     * becomes a hole. */
    int file;
    _Atomic int64_t file_end;

    int capacity, used; /* those past `used` were never touched */
    struct journal_page items[];
} * pages;

void *journal_share(size_t size, struct error *error)
{
    void *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory != MAP_FAILED)
        return memory;
    error_set(error, ERROR_OUT_OF_MEMORY, "cannot map the supervisor's memory: %m");
    return NULL;
}

bool journal_open_pages(int count, struct error *error)
{
    if (!(pages = journal_share(sizeof *pages + count * sizeof *pages->items, error)))
        return false;
    pages->capacity = count;
    pages->file = memfd_create("farglass-kept-frames", MFD_CLOEXEC);
    return pages->file >= 0 || FAIL(error, ERROR_SYSTEM, "cannot make a file in memory: %m");
}

static bool is_unclaimed(const struct journal_page *page)
{
    pid_t child = page->child;
    return child != 0 && child != getpid();
}

/* The page of a stream that did not come back after a crash is the last to be used again. */
static struct journal_page *find_room(void)
{
    struct journal_page *end = pages->items + pages->used;
    for (struct journal_page *page = pages->items; page < end; page++)
        if (!page->child)
            return page;
    if (pages->used < pages->capacity)
        return &pages->items[pages->used++];
    for (struct journal_page *page = pages->items; page < end; page++)
        if (is_unclaimed(page))
            return page;
    return NULL;
}

struct journal_page *journal_claim(const char *key)
{
    if (!pages)
        return NULL;
    for (struct journal_page *page = pages->items; page < pages->items + pages->used; page++) {
        if (is_unclaimed(page) && strcmp(page->key, key) == 0) {
            page->child = getpid();
            return page;
        }
    }
    struct journal_page *page = find_room();
    if (page) {
        page->texts[page->current][0] = '\0';
        page->has_overflowed = false;
        text_print(page->key, sizeof page->key, "%s", key);
        page->child = getpid();
    }
    return page;
}

json_t *journal_list_unclaimed(void)
{
    json_t *states = json_array();
    for (int i = 0; pages && i < pages->used; i++)
        if (is_unclaimed(&pages->items[i]))
            json_array_append_new(states, journal_recall(&pages->items[i]));
    return states;
}

void journal_remember(struct journal_page *page, const json_t *state)
{
    if (!page)
        return;
    char *text = page->texts[!page->current];
    size_t length = json_dumpb(state, text, STATE_SIZE, JSON_COMPACT);
    if (length < STATE_SIZE) {
        text[length] = '\0';
        page->current = !page->current;
    } else if (!page->has_overflowed) {
        page->has_overflowed = true;
        log_warn("%s: values beyond %d KiB will not outlast a restart", page->key,
                 STATE_SIZE >> 10);
    }
}

json_t *journal_recall(const struct journal_page *page)
{
    return page ? json_loads(page->texts[page->current], 0, NULL) : NULL;
}

void journal_forget(struct journal_page *page)
{
    if (page)
        page->child = 0;
}

struct extent {
    void *data;
    int64_t offset;
    size_t size;
};

static int64_t round_to_pages(size_t size)
{
    int64_t page = sysconf(_SC_PAGESIZE);
    return ((int64_t)size + page - 1) / page * page;
}

static void punch_hole(int64_t offset, size_t size)
{
    if (fallocate(pages->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset,
                  round_to_pages(size)) != 0)
        log_warn("cannot free a kept frame: %m");
}

static void release_extent(void *owner)
{
    struct extent *extent = owner;
    if (munmap(extent->data, extent->size) != 0)
        log_warn("cannot unmap a kept frame: %m");
    punch_hole(extent->offset, extent->size);
    free(extent);
}

bool journal_fetch(int64_t offset, size_t size, struct kept *kept, struct error *error)
{
    void *data = mmap(NULL, size, PROT_READ, MAP_SHARED, pages->file, offset);
    if (data == MAP_FAILED) {
        error_set(error, ERROR_OUT_OF_MEMORY, "cannot map %zu bytes: %m", size);
        punch_hole(offset, size);
        return false;
    }
    struct extent *extent = NEW(struct extent);
    *extent = (struct extent){data, offset, size};
    *kept = (struct kept){blob_wrap(data, size, release_extent, extent), offset};
    return true;
}

static bool write_at(const struct blob *bytes, int64_t offset, struct error *error)
{
    for (size_t done = 0; done < bytes->size;) {
        ssize_t count =
            pwrite(pages->file, bytes->data + done, bytes->size - done, offset + (int64_t)done);
        if (count <= 0)
            return FAIL(error, ERROR_OUT_OF_MEMORY, "cannot copy %zu bytes: %m", bytes->size);
        done += count;
    }
    return true;
}

/* The limit holds for files in memory too, and a write past it would end the process. */
static bool check_file_limit(int64_t end, struct error *error)
{
    struct rlimit limit;
    return (getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)end <= limit.rlim_cur) ||
           FAIL(error, ERROR_LIMIT, "the size of files is limited; see ulimit -f");
}

bool journal_keep(const struct blob *head, const struct blob *body, struct kept *kept,
                  struct error *error)
{
    *kept = (struct kept){0};
    if (!pages)
        return true;
    size_t size = head->size + body->size;
    int64_t offset = atomic_fetch_add(&pages->file_end, round_to_pages(size));
    if (!check_file_limit(offset + (int64_t)size, error))
        return false;
    if (write_at(head, offset, error) && write_at(body, offset + (int64_t)head->size, error))
        return journal_fetch(offset, size, kept, error);
    punch_hole(offset, size);
    return false;
}

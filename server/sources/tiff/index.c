#include "sources/tiff/index.h"

#include <tiff.h>

#include "base/memory.h"
#include "kernels/element.h"
#include "sources/format.h"

enum {
    MOST_ENTRIES = 1024,
    USUAL_DIRECTORY_BYTES = 512, /* read at first, in the hope that one read is enough */
    EVEN_RUN = 64,               /* pages, after which the spacing is trusted */
    MOST_TAG_BYTES = 256 << 20,
};

/* A count of entries, the entries, and the offset of the next directory. An entry is a tag, a type,
 * a count, and the value or its offset. The last two, like offsets, are a word each. */
struct directory {
    uint8_t bytes[8 + 20 * MOST_ENTRIES + 8];
    const uint8_t *entries;
    size_t count;
    uint64_t next;
};

static int word_size(const struct tiff_index *index)
{
    return index->is_big ? 8 : 4;
}

static size_t entry_size(const struct tiff_index *index)
{
    return 4 + 2 * (size_t)word_size(index);
}

static uint64_t load(const struct tiff_index *index, const uint8_t *at, int size)
{
    return element_bits(at, size, index->is_swapped);
}

static bool read_directory(const struct tiff_index *index, uint64_t offset,
                           struct directory *directory, struct error *error)
{
    int count_size = index->is_big ? 8 : 2;
    int64_t got =
        input_read_some(index->input, offset, USUAL_DIRECTORY_BYTES, directory->bytes, error);
    if (got < 0 || !check_claim((double)offset + count_size, index->input->size, 1, error))
        return false;
    directory->count = load(index, directory->bytes, count_size);
    if (directory->count == 0 || directory->count > MOST_ENTRIES)
        return FAIL(error, ERROR_BAD_FILE, "a truncated or damaged TIFF: a directory has %zu tags",
                    directory->count);
    directory->entries = directory->bytes + count_size;
    size_t next_at = count_size + directory->count * entry_size(index);
    size_t size = next_at + word_size(index);
    if (size > (size_t)got && !input_read(index->input, offset, size, directory->bytes, error))
        return false;
    directory->next = load(index, directory->bytes + next_at, word_size(index));
    return true;
}

static const uint8_t *find_entry(const struct tiff_index *index, const struct directory *directory,
                                 int tag)
{
    for (size_t i = 0; i < directory->count; i++) {
        const uint8_t *entry = directory->entries + i * entry_size(index);
        if (load(index, entry, 2) == (uint64_t)tag)
            return entry;
    }
    return NULL;
}

/* Of the types that are read here. The others count as bytes. */
static int value_size(const struct tiff_index *index, const uint8_t *entry)
{
    uint64_t type = load(index, entry + 2, 2);
    return type == TIFF_SHORT ? 2 : type == TIFF_LONG ? 4 : type == TIFF_LONG8 ? 8 : 1;
}

static uint64_t find_number(const struct tiff_index *index, const struct directory *directory,
                            int tag)
{
    const uint8_t *entry = find_entry(index, directory, tag);
    int word = word_size(index);
    return entry ? load(index, entry + 4 + word, MIN(value_size(index, entry), word)) : 0;
}

static struct blob *read_values(const struct tiff_index *index, const uint8_t *entry,
                                struct error *error)
{
    int word = word_size(index);
    const uint8_t *value = entry + 4 + word;
    double size = (double)load(index, entry + 4, word) * value_size(index, entry);
    if (size <= word)
        return blob_copy(value, (size_t)size, error);
    if (size > MOST_TAG_BYTES) {
        error_set(error, ERROR_LIMIT, "tag %d is past the limit of %d bytes",
                  (int)load(index, entry, 2), MOST_TAG_BYTES);
        return NULL;
    }
    uint64_t at = load(index, value, word);
    struct blob *bytes = NULL;
    if (check_claim((double)at + size, index->input->size, 1, error) &&
        (bytes = blob_create((size_t)size, error)) &&
        input_read(index->input, at, bytes->size, bytes->data, error))
        return bytes;
    blob_unref(bytes);
    return NULL;
}

/* A list of sizes that cannot be read is reported when its page is shown. `budget` is in bytes:
 * each page has a list of its own, so together they fit in the file. */
static bool has_empty_block(const struct tiff_index *index, const struct directory *directory,
                            int64_t *budget)
{
    const uint8_t *tiles = find_entry(index, directory, TIFFTAG_TILEBYTECOUNTS);
    const uint8_t *entry = tiles ? tiles : find_entry(index, directory, TIFFTAG_STRIPBYTECOUNTS);
    struct blob *sizes =
        entry && *budget > 0 ? read_values(index, entry, &(struct error){0}) : NULL;
    if (!sizes)
        return false;
    *budget -= (int64_t)sizes->size;
    int step = value_size(index, entry);
    bool has_empty = false;
    for (size_t at = 0; at < sizes->size && !has_empty; at += step)
        has_empty = load(index, sizes->data + at, step) == 0;
    /* Some writers give a page's only strip no size, and libtiff works it out. */
    bool is_only_strip = !tiles && sizes->size == (size_t)step;
    blob_unref(sizes);
    return has_empty && !(is_only_strip && find_number(index, directory, TIFFTAG_STRIPOFFSETS));
}

static bool is_page(const struct tiff_index *index, const struct directory *directory)
{
    uint64_t type = find_number(index, directory, TIFFTAG_SUBFILETYPE);
    return !(type & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) &&
           find_number(index, directory, TIFFTAG_OSUBFILETYPE) != OFILETYPE_REDUCEDIMAGE;
}

static void append(struct tiff_index *index, uint64_t offset)
{
    if (powerof2(index->count))
        index->pages = memory_resize(index->pages, 2 * index->count, sizeof *index->pages);
    index->pages[index->count++] = offset;
}

/* The distance between the directories of the last pages and `next`, if they are evenly spaced. */
static uint64_t find_even_spacing(const struct tiff_index *index, uint64_t next)
{
    if (index->count < EVEN_RUN || next <= index->pages[index->count - 1])
        return 0;
    const uint64_t *last = &index->pages[index->count - 1];
    for (int i = 1; i < EVEN_RUN; i++)
        if (last[1 - i] - last[-i] != next - *last)
            return 0;
    return next - *last;
}

/* Uncompressed pages are evenly spaced, and visiting each would take a seek. Where they have been
 * so far, this looks ever further ahead, and takes the pages between for granted as long as it
 * finds one that carries the pattern on. Returns where the walk continues. */
static uint64_t skip_even_pages(struct tiff_index *index, uint64_t next)
{
    uint64_t spacing = find_even_spacing(index, next);
    struct directory directory;
    struct error ignored;
    for (int64_t count = 2; spacing && index->count + count < TIFF_MAX_PAGES; count *= 2) {
        uint64_t far = next + (count - 1) * spacing;
        if (!read_directory(index, far, &directory, &ignored) || directory.next != far + spacing ||
            !is_page(index, &directory))
            break;
        for (int64_t i = 0; i < count; i++, next += spacing)
            append(index, next);
    }
    return next;
}

/* Follows the chain of directories. Brent's method finds a loop: such a chain comes back to the
 * checkpoint, which is moved up at each power of two. */
static bool walk(struct tiff_index *index, uint64_t offset, struct error *error)
{
    struct directory directory;
    int64_t budget = (int64_t)index->input->size;
    for (uint64_t step = 0, checkpoint = 0; step == 0 || offset; step++) {
        if (step && offset == checkpoint)
            return FAIL(error, ERROR_BAD_FILE, "a damaged TIFF: its pages form a loop");
        if (MAX((int64_t)step, index->count) >= TIFF_MAX_PAGES)
            return FAIL(error, ERROR_LIMIT, "the TIFF has more than %d pages", TIFF_MAX_PAGES);
        checkpoint = powerof2(step) ? offset : checkpoint;
        if (!read_directory(index, offset, &directory, error))
            return index->is_cut = step > 0 && error->code == ERROR_BAD_FILE;
        if (is_page(index, &directory)) {
            append(index, offset);
            index->is_sparse = index->is_sparse || has_empty_block(index, &directory, &budget);
        }
        offset = skip_even_pages(index, directory.next);
    }
    return true;
}

bool tiff_index_open(struct tiff_index *index, struct input *input, struct error *error)
{
    *index = (struct tiff_index){.input = input_ref(input)};
    uint8_t header[16];
    if (!input_read(input, 0, sizeof header, header, error))
        return false;
    index->is_swapped = header[0] == 'M';
    index->is_big = load(index, header + 2, 2) == TIFF_VERSION_BIG;
    uint64_t first = load(index, header + word_size(index), word_size(index));
    if (!walk(index, first, error))
        return false;
    if (index->count == 0) /* an overview that was saved by itself */
        append(index, first);
    return true;
}

void tiff_index_close(struct tiff_index *index)
{
    input_unref(index->input);
    free(index->pages);
    *index = (struct tiff_index){0};
}

bool tiff_index_read_tag(const struct tiff_index *index, uint64_t offset, int tag,
                         struct blob **bytes, struct error *error)
{
    *bytes = NULL;
    struct directory directory;
    if (!read_directory(index, offset, &directory, error))
        return false;
    const uint8_t *entry = find_entry(index, &directory, tag);
    return !entry || (*bytes = read_values(index, entry, error));
}

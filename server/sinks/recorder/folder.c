#include "sinks/recorder/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/file_writer.h"
#include "base/memory.h"
#include "base/text.h"
#include "encode/npy.h"
#include "sources/recording/format.h"

#define PARTIAL ".farglass-partial"
#define LOCK_PATIENCE (200 * MILLISECOND)
#define MOST_RESERVE (UINT64_C(1) << 30)

enum { RESERVE_SHARE = 50 }; /* a fiftieth of the disk */

/* A file system with no locks, as Lustre can be, is used all the same: two jobs would then mix
 * their frames, but neither would replace a file. */
static bool lock(const struct folder *folder, const atomic_int *finishing, struct error *error)
{
    for (int64_t end = clock_now() + LOCK_PATIENCE;; usleep(10 * MILLISECOND)) {
        bool is_last_try = *finishing == 0 && clock_now() >= end;
        if (flock(folder->frames.fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            return true;
        if (is_last_try)
            break;
    }
    return FAIL(
        error, ERROR_CONFLICT,
        "another stream is recording to %s; give each stream, and each rank, its own folder",
        folder->path);
}

static bool write_header(const struct folder *folder, const char *path, struct error *error)
{
    if (folder->frames.size > 0 || folder->curves.size > 0)
        return FAIL(error, ERROR_CONFLICT,
                    "%s has a " RECORDING_FRAMES " or a " RECORDING_CURVES
                    " but is no recording; choose another folder",
                    folder->path);
    char *text =
        text_format("{\"format\": \"" RECORDING_FORMAT "\", \"version\": %d}\n", RECORDING_VERSION);
    bool ok = file_write(path, text, strlen(text), error);
    free(text);
    return ok;
}

/* A recorder that was killed may have left arrays that no line names. */
static bool find_next_number(struct folder *folder, struct error *error)
{
    DIR *listing = opendir(folder->path);
    if (!listing)
        return FAIL(error, ERROR_SYSTEM, "cannot list %s: %m", folder->path);
    for (const struct dirent *entry; (entry = readdir(listing));) {
        char *end;
        long long number = strtoll(entry->d_name, &end, 10);
        if (end > entry->d_name && *end == '.' && number < INT64_MAX / 2 &&
            path_has_extension(end, ".npy"))
            folder->next_number = MAX(folder->next_number, number + 1);
    }
    closedir(listing);
    return true;
}

bool folder_open(struct folder *folder, const char *path, const atomic_int *finishing,
                 struct error *error)
{
    *folder = (struct folder){text_format("%s", path), .fd = -1};
    if (!file_make_folder(path, error))
        return false;
    if ((folder->fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
        return FAIL(error, ERROR_SYSTEM, "cannot open %s: %m", path);
    char *header = text_format("%s/" RECORDING_HEADER, path);
    bool ok = (!file_exists(header) || recording_check_header(path, error)) &&
              line_file_open(&folder->frames, path, RECORDING_FRAMES, error) &&
              lock(folder, finishing, error) &&
              line_file_open(&folder->curves, path, RECORDING_CURVES, error) &&
              (file_exists(header) || write_header(folder, header, error)) &&
              line_file_open(&folder->skips, path, RECORDING_SKIPS, error) &&
              find_next_number(folder, error);
    free(header);
    if (ok)
        folder_remove(folder, PARTIAL);
    return ok;
}

void folder_close(struct folder *folder)
{
    line_file_close(&folder->skips);
    line_file_close(&folder->curves);
    line_file_close(&folder->frames);
    if (folder->fd >= 0)
        close(folder->fd);
    free(folder->path);
}

bool folder_check_room(const struct folder *folder, uint64_t size, struct error *error)
{
    struct statvfs disk;
    if (fstatvfs(folder->fd, &disk) != 0 || disk.f_blocks == 0)
        return true; /* it does not say, so the write will */
    uint64_t free_bytes = (uint64_t)disk.f_bavail * disk.f_frsize;
    uint64_t reserve = MIN((uint64_t)disk.f_blocks * disk.f_frsize / RESERVE_SHARE, MOST_RESERVE);
    return free_bytes >= reserve + size ||
           FAIL(error, ERROR_SYSTEM, "the disk is full: its last %.0f MB are left to the job",
                (double)free_bytes / 1e6);
}

static bool write_parts(int fd, const struct array *array, struct error *error)
{
    bool ok = true;
    for (int64_t i = 0; ok && i < npy_part_count(array); i++) {
        struct blob *part = npy_encode_part(array, i, error);
        ok = part && (file_write_fully(fd, part->data, part->size) == part->size ||
                      FAIL(error, ERROR_SYSTEM, "%m"));
        blob_unref(part);
    }
    return ok;
}

/* NFS cannot refuse to replace by itself. */
static bool give_name(int folder, const char *name)
{
    if (renameat2(folder, PARTIAL, folder, name, RENAME_NOREPLACE) == 0)
        return true;
    if (errno == EEXIST || faccessat(folder, name, F_OK, 0) == 0) {
        errno = EEXIST;
        return false;
    }
    return renameat(folder, PARTIAL, folder, name) == 0;
}

bool folder_write_array(const struct folder *folder, const char *name, const struct array *array,
                        struct error *error)
{
    if (!folder_check_room(folder, npy_size(array), error))
        return false;
    int fd = openat(folder->fd, PARTIAL, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return FAIL(error, ERROR_SYSTEM, "cannot write in %s: %m", folder->path);
    bool ok = write_parts(fd, array, error);
    bool has_closed = close(fd) == 0;
    ok = ok && ((has_closed && give_name(folder->fd, name)) || FAIL(error, ERROR_SYSTEM, "%m"));
    if (!ok) {
        error_prefix(error, "cannot write an array in %s", folder->path);
        folder_remove(folder, PARTIAL);
    }
    return ok;
}

void folder_remove(const struct folder *folder, const char *name)
{
    unlinkat(folder->fd, name, 0);
}

/* Reading and writing whole files, and turning their bytes into text. */
#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "support.h"

static char folder[] = "/tmp/farglass-test-XXXXXX";

static int enter_folder(void **state)
{
    (void)state;
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_folder(void **state)
{
    (void)state;
    unlink("file");
    unlink("link");
    return rmdir(folder);
}

static void save(const char *path, const char *text)
{
    struct error error;
    assert_ok(file_write(path, text, strlen(text), &error), error);
}

static void assert_reads_as(const char *path, const char *expected)
{
    struct error error;
    char *text = file_read_text(path, &error);
    assert_ok(text, error);
    assert_string_equal(text, expected);
    free(text);
}

static void text_is_utf8_with_plain_line_ends(void **state)
{
    (void)state;
    save("file", "\xef\xbb\xbf// caf\xc3\xa9\r\nx\ry\n");
    assert_reads_as("file", "// caf\xc3\xa9\nx\ny\n");
    save("file", "2\xd7 3"); /* a Latin-1 sign must not vanish */
    assert_reads_as("file", "2\xef\xbf\xbd 3");
}

static void utf16_is_refused_by_name(void **state)
{
    (void)state;
    struct error error;
    assert_ok(file_write("file", "\xff\xfex\0y\0", 6, &error), error);
    assert_null(file_read_text("file", &error));
    assert_error_says(&error, "UTF-16");
}

static void printing_never_ends_inside_a_character(void **state)
{
    (void)state;
    char text[6];
    text_print(text, sizeof text, "%s", "ab\xe6\xb8\xa9\xe5\xba\xa6");
    assert_string_equal(text, "ab\xe6\xb8\xa9");
    text_print(text, sizeof text, "%s", "abc\xe6\xb8\xa9");
    assert_string_equal(text, "abc");
}

static void a_failed_write_leaves_the_old_file_and_nothing_else(void **state)
{
    (void)state;
    save("file", "old");
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max}), 0);
    struct error error;
    bool is_written = file_write("file", "new and longer", 14, &error);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_false(is_written);
    assert_error_says(&error, "cannot write file: File too large");
    assert_reads_as("file", "old");
    assert_int_equal(glob(".farglass*", 0, NULL, &(glob_t){0}), GLOB_NOMATCH);
}

static void a_write_keeps_links_and_permissions(void **state)
{
    (void)state;
    save("file", "old");
    assert_int_equal(chmod("file", 0640) | symlink("file", "link"), 0);
    save("link", "new");
    assert_reads_as("file", "new");
    assert_true(file_is_same("file", "link"));
    struct stat status;
    assert_int_equal(stat("file", &status), 0);
    assert_int_equal(status.st_mode & ACCESSPERMS, 0640);
    save("/dev/null", "written in place");
}

static void files_and_series_are_called_by_their_stems(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"a/scan.nii.gz", "scan"},
        {"a/frame_%04d.npy", "frame"},
        {"b/a/", "a"},
        {"a/%d.png", "a"},
        {"b/a/.", "a"},
        {"50%.png", "50%"},
        {".x", ".x"},
        {"-", "stdin"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        char *stem = path_stem(cases[i][0]);
        assert_string_equal(stem, cases[i][1]);
        free(stem);
    }
}

enum { PIECE = 64 << 10, PIECES = 32 };

struct saver {
    atomic_bool is_stopping;
    atomic_int reads;
};

/* Overwrites the file in place with one value after another, until it is told to stop. After every
 * third it lets the reader finish, which on a slow machine it otherwise never would. */
static void *keep_saving(void *context)
{
    struct saver *saver = context;
    static uint8_t piece[PIECE];
    for (int value = 0; !saver->is_stopping; value++) {
        memset(piece, value, sizeof piece);
        int fd = open("file", O_WRONLY);
        for (int i = 0; i < PIECES; i++)
            if (write(fd, piece, sizeof piece) != sizeof piece)
                abort();
        close(fd);
        int reads = saver->reads;
        do
            usleep(2000);
        while (value % 3 == 2 && saver->reads == reads && !saver->is_stopping);
    }
    return NULL;
}

static void a_file_is_never_read_half_old_and_half_new(void **state)
{
    (void)state;
    save("file", "");
    assert_int_equal(truncate("file", (off_t)PIECE * PIECES), 0);
    struct saver saver = {0};
    pthread_t writer;
    assert_int_equal(pthread_create(&writer, NULL, keep_saving, &saver), 0);
    int mixed = 0;
    for (int versions = 0, last = -1; versions < 20;) {
        struct blob *file = file_read("file", SIZE_MAX, &(struct error){0});
        if (!file)
            continue;
        mixed += memcmp(file->data, file->data + 1, file->size - 1) != 0;
        versions += file->data[0] != last;
        last = file->data[0];
        saver.reads++;
        blob_unref(file);
    }
    saver.is_stopping = true;
    pthread_join(writer, NULL);
    assert_int_equal(mixed, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_utf8_with_plain_line_ends),
        cmocka_unit_test(utf16_is_refused_by_name),
        cmocka_unit_test(printing_never_ends_inside_a_character),
        cmocka_unit_test(a_failed_write_leaves_the_old_file_and_nothing_else),
        cmocka_unit_test(a_write_keeps_links_and_permissions),
        cmocka_unit_test(files_and_series_are_called_by_their_stems),
        cmocka_unit_test(a_file_is_never_read_half_old_and_half_new),
    };
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}

/* A recording leaves the last of a disk to its job. */
#include <fcntl.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/memory.h"
#include "sinks/recorder/folder.h"
#include "support.h"

/* Other programs use the disk too, so both sizes lie well clear of the limit. */
static void an_array_may_not_take_the_reserve(UNUSED void **state)
{
    struct folder folder = {.fd = open(".", O_DIRECTORY | O_CLOEXEC)};
    struct statvfs disk;
    struct error error;
    assert_int_equal(fstatvfs(folder.fd, &disk), 0);
    int64_t available = (int64_t)(disk.f_bavail * disk.f_frsize);
    int64_t reserve = MIN((int64_t)(disk.f_blocks * disk.f_frsize / 50), 1 << 30);
    assert_false(folder_check_room(&folder, MAX(available - reserve / 2, 0), &error));
    assert_non_null(strstr(error.message, "the disk is full"));
    if (available > 2 * reserve)
        assert_true(folder_check_room(&folder, available - 2 * reserve, &error));
    close(folder.fd);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_array_may_not_take_the_reserve)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "base/machine.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"

static size_t memory;

/* A control group is bound by those above it too. A file says "max" where there is no limit. */
static void apply_limits(const char *root, char *group, const char *file_name)
{
    for (char *end = strchr(group, '\n'); end; end = strrchr(group, '/')) {
        *end = '\0';
        char path[PATH_MAX], text[32];
        text_print(path, sizeof path, "%s%s/%s", root, group, file_name);
        FILE *file = fopen(path, "re");
        if (!file)
            continue;
        size_t limit = fgets(text, sizeof text, file) ? strtoull(text, NULL, 10) : 0;
        memory = limit ? MIN(memory, limit) : memory;
        fclose(file);
    }
}

static void read_memory(void)
{
    memory = (size_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    FILE *groups = fopen("/proc/self/cgroup", "re");
    if (!groups)
        return;
    for (char line[PATH_MAX]; fgets(line, sizeof line, groups);) {
        char *version_1 = strstr(line, ":memory:");
        if (version_1)
            apply_limits("/sys/fs/cgroup/memory", version_1 + strlen(":memory:"),
                         "memory.limit_in_bytes");
        else if (text_starts_with(line, "0::"))
            apply_limits("/sys/fs/cgroup", line + strlen("0::"), "memory.max");
    }
    fclose(groups);
}

size_t machine_memory(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_memory);
    return memory;
}

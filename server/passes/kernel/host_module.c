/* Builds a kernel as a shared library with the host's C++ compiler, and runs it on all cores. */
#include "passes/kernel/module.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"
#include "kernels/user/host.h"
#include "proto/spawn_files.h"

enum { LOG_LIMIT = 64 << 20 };

struct host_module {
    struct module module;
    void *library, *constants;
    host_entry *entry;
};

/* The files of one compilation, in a folder that only this user may enter. */
struct workshop {
    char *folder, *source, *library, *log;
};

static bool workshop_open(struct workshop *shop, struct error *error)
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    shop->folder = text_format("%s/farglass-XXXXXX", parent);
    if (!mkdtemp(shop->folder)) {
        error_set(error, ERROR_SYSTEM, "cannot make a folder in %s to compile in: %m; set TMPDIR",
                  parent);
        free(shop->folder);
        return false;
    }
    shop->source = text_format("%s/kernel.cpp", shop->folder);
    shop->library = text_format("%s/kernel.so", shop->folder);
    shop->log = text_format("%s/log", shop->folder);
    return true;
}

static void workshop_close(struct workshop *shop)
{
    char *paths[] = {shop->source, shop->library, shop->log, shop->folder};
    for (int i = 0; i < COUNT_OF(paths); i++) {
        if (remove(paths[i]) != 0 && errno != ENOENT)
            log_warn("cannot remove %s: %m", paths[i]);
        free(paths[i]);
    }
}

/* Ours, with messages in the language that module_report() reads. */
static char **compiler_environment(void)
{
    int count = 0;
    while (environ[count])
        count++;
    char **environment = memory_zeroed(count + 2, sizeof *environment);
    environment[0] = "LC_ALL=C";
    memcpy(environment + 1, environ, count * sizeof *environment);
    return environment;
}

/* Returns 0, or an errno. */
static int spawn_compiler(const char *compiler, const struct workshop *shop, pid_t *child)
{
    // clang-format off
    const char *arguments[] = {
        compiler, "-std=gnu++17", "-shared", "-fPIC", "-fvisibility=hidden", "-pipe",
        "-nostdinc++", "-include", "math.h", "-include", "string.h", "-fno-exceptions",
        "-O3", "-march=native", "-fno-math-errno", "-fno-trapping-math",
        /* A sine and a cosine would be merged into one call, which has no vector version. */
        "-fno-builtin-cosf",
        /* Hoists the branch on an input's format out of a long kernel too. */
        "--param=max-unswitch-insns=2000",
        /* Kernels are written for a compiler that lets these pass. */
        "-fwrapv", "-fno-strict-aliasing", "-Wno-narrowing",
        "-Werror=return-type", "-o", shop->library, shop->source, "-lm", NULL};
    // clang-format on
    posix_spawn_file_actions_t files;
    int failure = posix_spawn_file_actions_init(&files);
    if (failure)
        return failure;
    char **environment = compiler_environment();
    if (posix_spawn_file_actions_addopen(&files, 0, "/dev/null", O_RDONLY, 0) ||
        posix_spawn_file_actions_addopen(&files, 1, shop->log, O_WRONLY | O_CREAT, 0600) ||
        posix_spawn_file_actions_adddup2(&files, 1, 2) || spawn_files_close_others(&files))
        failure = ENOMEM;
    else
        failure = posix_spawnp(child, compiler, &files, NULL, (char **)arguments, environment);
    free(environment);
    posix_spawn_file_actions_destroy(&files);
    return failure;
}

static bool compile(const struct workshop *shop, const char *path, struct error *error)
{
    const char *compiler = getenv("FARGLASS_CXX");
    compiler = compiler && *compiler ? compiler : "c++";
    pid_t child;
    int status;
    if ((errno = spawn_compiler(compiler, shop, &child)) != 0)
        return FAIL(error, ERROR_UNAVAILABLE,
                    "%s needs an NVIDIA GPU or a C++ compiler, and %s does not start: %m; "
                    "install g++, or name a compiler in FARGLASS_CXX",
                    path, compiler);
    if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        return FAIL(error, ERROR_SYSTEM, "cannot wait for %s: %m", compiler);
    if (WIFEXITED(status) && WEXITSTATUS(status) == 0)
        return true;
    struct blob *log = file_read(shop->log, LOG_LIMIT, error);
    if (log)
        module_report(path, (const char *)log->data, error);
    blob_unref(log);
    return false;
}

static bool load(struct host_module *host, const struct workshop *shop, const char *path,
                 struct error *error)
{
    host->library = dlopen(shop->library, RTLD_NOW | RTLD_LOCAL);
    if (host->library && (host->constants = dlsym(host->library, "farglass_uniforms")) &&
        (host->entry = dlsym(host->library, "farglass_entry")))
        return true;
    const char *reason = dlerror(), *missing = strstr(reason, "undefined symbol");
    if (missing)
        return FAIL(error, ERROR_COMPILE, "%s:1: %s", path, missing);
    return FAIL(error, ERROR_SYSTEM,
                "cannot load %s once compiled: %s; set TMPDIR to a folder that may hold programs",
                path, reason);
}

static bool host_run(struct module *module, struct gpu *gpu, const void *constants, size_t size,
                     const struct plane *output, struct error *error)
{
    struct host_module *host = (struct host_module *)module;
    memcpy(host->constants, constants, size);
    return gpu_launch(gpu, &host_kernel, &(struct host_args){host->entry, *output},
                      output->shape.width, output->shape.height, error);
}

static void host_close(struct module *module)
{
    struct host_module *host = (struct host_module *)module;
    if (host->library && dlclose(host->library) != 0)
        log_warn("cannot unload a kernel: %s", dlerror());
    free(host);
}

struct module *module_build_for_host(const char *path, const char *text, struct error *error)
{
    struct workshop shop;
    if (!workshop_open(&shop, error))
        return NULL;
    struct host_module *host = NEW(struct host_module);
    host->module = (struct module){host_run, host_close};
    bool ok = file_write(shop.source, text, strlen(text), error) && compile(&shop, path, error) &&
              load(host, &shop, path, error);
    workshop_close(&shop);
    if (ok)
        return &host->module;
    host_close(&host->module);
    return NULL;
}

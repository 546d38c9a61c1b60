/* farglass, with no command: serves until it is told to stop. */
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "cli/awaited.h"
#include "cli/commands.h"
#include "cli/gallery.h"
#include "cli/supervisor.h"
#include "cli/tokens.h"
#include "net/listen.h"
#include "publish/publish.h"
#include "publish/registry.h"
#include "publish/slurm.h"
#include "sources/kept_pipe.h"
#include "stream/run.h"

#define RENEWAL_INTERVAL (TOKENS_KEPT_SECONDS * SECOND / 10)
#define STEP_CHECK_INTERVAL (SECOND / 2)

struct service {
    struct options *options;
    char *url;         /* with the token, if that was generated */
    char *control_url; /* with any token, and past any proxy */
    bool shows_gallery;
    int slurm_step; /* or -1 */
    /* The child's. */
    struct engine *engine;
    struct server *server;
    struct publish *publish;
};

static void log_device(const struct gpu_info *info)
{
    if (info->why_no_cuda.code)
        log_info("using the CPU: %s", info->why_no_cuda.message);
    else if (info->backend == BACKEND_CUDA)
        log_info("using %s", info->name);
    if (info->why_no_gl.code)
        log_warn("%s: %s", info->renderer[0] ? "shaders run in software" : "shaders cannot run",
                 info->why_no_gl.message);
}

/* A stream that does not compile is served all the same: the page shows why, and an edit mends it.
 * So is any other, once viewers depend on the server. Returns the exit status. */
static int open_streams(struct service *service, bool is_restart)
{
    struct error error;
    int count = options_source_count(service->options);
    for (int i = 0; i < count; i++) {
        struct stream_plan plan = options_stream_plan(service->options, i);
        plan.is_lazy = service->shows_gallery && i > 0;
        if (!engine_add(service->engine, &plan, &error))
            return command_fail(&error);
    }
    int status = EXIT_SUCCESS;
    struct stream **streams = engine_list(service->engine);
    for (int i = 0; i < (service->shows_gallery ? 1 : count) && status == EXIT_SUCCESS; i++) {
        bool is_served = await_load(streams[i], &error) || is_restart ||
                         error.code == ERROR_COMPILE ||
                         (service->shows_gallery && command_status(&error) != EXIT_USAGE);
        status = is_served ? EXIT_SUCCESS : command_status(&error);
    }
    stream_list_free(streams);
    return status;
}

static void stop_serving(UNUSED void *context)
{
    kill(getpid(), SIGTERM);
}

static bool welcome_publishers(struct service *service, struct error *error)
{
    const struct options *options = service->options;
    struct publish_options publish = {
        .engine = service->engine,
        .socket = options->socket,
        .mode = options->socket_mode,
        .url = service->url,
        .control_url = service->control_url,
        .host = options->server.host,
        .port = server_port(service->server),
        .stop = stop_serving,
    };
    service->publish = publish_start(&publish, error);
    if (service->publish || options->socket || options->idle_exit != IDLE_EXIT_NOT_GIVEN)
        return service->publish;
    log_warn("programs cannot publish to this server: %s", error->message);
    return true;
}

/* A Slurm job's output goes to a file that others can usually read. */
static void print_address(const char *url)
{
    bool is_job_log = getenv("SLURM_JOB_ID") && !isatty(STDOUT_FILENO);
    size_t length = is_job_log ? strcspn(url, "#") : strlen(url);
    if (printf("%.*s\n", (int)length, url) < 0 || fflush(stdout) != 0)
        log_warn("cannot print the server's address: %m");
    if (url[length])
        log_info("the token is left out of a job's output; farglass url prints the whole address, "
                 "also on a login node");
}

/* When --idle-exit ends the server, unless it is used before then. */
static int64_t idle_deadline(const struct service *service)
{
    double limit = service->options->idle_exit;
    if (limit <= 0)
        return NEVER;
    int64_t by_viewers = server_last_used(service->server);
    int64_t by_programs = publish_last_used(service->publish);
    return MAX(by_viewers, by_programs) + (int64_t)(limit * SECOND);
}

static bool is_unwanted(const struct service *service)
{
    if (slurm_step_has_ended(service->slurm_step))
        log_info("ending with the Slurm job step that started this server");
    else if (idle_deadline(service) <= clock_now())
        log_info("ending after %g s with no program, viewer or request (--idle-exit)",
                 service->options->idle_exit);
    else
        return false;
    return true;
}

static void await_stop(const struct service *service, const sigset_t *stops)
{
    int64_t interval = service->slurm_step >= 0 ? STEP_CHECK_INTERVAL : RENEWAL_INTERVAL;
    for (bool is_stopped = false; !is_stopped;) {
        int64_t left = MAX(MIN(idle_deadline(service) - clock_now(), interval), 0);
        struct timespec wait = {left / SECOND, left % SECOND * 1000};
        is_stopped = sigtimedwait(stops, NULL, &wait) > 0 || is_unwanted(service);
        if (!service->options->has_no_auth)
            tokens_renew(server_port(service->server));
    }
}

static int serve_until_stopped(struct service *service, const sigset_t *stops, bool is_restart)
{
    struct error error;
    service->server = server_start(&service->options->server, service->engine, &error);
    if (!service->server || !welcome_publishers(service, &error))
        return command_fail(&error);
    const struct options *options = service->options;
    struct registry_entry *entry = registry_add(service->url, options->server.host,
                                                server_port(service->server), options->socket);
    if (!is_restart) {
        log_device(gpu_info(engine_gpu(service->engine)));
        print_address(service->url);
    }
    await_stop(service, stops);
    registry_remove(entry);
    return EXIT_SUCCESS;
}

static int run_service(void *context, bool is_restart)
{
    struct service *service = context;
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    sigprocmask(SIG_BLOCK, &stops, NULL);

    struct error error;
    if (!(service->engine = engine_create(&service->options->engine, &error)))
        return command_fail(&error);
    int status = open_streams(service, is_restart);
    if (is_restart)
        engine_restore(service->engine, publish_restore_source);
    if (status == EXIT_SUCCESS)
        status = serve_until_stopped(service, &stops, is_restart);

    if (service->server)
        server_stop(service->server);
    publish_stop(service->publish);
    engine_destroy(service->engine);
    if (service->server)
        server_destroy(service->server);
    return status;
}

/* `public_url` and `token` may be NULL. */
static char *write_url(const struct server_options *server, const char *public_url, int port,
                       const char *token)
{
    bool is_any = strcmp(server->host, "0.0.0.0") == 0 || strcmp(server->host, "::") == 0;
    const char *host = is_any ? "localhost" : server->host;
    char *base = public_url ? text_format("%s", public_url)
                            : text_format(strchr(host, ':') ? "%s://[%s]:%d" : "%s://%s:%d",
                                          server->cert ? "https" : "http", host, port);
    int length = (int)strlen(base) - (strchr(base, '\0')[-1] == '/');
    char *url = text_format("%.*s/%s%s", length, base, token ? "#token=" : "", token ? token : "");
    free(base);
    return url;
}

/* Standard input is kept in any case, since a scene may read it. */
static bool keep_pipes(const struct options *options, struct error *error)
{
    bool ok = kept_pipe_add("-", error);
    for (int i = 0; ok && i < options_source_count(options); i++) {
        const json_t *entry = json_array_get(options_stream_plan(options, i).entries, 0);
        if (json_object_get(entry, "raw"))
            ok = kept_pipe_add(json_string_value(json_object_get(entry, "use")), error);
    }
    return ok;
}

/* The port and the tokens are settled here, in the supervisor, so every child has the same. */
int command_serve(struct options *options)
{
    struct server_options *server = &options->server;
    struct service service = {options, .slurm_step = slurm_open_step()};
    struct error error;
    /* Schedulers send these to all of a job's processes, to warn that its time is running out. */
    signal(SIGUSR1, SIG_IGN);
    signal(SIGUSR2, SIG_IGN);
    bool makes_token = !options->has_no_auth && !options->token[0];
    server->may_try_next_port = server->port == PORT_NOT_GIVEN;
    server->port = server->may_try_next_port ? DEFAULT_PORT : server->port;
    if ((server->listener = server_listen(server, &error)) < 0)
        return command_fail(&error);
    struct listen_address address = listen_address(server->listener);
    if (!tokens_settle(options, address.port, &error))
        return command_fail(&error);
    if (options->has_no_auth && !address.is_loopback)
        log_warn("with --no-auth, anyone who reaches port %d can watch and steer", address.port);

    service.url =
        write_url(server, server->public_url, address.port, makes_token ? options->token : NULL);
    service.control_url = write_url(server, NULL, address.port, server->token);
    if (options_source_count(options) == 0)
        options->engine.record = options_stream_plan(options, 0).record;
    service.shows_gallery = options_source_count(options) == 0 && !options->engine.record &&
                            options->idle_exit == IDLE_EXIT_NOT_GIVEN;
    if (service.shows_gallery)
        gallery_add_sources(options);
    if (!keep_pipes(options, &error))
        return command_fail(&error);
    struct supervision supervision = {.run = run_service,
                                      .context = &service,
                                      .max_streams = options->engine.max_streams,
                                      .restarts = true,
                                      .hang_timeout = (int64_t)(options->hang_timeout * SECOND)};
    options->engine.longest_healthy_turn = supervision.hang_timeout / 4;
    int status = supervise(&supervision);
    free(service.url);
    free(service.control_url);
    return status;
}

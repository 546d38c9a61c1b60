#include "net/connection.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"

enum { MAX_QUESTIONS = 1024, MAX_QUESTIONS_EACH = 256 };

struct question {
    struct net_task task;
    LIST_ENTRY(question) link;
    struct server *server;
    struct connection *connection; /* NULL once it has closed */
    answer_callback *hear;
    int64_t id;
    /* The answer. */
    struct blob *file;
    json_t *message;
    struct error error;
};

void net_task_post(struct server *server, struct net_task *task)
{
    pthread_mutex_lock(&server->lock);
    if (TAILQ_EMPTY(&server->tasks) && server->context)
        lws_cancel_service(server->context);
    if (!task->is_posted)
        TAILQ_INSERT_TAIL(&server->tasks, task, link);
    task->is_posted = true;
    pthread_mutex_unlock(&server->lock);
}

static void unlink_task(struct server *server, struct net_task *task)
{
    if (task && task->is_posted) {
        TAILQ_REMOVE(&server->tasks, task, link);
        task->is_posted = false;
    }
}

void net_tasks_run(struct server *server)
{
    for (;;) {
        pthread_mutex_lock(&server->lock);
        struct net_task *task = TAILQ_FIRST(&server->tasks);
        unlink_task(server, task);
        pthread_mutex_unlock(&server->lock);
        if (!task)
            return;
        task->run(task);
    }
}

static void move_to(struct connection *connection, enum place place)
{
    struct server *server = connection->server;
    if (connection->place == PLACE_UNAUTHORIZED)
        TAILQ_REMOVE(&server->unauthorized, connection, link);
    if (place == PLACE_UNAUTHORIZED)
        TAILQ_INSERT_TAIL(&server->unauthorized, connection, link);
    server->unauthorized_count +=
        (place == PLACE_UNAUTHORIZED) - (connection->place == PLACE_UNAUTHORIZED);
    server->admitted_count += (place == PLACE_ADMITTED) - (connection->place == PLACE_ADMITTED);
    connection->place = place;
}

void connection_drop(struct connection *connection)
{
    move_to(connection, PLACE_NONE);
    lws_set_timeout(connection->wsi, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
}

bool connection_admit(struct connection *connection, struct error *error)
{
    int limit = connection->server->options.limits.connections;
    if (connection->place != PLACE_ADMITTED && connection->server->admitted_count >= limit)
        return FAIL(error, ERROR_UNAVAILABLE,
                    "the server is at its limit of %d connections; --max-connections raises it",
                    limit);
    move_to(connection, PLACE_ADMITTED);
    return true;
}

void connection_dismiss(struct connection *connection)
{
    struct server *server = connection->server;
    move_to(connection, PLACE_UNAUTHORIZED);
    connection_expect_progress(connection);
    if (server->unauthorized_count > MOST_UNAUTHORIZED)
        connection_drop(TAILQ_FIRST(&server->unauthorized));
}

static void check_deadline(lws_sorted_usec_list_t *timer);

/* The deadline moves with every frame, so the timer follows it only when it goes off. */
static void start_timer(struct connection *connection)
{
    if (connection->deadline >= connection->timer_due)
        return;
    connection->timer_due = connection->deadline;
    lws_sul_schedule(lws_get_context(connection->wsi), 0, &connection->timer, check_deadline,
                     MAX(connection->deadline - clock_now(), 0) + MILLISECOND);
}

static void check_deadline(lws_sorted_usec_list_t *timer)
{
    struct connection *connection = lws_container_of(timer, struct connection, timer);
    connection->timer_due = NEVER;
    if (clock_now() < connection->deadline) {
        start_timer(connection);
        return;
    }
    if (connection->place == PLACE_ADMITTED) {
        connection->server->timeouts++;
        log_info("dropped a connection that had made no progress for %d s",
                 connection->server->options.limits.timeout);
    }
    connection_drop(connection);
}

void connection_expect_progress(struct connection *connection)
{
    connection->deadline = clock_now() + connection->server->options.limits.timeout * SECOND;
    start_timer(connection);
}

void connection_expect_nothing(struct connection *connection)
{
    connection->deadline = NEVER;
}

void connection_wake(struct connection *connection)
{
    if (!connection->wsi)
        return;
    lws_rx_flow_control(connection->wsi, 1); /* see exchange_pause() */
    lws_callback_on_writable(connection->wsi);
}

static void run_wake(struct net_task *task)
{
    connection_wake(lws_container_of(task, struct connection, wake));
}

static void post_wake(void *context)
{
    struct connection *connection = context;
    net_task_post(connection->server, &connection->wake);
}

struct waker connection_waker(struct connection *connection)
{
    return (struct waker){post_wake, connection};
}

struct connection *connection_create(struct server *server, struct lws *wsi)
{
    struct connection *connection = NEW(struct connection);
    *connection = (struct connection){
        .server = server, .wsi = wsi, .timer_due = NEVER, .wake = {.run = run_wake}};
    connection_dismiss(connection);
    return connection;
}

void connection_destroy(struct connection *connection)
{
    struct server *server = connection->server;
    pthread_mutex_lock(&server->lock);
    unlink_task(server, &connection->wake);
    pthread_mutex_unlock(&server->lock);
    struct question *question;
    LIST_FOREACH (question, &connection->questions, link)
        question->connection = NULL;
    lws_sul_cancel(&connection->timer);
    move_to(connection, PLACE_NONE);
    send_queue_free(&connection->send_queue);
    free(connection);
}

static void hear_answer(struct net_task *task)
{
    struct question *question = lws_container_of(task, struct question, task);
    question->server->question_count--;
    if (question->connection) {
        LIST_REMOVE(question, link);
        struct answer answer = {question->file, question->message,
                                question->error.code != ERROR_NONE ? &question->error : NULL};
        question->hear(question->connection, &answer, question->id);
    }
    blob_unref(question->file);
    json_decref(question->message);
    free(question);
}

static void post_answer(void *context, const struct answer *answer)
{
    struct question *question = context;
    question->file = blob_ref(answer->file);
    question->message = json_deep_copy(answer->message);
    if (answer->error)
        question->error = *answer->error;
    net_task_post(question->server, &question->task);
}

bool connection_ask(struct connection *connection, answer_callback *hear, int64_t id,
                    struct reply *reply, struct error *error)
{
    struct server *server = connection->server;
    int own = 0;
    struct question *question;
    LIST_FOREACH (question, &connection->questions, link)
        own++;
    if (own >= MAX_QUESTIONS_EACH || server->question_count >= MAX_QUESTIONS)
        return FAIL(error, ERROR_BUSY, "too many requests await an answer; wait for some");
    question = NEW(struct question);
    *question = (struct question){.task = {.run = hear_answer},
                                  .server = server,
                                  .connection = connection,
                                  .hear = hear,
                                  .id = id};
    LIST_INSERT_HEAD(&connection->questions, question, link);
    server->question_count++;
    *reply = (struct reply){post_answer, question};
    return true;
}

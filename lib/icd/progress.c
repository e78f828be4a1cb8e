#include "icd/progress.h"

#include <stdlib.h>

#include "icd/platform.h"
#include "platform/manager.h"

/* It holds its event. */
typedef struct yk_callback {
    struct yk_callback *next;
    cl_event event;
    cl_int status; /* that it waits for; once it is due, that it is told */
    yk_event_callback call;
    void *user_data;
} yk_callback;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_cond_t watch_wanted = PTHREAD_COND_INITIALIZER;
static TAILQ_HEAD(, yk_ticket) in_flight = TAILQ_HEAD_INITIALIZER(in_flight);
static _Atomic uint64_t submitted, ended; /* the latest number of each */
static atomic_size_t failures;
static bool has_watcher;
static bool is_waiting; /* some thread is in the manager's wait; only one, since that tells a failure once */

void yk_progress_lock(void)
{
    pthread_mutex_lock(&mutex);
}

void yk_progress_unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

void yk_progress_announce(void)
{
    pthread_cond_broadcast(&changed);
}

void yk_progress_await_change(void)
{
    pthread_cond_wait(&changed, &mutex);
}

/* Moves the callbacks that the status has reached to `due`. */
static void set_status(yk_ticket *ticket, cl_int status, yk_callback **due)
{
    atomic_store_explicit(&ticket->status, status, memory_order_release);
    for (yk_callback **link = &ticket->callbacks, *callback; (callback = *link);) {
        if (callback->status < status) {
            link = &callback->next;
            continue;
        }
        *link = callback->next;
        if (status < 0)
            callback->status = status;
        callback->next = *due;
        *due = callback;
    }
}

/* `due` has the latest first. */
static void call_back(yk_callback *due)
{
    yk_callback *in_order = NULL;
    for (yk_callback *next; due; due = next) {
        next = due->next;
        due->next = in_order;
        in_order = due;
    }
    for (yk_callback *next; in_order; in_order = next) {
        next = in_order->next;
        in_order->call(in_order->event, in_order->status, in_order->user_data);
        yk_drop(in_order->event);
        free(in_order);
    }
}

static void unlock_and_call(yk_callback *due)
{
    pthread_mutex_unlock(&mutex);
    call_back(due);
}

static void take_out(yk_ticket *ticket)
{
    if (ticket->number)
        TAILQ_REMOVE(&in_flight, ticket, in_order);
    ticket->number = 0;
}

static void end_through(uint64_t number, yk_callback **due)
{
    for (yk_ticket *ticket; (ticket = TAILQ_FIRST(&in_flight)) && ticket->number <= number;) {
        take_out(ticket);
        if (ticket->failures != failures)
            ticket->failure = CL_OUT_OF_RESOURCES;
        set_status(ticket, ticket->failures == failures ? CL_COMPLETE : CL_OUT_OF_RESOURCES, due);
    }
    ended = number;
}

/* Waits in the manager, without the mutex, and returns the number that it has got to. Which work a failure is
 * of is not known, so after one it waits for all. */
static uint64_t wait_in(yoke_manager *manager, uint64_t number, yk_backlog backlog, yoke_status *status)
{
    if (number < submitted && yk_lock_await(manager->lock, backlog))
        return number;
    number = submitted;
    *status = yoke_wait(manager);
    return number;
}

/* It is called with the mutex and gives it up. `context` may be NULL. */
static void wait_for(const yk_ticket *ticket, cl_context context)
{
    uint64_t number = ticket->number;
    yk_backlog backlog = ticket->backlog;
    while (is_waiting && ended < number)
        yk_progress_await_change();
    yk_callback *due = NULL;
    yoke_status status = YOKE_OK;
    if (ended < number) {
        is_waiting = true;
        pthread_mutex_unlock(&mutex);
        number = wait_in(context ? context->manager : yk_the_manager(), number, backlog, &status);
        pthread_mutex_lock(&mutex);
        is_waiting = false;
        if (status)
            failures++;
        end_through(number, &due);
        yk_progress_announce();
    }
    pthread_mutex_unlock(&mutex);
    yk_code_of(context, status);
    call_back(due);
}

static const yk_ticket *first_watched(void)
{
    const yk_ticket *ticket = TAILQ_FIRST(&in_flight);
    while (ticket && !ticket->is_watched)
        ticket = TAILQ_NEXT(ticket, in_order);
    return ticket;
}

static void *watch(void *unused)
{
    for (;;) {
        pthread_mutex_lock(&mutex);
        const yk_ticket *ticket = NULL;
        while (!(ticket = first_watched()))
            pthread_cond_wait(&watch_wanted, &mutex);
        wait_for(ticket, NULL);
    }
    return unused;
}

/* Has a thread wait for the ticket, or this one if none can be started. It gives up the mutex. */
static void see_to_end(yk_ticket *ticket)
{
    pthread_t watcher;
    if (ticket->number && !has_watcher && pthread_create(&watcher, NULL, watch, NULL) == 0) {
        pthread_detach(watcher);
        has_watcher = true;
    }
    if (ticket->number && !ticket->is_watched) {
        ticket->is_watched = true;
        pthread_cond_signal(&watch_wanted);
    }
    if (has_watcher)
        pthread_mutex_unlock(&mutex);
    else
        wait_for(ticket, NULL);
}

void yk_ticket_forget(yk_ticket *ticket)
{
    pthread_mutex_lock(&mutex);
    take_out(ticket);
    pthread_mutex_unlock(&mutex);
}

static void destroy_event(void *self)
{
    cl_event event = self;
    yk_ticket_forget(&event->ticket);
    yk_drop(event->queue);
}

cl_event yk_event_create(cl_context context, cl_command_queue queue, cl_command_type type)
{
    cl_event event = yk_object_create(YK_EVENT, context, destroy_event);
    if (!event)
        return NULL;
    yk_hold(queue);
    event->queue = queue;
    event->type = type;
    atomic_init(&event->ticket.status, queue ? CL_QUEUED : CL_SUBMITTED);
    return event;
}

bool yk_event_end(cl_event event, cl_int status)
{
    yk_callback *due = NULL;
    pthread_mutex_lock(&mutex);
    bool was_open = event->ticket.status > CL_COMPLETE;
    if (was_open)
        set_status(&event->ticket, status, &due);
    yk_progress_announce();
    unlock_and_call(due);
    return was_open;
}

cl_int yk_event_add_callback(cl_event event, cl_int status, yk_event_callback call, void *user_data)
{
    yk_callback *callback = malloc(sizeof *callback);
    if (!callback)
        return CL_OUT_OF_HOST_MEMORY;
    yk_hold(event);
    yk_callback *due = NULL;
    pthread_mutex_lock(&mutex);
    *callback = (yk_callback){event->ticket.callbacks, event, status, call, user_data};
    event->ticket.callbacks = callback;
    set_status(&event->ticket, event->ticket.status, &due);
    if (due)
        unlock_and_call(due);
    else
        see_to_end(&event->ticket);
    return CL_SUCCESS;
}

cl_int yk_event_status(cl_event event)
{
    if (event->ticket.status > CL_COMPLETE) {
        pthread_mutex_lock(&mutex);
        see_to_end(&event->ticket);
    }
    return event->ticket.status;
}

cl_int yk_event_wait(cl_event event)
{
    pthread_mutex_lock(&mutex);
    while (event->ticket.status > CL_COMPLETE && !event->ticket.number)
        yk_progress_await_change();
    wait_for(&event->ticket, event->object.context);
    return event->ticket.status;
}

bool yk_nothing_in_flight(void)
{
    return ended == submitted;
}

size_t yk_failures_seen(void)
{
    return failures;
}

/* A ticket that is in flight already stands for its earlier work too. */
static void put_last(yk_ticket *ticket, yk_backlog backlog, size_t failures_seen)
{
    if (!ticket->number)
        ticket->failures = failures_seen;
    take_out(ticket);
    ticket->number = submitted;
    ticket->backlog = backlog;
    TAILQ_INSERT_TAIL(&in_flight, ticket, in_order);
}

void yk_note_submitted(cl_command_queue queue, cl_event event, size_t failures_seen)
{
    yk_callback *due = NULL;
    pthread_mutex_lock(&mutex);
    yk_backlog backlog = yk_lock_backlog(queue->object.context->manager->lock);
    submitted++;
    put_last(&queue->ticket, backlog, failures_seen);
    if (event) {
        put_last(&event->ticket, backlog, failures_seen);
        set_status(&event->ticket, CL_SUBMITTED, &due);
        yk_progress_announce();
    }
    bool is_watched = event && event->ticket.callbacks;
    unlock_and_call(due);
    if (is_watched)
        yk_event_status(event);
}

void yk_queue_note_failure(cl_command_queue queue, cl_int code)
{
    pthread_mutex_lock(&mutex);
    if (!queue->ticket.failure)
        queue->ticket.failure = code;
    pthread_mutex_unlock(&mutex);
}

cl_int yk_queue_wait(cl_command_queue queue)
{
    pthread_mutex_lock(&mutex);
    wait_for(&queue->ticket, queue->object.context);
    pthread_mutex_lock(&mutex);
    cl_int failure = queue->ticket.failure;
    queue->ticket.failure = CL_SUCCESS;
    pthread_mutex_unlock(&mutex);
    return failure;
}

/* A task nests under the region that made it, whichever thread runs it and whatever that has open. One that
 * runs inside a barrier is work, not waiting. */
#ifndef STINTI_OPENMP_TASKS_H
#define STINTI_OPENMP_TASKS_H

#include "team.h"

#define STINTI_TASK_LABEL "(task)"

/* A task that is running on this thread. */
typedef struct stinti_omp_task {
    struct stinti_omp_task *outer;
    stinti_member *member;
    stinti_activity interrupted;
    const void *name, *outer_name; /* OMPT's */
    stinti_omp_lap run;
} stinti_omp_task;

/* For a task that is being made; NULL if it is not to be measured. Tasks of tasks share one row. */
STINTI_INLINE stint_place stinti_place_for_task(void) {
    const stinti_member *member = stinti_own_member();
    stint_place place = member ? member->thread->current->path : NULL;
    return place && !strcmp(stinti_label_of(place), STINTI_TASK_LABEL) ? place->parent : place;
}

/* NULL if it is not measured. */
STINTI_HOT stinti_omp_task *stinti_begin_task(stint_place place) {
    stinti_member *member = stinti_own_member();
    if (!member) return NULL;
    stinti_team_thread *own = member->own;
    stinti_omp_task *task = own->spare_tasks;
    if (!task && !(task = (stinti_omp_task *)stinti_runtime()->allocate(member->thread, sizeof *task)))
        return NULL;
    own->spare_tasks = task->outer;
    task->outer = own->task;
    own->task = task;
    task->member = member;
    task->interrupted = member->activity;
    stinti_end_barrier(member);
    if (member->activity == STINTI_ARRIVED) {
        member->idle_before_task = stinti_ticks() - member->idle_since;
        member->activity = STINTI_WORKING;
        stinti_start_work(member);
        stinti_uncount(&member->work);
    }
    stinti_start_omp_lap(member, &task->run, place, STINTI_TASK_LABEL);
    return task;
}

STINTI_HOT void stinti_end_task(stinti_omp_task *task) {
    stinti_member *member = task->member;
    stinti_stop_omp_lap(member, &task->run);
    if (task->interrupted == STINTI_IN_BARRIER) {
        stinti_begin_barrier(member);
        stinti_uncount(&member->barrier);
    } else if (task->interrupted == STINTI_ARRIVED) {
        stinti_arrive(member);
        STINTI_STORE(member->idle_since, member->idle_since - member->idle_before_task);
    }
    member->own->task = task->outer;
    task->outer = member->own->spare_tasks;
    member->own->spare_tasks = task;
}

#endif

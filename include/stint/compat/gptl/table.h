/* A copy of every thread's timers as GPTL sees them: one row for each thread and name. */
#ifndef STINTI_COMPAT_GPTL_TABLE_H
#define STINTI_COMPAT_GPTL_TABLE_H

#include "queries.h"

/* Times are seconds, and negative if not measured. */
typedef struct {
    int64_t count, recursions;
    double clocks[STINTI_GPTL_CLOCKS], longest, shortest;
} stinti_gptl_figures;

/* The starts of one timer inside another. */
typedef struct stinti_gptl_edge {
    struct stinti_gptl_row *parent, *child;
    struct stinti_gptl_edge *next_parent, *next_child;
    int64_t count;
} stinti_gptl_edge;

typedef struct stinti_gptl_row {
    const char *name;
    int thread;
    size_t order; /* in the whole table */
    bool is_running, is_first_of_name, is_listed;
    stinti_gptl_figures figures;
    stinti_gptl_edge *parents, *children, *latest_child;
    struct stinti_gptl_row *namesake; /* on the next thread that has one */
} stinti_gptl_row;

typedef struct {
    stinti_gptl_row root, *rows;
    size_t count;
} stinti_gptl_thread_rows;

typedef struct {
    const stinti_gptl_state *state;
    stinti_gptl_thread_rows *threads;
    int thread_count;
    STINTI_LIST(stinti_gptl_row *) rows; /* thread by thread */
} stinti_gptl_table;

STINTI_LOCAL void stinti_gptl_widen_range(stinti_gptl_figures *figures, double shortest, double longest) {
    if (longest > figures->longest) figures->longest = longest;
    if (shortest >= 0 && (figures->shortest < 0 || shortest < figures->shortest))
        figures->shortest = shortest;
}

STINTI_LOCAL void stinti_gptl_read_site(stinti_gptl_row *row, const stinti_gptl_site *site) {
    stinti_node *node = site->node;
    uint32_t slot = node->plan->slots[STINTI_ENTRY_wall_clock];
    if (STINTI_LOAD(node->serial)) row->is_running = true;
    if (stinti_gptl_is_inside_itself(node)) {
        row->figures.recursions += (int64_t)STINTI_LOAD(node->count);
    } else if (slot != STINTI_NO_SLOT) {
        stinti_track_copy copy;
        stinti_copy_track(&stinti_tracks_of(node)[slot], &copy);
        if (copy.statistics.laps)
            stinti_gptl_widen_range(&row->figures, stinti_gptl_seconds(copy.statistics.min),
                                    stinti_gptl_seconds(copy.statistics.max));
    }
}

/* Sites come newest first, so that a row's parents end up oldest first. */
STINTI_LOCAL void stinti_gptl_add_edge(stinti_arena *arena, stinti_gptl_row *parent, stinti_gptl_row *child,
                                       int64_t count) {
    stinti_gptl_edge *edge = parent->latest_child;
    if (!edge || edge->child != child) {
        if (parent == child || !(edge = STINTI_NEW(arena, stinti_gptl_edge, 1))) return;
        edge->parent = parent;
        edge->child = child;
        edge->next_parent = child->parents;
        *(parent->latest_child ? &parent->latest_child->next_child : &parent->children) = edge;
        parent->latest_child = child->parents = edge;
    }
    edge->count += count;
}

/* It need not be the parent: the row of a parallel section is no timer. */
STINTI_LOCAL const stinti_gptl_timer *stinti_gptl_timer_around(stinti_gptl_thread *own,
                                                               const stinti_node *node) {
    for (node = node->parent; node->parent; node = node->parent) {
        const stinti_gptl_timer *timer =
            *stinti_gptl_link_to(own, node->label, stinti_gptl_handle_of(node->label));
        if (timer && timer->sites) return timer;
    }
    return NULL;
}

/* With the thread's lock held. */
STINTI_LOCAL void stinti_gptl_read_rows(stinti_gptl_thread_rows *copy, stinti_gptl_thread *own,
                                        stinti_arena *arena) {
    if (!own->timers.count || !(copy->rows = STINTI_NEW(arena, stinti_gptl_row, own->timers.count))) return;
    for (; copy->count < own->timers.count; copy->count++) {
        const stinti_gptl_timer *timer = own->timers.items[copy->count];
        stinti_gptl_row *row = &copy->rows[copy->count];
        stinti_gptl_answer answer = stinti_gptl_add_up(timer);
        row->name = timer->name;
        row->figures.count = answer.count;
        row->figures.recursions = STINTI_PEEK(timer->recursions);
        memcpy(row->figures.clocks, answer.clocks, sizeof answer.clocks);
        row->figures.longest = row->figures.shortest = -1;
        for (const stinti_gptl_site *site = timer->sites; site; site = site->next) {
            const stinti_gptl_timer *parent = stinti_gptl_timer_around(own, site->node);
            stinti_gptl_read_site(row, site);
            stinti_gptl_add_edge(arena, parent ? &copy->rows[parent->index] : &copy->root, row,
                                 (int64_t)STINTI_LOAD(site->node->count));
        }
    }
}

STINTI_LOCAL int stinti_gptl_by_name(const void *left, const void *right) {
    const stinti_gptl_row *a = *(stinti_gptl_row *const *)left, *b = *(stinti_gptl_row *const *)right;
    int order = strcmp(a->name, b->name);
    return order ? order : a->thread - b->thread;
}

STINTI_LOCAL void stinti_gptl_link_namesakes(const stinti_gptl_table *table, stinti_arena *arena) {
    size_t count = table->rows.count, size = sizeof(stinti_gptl_row *);
    stinti_gptl_row **sorted = count ? STINTI_NEW(arena, stinti_gptl_row *, count) : NULL;
    if (!sorted) return;
    qsort(memcpy((void *)sorted, (const void *)table->rows.items, count * size), count, size,
          stinti_gptl_by_name);
    for (size_t i = 0; i < count; i++) {
        sorted[i]->is_first_of_name = !i || strcmp(sorted[i - 1]->name, sorted[i]->name) != 0;
        if (!sorted[i]->is_first_of_name) sorted[i - 1]->namesake = sorted[i];
    }
}

/* If memory runs out, the arena is exhausted and the table lacks something. */
STINTI_NEVER_INLINE void stinti_gptl_fill_table(stinti_gptl_table *table, stinti_gptl_state *state,
                                                stinti_arena *arena) {
    int team = (int)stinti_min(stinti_max(STINTI_LOAD(state->team), 1), STINTI_GPTL_THREAD_LIMIT);
    memset(table, 0, sizeof *table);
    table->state = state;
    if (!(table->threads = STINTI_NEW(arena, stinti_gptl_thread_rows, (size_t)team))) return;
    for (; table->thread_count < team; table->thread_count++) {
        stinti_gptl_thread_rows *copy = &table->threads[table->thread_count];
        stinti_gptl_thread *own = STINTI_LOAD(state->threads[table->thread_count]);
        copy->root.name = "GPTL_ROOT";
        if (!own || !stinti_gptl_visit(own)) continue;
        stinti_gptl_read_rows(copy, own, arena);
        stinti_lock_release(&own->lock);
        for (size_t i = 0; i < copy->count; i++) {
            copy->rows[i].thread = table->thread_count;
            copy->rows[i].order = table->rows.count;
            stinti_gptl_row **entry = STINTI_APPEND(arena, table->rows);
            if (entry) *entry = &copy->rows[i];
        }
    }
    stinti_gptl_link_namesakes(table, arena);
}

#endif

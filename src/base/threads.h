#ifndef LONGSYNTH_THREADS_H
#define LONGSYNTH_THREADS_H

#include <stddef.h>

/* The package's one thread policy. No other file uses OpenMP. */

void threads_init(void);

/* Sets the most threads that later jobs may use. */
void threads_allow(int count);

/* How many workers a job of `n_tasks` gets: the number of workspaces to allocate. */
size_t threads_for(size_t n_tasks);

/* A task may call no R API, and its result must not depend on `worker`. */
typedef void (*task_function)(void *job, size_t task, size_t worker);

/* Runs tasks 0 to n_tasks - 1. An interrupt leaves by a long jump, between tasks. */
void threads_run(size_t n_tasks, task_function run, void *job);

#endif

#include "base/threads.h"

#include "base/memory.h"

#include <R_ext/Utils.h>
#include <unistd.h>
#ifdef _OPENMP
#include <omp.h>
#endif

static size_t allowed = 1;
static pid_t loading_process;

void threads_init(void) { loading_process = getpid(); }

void threads_allow(int count) {
  allowed = 1;
#ifdef _OPENMP
  /* A parallel region in a forked child hangs once the parent has used threads. */
  if (count > 1 && getpid() == loading_process) {
    const int limit = omp_get_thread_limit(), cores = omp_get_num_procs();
    allowed = size_min((size_t)count, (size_t)(limit < cores ? limit : cores));
  }
#else
  (void)count;
#endif
}

size_t threads_for(size_t n_tasks) { return size_max(1, size_min(allowed, n_tasks)); }

#ifdef _OPENMP
/* Hands out tasks from `next` on, for half a second. Returns the first task not run. */
static size_t run_slice(size_t next, size_t n_tasks, task_function run, void *job) {
  const double deadline = omp_get_wtime() + 0.5;
#pragma omp parallel num_threads((int)threads_for(n_tasks - next))
  do {
    size_t task;
#pragma omp atomic capture
    task = next++;
    if (task >= n_tasks) break;
    run(job, task, (size_t)omp_get_thread_num());
  } while (omp_get_wtime() < deadline);
  return size_min(next, n_tasks);
}
#endif

void threads_run(size_t n_tasks, task_function run, void *job) {
  for (size_t next = 0; next < n_tasks;) {
    R_CheckUserInterrupt();
#ifdef _OPENMP
    if (threads_for(n_tasks - next) > 1) {
      next = run_slice(next, n_tasks, run, job);
      continue;
    }
#endif
    run(job, next++, 0);
  }
}

#include "base/threads.h"

#include "base/memory.h"

#include <R_ext/Utils.h>
#include <math.h>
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
/* On a busy machine a thread may get no core, and the others wait a whole time slice for it: that
 * made short jobs 40 times slower. After such a wait, work stays on one thread for a while. */
static double alone_until = -INFINITY;

/* Hands out tasks from `next` on, for half a second. Returns the first task not run. */
static size_t run_slice(size_t next, size_t n_tasks, task_function run, void *job) {
  const double start = omp_get_wtime();
  double busy = 0;
#pragma omp parallel num_threads((int)threads_for(n_tasks - next)) reduction(+ : busy)
  {
    const double joined = omp_get_wtime();
    double now = joined;
    while (now < start + 0.5 || now == joined) {
      size_t task;
#pragma omp atomic capture
      task = next++;
      if (task >= n_tasks) break;
      run(job, task, (size_t)omp_get_thread_num());
      now = omp_get_wtime();
    }
    busy = now - joined;
  }
  const double end = omp_get_wtime(), lost = end - start - busy;
  if (lost > 1e-3) alone_until = end + (lost < 0.05 ? 20 * lost : 1);
  return size_min(next, n_tasks);
}
#endif

void threads_run(size_t n_tasks, task_function run, void *job) {
  for (size_t next = 0; next < n_tasks;) {
    R_CheckUserInterrupt();
#ifdef _OPENMP
    if (threads_for(n_tasks - next) > 1 && omp_get_wtime() > alone_until) {
      next = run_slice(next, n_tasks, run, job);
      continue;
    }
#endif
    run(job, next++, 0);
  }
}

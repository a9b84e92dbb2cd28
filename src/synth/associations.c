#include "synth/associations.h"

#include "base/dense.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "base/threads.h"

/* Views are stored in panels of PANEL, so that a product of two reads memory in order. */
enum { MAX_CATEGORY_VIEWS = 4, PANEL = 24, TILE = 256, LEAST_ROWS = 2000, MOST_ROWS = 20000 };
#define MOST_PRODUCTS 4e10

typedef struct {
  size_t column;
  size_t cell; /* that it indicates, or NONE for the score */
  bool is_mask;
} view;

typedef struct {
  const layout *layout;
  const cohort *people;
  view *views;
  size_t n_views, n_rows;
  int *row, *subject;
  float *x, *correlations;
} association_job;

static void list_views(association_job *job) {
  const layout *l = job->layout;
  job->views = NEW_TABLE(view, l->n_columns, MAX_CATEGORY_VIEWS + 1);
  for (size_t j = 0; j < l->n_columns; j++) {
    const column *c = l->columns + j;
    const bool by_cell = c->n_indicators > 1;
    for (size_t i = 0; i < (by_cell ? size_min(c->n_indicators, MAX_CATEGORY_VIEWS) : 1); i++) {
      job->views[job->n_views++] = (view){j, by_cell ? i : NONE, false};
    }
    if (c->may_miss) job->views[job->n_views++] = (view){j, NONE, true};
  }
}

static void sample_rows(association_job *job) {
  const int *start = job->people->start;
  const size_t n = (size_t)start[job->people->n_subjects];
  const double affordable = MOST_PRODUCTS / (double)(job->n_views * job->n_views);
  job->n_rows = size_min(n, (size_t)clamp(affordable, LEAST_ROWS, MOST_ROWS));
  job->row = NEW(int, job->n_rows);
  job->subject = NEW(int, job->n_rows);
  /* Runs of rows, as single ones could fall on the same visit of every subject. */
  const size_t run = 64, n_runs = size_ceil(job->n_rows, run);
  for (size_t i = 0, subject = 0; i < job->n_rows; i++) {
    job->row[i] = (int)(i + i / run * (n - job->n_rows) / n_runs);
    while (start[subject + 1] <= job->row[i]) subject++;
    job->subject[i] = (int)subject;
  }
}

static float view_of(const view *v, const margin *m, double value) {
  if (v->is_mask) return isnan(value) ? 1 : 0;
  if (isnan(value)) return NAN;
  const size_t cell = margin_cell(m, value);
  return v->cell == NONE ? m->score[cell] : (float)(cell == v->cell);
}

/* Centres each view and gives it unit length. A missing value stands at the mean. */
static void fill_panel(void *data, size_t panel, size_t worker) {
  (void)worker;
  const association_job *job = data;
  for (size_t k = panel * PANEL; k < size_min((panel + 1) * PANEL, job->n_views); k++) {
    const view *v = job->views + k;
    const int *rows = v->column < job->layout->n_subject_columns ? job->subject : job->row;
    const double *values = job->people->values[v->column];
    float *x = job->x + panel * PANEL * job->n_rows + k % PANEL;
    double count = 0, sum = 0, squares = 0;
    for (size_t i = 0; i < job->n_rows; i++) {
      const double seen = x[i * PANEL] =
          view_of(v, &job->layout->columns[v->column].margin, values[rows[i]]);
      if (!isnan(seen)) count++, sum += seen, squares += seen * seen;
    }
    const double mean = sum / at_least(count, 1), spread = squares - sum * mean;
    const double scale = spread > 1e-6 ? 1 / sqrt(spread) : 0;
    for (size_t i = 0; i < job->n_rows; i++) {
      x[i * PANEL] = isnan(x[i * PANEL]) ? 0 : (float)((x[i * PANEL] - mean) * scale);
    }
  }
}

static void multiply_panel(void *data, size_t task, size_t worker) {
  (void)worker;
  const association_job *job = data;
  const size_t width = size_pad(job->n_views, PANEL), panel = width / PANEL - 1 - task;
  for (size_t row = 0; row < job->n_rows; row += TILE) {
    const product_shape shape = {PANEL, PANEL, size_min(TILE, job->n_rows - row), 1, PANEL,
                                 PANEL, width};
    for (size_t other = 0; other <= panel; other++) {
      dense_product_float(&shape, job->x + (panel * job->n_rows + row) * PANEL,
                          job->x + (other * job->n_rows + row) * PANEL,
                          job->correlations + (panel * width + other) * PANEL);
    }
  }
}

void associate_columns(const layout *l, const cohort *people, double *value, double *mask) {
  association_job job = {.layout = l, .people = people};
  list_views(&job);
  sample_rows(&job);
  const size_t width = size_pad(job.n_views, PANEL);
  job.x = NEW_TABLE(float, width, job.n_rows);
  job.correlations = NEW_TABLE(float, width, width);
  threads_run(width / PANEL, fill_panel, &job);
  threads_run(width / PANEL, multiply_panel, &job);
  for (size_t a = 0; a < job.n_views; a++) {
    double *of_target = (job.views[a].is_mask ? mask : value) + job.views[a].column * l->n_columns;
    for (size_t b = 0; b < job.n_views; b++) {
      const double r = job.correlations[size_max(a, b) * width + size_min(a, b)];
      double *entry = of_target + job.views[b].column;
      *entry = at_least(fabs(r) * sqrt((double)job.n_rows), *entry);
    }
  }
}

#include "gcp/solver.h"

#include "base/scalar.h"

bool run_record(solver_run *run, double objective, size_t window) {
  run->trace[run->length++] = objective;
  if (run->report) run->report(run->context);
  if (run->length > window) {
    const double gain = (run->trace[run->length - 1 - window] - objective) / (double)window;
    run->converged = gain <= run->tolerance * at_least(objective - run->least, 0) + run->negligible;
  }
  return !run->converged && run->length <= run->limit && isfinite(objective);
}

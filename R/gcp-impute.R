#' Fill in missing cells from a tensor decomposition
#'
#' Replaces each missing cell by its mean under a [gcp()] fit. Means vary less than data do, so
#' standard errors computed from the result are too small.
#'
#' @inheritParams gcp
#' @param rank,ridge As in [gcp()]. By default [gcp_rank()] chooses them by held-out error. Without
#'   a ridge, a row with few observed cells can be filled with wild values.
#' @returns `x`, with its observed cells unchanged. A sparse tensor whose absent cells are missing
#'   comes back as an array. A ragged one gains no visits.
#' @references
#' Acar, E., Dunlavy, D. M., Kolda, T. G. and Morup, M. (2011). Scalable tensor factorizations for
#' incomplete data. *Chemometrics and Intelligent Laboratory Systems*, 106(1), 41--56.
#' @examples
#' x <- iris3
#' x[1:3, 1, 1] <- NA
#' rbind(real = iris3[1:3, 1, 1], imputed = gcp_impute(x, rank = 3, seed = 1)[1:3, 1, 1])
#' @export
gcp_impute <- function(
  x,
  rank = NULL,
  loss = "gaussian",
  weights = NULL,
  nonnegative = FALSE,
  ridge = NULL,
  smooth = 0,
  loss_by = 2,
  seed = NULL
) {
  call <- environment()
  check_tensor(if (!missing(x)) x, "x", call)
  if (!is.null(rank)) {
    check_gcp_rank(rank, dim(x), call)
  }
  check_seed(seed)
  local_optional_seed(seed)
  spec <- mget(c("loss", "weights", "nonnegative", "ridge", "smooth", "loss_by"))
  filled <- if (inherits(x, "longsynth_sparse") && x$absent == "missing") as.array(x) else x
  if (is.null(rank) || is.null(ridge)) {
    # A component more or less hardly matters at a high rank.
    ranks <- rank %||% intersect(round(1.25^(0:18)), checked_ranks(NULL, dim(x), call))
    choice <- choose_rank(x, ranks, spec, holdout = 0.15, call = call)
    rank <- choice$rules[["holdout"]]
    spec$ridge <- ridge %||% choice$scores$ridge[choice$scores$rank == rank]
  }
  problem <- with_progress(read_problem(x, spec, call), "Decomposing the tensor")
  fit <- new_gcp_fit(
    fit_problem(problem, rank, "auto", NULL, NULL, gcp_control()),
    problem,
    x,
    spec
  )
  tensor <- read_tensor(filled)
  missing <- which(is.na(tensor$value))
  means <- fitted_at(fit, tensor, call = call)[missing]
  if (is_listed(filled)) {
    filled$values[missing] <- means
  } else {
    filled[missing] <- means
  }
  filled
}

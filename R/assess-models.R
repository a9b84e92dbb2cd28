#' Compare an analysis on real and synthetic data
#'
#' Fits your model to the real data and to each synthetic copy, and says for each term whether the
#' two tell the same story. [assess_utility()] does the same for its `models`. Each copy first gets
#' the column types and factor levels of `real`, so that the terms agree.
#'
#' @inheritParams assess_utility
#' @inheritParams pool_copies
#' @param model A function that takes a data frame and returns a fit that [pool_copies()] accepts.
#'   Or a fitted `lm`, `glm`, `lme`, `lmer` or `coxph` model, whose call is run again with other
#'   `data`.
#' @param id The name of the column that tells subjects apart, if a subject can have several rows.
#' @returns A data frame with a row per `term`:
#'   * `real` and `real_se`; `synthetic` and `synthetic_se`, pooled by [pool_copies()]; and the ends
#'     of both intervals.
#'   * `difference`: `synthetic - real`, in real standard errors.
#'   * `z`: the same difference, in the standard errors that independent real samples would have.
#'   * `overlap`: the mean share of the real interval and of a copy's own interval that they have in
#'     common. It is 1 for equal intervals and 0 for disjoint ones.
#'   * `agreement`: the share of copies that reach the real decision: positive, negative or neither.
#'   * `overlap_reference` and `agreement_reference`: what another real sample would score.
#'
#'   A term that no copy could estimate has no `synthetic` value, and an overlap and agreement of 0.
#' @references
#' Karr, A. F., Kohnen, C. N., Oganian, A., Reiter, J. P. and Sanil, A. P. (2006). A framework for
#' evaluating the utility of data altered to protect confidentiality. *The American Statistician*,
#' 60(3), 224-232.
#' @examples
#' copies <- simulate(sequential_trees(quakes), nsim = 5, seed = 1)
#' compare_models(copies, quakes, lm(stations ~ mag + depth, quakes))
#' @export
compare_models <- function(synthetic, real, model, id = NULL, level = 0.95) {
  call <- environment()
  rlang::check_required(model)
  check_number(level, 0, 1, open = TRUE)
  copies <- as_copies(synthetic, call)
  check_assessed_table(real, "real", call)
  check_assessed_names(real, list(id = column_argument(id, "id", call)), NULL, call)
  for (arg in names(copies)) {
    check_assessed_table(copies[[arg]], arg, call)
    check_same_columns(copies[[arg]], real, arg, call)
  }
  compare_fits(copies, real, as_fitter(model, "model", parent.frame(), call), id, level, call)
}

# A function from a data frame to a table of terms.
as_fitter <- function(model, arg, envir, call) {
  fit <- model
  if (!is.function(model)) {
    recipe <- tryCatch(stats::getCall(model), error = function(error) NULL)
    if (!is.call(recipe) || is.null(recipe$data)) {
      abort_input(
        c(
          "{.arg {arg}} must be a function of a data frame, or a model fitted with a
           {.arg data} argument.",
          i = "For example, {.code function(data) lm(y ~ x, data)}."
        ),
        call
      )
    }
    fit <- refitter(model, recipe, envir)
  }
  function(data, source) {
    fitted <- tryCatch(fit(data), error = function(error) {
      abort_input("{.arg {arg}} could not be fitted to {.arg {source}}.", call, parent = error)
    })
    model_terms(fitted, arg, call)
  }
}

refitter <- function(model, recipe, envir) {
  if (is.call(recipe$data) && !rlang::is_call(recipe$data, c("::", "$", "[["))) {
    cli::cli_warn(c(
      "The model's {.code data = {deparse1(recipe$data)}} is replaced by each whole table.",
      i = "To keep a subset or a transformation, give a function of a data frame."
    ))
  }
  # These record the name of a function that is not visible unless its package is attached.
  home <- c(lme = "nlme::lme", lmerMod = "lme4::lmer", coxph = "survival::coxph")[class(model)[1]]
  if (!is.na(home)) {
    recipe[[1]] <- str2lang(home)
  }
  recipe$data <- quote(.assessed)
  envir <- environment(stats::formula(model)) %||% envir
  function(data) {
    scope <- list2env(list(.assessed = data), parent = envir)
    eval(recipe, scope)
  }
}

compare_fits <- function(copies, real, fitter, id, level, call) {
  size <- function(table) if (is.null(id)) nrow(table) else length(unique(table[[id]]))
  ratio <- mean(vapply(copies, size, 1)) / size(real)
  truth <- fitter(real, "real")
  if (nrow(truth) == 0) {
    abort_input("The model has no term with a standard error on {.arg real}.", call)
  }
  each <- bind_frames(Map(fitter, lapply(copies, with_real_types, real, id, call), names(copies)))
  pooled <- pool_terms(each, ratio, level)
  pooled <- pooled[match(truth$term, pooled$term), ]
  quantile <- stats::qnorm((1 + level) / 2)
  scores <- vapply(seq_len(nrow(truth)), FUN.VALUE = numeric(4), function(i) {
    own <- each[each$term == truth$term[i], ]
    found <- interval_scores(truth[i, ], own, quantile)
    c(colSums(found) / length(copies), chance_interval_scores(truth[i, ], ratio, quantile))
  })
  gap <- pooled$estimate - truth$estimate
  data.frame(
    term = truth$term,
    real = truth$estimate,
    real_se = truth$se,
    real_lower = truth$estimate - quantile * truth$se,
    real_upper = truth$estimate + quantile * truth$se,
    synthetic = pooled$estimate,
    synthetic_se = pooled$se,
    synthetic_lower = pooled$lower,
    synthetic_upper = pooled$upper,
    difference = gap / truth$se,
    z = gap / truth$se / sqrt(1 + 1 / ratio / length(copies)),
    overlap = scores[1, ],
    overlap_reference = scores[3, ],
    agreement = scores[2, ],
    agreement_reference = scores[4, ],
    row.names = NULL
  )
}

interval_scores <- function(a, b, quantile) {
  shared <- pmin(a$estimate + quantile * a$se, b$estimate + quantile * b$se) -
    pmax(a$estimate - quantile * a$se, b$estimate - quantile * b$se)
  decision <- function(fit) sign(fit$estimate) * (abs(fit$estimate) > quantile * fit$se)
  cbind(pmax(shared, 0) * (1 / a$se + 1 / b$se) / (4 * quantile), decision(a) == decision(b))
}

# The mean scores of another real sample, `ratio` times as large, over its sampling distribution.
chance_interval_scores <- function(truth, ratio, quantile) {
  gaps <- stats::qnorm(stats::ppoints(500)) * truth$se * sqrt(1 + 1 / ratio)
  other <- list(estimate = truth$estimate + gaps, se = truth$se / sqrt(ratio))
  colMeans(interval_scores(truth, other, quantile))
}

as_fitters <- function(models, envir, call) {
  if (is.function(models) || is.object(models) || !is.list(models)) {
    models <- if (!is.null(models)) list(models)
  }
  names <- rlang::names2(models)
  names[names == ""] <- paste("model", which(names == ""))
  rlang::set_names(lapply(as.list(models), as_fitter, "models", envir, call), make.unique(names))
}

assess_models <- function(study, fitters, copies, real, call) {
  if (length(fitters) == 0) {
    return(NULL)
  }
  real <- with_common_references(real, study)
  table <- bind_frames(Map(fitters, names(fitters), f = function(fitter, model) {
    terms <- compare_fits(copies, real, fitter, study$declared$id, 0.95, call)
    terms <- terms[!names_individuals(terms$term, study), ]
    is_doubtful <- any(abs(terms$z) > 2.5, na.rm = TRUE)
    spread <- if (is_doubtful) half_sample_spread(terms, fitter, real, study, call) else 0
    if (nrow(terms) > 0) {
      data.frame(model, terms, inflation = pmax(spread / terms$real_se, 1, na.rm = TRUE))
    }
  }))
  if (is.null(table)) {
    return(NULL)
  }
  limits <- stats::qt(1 - c(0.005, 0.0002) / nrow(table), 40)
  # A term that no copy can estimate warns.
  evidence <- replace(abs(table$z) / table$inflation, is.na(table$z), limits[2])
  size <- replace(abs(table$difference), is.na(table$z), Inf)
  status <- grade_status(evidence, limits, size, utility_measures$models$tolerance)
  chance <- mean(table$inflation) * sqrt(2 / pi * (1 + 1 / study$size_ratio / length(copies)))
  worst <- paste0(table$model, ": ", table$term)[order(-match(status, verdicts), -size)[1]]
  list(
    measures = rbind(
      measure_row(
        "models",
        mean(abs(table$difference), na.rm = TRUE),
        chance,
        NA,
        worst_status(status),
        worst
      ),
      measure_row("overlap", mean(table$overlap), mean(table$overlap_reference), NA, NA),
      measure_row("agreement", mean(table$agreement), mean(table$agreement_reference), NA, NA)
    ),
    models = data.frame(table, status)
  )
}

# A model that takes a subject's rows as independent understates its own errors. Estimates from
# random halves of the subjects vary about as much as those from whole new samples would.
half_sample_spread <- function(terms, fitter, real, study, call) {
  estimates <- replicate(30, simplify = FALSE, {
    fit <- function() fitter(split_subjects(real, study$declared$id, call)[[1]], "real")
    half <- tryCatch(suppressMessages(suppressWarnings(fit())), longsynth_error = function(error) {
      NULL
    })
    c(half$estimate, NA_real_)[match(terms$term, half$term)]
  })
  apply(do.call(cbind, estimates), 1, stats::sd, na.rm = TRUE)
}

# With a rare category as the reference, the intercept would be one subject's own value.
with_common_references <- function(real, study) {
  for (column in Filter(function(column) length(column$rare) > 0, study$columns)) {
    x <- as.factor(real[[column$name]])
    if (column$n_common > 0 && !column$ordered && levels(droplevels(x))[1] %in% column$rare) {
      real[[column$name]] <- factor(x, union(intersect(column$labels[1], levels(x)), levels(x)))
    }
  }
  real
}

# Whether each term is for one subject or a rare category, as in "siteX" or "factor(site)X:age".
# Where every level of a column is such, so is the reference, whose terms do not name it.
names_individuals <- function(terms, study) {
  secrets <- lapply(study$columns, `[[`, "rare")
  secrets[study$declared$id] <- list(as.character(study$real$id))
  factors <- strsplit(terms, ":", fixed = TRUE)
  hidden <- logical(length(terms))
  for (name in names(Filter(length, secrets))) {
    endings <- sprintf(
      "%s%s%s:",
      name,
      rep(c("", ")", "`"), each = length(secrets[[name]])),
      secrets[[name]]
    )
    named <- Filter(function(k) has_part_ending(terms[k], endings), grep(name, terms, fixed = TRUE))
    hidden[named] <- TRUE
    if (length(named) && !isTRUE(study$columns[[name]]$n_common > 0)) {
      hidden[terms %in% c("(Intercept)", unlist(factors[named]))] <- TRUE
    }
  }
  hidden
}

has_part_ending <- function(term, endings) {
  term <- paste0(term, ":")
  heads <- substring(term, 1, gregexpr(":", term, fixed = TRUE)[[1]])
  any(vapply(heads, function(head) any(endsWith(head, endings)), TRUE))
}

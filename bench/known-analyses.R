# Fast analyses of the cohorts in known-models.R, which must be sorted by subject and time.
# Each gives a row per estimand: its estimate, its variance and its true value. The true value is
# NA where the estimator aims at no parameter of the model, as with a marker measured with error.

estimands <- function(prefix, estimate, variance, truth) {
  rows <- cbind(estimate, variance, truth)
  rownames(rows) <- trimws(paste(prefix, names(estimate)))
  rows
}

# A generalised linear model, with errors that are robust to dependence within subjects.
regression <- function(prefix, x, y, id, truth, family = gaussian(), offset = NULL) {
  fit <- glm.fit(x, y, family = family, offset = offset)
  bread <- solve(crossprod(x * sqrt(fit$weights)))
  influence <- rowsum(x * (y - fit$fitted.values), id) %*% bread
  estimands(prefix, fit$coefficients, colSums(influence^2), truth)
}

# A ratio of sums over subjects.
ratio <- function(name, top, bottom, truth) {
  estimate <- sum(top) / sum(bottom)
  variance <- sum((top - estimate * bottom)^2) / sum(bottom)^2
  estimands(name, estimate, variance, truth)
}

cox <- function(prefix, x, y, truth) {
  fitter <- if (ncol(y) == 3) survival::agreg.fit else survival::coxph.fit
  control <- survival::coxph.control()
  fit <- fitter(x, y, NULL, NULL, NULL, control, NULL, "efron", NULL, resid = FALSE)
  estimands(prefix, fit$coefficients, diag(fit$var), truth)
}

subject_terms <- function(data) {
  cbind(
    arm = data$arm,
    age = (data$age - 60) / 10,
    null_group = data$null_group,
    null_score = data$null_score
  )
}

trend_terms <- function(data) {
  slopes <- data$year * cbind(1, data$arm, data$null_group)
  colnames(slopes) <- c("year", "year:arm", "year:null_group")
  cbind(intercept = 1, subject_terms(data), slopes)
}

centred <- function(x, id) {
  subject <- match(id, unique(id))
  x - (rowsum(x, subject) / tabulate(subject))[subject, ]
}

# Variance components by moments, from a line through each subject's residuals.
components <- function(residual, data, truth) {
  year <- centred(data$year, data$id)
  within <- centred(residual, data$id)
  sums <- rowsum(cbind(n = 1, tt = year^2, ty = year * within, yy = within^2), data$id)
  sums <- as.data.frame(sums[sums[, "n"] > 2 & sums[, "tt"] > 0, ])
  error <- sums$yy - sums$ty^2 / sums$tt
  rbind(
    ratio("error variance", error, sums$n - 2, truth[1]),
    ratio("slope variance", sums$ty^2 / sums$tt - error / (sums$n - 2), sums$tt, truth[2])
  )
}

mixed_analysis <- function(data) {
  visit_terms <- cbind(dose = data$dose, null_lab = data$null_lab)
  x <- cbind(trend_terms(data), visit_terms)
  fixed <- regression("", x, data$y, data$id, c(10, 0.5, 0.3, 0, 0, 0.4, -0.2, 0, 0.3, 0))
  changing <- centred(x[, c("year", "year:arm", "dose", "null_lab")], data$id)
  rbind(
    fixed,
    regression("within", changing, centred(data$y, data$id), data$id, c(0.4, -0.2, 0.3, 0)),
    components(drop(data$y - x %*% fixed[, "estimate"]), data, c(0.6, 0.3)^2)
  )
}

count_analysis <- function(data) {
  truth <- c(1, 0, 0.2, 0, 0, 0.05, -0.1, 0)
  regression("", trend_terms(data), data$y, data$id, truth, poisson())
}

# The end of the interval that each row starts.
next_year <- function(data) {
  ifelse(duplicated(data$id, fromLast = TRUE), c(data$year[-1], NA), data$end)
}

joint_analysis <- function(data) {
  first <- data[!duplicated(data$id), ]
  stop <- next_year(data)
  dies <- data$died == 1 & !duplicated(data$id, fromLast = TRUE)
  is_open <- stop > data$year
  terms <- function(rows) cbind(subject_terms(rows), y = rows$y, null_lab = rows$null_lab)
  truth <- c(NA, NA, 0, 0, NA, 0)
  lifetime <- survival::Surv(first$end, first$died)
  intervals <- survival::Surv(data$year[is_open], stop[is_open], dies[is_open])
  curve <- summary(survival::survfit(lifetime ~ 1), times = c(2, 6), extend = TRUE)
  changing <- centred(trend_terms(data)[, c("year", "year:arm", "year:null_group")], data$id)
  rbind(
    regression("within", changing, centred(data$y, data$id), data$id, c(NA, NA, 0)),
    components(data$y, data, c(0.4^2, NA)),
    cox("baseline Cox", terms(first), lifetime, truth),
    cox("updated Cox", terms(data[is_open, ]), intervals, truth),
    estimands("survival", setNames(curve$surv, curve$time), curve$std.err^2, NA)
  )
}

# `fit(name, rows, happened, truth)` models one move on the rows at risk of it.
each_move <- function(from, to, truths, fit) {
  origins <- c("well", "well", "ill", "ill")
  targets <- c("ill", "dead", "well", "dead")
  fits <- lapply(seq_along(origins), function(k) {
    rows <- which(from == origins[k] & !is.na(to))
    fit(rownames(truths)[k], rows, to[rows] == targets[k], c(truths[k, ], 0))
  })
  do.call(rbind, fits)
}

move_terms <- function(data) cbind(intercept = 1, subject_terms(data)[, 1:3])

next_state <- function(data) {
  replace(c(as.character(data$state)[-1], NA), !duplicated(data$id, fromLast = TRUE), NA)
}

multistate_analysis <- function(data, truths = moves) {
  stay <- pmax(next_year(data) - data$year, 0.001)
  to <- next_state(data)
  to[is.na(to)] <- ifelse(data$died == 1, "dead", "censored")[is.na(to)]
  x <- move_terms(data)
  each_move(data$state, to, truths, function(name, rows, happened, truth) {
    regression(name, x[rows, ], happened, data$id[rows], truth, poisson(), log(stay[rows]))
  })
}

# Each move against staying, which is a binary logit under the multinomial model.
panel_analysis <- function(data, truths = moves) {
  to <- next_state(data)
  x <- move_terms(data)
  each_move(data$state, to, truths, function(name, rows, happened, truth) {
    kept <- happened | to[rows] == data$state[rows]
    regression(name, x[rows[kept], ], happened[kept], data$id[rows[kept]], truth, binomial())
  })
}

known_analyses <- list(
  mixed = mixed_analysis,
  counts = count_analysis,
  joint = joint_analysis,
  multistate = multistate_analysis,
  panel = panel_analysis
)

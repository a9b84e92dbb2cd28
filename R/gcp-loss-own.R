# A loss that a user writes in R.

own_loss <- function(value, derivative, nonnegative, mean, call) {
  functions <- list(value = value, derivative = derivative, mean = mean)
  for (arg in names(Filter(Negate(is.function), functions))) {
    abort_input(
      c(
        "{.arg {arg}} must be a function, not {describe_value(functions[[arg]])}.",
        i = "Give a {.arg name}, or your own {.arg value} and {.arg derivative}."
      ),
      call
    )
  }
  check_flag(nonnegative, call = call)
  new_loss("given", "real", nonnegative, mean = mean, value = value, derivative = derivative)
}

own_result <- function(loss, arg, x, m) {
  result <- loss[[arg]](x, m)
  if (!is.numeric(result) || length(result) != length(x)) {
    abort_input(
      "The loss's {.arg {arg}} must return a number for each {.arg x}: it gave
       {describe_value(result)} for {length(x)}.",
      NULL
    )
  }
  result
}

# The function that C calls on a tile. Its curvature only guides the steps, so it can be rough.
own_terms <- function(loss, spread) {
  function(x, m, second) {
    seen <- which(!is.na(x))
    spread_out <- function(terms) replace(numeric(length(x)), seen, terms)
    x_seen <- x[seen]
    m <- m[seen] + loss$epsilon
    slope <- own_result(loss, "derivative", x_seen, m)
    terms <- list(
      value = spread_out(own_result(loss, "value", x_seen, m)),
      slope = spread_out(slope)
    )
    if (second) {
      step <- 0.1 * if (loss$bounded) m else ifelse(slope > 0, -spread, spread)
      curvature <- abs((own_result(loss, "derivative", x_seen, m + step) - slope) / step)
      # Where the loss is nearly straight, keep a step within a few spreads.
      terms$curvature <- spread_out(pmax(curvature, abs(slope / step) / 40))
    }
    terms
  }
}

# The model value that minimises the loss of each `x`, or of all together, by bisection.
own_minimum <- function(loss, x, together = FALSE) {
  model <- if (loss$bounded) exp else function(z) sinh(z) * 1e-12
  low <- rep(if (loss$bounded) -50 else -60, if (together) 1 else length(x))
  width <- -2 * low[1]
  for (i in 1:36) {
    width <- width / 2
    slope <- suppressWarnings(own_result(
      loss,
      "derivative",
      x,
      rep_len(model(low + width), length(x))
    ))
    slope <- if (together) sum(slope) else slope
    # A slope that overflows does so far out on its own side.
    low <- low + width * ifelse(is.na(slope), low + width < 0, slope < 0)
  }
  model(low + width / 2)
}

check_own_derivative <- function(loss, x, m, spread, call) {
  step <- 1e-6 * if (loss$bounded) m else spread
  value <- own_result(loss, "value", x, m)
  slope <- own_result(loss, "derivative", x, m)
  for (at in utils::head(which(!is.finite(value + slope)), 1)) {
    abort_input(
      c(
        "The loss or its derivative is not finite at x = {signif(x[at])}, m = {signif(m[at])}.",
        i = "If the loss needs a positive {.arg m}, set {.code nonnegative = TRUE}."
      ),
      call
    )
  }
  rise <- (own_result(loss, "value", x, m + step) - own_result(loss, "value", x, m - step)) / 2
  # A few cells may lie on kinks.
  wrong <- abs(rise - slope * step) > 1e-3 * abs(rise) + 1e-12 * abs(value)
  if (mean(wrong, na.rm = TRUE) > 0.2) {
    at <- which(wrong)[1]
    abort_input(
      "The loss's {.arg derivative} is not that of its {.arg value}: at x = {signif(x[at])},
       m = {signif(m[at])} it gives {signif(slope[at])}, but the slope is
       {signif((rise / step)[at])}.",
      call
    )
  }
}

# Checks the loss on its cells `x`, and adds what the built-in losses know in closed form.
prepare_own_loss <- function(loss, x, call) {
  some <- stats::quantile(x, stats::ppoints(200), names = FALSE, type = 1)
  centre <- own_minimum(loss, some, together = TRUE)
  grid <- unique(c(min(x), some, max(x)))
  best <- own_minimum(loss, grid)
  # The model's scale is the data's only if the link is the identity.
  spread <- if (identical(loss$mean, identity)) stats::sd(some) else 1
  spread <- if (spread > 0) spread else max(abs(centre), 1)
  nearby <- if (loss$bounded) max(centre, spread / 100) * 1.37 else centre + 0.37 * spread
  check_own_derivative(loss, some, rep(nearby, length(some)), spread, call)
  loss$best <- list(x = grid, m = best)
  loss$link <- function(mean) centre
  loss$epsilon <- if (loss$bounded) 1e-10 * nearby else 0
  loss$terms <- own_terms(loss, spread)
  loss
}

# The loss of a perfect fit to the cells of a tensor's k-th loss.
own_least <- function(k, tensor) {
  loss <- tensor$losses[[k]]
  if (is.null(loss$best)) {
    return(0)
  }
  weight <- rep_len((tensor$weight %||% 1) * (cell_losses(tensor) == k), listed_cells(tensor))
  seen <- which(weight > 0 & !is.na(tensor$value))
  x <- c(tensor$value[seen], if (tensor$absent_zero) 0)
  weight <- c(weight[seen], if (tensor$absent_zero) unlisted_zeros(tensor))
  best <- stats::approx(
    loss$best$x,
    loss$best$m,
    x,
    c("constant", "linear")[min(2, length(loss$best$x))],
    rule = 2
  )$y
  least <- weight * own_result(loss, "value", as.double(x), best)
  sum(least[is.finite(least)])
}

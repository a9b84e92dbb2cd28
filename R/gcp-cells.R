# Checks a tensor's cells against their losses, and fills in what each loss takes from its data.
# Returns the `tensor` and its `surveys`.
check_cells <- function(tensor, dimnames, call, arg = "x") {
  survey_losses <- lapply(tensor$losses, function(loss) {
    if (has_kernel(loss, c("given", "huber"))) loss_makers$gaussian() else loss
  })
  surveys <- survey_tensor(replace(tensor, "losses", list(survey_losses)))
  unlisted <- unlisted_zeros(tensor) > 0
  if (!unlisted && all(vapply(surveys, `[[`, 0, "count") == 0)) {
    abort_input("{.arg {arg}} has no observed cells: all are missing or have weight 0.", call)
  }
  for (k in seq_along(surveys)) {
    check_domain(tensor, k, surveys[[k]], dimnames, arg, call)
    if (unlisted && !loss_domains[[tensor$losses[[k]]$domain]]$holds(0)) {
      abort_input(
        c(
          "The absent cells of {.arg {arg}} are zeros, which the loss
           {.val {tensor$losses[[k]]$name}} does not allow.",
          i = "If they are unknown, use {.code sparse_tensor(absent = \"missing\")}."
        ),
        call
      )
    }
    tensor$losses[[k]] <- adapt_loss(tensor, k, surveys[[k]], call)
  }
  list(tensor = tensor, surveys = surveys)
}

check_domain <- function(tensor, k, survey, dimnames, arg, call) {
  loss <- tensor$losses[[k]]
  domain <- loss_domains[[loss$domain]]
  most <- gcp_limits$magnitude
  largest <- max(-survey$lowest, survey$highest)
  if (survey$count == 0 || largest == 0 && domain$holds(0)) {
    return()
  }
  refuse_cell <- function(is_bad, message) {
    counts <- cell_losses(tensor) == k & (tensor$weight %||% 1) > 0
    at <- which(is_bad(as.vector(tensor$value)) & counts)[1]
    value <- tensor$value[at]
    abort_input(
      c(
        "{arg}[{cell_name(tensor, at, dimnames)}] is {format(value)}, but {message[[1]]}",
        i = "{message[[2]]}"
      ),
      call,
      value = value
    )
  }
  if (largest > most) {
    cure <- "Set it to NA if it is missing, or rescale the data."
    refuse_cell(function(x) abs(x) > most, c(sprintf("the limit in size is %g.", most), cure))
  }
  if (!survey_in_domain(survey, domain)) {
    needs <- sprintf("the loss \"%s\" needs %s.", loss$name, domain$words)
    cure <- "Correct the data, or choose another loss from ?gcp_loss."
    refuse_cell(Negate(domain$holds), c(needs, cure))
  }
  if (largest < 1 / most) {
    abort_input(
      c("All of {.arg {arg}} is below {1 / most} in size, which is the limit.", i = "Rescale it."),
      call
    )
  }
}

# As it would be written between brackets.
cell_name <- function(tensor, at, dimnames) {
  toString(vapply(seq_along(tensor$dim), FUN.VALUE = "", function(mode) {
    row <- cell_rows(tensor, mode, at)
    label <- dimnames[[mode]][row]
    if (is.null(label)) as.character(row) else encodeString(label, quote = "\"")
  }))
}

# Evenly spread cells of the k-th loss, zeros that are not listed among them.
some_cells <- function(tensor, k, n = 20000) {
  listed <- listed_cells(tensor)
  # The golden ratio's multiples do not keep step with any mode.
  at <- if (listed <= n) seq_len(listed) else ceiling((seq_len(n) * 0.6180339887) %% 1 * listed)
  counts <- !is.na(tensor$value[at]) & (tensor$weight[at] %||% 1) > 0
  if (!is.null(tensor$assignment)) {
    counts <- counts & cell_losses(tensor, at) == k
  }
  if (!any(counts) && listed > n) {
    return(some_cells(tensor, k, Inf))
  }
  zeros <- min(n, unlisted_zeros(tensor))
  c(as.double(tensor$value[at[counts]]), numeric(zeros))
}

# A loss that a fit has used already is left as it is.
adapt_loss <- function(tensor, k, survey, call) {
  loss <- tensor$losses[[k]]
  if (isTRUE(loss$adapted)) {
    return(loss)
  }
  loss$adapted <- TRUE
  if (has_kernel(loss, "given")) {
    x <- some_cells(tensor, k)
    return(prepare_own_loss(loss, if (length(x)) x else 0, call))
  }
  if (is.na(loss$parameter)) {
    x <- some_cells(tensor, k)
    spreads <- c(stats::mad(x), stats::sd(x), abs(x), 4)
    loss$parameter <- spreads[which(spreads > 0)[1]] / 4
    loss$settings <- c(threshold = loss$parameter)
  }
  if (loss$bounded) {
    loss$epsilon <- 1e-10 * model_level(list(loss), list(survey), unlisted_zeros(tensor))
  }
  loss
}

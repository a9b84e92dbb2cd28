#' @rdname summary.longsynth_model
#' @export
summary.longsynth_thesis <- function(object, ...) {
  table <- NextMethod()
  for (role in names(thesis_phrases)) {
    rows <- table$role == role
    rest <- substring(table$description[rows], nchar(role_phrases[[role]]) + 1)
    table$description[rows] <- sprintf("%s%s", thesis_phrases[[role]], rest)
  }
  table$description <- sub(" Visits depend on how near it is.", "", table$description, fixed = TRUE)
  structure(table, sampler = thesis_lines(object), chains = object$sampler_fit$mixing)
}

#' @rdname summary.longsynth_model
#' @export
print.longsynth_thesis <- function(x, ...) {
  check_model(x)
  phrases <- replace(role_phrases, names(thesis_phrases), thesis_phrases)
  roles <- role_lines(x$schema, phrases, x$layout$min_subjects, "subjects")
  if (any(vapply(x$sampler_fit$marginals, `[[`, "", "family") == "ecdf")) {
    roles[length(roles)] <- "Its \"ecdf\" marginals hold real subjects' values and factors."
  }
  cat_wrapped(c(
    sprintf(
      "A longsynth model of %s subjects, by the thesis's method.",
      format_count(x$n_subjects)
    ),
    thesis_lines(x),
    roles
  ))
  invisible(x)
}

thesis_phrases <- c(
  time = "Visit times, from reconstructed gaps",
  varying = "Reconstructed from the subject's factors"
)

thesis_lines <- function(model) {
  line <- function(name, part) {
    if (length(part$names)) {
      sprintf(
        "%s: a %s by %d by %d tensor at rank %d%s.",
        name,
        format_count(model$n_subjects),
        nrow(part$variables),
        nrow(part$visits),
        part$rank,
        if (part$rank) sprintf(", with fit score %.3f", part$fit_score) else ""
      )
    }
  }
  losses <- vapply(model$values$losses, function(loss) format(do.call(gcp_loss, loss)), "")
  mixing <- model$sampler_fit$mixing
  c(
    line("Values", model$values),
    if (length(losses)) sprintf("Their loss: %s.", toString(unique(losses))),
    line("Mask", model$mask),
    sprintf("Subjects are drawn by %s.", sampler_phrases[[model$sampler]]),
    if (!is.null(mixing)) describe_mixing(mixing)
  )
}

#' @rdname plot.longsynth_model
#' @export
plot.longsynth_thesis <- function(x, what = c("columns", "factors"), ...) {
  check_model(x)
  if (rlang::arg_match(what) == "columns" || x$values$rank == 0) {
    return(NextMethod())
  }
  parts <- Filter(function(part) part$rank > 0, list(Values = x$values, Mask = x$mask))
  cells <- do.call(
    rbind,
    Map(parts, names(parts), f = function(part, tensor) {
      names <- replace(part$names, part$names == x$declared$time, "gap between visits")
      data.frame(
        tensor = factor(tensor, names(parts)),
        component = c(col(part$variables)),
        variable = names[row(part$variables)],
        loading = c(part$variables)
      )
    })
  )
  cells$variable <- factor(cells$variable, rev(unique(cells$variable)))
  ggplot2::ggplot(
    cells,
    ggplot2::aes(factor(.data$component), .data$variable, fill = .data$loading)
  ) +
    ggplot2::geom_tile() +
    ggplot2::facet_grid(cols = ggplot2::vars(.data$tensor), scales = "free_x", space = "free_x") +
    ggplot2::scale_x_discrete(guide = ggplot2::guide_axis(check.overlap = TRUE)) +
    ggplot2::scale_fill_gradient2(low = ink$blue, high = ink$red) +
    ggplot2::labs(x = "Component", y = NULL, fill = "Loading") +
    ggplot2::theme_minimal()
}

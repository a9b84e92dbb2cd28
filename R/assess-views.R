# A "view" is a column that can be correlated: a number, an ordered category, or the indicator of
# one category. A cohort's `scores` hold each view standardised, and its `grades` hold it as its
# mid-rank among the real values, from 0 to 1.

plan_views <- function(columns, known) {
  views <- lapply(unname(columns), function(column) {
    codes <- if (is.null(column$labels) || column$ordered) {
      NA
    } else if (column$n_common == 2) {
      order(column$labels[1:2], method = "radix")[2]
    } else {
      seq_len(min(column$n_common, assess_limits$indicators))
    }
    lapply(codes, function(code) {
      view <- list(column = column$name, role = column$role, code = code, kind = column$kind)
      view$top <- column$n_common
      view$label <- paste(c(column$name, if (!is.na(code)) column$labels[code]), collapse = " = ")
      x <- stats::na.omit(view_values(view, known))
      if (length(x) > 1 && any(x != x[1])) {
        c(view, list(centre = mean(x), scale = stats::sd(x), grade = grading(x)))
      }
    })
  })
  views <- Filter(Negate(is.null), unlist(views, recursive = FALSE))
  rlang::set_names(views, make.unique(vapply(views, `[[`, "", "label")))
}

view_values <- function(view, cohort) {
  x <- cohort$values[[view$column]]
  if (!is.na(view$code)) {
    return(as.double(x == view$code))
  }
  if (is.null(view$top)) x else replace(x, x > view$top, NA)
}

# Mid-ranks, interpolated so that a value keeps its grade when a little noise breaks its ties.
grading <- function(reference) {
  sorted <- sort(as.vector(reference))
  knots <- unique(sorted[round(seq(1, length(sorted), length.out = 201))])
  if (length(knots) < 2) {
    return(function(x) x * 0 + 0.5)
  }
  ranks <- findInterval(knots, sorted) + findInterval(knots, sorted, left.open = TRUE)
  stats::approxfun(knots, ranks / (2 * length(sorted)), rule = 2, ties = "ordered")
}

add_views <- function(cohort, views) {
  values <- lapply(views, view_values, cohort)
  cohort$scores <- Map(function(x, view) (x - view$centre) / view$scale, values, views)
  cohort$grades <- Map(function(x, view) view$grade(x), values, views)
  cohort
}

views_in <- function(study, roles) with_role(study$views, roles)

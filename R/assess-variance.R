# Variance within and between subjects. The table is in the columns' own units, and the verdict uses
# grades, which one outlier cannot sway.

assess_variance <- function(study) {
  views <- views_in(study, "varying")
  if (length(views) == 0) {
    return(NULL)
  }
  components <- function(scale, pick) {
    tally <- function(cohort) variance_sums(cohort[[scale]][views], cohort)
    compare_estimates(study, views, tally, function(sums) pick(variance_components(sums)))
  }
  shares <- components("grades", function(parts) {
    parts$between / (parts$between + parts$within + 1e-12)
  })
  variances <- components("scores", function(parts) cbind(parts$within, parts$between))
  squared_scale <- vapply(study$views[views], `[[`, 1, "scale")^2
  list(
    measures = judge_comparison("variance", shares, associations = TRUE),
    variance = data.frame(
      variable = views,
      part = rep(c("within", "between", "share"), each = length(views)),
      rbind(item_estimates(variances) * unname(squared_scale), item_estimates(shares))
    )
  )
}

variance_sums <- function(series, cohort) {
  traits <- lapply(series, history_traits, cohort)
  trait <- function(name) vapply(traits, function(one) one[, name], numeric(cohort$n))
  n <- trait("count")
  level <- trait("level")
  sums <- cbind(n > 0, n, n^2, n * level, n * level^2, n * trait("scatter")^2)
  group_sums(sums, seq_len(cohort$n), cohort)
}

# The one-way analysis of variance estimates, for unequal numbers of visits.
variance_components <- function(sums) {
  sums <- column_blocks(sums, c("subjects", "n", "nn", "x", "levels", "scatter"))
  within <- sums$scatter / (sums$n - sums$subjects)
  within[sums$n - sums$subjects < 5 | sums$subjects < min_subjects] <- NA
  mean_square <- (sums$levels - sums$x^2 / sums$n) / (sums$subjects - 1)
  visits <- (sums$n - sums$nn / sums$n) / (sums$subjects - 1)
  list(within = within, between = pmax((mean_square - within) / visits, 0))
}

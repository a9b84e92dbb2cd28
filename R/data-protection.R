#' What protection promises, and what it does not
#'
#' [synthesizer()], with either method and any sampler, and [sequential_trees()],
#' [gaussian_copula()] and [bayesian_normal()] protect while they fit, by counting distinct
#' subjects. A saved model is therefore as safe as its copies. Below, "several" means
#' `min_subjects`, which is 3 by default. With `protect = FALSE` only the first two promises hold.
#'
#' @section Promised:
#' * Ids are new. Row names and attributes are dropped, except for variable labels and formats.
#' * Columns that look like identifiers come back empty, with a message.
#' * A category, factor level or value label comes back only if several subjects have it.
#' * Numbers and dates stay inside the range that several subjects reach. A value is kept exactly
#'   only if several subjects share it, and all others are drawn from a smoothed distribution.
#'   [bayesian_normal()] with `scores = FALSE` draws from a normal, which has no range.
#' * The same goes for a number's range at each level of a category (see [rules]). At a level with
#'   few subjects it is widened by a rule that leaves out the most extreme ones.
#' * No history is longer than several real ones.
#' * A model is plain data. It holds no real row, no subject's factors and no environment. It has a
#'   format number, and one that cannot be read gives an error.
#'
#' @section Not promised:
#' * **This is not differential privacy.** Every subject moves the model's averages a little. A copy
#'   resembles the subjects it was fitted to more than it resembles others, the more so the smaller
#'   the cohort. Comparing two models whose data differ by one subject can reveal that subject.
#' * What is true of a group comes through. If all subjects of some age have one diagnosis, the copy
#'   says so.
#' * A drawn value can equal a real one by chance. Leaving gaps around real values would show where
#'   they are.
#' * Column names, variable labels, the precision of times, the number of digits in the largest id
#'   and the number of subjects are kept as they are.
#' * Several ids count as several subjects, even if they are one person or one family.
#' * Identifiers are found by rules of thumb. Drop the ones that you know of, and read [summary()]
#'   of the model before you share it.
#'
#' @section How identifiers are found:
#' Text or a factor is an identifier if most rows have a label that fewer than 3 subjects share, or
#' if the column is named like `surname`, `email` or `address`.
#'
#' Whole numbers are an identifier if each is one subject's own, and the column is named like `mrn`,
#' `stay_id` or `phone`, or the numbers run on without gaps, or they have 6 or more digits and are
#' evenly spread. To keep a measurement that was taken for one, rename it or name it in `baseline`.
#' A column that repeats the number in the id is always an identifier.
#'
#' @inherit assess_privacy references
#' @examples
#' real <- transform(ChickWeight, tag = paste("ring", Chick))
#' model <- synthesizer(real, id = "Chick", time = "Time", min_subjects = 5, seed = 1)
#' summary(model)
#' @name longsynth_protection
NULL

# Attribute disclosure, identity risk and singling out. They see each subject as one row: the first
# value of each column.

assess_disclosure <- function(study) {
  firsts <- function(cohort) lapply(cohort$values[columns_in(study)], first_observed, cohort)
  people <- firsts(study$people)
  copies <- lapply(study$copies, firsts)
  graders <- Map(study$columns[names(people)], people, f = function(column, x) {
    if (is.null(column$labels)) grading(x) else identity
  })
  graded <- function(values) Map(function(grade, x) grade(x), graders, values)
  released <- stack_lists(copies)
  facts <- list(
    people = people,
    released = released,
    people_graded = graded(people),
    released_graded = graded(released)
  )
  risks <- attribute_risks(study, facts)
  list(
    measures = rbind(
      worst_risk(risks),
      identity_risk(study, facts),
      singling_out_risk(study, facts$people_graded, lapply(copies, graded))
    ),
    attributes = if (!is.null(risks)) {
      data.frame(column = risks$worst, risks[setdiff(names(risks), c("measure", "worst"))])
    }
  )
}

first_observed <- function(x, cohort) {
  seen <- rev(which(!is.na(x)))
  replace(rep(NA_real_, cohort$n), cohort$owner[seen], x[seen])
}

# Whether the synthetic subjects `guides` give the `targets`' values; NA where there is none to
# give. Grades of numbers are near within 0.05, and codes of categories only if equal.
guessed_right <- function(name, targets, guides, facts) {
  truth <- facts$people_graded[[name]][targets]
  is_near <- abs(truth - facts$released_graded[[name]][guides]) <= 0.05
  replace(is_near %in% TRUE, is.na(truth), NA)
}

attribute_risks <- function(study, facts) {
  known <- study$settings$quasi_identifiers
  targets <- attacked_subjects(study, 2000)
  coordinates <- function(graded, rows) {
    lapply(study$columns[known], function(column) {
      x <- graded[[column$name]][rows]
      if (is.null(column$labels)) {
        list(x - 0.5)
      } else {
        lapply(seq_len(min(column$n_common, 20)), function(code) as.double(x == code))
      }
    })
  }
  people <- coordinates(facts$people_graded, targets)
  released <- coordinates(facts$released_graded, TRUE)
  nearest <- function(names) {
    if (length(names)) {
      nearest_rows(
        profile_points(people[names], length(targets)),
        profile_points(released[names], released_subjects(study))
      )$index
    }
  }
  guides <- nearest(known)
  figures <- lapply(rlang::set_names(study$settings$sensitive), function(name) {
    own <- if (name %in% known) nearest(setdiff(known, name)) else guides
    if (!is.null(own)) {
      compare_success(guessed_right(name, targets, own, facts), study$is_member[targets])
    }
  })
  figures <- Filter(Negate(is.null), figures)
  judge_risks("attribute", bind_frames(figures), names(figures))
}

identity_risk <- function(study, facts) {
  settings <- study$settings
  known <- settings$quasi_identifiers
  if (length(known) == 0) {
    return(NULL)
  }
  class <- hash_rows(facts$people[known])
  guides <- match(class, hash_rows(facts$released[known]))
  right <- vapply(
    setdiff(settings$sensitive, known),
    guessed_right,
    logical(length(class)),
    TRUE,
    guides,
    facts
  )
  tells_truth <- !is.na(guides) & !(rowMeans(right, na.rm = TRUE) < 0.5) %in% TRUE
  # Each other person seen in a class stands for their share of the population.
  others <- holders(class, seq_along(class)) - 1
  population <- max(study$real$n / settings$sampling_fraction, length(class))
  in_population <- 1 + others * (population - 1) / (length(class) - 1)
  risk <- judge_risks("identity", compare_success(tells_truth / in_population, study$is_member))
  if (risk$value <= settings$identity_threshold) {
    risk$status <- "pass"
  }
  risk
}

# Each attack describes subjects by random columns, coarsened, until most people are alone in
# theirs.
singling_out_risk <- function(study, people, copies, attacks = 20) {
  is_number <- vapply(study$columns[names(people)], function(column) is.null(column$labels), TRUE)
  n <- study$people$n
  n_cells <- max(10, ceiling((50 * n)^(1 / length(people))))
  coarsen <- function(graded) {
    Map(function(x, is_number) if (is_number) floor(x * n_cells) else x, graded, is_number)
  }
  people <- coarsen(people)
  copies <- lapply(utils::head(copies, attacks), coarsen)
  variety <- vapply(people, function(x) -log(sum((tabulate(match(x, x)) / n)^2)), 1)
  hits <- vapply(seq_len(attacks), FUN.VALUE = logical(n), function(attack) {
    shuffled <- sample.int(length(people))
    chosen <- shuffled[cumsum(variety[shuffled]) - variety[shuffled] < log(20 * n)]
    own <- hash_rows(people[chosen])
    offered <- hash_rows(copies[[(attack - 1) %% length(copies) + 1]][chosen])
    is_unique(own) & own %in% offered[is_unique(offered)]
  })
  judge_risks("singling_out", compare_success(rowMeans(hits), study$is_member))
}

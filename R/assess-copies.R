# Whole records and rare text that reappear. Every subject is checked.

assess_copies <- function(study, call) {
  record <- function(cohort) list(hash_rows(cohort$values[columns_in(study)], cohort$start))
  people <- record(study$people)[[1]]
  is_member <- study$is_member
  detail <- record_detail(study)
  pairs <- log(study$people$n) + log(released_subjects(study))
  check_holdout_apart(people, detail > pairs + 20, study, call)
  is_copied <- people %in% for_copies(study, record)[[1]]
  risk <- judge_risks("exact_copies", compare_success(is_copied, is_member))
  # `detail` overstates the rarity of related values. Coincidences that did occur show by how much.
  is_coincidence <- people %in% people[duplicated(people)] | (is_copied & !is_member)
  beyond_chance <- max(pairs, detail[is_coincidence] + log(length(study$copies))) + 7
  if (any(is_copied & detail > beyond_chance)) {
    risk$status <- "fail"
  }
  list(measures = risk)
}

# Minus the log chance of each person's record, were its values drawn independently.
record_detail <- function(study) {
  people <- study$people
  Reduce(
    `+`,
    lapply(study$columns[columns_in(study)], function(column) {
      counted <- counted_values(people, column)
      code <- match(counted$x, counted$x)
      surprise <- -log(tabulate(code)[code] / length(code))
      diff(c(0, cumsum(surprise))[run_starts(tabulate(counted$owner, people$n)) + 1L])
    })
  )
}

# A holdout that repeats the members would hide any leak.
check_holdout_apart <- function(records, is_detailed, study, call) {
  is_member <- study$is_member
  twin <- match(records[!is_member], records[is_member])
  is_repeated <- !is.na(twin) & is_detailed[!is_member]
  same_id <- as.character(study$holdout$id) == as.character(study$real$id)[twin]
  if (
    !anyNA(twin) &&
      length(unique(twin)) > 0.9 * length(twin) ||
      any(is_repeated & same_id) && !is.null(study$declared$id)
  ) {
    abort_input(
      c(
        "{.arg holdout} repeats subjects of {.arg real}.",
        i = "Give as {.arg real} only the subjects that the synthesizer saw, and as
             {.arg holdout} only others."
      ),
      call
    )
  }
}

assess_rare_text <- function(study, copies) {
  people <- study$people
  columns <- Filter(function(column) length(column$rare) > 0, study$columns)
  found <- lapply(columns, function(column) {
    released <- unlist(lapply(copies, function(copy) {
      x <- copy[[column$name]]
      c(levels(x), as.character(unique(x)))
    }))
    label <- column$labels[people$values[[column$name]]]
    is_shown <- label %in% intersect(column$rare, released)
    hit <- tabulate(people$owner[is_shown], people$n) > 0
    is_personal <- column$identifies &&
      all(holders(label, people$owner)[!is.na(label) & nzchar(label)] == 1)
    list(
      hit = hit,
      is_certain = is_personal && any(hit[study$is_member]) && !any(hit[!study$is_member])
    )
  })
  risks <- judge_risks(
    "identifiers",
    bind_frames(lapply(found, function(one) compare_success(one$hit, study$is_member))),
    names(columns)
  )
  if (!is.null(risks)) {
    risks$status[vapply(found, `[[`, TRUE, "is_certain")] <- "fail"
    list(measures = worst_risk(risks))
  }
}

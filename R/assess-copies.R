# Whole records that reappear. Every subject is checked.

# A match is proof once it is this much less likely than 1, in logs: about one in a thousand.
proof_margin <- 7

assess_copies <- function(study, call) {
  record <- function(cohort) hash_rows(cohort$values[columns_in(study)], cohort$start)
  details <- lapply(study$columns[columns_in(study)], column_detail, study$people)
  whole <- match_records(study, record, details)
  check_holdout_apart(whole$people, whole$detail > log_pairs(study) + 20, study, call)
  is_member <- study$is_member
  is_disguised <- has_copied_history(study, details)
  risk <- judge_risks("exact_copies", compare_success(whole$is_copied | is_disguised, is_member))
  is_proven <- c(
    is_disguised[is_member],
    copy_evidence(whole, study) > proof_margin,
    namesake_evidence(whole, study) > proof_margin,
    vapply(whole$released, is_whole_copy, TRUE, whole$people[is_member])
  )
  if (any(is_proven)) {
    risk$status <- "fail"
  }
  list(measures = risk)
}

log_pairs <- function(study) log(study$people$n) + log(released_subjects(study))

# A record's `detail` is minus the log of its chance, and one of `by_chance` is as likely as not to
# recur. Detail overstates the rarity of related values: the coincidences that did occur, among
# people or with the holdout, show by how much.
match_records <- function(study, record, details) {
  people <- record(study$people)
  released <- lapply(study$copies, record)
  detail <- Reduce(`+`, details)
  is_copied <- people %in% unlist(released)
  coincidence <- max(0, detail[!is_unique(people) | (is_copied & !study$is_member)])
  list(
    people = people,
    released = released,
    detail = detail,
    is_copied = is_copied,
    coincidence = coincidence,
    by_chance = max(log_pairs(study), coincidence + log(length(released)))
  )
}

# A shift of the dates or a new age does not hide a history. What is left of the record may be
# little more than a few related columns, so it must be twice as detailed.
has_copied_history <- function(study, details) {
  varying <- columns_in(study, "varying")
  if (length(varying) == 0) {
    return(logical(study$people$n))
  }
  history <- function(cohort) {
    hash_rows(
      c(cohort$values[varying], list(as.double(sequence(diff(cohort$start))))),
      cohort$start
    )
  }
  found <- match_records(study, history, details[varying])
  found$is_copied & found$detail > 2 * found$by_chance + proof_margin
}

# The most detailed copy counts by how far it is beyond chance. Each further one that is more
# detailed than every coincidence could as well have been a match of any other two records.
copy_evidence <- function(records, study) {
  detail <- records$detail[records$is_copied & records$detail > records$coincidence]
  if (length(detail) == 0) {
    return(0)
  }
  n <- study$people$n
  released <- released_subjects(study)
  member_share <- study$real$n * released / (n * released + choose(n, 2))
  max(0, detail - records$by_chance) - (length(detail) - 1) * log(member_share)
}

# A record that returns under its own id had one chance to match, not one for every subject. That
# proves a single copy of a plainer record, or that most of the ids in common are copies.
namesake_evidence <- function(records, study) {
  found <- bind_frames(Map(namesakes, study$copies, records$released, list(records), list(study)))
  if (!any(found$is_same)) {
    return(0)
  }
  needed <- records$by_chance - log_pairs(study) + log(nrow(found))
  max(
    records$detail[found$member[found$is_same]] - needed,
    sum(log(0.25 + 0.75 * found$is_same / found$chance))
  )
}

# The members whose id is in `copy`, whether their record is too, and the `chance` of that. In
# tables that are sorted by their contents and numbered alike, the next ids match as often.
namesakes <- function(copy, released, records, study) {
  by_id <- order(copy$id, method = "radix")
  released <- released[by_id]
  ids <- as.character(copy$id[by_id])
  member <- match(ids, as.character(study$real$id))
  at <- which(!is.na(member))
  own <- records$people[member[at]]
  is_shared <- !is.na(member) | ids %in% as.character(study$holdout$id)
  padded <- c(NA, NA, replace(released, !is_shared, NA), NA, NA)
  nearby <- matrix(padded[outer(at, c(0, 1, 3, 4), `+`)] == own, ncol = 4)
  share <- holders(records$people, seq_along(records$people))[member[at]] / study$people$n
  data.frame(
    member = member[at],
    is_same = released[at] == own,
    chance = pmax(share, rowMeans(nearby, na.rm = TRUE), na.rm = TRUE)
  )
}

# A coarse table can be a copy as a whole, though each record in it could be a coincidence.
is_whole_copy <- function(released, records) {
  counts <- tabulate(match(records, unique(records)))
  have_same_values(released, records) &&
    stats::dmultinom(counts, prob = counts, log = TRUE) < -proof_margin
}

# An attacker undoes what cannot hide a value: noise on a number that is a code or a small count,
# and the rounding of single precision.
with_noise_undone <- function(copy, study) {
  for (column in Filter(
    function(column) is.null(column$labels),
    study$columns[columns_in(study)]
  )) {
    x <- copy$values[[column$name]]
    known <- unique(study$people$values[[column$name]])
    known <- known[!is.na(known)]
    is_coded <- length(known) <= min(20, column$subjects / 5)
    new <- which(!is.na(x) & !x %in% known & (is_coded | column$kind == "numbers" & x != round(x)))
    if (length(new)) {
      known <- sort(known)
      nearest <- known[findInterval(x[new], (known[-1] + known[-length(known)]) / 2) + 1L]
      is_noise <- is_coded | abs(nearest - x[new]) < 2^-23 * abs(nearest)
      copy$values[[column$name]][new[is_noise]] <- nearest[is_noise]
    }
  }
  copy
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

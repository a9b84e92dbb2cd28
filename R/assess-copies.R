# Whole records and rare text that reappear. Every subject is checked.

# A match is proof once it is this much less likely than 1, in logs: about one in a thousand.
proof_margin <- 7

assess_copies <- function(study, call) {
  record <- function(cohort) hash_rows(cohort$values[columns_in(study)], cohort$start)
  people <- record(study$people)
  released <- lapply(study$copies, record)
  is_member <- study$is_member
  detail <- record_detail(study)
  pairs <- log(study$people$n) + log(released_subjects(study))
  check_holdout_apart(people, detail > pairs + 20, study, call)
  is_copied <- people %in% unlist(released)
  risk <- judge_risks("exact_copies", compare_success(is_copied, is_member))
  # `detail` overstates the rarity of related values. Coincidences that did occur show by how much.
  is_coincidence <- !is_unique(people) | (is_copied & !is_member)
  beyond_chance <- max(pairs, detail[is_coincidence] + log(length(study$copies))) + proof_margin
  # A record that returns under its own id had far fewer chances to match.
  namesakes <- copied_under_own_id(study, people[is_member], unlist(released))
  detail[namesakes$subjects] <- detail[namesakes$subjects] + pairs - log(namesakes$chances)
  is_whole <- vapply(released, is_whole_copy, TRUE, people[is_member])
  if (any(is_whole, is_copied & detail > beyond_chance)) {
    risk$status <- "fail"
  }
  list(measures = risk)
}

# The members whose record is in a copy under their id, and how many ids the copies share with them.
copied_under_own_id <- function(study, records, released) {
  ids <- unlist(lapply(study$copies, function(copy) as.character(copy$id)))
  namesake <- match(ids, as.character(study$real$id))
  list(
    subjects = unique(namesake[which(records[namesake] == released)]),
    chances = sum(!is.na(namesake))
  )
}

# A coarse table can be a copy as a whole, though each record in it could be a coincidence.
is_whole_copy <- function(released, records) {
  counts <- tabulate(match(records, unique(records)))
  have_same_values(released, records) &&
    stats::dmultinom(counts, prob = counts, log = TRUE) < -proof_margin
}

# Minus the log chance of each person's record. A value is taken to be as likely as the visit's
# number or the value before makes it, and otherwise independent.
record_detail <- function(study) {
  people <- study$people
  visit <- sequence(diff(people$start))
  surprises <- lapply(study$columns[columns_in(study)], function(column) {
    counted <- counted_values(people, column)
    code <- match(counted$x, counted$x)
    chance <- recurrence_chance(code)
    if (column$role != "baseline") {
      before <- replace(c(0L, code[-length(code)]), people$first, 0L)
      chance <- pmax(chance, chance_given(visit, code, chance), chance_given(before, code, chance))
    }
    diff(c(0, cumsum(-log(chance)))[run_starts(tabulate(counted$owner, people$n)) + 1L])
  })
  Reduce(`+`, surprises)
}

# Each code's share, with Good and Turing's estimate for one that occurs once.
recurrence_chance <- function(code) {
  counts <- tabulate(code)
  once <- min(1, (2 * sum(counts == 2) + 1) / sum(counts == 1))
  replace(counts, counts == 1, once)[code] / length(code)
}

# Each code's share of the other rows in its context, with `prior` as one row more.
chance_given <- function(context, code, prior) {
  occurrences <- function(x) {
    group <- vctrs::vec_group_id(x)
    tabulate(group)[group]
  }
  (occurrences(context * as.double(length(code)) + code) - 1 + prior) / occurrences(context)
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

# Names, notes and rare categories that reappear. Every subject is checked.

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

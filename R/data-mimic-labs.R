# Turns the `labs` argument into item ids, each named by the column that it fills.

thesis_labs <- c(creatinine = 50912L, potassium = 50971L, sodium = 50983L, hematocrit = 51221L)

check_labs <- function(labs, call) {
  are_ids <- is.numeric(labs) && all(vapply(labs, is_whole_number, TRUE, 1, .Machine$integer.max))
  if (length(labs) == 0 || anyNA(labs) || !(are_ids || is.character(labs))) {
    abort_input(
      c(
        "{.arg labs} must be item ids or labels, not {describe_value(labs)}.",
        i = "For example, {.code labs = c(creatinine = 50912, glucose = 50931)}."
      ),
      call
    )
  }
}

lab_items <- function(labs, dir, call) {
  check_labs(labs, call)
  # Read only if needed, so that the thesis's labs and named ids need no such table.
  delayedAssign("dictionary", read_dictionary(dir, call))
  ids <- vapply(labs, lab_id, 1L, dictionary, call, USE.NAMES = FALSE)
  names <- rlang::names2(labs)
  names[!nzchar(names)] <- vapply(ids[!nzchar(names)], lab_name, "", dictionary, call)
  shared <- !nzchar(rlang::names2(labs)) & vctrs::vec_duplicate_detect(names)
  names[shared] <- paste0(names[shared], "_", ids[shared])
  if (anyDuplicated(ids)) {
    abort_input("{.arg labs} has item {ids[anyDuplicated(ids)]} more than once.", call)
  }
  rlang::set_names(ids, names)
}

read_dictionary <- function(dir, call) {
  columns <- c("itemid", "label", "fluid", "category")
  read_mimic_table(find_table(dir, "d_labitems", call), columns, call)
}

lab_id <- function(lab, dictionary, call) {
  if (is.numeric(lab) || has_shape(lab, "^\\d{1,9}$")) {
    return(as.integer(lab))
  }
  if (column_key(lab) %in% names(thesis_labs)) {
    return(thesis_labs[[column_key(lab)]])
  }
  found <- dictionary[snake_case(dictionary$label) == snake_case(lab), ]
  if (nrow(found) == 0) {
    abort_unknown_lab(lab, call)
  }
  if (nrow(found) > 1) {
    found <- sprintf("%d (%s, %s)", found$itemid, found$fluid, found$category)
    abort_input(
      c("{.arg labs} has {.val {lab}}, which labels items {found}.", i = "Give the item's id."),
      call
    )
  }
  found$itemid
}

lab_name <- function(id, dictionary, call) {
  if (id %in% thesis_labs) {
    return(names(thesis_labs)[thesis_labs == id])
  }
  if (!id %in% dictionary$itemid) {
    abort_unknown_lab(id, call)
  }
  name <- snake_case(dictionary$label[match(id, dictionary$itemid)])
  if (nzchar(name)) name else paste0("item_", id)
}

abort_unknown_lab <- function(lab, call) {
  abort_input(
    c(
      "{.arg labs} has {.val {lab}}, which is not in the d_labitems table.",
      i = "Give a value of its {.field itemid} or {.field label} column."
    ),
    call
  )
}

snake_case <- function(text) {
  tolower(gsub("^_|_$", "", gsub("[^A-Za-z0-9]+", "_", text, perl = TRUE, useBytes = TRUE)))
}

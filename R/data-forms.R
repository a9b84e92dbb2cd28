# Models see plain columns: numbers, logicals, text, factors, dates, date-times and durations.
# read_column() takes off whatever else a column came in, as its `form`, and restore_form() puts
# that back on any values. A form is a plain list, and holds no value that is not shared.

# These describe a column and not its values, so short ones are safe to keep.
descriptive_attributes <- c(
  "label",
  "format.sas",
  "format.spss",
  "format.stata",
  "display_width",
  "na_values",
  "na_range"
)

# The class of a column once it is plain.
plain_class <- function(x) {
  if (length(dim(x)) > 1) {
    return("matrix")
  }
  storage <- class(vector(typeof(x), 0))
  own <- setdiff(oldClass(x), c("labelled", "AsIs", "hms", storage))
  if (length(own) == 0 || inherits(x, c("integer64", "haven_labelled"))) storage else own
}

# `role` is "id", "time" for a column on the scale of time, or "value". `is_shared(x, values)` says
# which of `values` enough subjects have in `x`.
read_column <- function(x, name, role, is_shared, call) {
  form <- attributes(x)[intersect(descriptive_attributes, names(attributes(x)))]
  form <- Filter(function(value) is.atomic(value) && length(value) <= 3, form)
  form <- list(attributes = if (length(form)) form)
  labels <- attr(x, "labels", exact = TRUE)
  if (!identical(class(x), plain_class(x))) {
    form[c("class", "storage")] <- list(oldClass(x), typeof(x))
    x <- unwrapped(x, role)
  }
  if ("haven_labelled" %in% form$class && length(labels)) {
    form$attributes <- c(
      form$attributes,
      list(labels = labels[role != "id" & is_shared(x, labels)])
    )
    # Numbers that all have labels are categories, and nothing lies between them.
    if (all(role == "value", is.numeric(x), is.na(x) | x %in% labels)) {
      return(list(values = factor(x), form = c(form, coded = TRUE)))
    }
  }
  read <- if (role == "time") {
    read_time(x, name, is_shared, call)
  } else if (role == "value" && may_spell_values(x, name)) {
    read_text(x, name, is_shared, call)
  } else {
    list(values = if (is_text(x)) blanks_as_missing(x) else x)
  }
  list(values = read$values, form = c(form, read$form))
}

unwrapped <- function(x, role) {
  if (inherits(x, "integer64")) {
    rlang::check_installed("bit64", "to read integer64 columns.")
    numbers <- suppressWarnings(as.double(x))
    is_exact <- all(abs(numbers) < 2^53, na.rm = TRUE)
    return(if (role == "id" && !is_exact) as.character(x) else numbers)
  }
  class <- plain_class(x)
  own <- attributes(x)
  attributes(x) <- own[intersect(c("levels", "tzone", "units"), names(own))]
  # SPSS files declare some values to be missing.
  x[c(which(x %in% own$na_values), which(x >= own$na_range[1] & x <= own$na_range[2]))] <- NA
  if (!identical(class(x), class)) {
    oldClass(x) <- class
  }
  x
}

# Named visits are numbered in their order. One that too few subjects have is numbered 0.
read_time <- function(x, name, is_shared, call) {
  if (is.logical(x)) {
    list(values = as.integer(x), form = list(logical = TRUE))
  } else if (is.ordered(x)) {
    x <- blanks_as_missing(x)
    schedule <- levels(x)[is_shared(x, levels(x))]
    list(values = match(levels(x), schedule, 0L)[x], form = list(schedule = schedule))
  } else if (is_text(x)) {
    as_read(parse_text(x, name, call), x)
  } else {
    list(values = x)
  }
}

may_spell_values <- function(x, name) {
  is_text(x) && !is.ordered(x) && !name_has(name, c("number", "code"))
}

read_text <- function(x, name, is_shared, call) {
  parsed <- parse_text(x, name, call)
  if (parsed$type == "text") {
    parsed <- parse_censored(parsed$values, name, call) %||% parsed
  }
  if (parsed$type == "number" && spells_codes(x, parsed$values)) {
    return(list(values = blanks_as_missing(x)))
  }
  parsed$limits <- parsed$limits[is_shared(parsed$values, parsed$limits)]
  as_read(parsed, x)
}

as_read <- function(parsed, x) {
  form <- list(spelling = parsed$spelling, limits = parsed$limits, factor = is.factor(x))
  list(values = parsed$values, form = if (parsed$type != "text") form)
}

# Someone chose to make these numbers a factor, or they are long and all of one length.
spells_codes <- function(x, numbers) {
  numbers <- unique(numbers[!is.na(numbers)])
  if (any(numbers != round(numbers))) {
    return(is.factor(x) && length(numbers) <= 20)
  }
  is.factor(x) || common_digits(range(numbers)) >= 7
}

limit_sign <- "^ *[<>]=? *"

# Numbers among which some are detection limits, as in "<0.5". Each of the `limits` is read as the
# next number beyond it. NULL for any other text, or if a measurement has that number too.
parse_censored <- function(x, name, call) {
  text <- if (is.factor(x)) levels(x) else unique(as.vector(x))
  is_limit <- has_shape(text, limit_sign)
  if (!any(is_limit) || sum(!is_limit) <= max_codes) {
    return(NULL)
  }
  parsed <- parse_text(sub(limit_sign, "", text, useBytes = TRUE), name, call)
  numbers <- parsed$values
  if (parsed$type != "number" || anyNA(numbers[is_limit])) {
    return(NULL)
  }
  decimals <- precision_of(numbers)[["decimals"]] %||% 12
  beyond <- ifelse(has_shape(text[is_limit], "<"), -1, 1) * 10^-decimals
  numbers[is_limit] <- round(numbers[is_limit] + beyond, decimals)
  if (!any(numbers[is_limit] %in% numbers[!is_limit])) {
    parsed$values <- numbers[match(x, text)]
    c(parsed, list(limits = rlang::set_names(numbers[is_limit], text[is_limit])))
  }
}

restore_form <- function(x, form) {
  if (!is.null(form[["spelling"]])) {
    x <- respelled(x, form)
  } else if (!is.null(form[["schedule"]])) {
    x <- factor(x, seq_along(form$schedule), form$schedule, ordered = TRUE)
  } else if (!is.null(form[["logical"]])) {
    x <- as.logical(x)
  } else if (!is.null(form[["coded"]])) {
    x <- as.vector(levels(x), form$storage)[x]
  }
  if ("integer64" %in% form[["class"]]) {
    rlang::check_installed("bit64", "to make integer64 columns.")
    x <- bit64::as.integer64(if (is.character(x)) sub(new_id_prefix, "", x) else round(x))
  }
  if (length(form[["attributes"]])) {
    attributes(x)[names(form$attributes)] <- form$attributes
  }
  # A fitted tensor can have fractions where the column had integers.
  if (!is.null(form[["class"]]) && typeof(x) == form$storage) {
    oldClass(x) <- form$class
  }
  x
}

respelled <- function(x, form) {
  text <- spell_values(x, form$spelling)
  limit <- match(text, spell_values(form$limits, form$spelling))
  text[!is.na(limit)] <- names(form$limits)[limit[!is.na(limit)]]
  if (form$factor) factor(text, unique(text[order(x)])) else text
}

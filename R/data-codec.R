# A codec turns a column into plain numbers and back. No later step knows about types or labels.
# Categories become codes from 0. Numbers become whole "ticks" of their precision, if they have one.

column_type <- function(x) {
  types <- c(
    numeric = "number",
    integer = "integer",
    logical = "logical",
    character = "text",
    factor = "factor",
    "ordered factor" = "ordered factor",
    Date = "date",
    "IDate Date" = "date",
    "POSIXct POSIXt" = "date-time",
    difftime = "duration"
  )
  unname(types[paste(plain_class(x), collapse = " ")])
}

is_category <- function(x) is.factor(x) || is.character(x) || is.logical(x)

code_labels <- function(x) {
  if (is.factor(x)) {
    codes <- as.integer(x)
    if (anyNA(levels(x))) {
      codes[is.na(levels(x))[codes]] <- NA
    }
    return(list(codes = codes, labels = levels(x)))
  }
  distinct <- unique(x[!is.na(x)])
  list(codes = match(x, distinct), labels = as.character(distinct))
}

# Only the attributes that define the type are kept: others can hold real values.
prototype_of <- function(x, levels = character()) {
  prototype <- vector(typeof(x), 0)
  kept <- attributes(x)[intersect(c("class", "tzone", "units"), names(attributes(x)))]
  attributes(prototype) <- c(if (is.factor(x)) list(levels = levels), kept)
  prototype
}

number_codec <- function(x, survey) {
  precision <- survey$precision
  power <- 10^(precision[["decimals"]] %||% 0)
  whole <- !is.null(precision) && all(abs(c(survey$lowest, survey$highest)) * power < 2^52)
  list(
    prototype = prototype_of(x),
    whole = whole,
    power = if (whole) power else 1,
    step = if (whole) max(1, precision[["step"]]) else 1
  )
}

# Codes follow an ordered factor's levels, and otherwise frequency.
category_codec <- function(x, labels, counts) {
  rank <- if (is.ordered(x)) match(labels, levels(x)) else -counts
  in_order <- order(rank, enc2utf8(labels), method = "radix")
  list(
    prototype = prototype_of(x, intersect(levels(x), labels)),
    labels = labels[in_order],
    share = counts[in_order] / sum(counts)
  )
}

# Looks up or rescales these `rows` of `x`, as src/synth/recode.h says, in the type of `prototype`.
recode <- function(x, rows, how, prototype = double()) {
  .Call(ffi_recode, x, rows, how, prototype, thread_count())
}

rescaling <- function(times, over, rounds = FALSE, range = NULL) {
  list(times = times, over = over, rounds = rounds, range = as.double(range %||% c(-Inf, Inf)))
}

to_ticks <- function(codec, x, rows = NULL) {
  recode(x, rows, rescaling(codec$power, codec$step, rounds = codec$whole))
}

# The ends move inwards if they are finer than the precision.
range_in_ticks <- function(codec, range) {
  if (!codec$whole) {
    return(range)
  }
  ticks <- range * codec$power
  ticks <- ifelse(abs(ticks - round(ticks)) <= 0.01, round(ticks), ticks) / codec$step
  c(ceiling(ticks[1]), floor(ticks[2]))
}

from_ticks <- function(codec, ticks) ticks * codec$step / codec$power

# Fractions that fill 0 to 1 evenly for any run of whole numbers, and use no random stream.
evenly_spread <- function(i) (i * (sqrt(5) - 1) / 2) %% 1

encode <- function(codec, x, start, rows = NULL) {
  if (is.null(codec$labels)) {
    return(to_ticks(codec, x, rows))
  }
  if (is.character(x)) {
    x <- match(if (is.null(rows)) x else x[rows], c(codec$labels, NA), length(codec$labels) + 2L)
    table <- c(seq_along(codec$labels) - 1, NA, -1)
    rows <- NULL
  } else {
    labels <- if (is.factor(x)) levels(x) else c("FALSE", "TRUE")
    table <- replace(match(labels, codec$labels, 0L) - 1, is.na(labels), NA)
  }
  codes <- recode(x, rows, list(table = table, first = as.integer(!is.logical(x))))
  rare <- if (-1 %in% table) which(codes < 0)
  if (length(rare)) {
    # A rare label passes for a common one: the same throughout a subject, in proportion overall.
    evenly <- evenly_spread(findInterval(rare - 1L, start))
    codes[rare] <- findInterval(evenly, cumsum(codec$share)[-length(codec$share)])
  }
  codes
}

decode <- function(codec, values, rows = NULL) {
  prototype <- codec$prototype
  if (is.null(codec$labels)) {
    return(recode(values, rows, rescaling(codec$step, codec$power, range = codec$range), prototype))
  }
  if (is.character(prototype)) {
    places <- list(table = as.double(seq_along(codec$labels)), first = 0L)
    return(codec$labels[recode(values, rows, places, integer())])
  }
  table <- if (is.factor(prototype)) {
    match(codec$labels, levels(prototype))
  } else {
    codec$labels == "TRUE"
  }
  recode(values, rows, list(table = as.double(table), first = 0L), prototype)
}

restore_type <- function(x, prototype) {
  x <- as.vector(x, typeof(prototype))
  attributes(x) <- attributes(prototype)
  x
}

# New numeric ids start above a power of ten that no real id reaches, so that the two cannot be
# joined by mistake. Real ids too large for that are far from the new ones anyway.
id_codec <- function(x) {
  largest <- if (is_category(x)) Inf else max(1, abs(as.double(range(x))))
  offset <- if (largest < 1e9) 10^(floor(log10(largest)) + 1) else 0
  list(prototype = prototype_of(x), offset = offset)
}

new_id_prefix <- "synthetic-"

# The ids of the subjects at these `places` in a copy of `n`.
new_ids <- function(codec, n, places = seq_len(n)) {
  prototype <- codec$prototype
  if (!is_category(prototype)) {
    return(restore_type(codec$offset + places, prototype))
  }
  labels <- sprintf("%s%0*d", new_id_prefix, nchar(as.integer(n)), as.integer(places))
  if (is.factor(prototype)) {
    structure(seq_along(labels), levels = labels, class = class(prototype))
  } else {
    labels
  }
}

frame_class <- function(data) c(if (inherits(data, "tbl_df")) c("tbl_df", "tbl"), "data.frame")

new_frame <- function(columns, class, n) {
  structure(columns, class = class, row.names = .set_row_names(as.integer(n)))
}

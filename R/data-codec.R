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

to_ticks <- function(codec, x) {
  if (codec$whole) round(as.double(x) * codec$power) / codec$step else as.double(x)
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

encode <- function(codec, x, start) {
  if (is.null(codec$labels)) {
    return(to_ticks(codec, x))
  }
  coded <- code_labels(x)
  codes <- match(coded$labels, codec$labels)[coded$codes] - 1
  rare <- which(is.na(codes) & !is.na(coded$codes))
  # A rare label passes for a common one: the same throughout a subject, in proportion overall.
  evenly <- (findInterval(rare - 1L, start) * (sqrt(5) - 1) / 2) %% 1
  codes[rare] <- findInterval(evenly, cumsum(codec$share)[-length(codec$share)])
  codes
}

decode <- function(codec, values) {
  prototype <- codec$prototype
  if (is.null(codec$labels)) {
    x <- from_ticks(codec, values)
    if (!is.null(codec$range)) x <- pmin(pmax(x, codec$range[1]), codec$range[2])
  } else {
    labels <- if (is.factor(prototype)) match(codec$labels, levels(prototype)) else codec$labels
    x <- as.vector(labels, typeof(prototype))[values + 1]
  }
  restore_type(x, prototype)
}

restore_type <- function(x, prototype) {
  x <- as.vector(x, typeof(prototype))
  attributes(x) <- attributes(prototype)
  x
}

# New numeric ids start above a power of ten that no real id reaches, so that the two cannot be
# joined by mistake. Real ids too large for that are far from the new ones anyway.
id_codec <- function(x) {
  largest <- if (is.numeric(x)) max(1, abs(range(x))) else Inf
  offset <- if (largest < 1e9) 10^(floor(log10(largest)) + 1) else 0
  list(prototype = prototype_of(x), offset = offset)
}

new_id_prefix <- "synthetic-"

new_ids <- function(codec, n) {
  prototype <- codec$prototype
  if (is.numeric(prototype)) {
    return(restore_type(codec$offset + seq_len(n), prototype))
  }
  labels <- sprintf("%s%0*d", new_id_prefix, nchar(as.integer(n)), seq_len(n))
  if (is.factor(prototype)) factor(labels, labels, ordered = is.ordered(prototype)) else labels
}

frame_class <- function(data) c(if (inherits(data, "tbl_df")) c("tbl_df", "tbl"), "data.frame")

new_frame <- function(columns, class, n) {
  structure(columns, class = class, row.names = .set_row_names(as.integer(n)))
}

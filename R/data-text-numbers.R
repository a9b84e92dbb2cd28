# Numbers held as text. Their spelling is the two marks, and the decimals if all have as many.

# Leading zeros ("007"), more digits than a double holds, and a bare exponent ("12E3") mark codes.
number_shape <- "^[-+]?(?!0\\d|\\d{16,}$|\\d+E\\d+$)[.,]?\\d[\\d., ']*(?:[eE][-+]?\\d{1,3})?$"

# In order of preference, so that "1.234" has a decimal point, as it does everywhere in R.
number_styles <- data.frame(
  decimal = c(".", ",", ".", ",", ".", ",", "."),
  thousands = c("", "", ",", ".", " ", " ", "'")
)

number_pattern <- function(decimal, thousands) {
  grouped <- if (nzchar(thousands)) sprintf("[1-9]\\d{0,2}(?:[%s]\\d{3})+|", thousands) else ""
  sprintf("^[-+]?(?:%s\\d*)(?:[%s]\\d*)?(?:[eE][-+]?\\d+)?$", grouped, decimal)
}

read_numbers <- function(text, refuse) {
  fits <- function(decimal, thousands) has_shape(text, number_pattern(decimal, thousands))
  style <- Find(
    function(style) all(do.call(fits, style)),
    .mapply(list, number_styles, NULL)
  )
  if (is.null(style)) {
    if (all(fits(".", ",") | fits(",", "."))) {
      refuse(
        "and other numbers in which points and commas mean something else.",
        text[!fits(".", ",")][1],
        "Write all of its numbers with a decimal point and no thousands mark."
      )
    }
    return(NULL)
  }
  if (style$decimal == "," && all(fits(".", ","))) {
    refuse(
      "where the comma could be a decimal comma or mark thousands.",
      text[!fits(".", "")][1],
      "Convert it first: as.numeric(sub(\",\", \".\", x)) for a decimal comma, or
       as.numeric(gsub(\",\", \"\", x)) for thousands."
    )
  }
  if (nzchar(style$thousands)) {
    text <- gsub(style$thousands, "", text, fixed = TRUE)
  }
  if (style$decimal == ",") {
    text <- chartr(",", ".", text)
  }
  values <- as.double(text)
  if (all(is.finite(values))) {
    list(values = values, spelling = c(type = "number", style, decimals = fixed_decimals(text)))
  }
}

# 0 unless every number is padded to the same decimals.
fixed_decimals <- function(text) {
  decimals <- attr(regexpr("\\.\\d*$", text, perl = TRUE), "match.length") - 1L
  if (all(decimals == decimals[1])) max(0L, decimals[1]) else 0L
}

spell_numbers <- function(values, spelling) {
  # Adding 0 drops the sign of a negative zero.
  if (spelling$decimals > 0) {
    text <- sprintf("%.*f", spelling$decimals, round(values, spelling$decimals) + 0)
  } else {
    text <- sprintf("%.15g", values + 0)
    small <- which(abs(values) < 1e-4 & abs(values) > 1e-10)
    text[small] <- formatC(values[small], digits = 15, width = 1, format = "fg", decimal.mark = ".")
  }
  if (nzchar(spelling$thousands)) {
    text <- gsub("[.e].*(*SKIP)(*FAIL)|(\\d)(?=(?:\\d{3})+(?!\\d))", "\\1_", text, perl = TRUE)
  }
  chartr("._", paste0(spelling$decimal, spelling$thousands, "_"), text)
}

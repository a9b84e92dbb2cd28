# The command line of a benchmark: names, and options of the form --name=value.

option <- function(name, default = NULL) {
  prefix <- paste0("--", name, "=")
  given <- grep(prefix, commandArgs(TRUE), fixed = TRUE, value = TRUE)
  if (length(given)) type.convert(sub(prefix, "", given[1]), as.is = TRUE) else default
}

chosen_names <- function(choices, default = choices) {
  given <- grep("^--", commandArgs(TRUE), value = TRUE, invert = TRUE)
  if (!all(given %in% choices)) {
    stop("Choose from: ", toString(choices), call. = FALSE)
  }
  if (length(given)) given else default
}

# Arguments for synthesizer() from --sampler and --rank.
model_options <- function() {
  Filter(Negate(is.null), list(sampler = option("sampler"), rank = option("rank")))
}

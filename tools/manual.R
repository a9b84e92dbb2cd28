# Checks that every export has a help page with a return value, an example that runs and references,
# and a link from ?longsynth. Run from the project's root.
pages <- tools::Rd_db(dir = ".")
exports <- parseNamespaceFile(basename(getwd()), dirname(getwd()))$exports

sections <- function(page, tag) Filter(function(part) identical(attr(part, "Rd_tag"), tag), page)
as_text <- function(page) paste(as.character(page), collapse = "")

gaps_of <- function(name) {
  page <- Find(function(page) name %in% unlist(sections(page, "\\alias")), pages)
  examples <- as_text(structure(sections(page, "\\examples"), class = "Rd"))
  has <- c(
    "a return value" = length(sections(page, "\\value")) > 0,
    "references" = length(sections(page, "\\references")) > 0,
    "an example that runs" = nzchar(examples) && !grepl("\\dontrun", examples, fixed = TRUE),
    "a link from ?longsynth" = grepl(
      sprintf("{%s()}", name),
      as_text(pages[["longsynth-package.Rd"]]),
      fixed = TRUE
    )
  )
  sprintf("%s() lacks %s.", name, names(has)[!has])
}

gaps <- unlist(lapply(exports, gaps_of))
writeLines(gaps)
quit(status = length(gaps) > 0)

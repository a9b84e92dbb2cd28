# Builds HTML. Text is escaped unless it is already markup, which only these functions make.

as_markup <- function(html) structure(paste(html, collapse = "\n"), class = "longsynth_markup")

escape_html <- function(text) {
  text <- iconv(enc2utf8(as.character(text)), "UTF-8", "UTF-8", sub = "?")
  entities <- c("&" = "&amp;", "<" = "&lt;", ">" = "&gt;", "\"" = "&quot;", "'" = "&#39;")
  for (sign in names(entities)) {
    text <- gsub(sign, entities[[sign]], text, fixed = TRUE)
  }
  text
}

render_html <- function(node) {
  if (is.list(node)) {
    return(paste(vapply(node, render_html, ""), collapse = ""))
  }
  if (inherits(node, "longsynth_markup")) {
    unclass(node)
  } else {
    paste(escape_html(node), collapse = " ")
  }
}

# Named arguments are attributes, and the others are contents.
html_tag <- function(tag, ...) {
  parts <- list(...)
  is_attribute <- nzchar(rlang::names2(parts))
  attributes <- sprintf(
    " %s=\"%s\"",
    names(parts)[is_attribute],
    vapply(parts[is_attribute], escape_html, "")
  )
  closing <- if (!tag %in% c("img", "meta")) sprintf("</%s>\n", tag)
  as_markup(paste0(
    "<",
    tag,
    paste(attributes, collapse = ""),
    ">",
    render_html(parts[!is_attribute]),
    closing
  ))
}

html_list <- function(items) if (length(items)) html_tag("ul", lapply(items, html_tag, tag = "li"))

html_status <- function(status) {
  if (nzchar(status)) html_tag("span", class = paste("status", status), status)
}

# `table` holds text. `notes` go under the entries of its first column.
html_table <- function(table, notes = NULL) {
  rows <- lapply(seq_len(nrow(table)), function(i) {
    cells <- lapply(names(table)[-1], function(name) {
      html_tag("td", if (name == "Status") html_status(table[[name]][i]) else table[[name]][i])
    })
    html_tag(
      "tr",
      html_tag(
        "th",
        scope = "row",
        table[[1]][i],
        if (!is.null(notes)) html_tag("small", notes[i])
      ),
      cells
    )
  })
  headings <- html_tag("tr", lapply(names(table), html_tag, tag = "th", scope = "col"))
  html_tag(
    "div",
    class = "table",
    html_tag("table", html_tag("thead", headings), html_tag("tbody", rows))
  )
}

html_figure <- function(plot, title, caption, height) {
  path <- withr::local_tempfile(fileext = ".png")
  withr::with_png(
    path,
    suppressMessages(print(plot)),
    width = 8,
    height = height,
    units = "in",
    res = 130
  )
  source <- as_markup(base64enc::dataURI(file = path, mime = "image/png"))
  html_tag(
    "figure",
    html_tag("h3", title),
    html_tag("figcaption", caption),
    html_tag("img", alt = paste("Plot:", title), src = source)
  )
}

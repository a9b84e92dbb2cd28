# The report's sections, and their words.

verdict_section <- function(utility, privacy) {
  is_partial <- is.null(utility) || is.null(privacy)
  verdict <- worst_status(c(utility$verdict, privacy$verdict, if (is_partial) "warn"))
  advice <- c(
    pass = "No check found a reason to hold these data back.",
    warn = "Read the findings below before releasing these data.",
    fail = "Do not release these data as they are."
  )
  card <- function(x, name, passed) {
    if (is.null(x)) {
      return(html_tag("div", html_tag("h3", name), html_tag("p", "Not assessed.")))
    }
    html_tag(
      "div",
      html_tag(
        "h3",
        html_tag("a", href = paste0("#", tolower(name)), name),
        html_status(x$verdict)
      ),
      if (x$verdict == "pass") html_tag("p", passed) else html_list(finding_sentences(x))
    )
  }
  html_tag(
    "section",
    id = "verdict",
    class = verdict,
    html_tag("h2", paste("Verdict:", verdict)),
    html_tag("p", advice[[verdict]]),
    html_tag(
      "div",
      class = "cards",
      card(
        privacy,
        "Privacy",
        "No attack was shown to expose the people in the data by more than its tolerance."
      ),
      card(
        utility,
        "Utility",
        "No measure differs from the real data by more than chance and its tolerance allow."
      )
    )
  )
}

privacy_section <- function(x, progress) {
  settings <- x$settings
  known <- if (length(settings$quasi_identifiers)) {
    toString(settings$quasi_identifiers)
  } else {
    "none, so attribute disclosure and identity risk were not measured"
  }
  html_tag(
    "section",
    id = "privacy",
    html_tag("h2", "Privacy"),
    html_tag(
      "p",
      c(
        "Each attack was run on members, whose records were used to make the synthetic data, and",
        "on a holdout of people whose records were not. What works as well on the holdout reveals",
        "nothing about taking part. A measure warns or fails only if the members' excess is beyond",
        "chance, and clearly above its tolerance."
      )
    ),
    html_list(c(
      outline_sentences(x),
      if (settings$split) {
        "The real data were split for this test, so it describes the method, not a released copy."
      },
      sprintf("Quasi-identifiers: %s.", known),
      sprintf(
        "Sampling fraction %g; false-positive rate %g; identity threshold %g.",
        settings$sampling_fraction,
        settings$false_positive_rate,
        settings$identity_threshold
      )
    )),
    html_table(privacy_for_display(x), meanings(x, privacy_measures)),
    report_figures(x, privacy_plots(), progress)
  )
}

utility_section <- function(x, progress) {
  titled <- function(title, table) if (NROW(table)) list(html_tag("h3", title), html_table(table))
  html_tag(
    "section",
    id = "utility",
    html_tag("h2", "Utility"),
    html_tag(
      "p",
      c(
        "Even two real samples differ by chance, so each measure stands beside what they would",
        "score. It warns or fails only if it, or one column or pair within it, is both beyond",
        "chance and far enough off to matter. Measures with no status are for information."
      )
    ),
    html_list(outline_sentences(x)),
    html_table(utility_for_display(x), meanings(x, utility_measures)),
    titled(
      "Rules of the real data that synthetic subjects break",
      violations_for_display(x$violations)
    ),
    titled("Numbers: median (quartiles)", numbers_for_display(x$numbers)),
    titled("Model estimates (standard errors)", models_for_display(x$models)),
    inflation_note(x$models),
    report_figures(x, utility_plots(), progress)
  )
}

meanings <- function(x, catalogue) catalogued(catalogue, x$measures$measure, "meaning")

report_figures <- function(x, plots, progress) {
  tall <- c(pairs = 7.5, modes = 7, transitions = 7.5, trajectories = 6.5)
  low <- c(box = 3.2, visits = 3, lagged = 3.2, survival = 3.5, distances = 3.2)
  lapply(possible_plots(x, plots), function(what) {
    progress$report(paste("Drawing", what))
    height <- c(c(tall, low)[names(c(tall, low)) == what], 4.5)[[1]]
    html_figure(plot(x, what), plots[[what]]$title, plots[[what]]$caption, height)
  })
}

format_rounded <- function(x) {
  ifelse(is.na(x), "none", vapply(signif(x, 3), format, "", big.mark = ","))
}

violations_for_display <- function(rules) {
  rules <- utils::head(rules, 25)
  data.frame(
    Rule = rules$rule,
    `Share of subjects` = format_score(rules$share),
    Status = rules$status,
    check.names = FALSE
  )
}

numbers_for_display <- function(numbers) {
  if (NROW(numbers) == 0) {
    return(NULL)
  }
  seconds <- unname(c(dates = 86400, `date-times` = 1)[numbers$kind])
  shown <- function(x) {
    ifelse(is.na(seconds * x), format_rounded(x), format(.POSIXct(seconds * x, "UTC"), "%Y-%m"))
  }
  text <- sprintf("%s (%s to %s)", shown(numbers$median), shown(numbers$q1), shown(numbers$q3))
  text[!numbers$showable] <- "withheld: too few subjects"
  is_real <- numbers$data == "real"
  data.frame(Column = numbers$column[is_real], Real = text[is_real], Synthetic = text[!is_real])
}

models_for_display <- function(terms) {
  if (is.null(terms)) {
    return(NULL)
  }
  with_se <- function(estimate, se) sprintf("%s (%s)", format_rounded(estimate), format_rounded(se))
  data.frame(
    Term = paste0(terms$model, ": ", terms$term),
    Real = with_se(terms$real, terms$real_se),
    Synthetic = with_se(terms$synthetic, terms$synthetic_se),
    Overlap = format_score(terms$overlap),
    Agreement = format_score(terms$agreement),
    Status = terms$status
  )
}

# Without it, a pass beside intervals that do not overlap would look like a mistake.
inflation_note <- function(terms) {
  if (any(terms$inflation > 1.25)) {
    note <- paste(
      "Between samples of real subjects, these estimates vary up to %.1f times as much as their",
      "standard errors say, as happens when a model takes a subject's visits as independent.",
      "The status allows for that; the overlap and agreement do not."
    )
    html_tag("p", html_tag("small", sprintf(note, max(terms$inflation))))
  }
}

signature_section <- function() {
  html_tag(
    "section",
    id = "signature",
    html_tag("h2", "What this report does not show"),
    html_list(c(
      "A privacy pass means that these attacks failed, not that every attack must.",
      "A copy of a very plain record cannot be told from a coincidence.",
      "Synthetic data that pass are not thereby differentially private.",
      "They are meant to reveal facts about the population, which may themselves be sensitive.",
      "A utility pass covers the measures above. Confirm an important finding on the real data.",
      "Small samples hide small faults: the wider an interval, the less a pass says."
    )),
    html_tag(
      "div",
      class = "cards",
      lapply(c("Custodian", "Decision", "Date and signature"), html_tag, tag = "p")
    ),
    html_tag(
      "small",
      sprintf("Written on %s by longsynth %s.", Sys.Date(), utils::packageVersion("longsynth"))
    )
  )
}

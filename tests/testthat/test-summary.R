real <- transform(
  trial_cohort(),
  site = "north",
  note = paste("seen", seq_along(id)),
  end = 1000 + id
)
model <- suppressMessages(synthesizer(real, "id", "day", follow_up = "end", rank = 2, seed = 1))

test_that("print() says what is done with every column", {
  text <- paste(capture.output(print(model)), collapse = "\n")
  expect_match(text, "200 subjects, giving each 2 to 9 visits")
  expect_match(text, "Drawn once per subject: arm, age, end")
  expect_match(text, "could identify people: note")
  for (name in names(real)) {
    expect_match(text, name, fixed = TRUE)
  }
})

test_that("summary() describes each column", {
  table <- summary(model)
  expect_identical(table$column, names(real))
  expect_identical(
    table$role,
    c("id", "time", "baseline", "baseline", rep("varying", 5), "constant", "identifier", "baseline")
  )
  expect_match(table$description[table$column == "marker"], "in steps of 0.01. Missing in about")
  expect_match(table$description[table$column == "end"], "No visit comes after it")
  expect_output(print(table), "site (text): The same for everyone. Value: north.", fixed = TRUE)
  expect_output(print(table[c("column", "role")]), "identifier")
})

test_that("plots show every drawn column and every slice", {
  columns <- ggplot2::ggplot_build(plot(model))
  expect_setequal(
    as.character(columns$layout$layout$column),
    setdiff(names(real), c("id", "site", "note"))
  )
  slices <- levels(plot(model, "factors")$data$slice)
  expect_true(all(c("gap between visits", "score", "marker: missing", "grade: high") %in% slices))
  expect_input_error(
    plot(synthesizer(real[1:5], "id", "day", rank = 0), "factors"),
    "no GCP factors"
  )
})

test_that("long work names its stages in interactive use only", {
  withr::local_options(cli.progress_show_after = 0, cli.dynamic = FALSE)
  expect_silent(rlang::with_interactive(simulate(model), FALSE))
  messages <- capture_messages(rlang::with_interactive(simulate(model)))
  expect_match(paste(messages, collapse = ""), "Drawing")
})

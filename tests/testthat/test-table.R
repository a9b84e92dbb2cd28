test_that("a table's values decode to its columns, less those that identify", {
  real <- mixed_table()
  expect_message(encoded <- encode_table(real, NULL), "name", class = "longsynth_withheld")
  expect_named(encoded$values, setdiff(names(real), c("name", "site")))
  back <- decode_table(encoded$table, encoded$values, nrow(real))
  expect_identical(lapply(back, class), lapply(real, class))
  exact <- c("ward", "grade", "died", "site")
  expect_identical(back[exact], real[exact])
  expect_gt(mean(back$weight == real$weight), 0.97)
  expect_identical(is.na(back$marker), is.na(real$marker))
  expect_true(all(is.na(back$name)))
})

test_that("a margin's ranks are uniform, and its quantiles lead back to their cells", {
  encoded <- encode_table(mixed_table(2000)[-1], NULL)
  for (name in names(encoded$values)) {
    margin <- table_columns(encoded$table)[[name]]$margin
    values <- encoded$values[[name]]
    ranks <- margin_ranks(margin, values)
    expect_near(mean(ranks, na.rm = TRUE), 0.5, 0.01)
    expect_identical(
      margin_cells(margin, margin_quantiles(margin, ranks)),
      margin_cells(margin, values)
    )
    expect_identical(margin_quantiles(margin, c(-1, 2)), margin_range(margin))
  }
})

test_that("a table that cannot be modelled is refused", {
  expect_input_error(encode_table(matrix(1:20, 10), NULL), "must be a data frame")
  expect_input_error(encode_table(data.frame(x = 1:5), NULL), "only 5 rows")
  expect_input_error(encode_table(data.frame(x = c(1:9, Inf)), NULL), "infinite")
})

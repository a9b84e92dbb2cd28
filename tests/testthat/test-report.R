hostile <- "<script>{alert('x')}</script> & \u00e9"
awkward <- function(data) rlang::set_names(data, sub("score", hostile, names(data), fixed = TRUE))
real <- assessed_cohort(60)
planted <- real$id == real$id[1]
real[planted, c("name", "arm")] <- list("Zebulon Quartz", "zzplanted")
real$score[planted] <- 987654
long <- transform(real[rep(1, 200), ], day = 5e4 + 1:200, end = 6e4)
real$end[planted] <- 6e4
real <- awkward(rbind(real, long))
holdout <- awkward(assessed_cohort(60, 2))

# Even when the synthetic data are the real data, the page must show nothing of one subject.
model <- function(data) lm(marker ~ arm * day, data)
utility <- assess_utility(real, real, "id", "day", "end", "died", models = model, seed = 1)
privacy <- assess_privacy(real, real, holdout, "id", "day", seed = 1)

test_that("the report is one self-contained page, verdict first, with users' text escaped", {
  skip_if_not_installed("xml2")
  skip_if_not(capabilities("png"))
  path <- withr::local_tempfile(fileext = ".html")
  expect_no_warning(written <- write_report(privacy, utility, path, title = hostile))
  expect_equal(written, path)
  page <- xml2::read_html(path)
  text <- function(xpath) xml2::xml_text(xml2::xml_find_all(page, xpath))
  expect_equal(text("//h2")[1], "Verdict: fail")
  expect_equal(text("//h1"), hostile)
  expect_true(hostile %in% text("//th"))
  expect_length(text("//script | //link"), 0)
  expect_length(text("//img"), length(utility_plots()) + length(privacy_plots()))
  expect_match(text("//@src | //@href"), "^(data:image/png;base64,iVBOR|#)")
  expect_no_match(text("//body"), "Zebulon|zzplanted|Person|98[78],?[06]|10001")
})

test_that("no plot draws one subject's extreme or category", {
  expect_lt(max(utility$densities[c("x", "y")]), 1e4)
  for (what in names(utility_plots())) {
    drawn <- plot(utility, what)$data
    expect_lt(max(abs(unlist(Filter(is.double, drawn))), na.rm = TRUE), 1e4)
    expect_no_match(unlist(lapply(drawn, as.character)), "zzplanted")
  }
})

test_that("standard errors that are too small are pointed out", {
  expect_match(inflation_note(data.frame(inflation = c(1, 2.34))), "up to 2.3 times")
  expect_null(inflation_note(data.frame(inflation = 1.1)))
})

test_that("half an assessment is no pass", {
  passed <- assess_privacy(
    quakes[1:300 * 3, ],
    quakes[1:300 * 3 - 1, ],
    quakes[1:300 * 3 - 2, ],
    seed = 1
  )
  expect_equal(passed$verdict, "pass")
  expect_match(verdict_section(NULL, passed), "Verdict: warn.*Not assessed")
})

test_that("bad input is named", {
  expect_input_error(write_report(utility), "`file` must be one path")
  expect_input_error(write_report(real, file = tempfile()), "assess_utility")
  expect_input_error(write_report(utility, file.path(tempfile(), "a.html")), "cannot be written")
})

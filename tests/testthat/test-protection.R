# One subject with a name, a category, a value and a history that no one else has.
planted_cohort <- function() {
  real <- trial_cohort(100)
  planted <- real[rep(1, 400), ]
  planted[c("id", "day", "arm", "score")] <- list(777123L, 1:400, "zq-unique-arm", 98765.4)
  real <- rbind(real, planted)
  real$arm <- factor(real$arm)
  real$name <- paste0("zq-name-", real$id)
  real$weight <- withr::with_seed(1, rnorm(101, 70, 10))[match(real$id, unique(real$id))]
  real$record <- 5e7 + real$id * 37
  row.names(real) <- paste0("zq-row-", seq_len(nrow(real)))
  attr(real$age, "note") <- "zq-attribute"
  real
}

# A fit by each method and sampler, and by each table sampler on the subjects' last rows.
every_fit <- function(real, ...) {
  ways <- expand.grid(sampler = names(sampler_functions), method = c("full", "thesis"))
  cohorts <- Map(paste(ways$sampler), paste(ways$method), f = function(sampler, method) {
    synthesizer(real, "id", "day", rank = 1, sampler = sampler, method = method, seed = 1, ...)
  })
  table <- real[!duplicated(real$id, fromLast = TRUE), ]
  withr::local_seed(1)
  c(
    rlang::set_names(cohorts, paste(ways$method, ways$sampler)),
    list(
      trees = sequential_trees(table, ...),
      copula = gaussian_copula(table, ...),
      normal = bayesian_normal(table, warmup = 150, draws = 300, ...)
    )
  )
}

quietly <- function(code) suppressMessages(suppressWarnings(code, "longsynth_mcmc_warning"))

planted_fits <- quietly(every_fit(planted_cohort()))

test_that("nothing particular to one subject reaches a model or a copy", {
  real <- planted_cohort()
  expect_message(synthesizer(real, "id", "day"), "name.*record", class = "longsynth_withheld")
  secrets <- c(777123, 98765.4, 987654, real$weight, real$record)
  for (way in names(planted_fits)) {
    model <- planted_fits[[way]]
    copies <- simulate(model, nsim = 20, seed = 1)
    expect_length(grepRaw("zq-", serialize(list(model, copies), NULL), fixed = TRUE), 0)
    expect_true(all(rapply(unclass(model), is.atomic, how = "unlist")), info = way)
    numbers <- rapply(unclass(model), as.double, c("numeric", "integer", "matrix"), how = "unlist")
    expect_length(intersect(numbers, secrets), 0)

    fake <- do.call(rbind, copies)
    expect_true(all(is.na(fake[c("name", "record")])), info = way)
    expect_false(anyNA(fake$arm), info = way)
    expect_lt(max(fake$score), 20)
    expect_length(c(intersect(fake$weight, real$weight), intersect(fake$id, real$id)), 0)
    expect_lte(max(0, unlist(lapply(copies, function(copy) table(copy$id)))), 9)
  }
})

test_that("an extreme value's decimals do not show in the others", {
  real <- trial_cohort(200)
  real$score[1] <- 98765.4321
  real$age[real$id == 1] <- 117.25
  for (size in c(400, Inf)) {
    fake <- simulate(fit_in_blocks(real, "id", "day", size), n = 1000)[[1]]
    expect_equal(fake$score, round(fake$score, 1))
    expect_identical(fake$age, round(fake$age))
  }
})

test_that("one wild value does not widen a normal model of the values themselves", {
  real <- data.frame(x = c(withr::with_seed(1, rnorm(200)), 1e6))
  fit <- quietly(bayesian_normal(real, scores = FALSE, seed = 1))
  expect_near(sd(simulate(fit, n = 5000, seed = 1)[[1]]$x), 1, 0.15)
})

test_that("min_subjects sets how many subjects must share what comes out", {
  real <- trial_cohort(80)[c("id", "day", "arm", "score")]
  real$arm[real$id <= 7] <- "seven"
  real$score[real$id <= 7] <- 500
  real <- rbind(
    real,
    data.frame(id = 1:7, day = rep(1000 + 1:20, each = 7), arm = "drug", score = 10)
  )
  expect_true("seven" %in% synthesize(real, "id", "day", n = 500, min_subjects = 7, seed = 1)$arm)
  for (model in quietly(every_fit(real, min_subjects = 8))) {
    fake <- simulate(model, n = 500, seed = 1)[[1]]
    expect_length(grepRaw("seven", serialize(model, NULL), fixed = TRUE), 0)
    expect_lt(max(fake$score), 20)
    expect_lte(max(0, table(fake$id)), 9)
    expect_match(paste(capture.output(print(model)), collapse = " "), "at\\s+least\\s+8")
  }
})

test_that("without protection, rare categories, extremes and long histories stay", {
  real <- trial_cohort(30)[c("id", "day", "arm", "score")]
  real <- rbind(real, data.frame(id = 31L, day = 1:25, arm = "alone", score = 40))
  real$name <- paste("person", real$id)
  fits <- quietly(every_fit(real, protect = FALSE))
  for (model in fits) {
    fake <- simulate(model, n = 2000, seed = 1)[[1]]
    expect_true("alone" %in% fake$arm)
    expect_gt(max(fake$score), 20)
    expect_true(all(is.na(fake$name)))
    expect_output(print(model), "NOT protected|holds? real")
    if (inherits(model, "longsynth_model")) expect_identical(max(table(fake$id)), 25L)
  }
  expect_identical(fits[["thesis copula"]]$sampler_fit$marginals$factor_1$family, "ecdf")
})

test_that("identifiers are told from measurements", {
  real <- trial_cohort(150)[c("id", "day")]
  withr::local_seed(1)
  own <- function(values) values[real$id]
  n <- nrow(real)
  identifiers <- data.frame(
    X = seq_len(n),
    mrn = own(sample(99999, 150)),
    stayId = sample(1e8, n),
    dossier = own(4e6 + sample(1e6, 150)),
    enrolled = own(500 + sample(150)),
    reference = own(sprintf("%08d", sample(1e6, 150))),
    contact = own(paste0("613", sample(5e6:6e6, 150))),
    first_name = own(sample(paste("Name", 1:20), 150, TRUE)),
    text = paste("seen, note", seq_len(n))
  )
  measurements <- data.frame(
    site_id = own(sample(5, 150, TRUE)),
    income = own(round(rlnorm(150, 11))),
    platelets = round(rnorm(n, 250000, 40000)),
    copy_number = round(rlnorm(n, 9, 2)),
    fluid = sample(5000, n),
    born = own(as.Date("1950-01-01") + sample(9000, 150)),
    test_name = sample(paste("test", 1:30), n, TRUE),
    diagnosis = factor(sample(300, n, TRUE))
  )
  model <- suppressMessages(synthesizer(cbind(real, identifiers, measurements), "id", "day"))
  expect_identical(with_role(model$schema, "identifier"), names(identifiers))
})

test_that("a model holds plain data, and nothing per subject or per row", {
  real <- trial_cohort(1237)
  model <- unclass(synthesizer(real, "id", "day", rank = 2, seed = 1))
  expect_true(all(rapply(model, is.atomic, how = "unlist")))
  sizes <- rapply(model, function(x) c(length(x), dim(x)), how = "unlist")
  expect_length(intersect(sizes, c(1237, 1238, nrow(real))), 0)
})

test_that("a column that too few subjects have comes back empty", {
  real <- trial_cohort(50)
  real$rare <- ifelse(real$id <= 2, real$score, NA)
  expect_message(
    fake <- synthesize(real, "id", "day", seed = 1),
    "rare",
    class = "longsynth_withheld"
  )
  expect_identical(fake$rare, rep(NA_real_, nrow(fake)))
})

test_that("a saved model gives the same copies in a new R process", {
  skip_on_cran()
  model <- synthesizer(trial_cohort(), "id", "day", seed = 1)
  path <- withr::local_tempfile(fileext = ".rds")
  saveRDS(model, path)
  elsewhere <- callr::r(args = list(path), function(path) {
    loadNamespace("longsynth")
    stats::simulate(readRDS(path), seed = 2)
  })
  expect_identical(elsewhere, simulate(model, seed = 2))
})

damage <- function(x) {
  if (is.list(x) && length(x) && runif(1) < 0.95) {
    at <- sample.int(length(x), 1)
    return(`oldClass<-`(replace(unclass(x), at, list(damage(x[[at]]))), oldClass(x)))
  }
  sample(
    list(
      NULL,
      "text",
      x[-1],
      c(x, x),
      if (is.numeric(x)) list(x * NA, -x, x + 1000L)[[sample(3, 1)]]
    ),
    1
  )[[1]]
}

test_that("a damaged model is an error and never a crash", {
  model <- synthesizer(trial_cohort(60), "id", "day", rank = 2, seed = 1)
  expect_input_error(simulate(modifyList(model, list(format = 99L))), "later version")
  looping <- model
  looping$steps[[3]]$tree <- list(
    feature = c(0L, 0L),
    threshold = c(0, 0),
    child = c(1L, 1L, 1L, 1L)
  )
  expect_error(simulate(looping), "damaged")

  withr::local_seed(1)
  outcomes <- replicate(300, {
    part <- sample(c("layout", "steps"), 1)
    broken <- replace(model, part, list(damage(model[[part]])))
    tryCatch(class(suppressWarnings(simulate(broken, n = 5))), error = function(e) "error")
  })
  expect_setequal(outcomes, c("error", "list"))
})

test_that("damage anywhere in any kind of fit is an error or harmless", {
  withr::local_seed(2)
  for (model in planted_fits) {
    outcomes <- replicate(60, {
      broken <- structure(as.list(damage(unclass(model))), class = class(model))
      tryCatch(class(suppressWarnings(simulate(broken, n = 5))), error = function(e) "error")
    })
    expect_setequal(outcomes, c("error", "list"))
  }
})

test_that("a column that repeats the id's number is an identifier under any name", {
  data <- dosing_records()
  data$enrolled <- data$id <- data$id^2
  for (ids in list(data$id, sprintf("P-%05d", data$id))) {
    data$id <- ids
    expect_message(model <- quick_model(data), "enrolled", class = "longsynth_withheld")
    expect_true(all(is.na(one_copy(model)$enrolled)))
  }
})

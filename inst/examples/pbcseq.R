# Synthesizes the Mayo Clinic's primary biliary cirrhosis trial, and compares the copy with it.
library(longsynth)
library(survival)

model <- synthesizer(
  pbcseq,
  id = "id",
  time = "day",
  follow_up = "futime",
  event = "status",
  seed = 1
)
model
fake <- simulate(model, seed = 1)[[1]]

describe <- function(data) {
  first <- data[!duplicated(data$id), ]
  log_bili <- log(data$bili)
  later <- which(duplicated(data$id))
  cox <- coxph(Surv(futime, status == 2) ~ log(bili), first)
  c(
    "Subjects" = nrow(first),
    "Visits per subject" = nrow(data) / nrow(first),
    "Mean age" = mean(first$age),
    "Share who died" = mean(first$status == 2),
    "Share of cholesterol missing" = mean(is.na(data$chol)),
    "Median bilirubin" = median(data$bili),
    "Log bilirubin: correlation with albumin" = cor(log_bili, data$albumin),
    "Log bilirubin: correlation with last visit's" = cor(log_bili[later], log_bili[later - 1]),
    "Log bilirubin: hazard ratio for death" = exp(coef(cox)[[1]])
  )
}
cat("\n")
round(cbind(real = describe(pbcseq), synthetic = describe(fake)), 2)

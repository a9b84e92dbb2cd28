# Each loss's link, in the order of `gcp_loss` in src/gcp/loss.h.
gcp_losses <- list(
  gaussian = list(link = identity),
  poisson_log = list(link = log),
  bernoulli_logit = list(link = stats::qlogis)
)

gcp_loss_codes <- function(loss) match(loss, names(gcp_losses)) - 1L

# The model value at which each loss predicts `mean`.
gcp_link <- function(loss, mean) {
  vapply(seq_along(loss), function(j) gcp_losses[[loss[j]]]$link(mean[j]), 0)
}

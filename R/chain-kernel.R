#' Chains on an interval, circle, torus or sphere
#'
#' These cut a space into cells and make the chain that moves between cells as the stationary kernel
#' does. `kernel_chain()` takes any transition density. `ball_walk()` proposes a uniform point
#' within `radius`, and rejects it if it is off the interval or fails the Metropolis test for
#' `target`.
#'
#' | `space` | Points are | Densities are per unit of |
#' |---|---|---|
#' | `"interval"`, `"circle"` | a vector, within `limits` | length |
#' | `"torus"` | a matrix of 2 columns, each within `limits` | area |
#' | `"sphere"` | a matrix of 3 columns, of unit vectors | area, which is \eqn{4 \pi} in all |
#'
#' The cells' chain overstates the kernel's gap, conductance and profiles, so every figure for it is
#' labelled an estimate. [spectral_gap()] adds the certificate
#' \eqn{\gamma \ge \min(m, \gamma_{cells}) - \eta - \Delta}{gap >= min(m, gap of cells) - eta - D}
#' as its `lower`. Here \eqn{\eta} is the \eqn{L^2(\pi \times \pi)} distance between the density
#' (relative to \eqn{\pi}) and its averages over cells, \eqn{m} is the least cell average of the
#' chance of moving, and \eqn{\Delta} is the most that this chance departs from its average.
#'
#' Integrals use the midpoint rule on about 2 million pairs of points (at most 20 million). The
#' certificate is lowered by the change from a rule half as fine, so it holds if the rule resolves
#' the kernel. It improves quickly with `cells` for a smooth kernel, but slowly for a ball walk,
#' where it is often 0.
#'
#' @param kernel A function of points `x` and `y`, which gives the density of a move from each `x`
#'   to the matching `y`. What it lacks of integrating to 1 is the chance of staying.
#' @param radius The longest step; on the sphere, an angle.
#' @param space The space.
#' @param target A function of points that is positive and proportional to the wanted stationary
#'   density. The kernel is then the proposal of a Metropolis-Hastings chain.
#' @param cells About how many cells to use, up to 5,000.
#' @param limits The ends of the interval, of the circle, or of each side of the torus.
#' @returns A `longsynth_chain` with a state for each cell, whose centres are in `$centres`.
#' @inherit mixing_theorems references
#' @examples
#' # The true gap is 1 - sin(0.2 * pi) / (0.2 * pi) = 0.0645
#' spectral_gap(ball_walk(0.1, "circle", cells = 50))
#'
#' # An autoregression, whose true gap is 0.2
#' step <- function(x, y) dnorm(y, 0.8 * x, 0.6)
#' spectral_gap(kernel_chain(step, "interval", limits = c(-6, 6), cells = 100))
#'
#' \donttest{
#' poles <- ball_walk(0.6, "sphere", target = function(x) exp(4 * x[, 3]^2))
#' plot(conductance(poles))
#' }
#' @export
kernel_chain <- function(
  kernel,
  space = c("interval", "circle", "torus", "sphere"),
  target = NULL,
  cells = 200,
  limits = c(0, 1)
) {
  rlang::check_required(kernel)
  call <- environment()
  mesh <- checked_mesh(rlang::arg_match(space), cells, limits, call)
  heights <- function(points) {
    pairs <- all_pairs(NROW(points))
    evaluate_density(
      kernel,
      "kernel",
      call,
      points_at(points, pairs$from),
      points_at(points, pairs$to)
    )
  }
  cell_chain(mesh, list(heights = heights, radius = Inf), target, call)
}

#' @rdname kernel_chain
#' @export
ball_walk <- function(
  radius,
  space = c("interval", "circle", "torus", "sphere"),
  target = NULL,
  cells = 200,
  limits = c(0, 1)
) {
  rlang::check_required(radius)
  call <- environment()
  space <- rlang::arg_match(space)
  mesh <- checked_mesh(space, cells, limits, call)
  check_number(radius, 0, mesh$max_radius, open = c(TRUE, FALSE))
  covers_all <- radius == mesh$max_radius && space != "torus"
  kernel <- list(height = 1 / mesh$ball(radius), radius = if (covers_all) Inf else radius)
  cell_chain(mesh, kernel, target, call)
}

checked_mesh <- function(space, cells, limits, call) {
  check_whole_number(cells, 2, 5000, call = call)
  if (!is.numeric(limits) || length(limits) != 2 || !all(is.finite(limits)) || diff(limits) <= 0) {
    abort_input("{.arg limits} must be two finite numbers, the smaller first.", call)
  }
  space_mesh(space, cells, limits)
}

evaluate_density <- function(f, arg, call, x, ...) {
  values <- if (is.function(f)) f(x, ...)
  is_valid <- (is.numeric(values) || is.logical(values)) &&
    length(values) == NROW(x) &&
    all(is.finite(values))
  if (!is_valid || min(values) < 0) {
    abort_input("{.arg {arg}} must be a function that gives a finite density for each point.", call)
  }
  if (arg == "target" && min(values) <= 1e-280 * max(values)) {
    abort_input("{.arg target} is 0, or nearly, at some points. Narrow the {.arg limits}.", call)
  }
  as.double(values)
}

# A `kernel` has the `radius` of its steps, and its one `height` or a function for its `heights`.
cell_chain <- function(mesh, kernel, target, call) {
  n <- nrow(mesh$corner)
  pairs <- near_cells(mesh, kernel$radius)
  power <- 2 * ncol(mesh$corner)
  splits <- 2 * min(max(round((2e6 / length(pairs$from))^(1 / power) / 2), 1), 32)
  if (length(pairs$from) * splits^power > 2e7) {
    abort_input("The kernel joins too many pairs of cells. Use fewer {.arg cells}.", call)
  }
  fine <- integrate_cells(mesh, pairs, splits, kernel, target, call)
  if (max(fine$moving) > 1.1 || kernel$radius < mesh$width / splits) {
    abort_input(
      c(
        "From some point the kernel integrates to {signif(max(fine$moving), 3)}, not 1.",
        i = "If it is a density, its steps are too short for so few {.arg cells}."
      ),
      call
    )
  }
  coarse <- integrate_cells(mesh, pairs, splits / 2, kernel, target, call)
  moves <- gather_moves(n, pairs$from, pairs$to, fine$flow / fine$mass[pairs$from])
  shrink <- 1 / max(moves$exit, 1)
  # A shortfall this small is the rule's error, not the kernel's holding.
  staying <- if (min(fine$moving) < 0.98) pmax(1 - fine$moving, 0) else 0
  known <- list(
    on_cells = TRUE,
    centres = mesh_nodes(mesh, 1)$points,
    alpha = pmin(staying, 1 - 1e-12),
    certificate = c(
      moving = min(fine$moving),
      slack = certificate_slack(fine, coarse, pairs, splits)
    )
  )
  new_chain(completed_moves(scale_moves(moves, shrink)), known = known)
}

# The stationary `mass` and chance of `moving` of each cell, and the `flow` between each pair.
integrate_cells <- function(mesh, pairs, splits, kernel, target, call) {
  nodes <- mesh_nodes(mesh, splits)
  if (!is.null(kernel$heights)) {
    kernel$heights <- kernel$heights(nodes$points)
  }
  if (!is.null(target)) {
    kernel$target <- evaluate_density(target, "target", call, nodes$points)
  }
  law <- node_law(nodes$volume, kernel, call)
  kernel$law <- law <- law / sum(law)
  sums <- .Call(ffi_chain_integrate_cells, nodes, pairs, kernel)
  per_cell <- function(x) colSums(matrix(x, nodes$per_cell))
  mass <- per_cell(law)
  moving <- per_cell(law * sums$moving) / mass
  list(
    mass = mass,
    moving = moving,
    flow = sums$flow,
    square_norm = sums$square_norm,
    unevenness = max(abs(sums$moving - rep(moving, each = nodes$per_cell)))
  )
}

# Proportional to the stationary law of the nodes.
node_law <- function(volume, kernel, call) {
  if (!is.null(kernel$target)) {
    return(volume * (kernel$target / max(kernel$target)))
  }
  if (is.null(kernel$heights)) {
    return(volume)
  }
  n <- length(volume)
  pairs <- all_pairs(n)
  moves <- gather_moves(n, pairs$from, pairs$to, kernel$heights * volume[pairs$to])
  law <- new_chain(moves, continuous = TRUE)$law
  if (is.null(law) || min(law) < min_usable_law) {
    abort_input(
      c(
        "{.arg kernel} does not lead from every point to every other.",
        i = "Narrow the {.arg limits} to where it lives, or use more {.arg cells}."
      ),
      call
    )
  }
  law
}

# How far the kernel's gap can be below that of its cells.
certificate_slack <- function(fine, coarse, pairs, splits) {
  relative <- function(rule) rule$flow / sqrt(rule$mass)[pairs$from] / sqrt(rule$mass)[pairs$to]
  averages <- relative(fine)
  # Midpoints see this share of the variance, and of the range, of a linear function.
  eta <- sqrt(max(fine$square_norm - sum(averages^2), 0) / (1 - 1 / splits^2))
  unevenness <- fine$unevenness / (1 - 1 / splits)
  rule_error <- sqrt(sum((averages - relative(coarse))^2)) +
    max(abs(fine$moving - coarse$moving))
  eta + unevenness + rule_error
}

# Turns a lower bound on the gap of a kernel's cells into one on the kernel's.
kernel_lower_gap <- function(chain, lower) {
  if (!on_cells(chain)) {
    return(lower)
  }
  if (!is.null(chain$certificate)) {
    max(min(lower %||% 0, chain$certificate[["moving"]]) - chain$certificate[["slack"]], 0)
  }
}

# A mesh cuts a space into cells, each a box in one or two parameters:
#   corner, size   matrices with a row per cell and a column per parameter
#   embed(u)       parameters as the points that a user's function sees
#   volume(u, du)  the volume of small boxes around parameters
#   period         of each coordinate of the points; infinite if they do not wrap
#   on_sphere      whether distances are angles
#   ball(r)        the volume of a ball
#   width          the longest side of a cell
#   max_radius     of a ball that does not wrap onto itself

space_mesh <- function(space, cells, limits) {
  switch(
    space,
    interval = flat_mesh(1, cells, limits, wraps = FALSE),
    circle = flat_mesh(1, cells, limits, wraps = TRUE),
    torus = flat_mesh(2, max(2, round(sqrt(cells))), limits, wraps = TRUE),
    sphere = sphere_mesh(cells)
  )
}

flat_mesh <- function(dimension, per_side, limits, wraps) {
  span <- diff(limits)
  edges <- limits[1] + span * (seq_len(per_side) - 1) / per_side
  corner <- unname(as.matrix(expand.grid(rep(list(edges), dimension))))
  list(
    corner = corner,
    size = array(span / per_side, dim(corner)),
    embed = function(u) if (dimension == 1) c(u) else u,
    volume = function(u, du) du[, 1]^dimension,
    period = if (wraps) span else Inf,
    on_sphere = FALSE,
    ball = function(radius) if (dimension == 1) 2 * radius else pi * radius^2,
    width = span / per_side,
    max_radius = if (wraps) span / 2 else Inf
  )
}

# An even number of bands of latitude, each cut into nearly square cells.
sphere_mesh <- function(cells) {
  n_bands <- 2 * max(1, round(sqrt(pi * cells) / 4))
  height <- pi / n_bands
  sines <- sin((seq_len(n_bands) - 0.5) * height)
  per_band <- pmax(3, round(cells * sines / sum(sines)))
  band <- rep(seq_len(n_bands), per_band)
  turn <- 2 * pi / per_band[band]
  list(
    corner = cbind((band - 1) * height, (sequence(per_band) - 1) * turn),
    size = unname(cbind(height, turn)),
    embed = function(u) cbind(sin(u[, 1]) * cos(u[, 2]), sin(u[, 1]) * sin(u[, 2]), cos(u[, 1])),
    volume = function(u, du) 2 * sin(u[, 1]) * sin(du[, 1] / 2) * du[, 2],
    period = Inf,
    on_sphere = TRUE,
    ball = function(radius) 2 * pi * (1 - cos(radius)),
    width = max(height, sin(pmin((pmin(band, n_bands + 1 - band)) * height, pi / 2)) * turn),
    max_radius = pi
  )
}

# The midpoints and volumes of `splits` parts along each side of each cell, cell by cell.
mesh_nodes <- function(mesh, splits) {
  parts <- as.matrix(expand.grid(rep(list(seq_len(splits) - 0.5), ncol(mesh$corner))))
  cell <- rep(seq_len(nrow(mesh$corner)), each = nrow(parts))
  size <- mesh$size[cell, , drop = FALSE] / splits
  u <- mesh$corner[cell, , drop = FALSE] +
    size * parts[rep_len(seq_len(nrow(parts)), length(cell)), , drop = FALSE]
  list(
    points = mesh$embed(unname(u)),
    volume = mesh$volume(u, size),
    per_cell = nrow(parts),
    spacing = mesh$width / splits,
    period = mesh$period,
    on_sphere = mesh$on_sphere
  )
}

points_at <- function(points, index) {
  if (is.matrix(points)) points[index, , drop = FALSE] else points[index]
}

# The pairs of cells that may hold points within `radius` of each other.
near_cells <- function(mesh, radius) {
  reach <- radius + mesh$width * (sqrt(ncol(mesh$corner)) + 0.25)
  .Call(ffi_chain_near_cells, mesh_nodes(mesh, 1), reach)
}

# What the bounds need to know about an irreducible chain. Each fact is worked out when it is first
# read, and only once.
chain_facts <- function(chain, call) {
  facts <- list2env(list(chain = chain, call = call), parent = emptyenv())
  for (name in names(fact_finders)) {
    makeActiveBinding(name, found_once(fact_finders[[name]], facts), facts)
  }
  facts
}

found_once <- function(find, facts) {
  force(find)
  found <- NULL
  function() found <<- found %||% find(facts)
}

fact_finders <- list(
  symmetric = function(facts) symmetrized_chain(facts$chain),
  is_line = function(facts) is_birth_death(facts$chain),
  flows = function(facts) stationary_flows(facts$symmetric),
  spectrum = function(facts) reversible_spectrum(facts$symmetric, vector = TRUE),
  tree_gap = function(facts) gap_by_paths(facts$symmetric, tree = TRUE),
  gap = function(facts) {
    spectrum <- facts$spectrum
    lower <- certified_gap(facts$symmetric, spectrum, facts$tree_gap)
    c(lower = lower, upper = spectrum$gap + spectrum$error)
  },
  floor = function(facts) certified_floor(facts$symmetric, facts$spectrum),
  mode = function(facts) slowest_mode(facts$chain, facts$spectrum),
  sweep = function(facts) sweep_cuts(facts$chain, facts$flows, facts$mode),
  bottleneck = function(facts) find_bottleneck(facts, "auto"),
  bracket = function(facts) profile_brackets(facts),
  variance = function(facts) find_spectral_profile(facts, "variance", "auto"),
  dirichlet = function(facts) find_spectral_profile(facts, "dirichlet", "auto"),
  cuts = function(facts) find_conductance_profile(facts, "auto")
)

# The least gap that Cheeger's inequality allows for a conductance.
cheeger_floor <- function(chain, conductance) {
  conductance * (conductance / if (chain$continuous) max(chain$exit) else 1) / 2
}

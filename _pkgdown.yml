# pkgdown::build_site() writes the site here, since docs/ holds the measured figures.
destination: _site

template:
  bootstrap: 5

# Both would look the package up on CRAN.
home:
  sidebar: false
news:
  cran_dates: false

reference:
  - title: Overview
    contents:
      - longsynth-package
  - title: Synthesis
    contents:
      - synthesize
      - synthesizer
      - ends_with("longsynth_model")
      - rules
      - longsynth_protection
      - large_cohorts
      - thesis_control
  - title: Evidence
    contents:
      - starts_with("assess_")
      - write_report
      - compare_models
      - pool_copies
      - distinguishability
      - matches("longsynth_(utility|privacy)$")
  - title: Data
    contents:
      - contains("mimic")
      - ends_with("_to_long")
  - title: Tensor decomposition
    contents:
      - starts_with("gcp")
      - ends_with("longsynth_gcp")
      - ends_with("_tensor")
  - title: Table samplers
    contents:
      - sequential_trees
      - gaussian_copula
      - bayesian_normal
      - matches("longsynth_(trees|copula|normal)$")
  - title: Trees
    contents:
      - cart
      - boost
      - ends_with("longsynth_cart")
  - title: MCMC
    contents:
      - nuts
      - starts_with("mcmc_")
      - ends_with("longsynth_mcmc")
  - title: Markov chains
    contents:
      - markov_chain
      - ends_with("_chain")
      - stationary
      - starts_with("mixing_")
      - distance_curve
      - starts_with("spectral_")
      - conductance
      - coupling_time
      - ends_with("_bounds")
      - precision_ratio
      - longsynth_figure

# Every measure's label, tolerance and plain meaning, in the order shown. A measure with no
# tolerance is reported but not judged.

catalogue_entry <- function(label, tolerance, ...) {
  list(label = label, tolerance = tolerance, meaning = paste(...))
}

catalogued <- function(catalogue, measures, field) {
  unlist(lapply(catalogue[measures], `[[`, field), use.names = FALSE)
}

utility_measures <- list(
  hellinger = catalogue_entry(
    "Hellinger distance",
    0.05,
    "How far each column's distribution is from the real one, from 0 (the same) to 1 (nothing",
    "in common), averaged over columns."
  ),
  pearson = catalogue_entry(
    "RMSDC, Pearson",
    NA,
    "The root mean square difference between real and synthetic correlations. A single outlier",
    "can sway it, so the verdict goes by Spearman's."
  ),
  kendall = catalogue_entry("RMSDC, Kendall", NA, "The same difference for Kendall's tau."),
  spearman = catalogue_entry(
    "RMSDC, Spearman",
    0.05,
    "The same difference for correlations between ranks."
  ),
  missing = catalogue_entry(
    "Missing shares",
    0.025,
    "The typical difference in the share of a column's values that are missing."
  ),
  patterns = catalogue_entry(
    "Missingness patterns",
    0.1,
    "The Hellinger distance between which columns, and how many, are missing together."
  ),
  visits = catalogue_entry(
    "Visit counts and gaps",
    0.075,
    "The Hellinger distance between numbers of visits, gaps between them and times observed."
  ),
  lagged = catalogue_entry(
    "Lagged correlations",
    0.05,
    "The typical difference in how a value's rank goes with those up to three visits later."
  ),
  variance = catalogue_entry(
    "Between-subject variance",
    0.075,
    "The typical difference in the share of a variable's variance that lies between subjects,",
    "not within them."
  ),
  transitions = catalogue_entry(
    "Transitions",
    0.075,
    "The Hellinger distance between moves from one value to the subject's next."
  ),
  trajectories = catalogue_entry(
    "Trajectories",
    0.04,
    "The typical difference in a variable's mean rank, from 0 to 1, in each period of follow-up."
  ),
  baseline = catalogue_entry(
    "Baseline and history",
    0.05,
    "The typical difference in how baseline columns go with the level, drift, scatter and timing",
    "of a subject's visits."
  ),
  survival = catalogue_entry(
    "Kaplan-Meier curves",
    0.04,
    "The typical gap between the real and synthetic curves."
  ),
  violations = catalogue_entry(
    "Logical violations",
    0.01,
    "The share of synthetic subjects who break a rule that every real subject keeps."
  ),
  shuffled = catalogue_entry(
    "Shuffled columns",
    0,
    "The share of columns that hold the real values, dealt out to other subjects at random."
  ),
  distinguishability = catalogue_entry(
    "Distinguishability",
    0.2,
    "How well a classifier tells a synthetic row from a real one, from 0 (not at all) to 0.25."
  ),
  detection = catalogue_entry(
    "Subject detection (AUC)",
    0.2,
    "How well a classifier tells a whole synthetic history from a real one, from 0.5 (a coin",
    "toss) to 1. Below 0.5, the copy is nearer to the real data than another sample would be."
  ),
  models = catalogue_entry(
    "Model estimates",
    1,
    "The mean difference between real and synthetic estimates, in real standard errors."
  ),
  overlap = catalogue_entry(
    "Interval overlap",
    NA,
    "The share of the real and synthetic confidence intervals that they have in common."
  ),
  agreement = catalogue_entry(
    "Decision agreement",
    NA,
    "How often a copy finds an effect positive, negative or unproven when the real data do."
  )
)

privacy_measures <- list(
  membership_auc = catalogue_entry(
    "Membership: AUC",
    0.06,
    "An attacker holds someone's full record and guesses whether it was used to make the synthetic",
    "data. This is how often a member looks likelier than a non-member; 0.5 is a coin toss."
  ),
  membership_tpr = catalogue_entry(
    "Membership: TPR",
    0.015,
    "The share of members whom that attacker finds, while wrongly naming few non-members."
  ),
  membership_f1 = catalogue_entry(
    "Membership: F1",
    0.1,
    "That attacker's balance of precision and recall in a population of which members are the",
    "stated sampling fraction. Guessing scores the fraction itself."
  ),
  attribute = catalogue_entry(
    "Attribute disclosure",
    0.05,
    "An attacker knows someone's quasi-identifiers, and reads a sensitive value off the most",
    "similar synthetic subject. Only success beyond the holdout's is a disclosure."
  ),
  identity = catalogue_entry(
    "Identity risk",
    0.01,
    "The chance that a match on the quasi-identifiers finds the right person and tells the truth",
    "about them. It fails above the threshold, unless the holdout shows it to be coincidence."
  ),
  singling_out = catalogue_entry(
    "Singling out",
    0.02,
    "How often a description that fits one synthetic subject also fits just one real person."
  ),
  exact_copies = catalogue_entry(
    "Exact copies",
    0.005,
    "The share of subjects whose whole record, or detailed history under other dates, is in the",
    "synthetic data. One copy of a record too detailed to recur by chance is a failure."
  ),
  near_copies = catalogue_entry(
    "Near copies",
    0.01,
    "The share of subjects who are three times nearer to a synthetic subject than to any other",
    "real person. This distance alone can warn, but not fail."
  ),
  identifiers = catalogue_entry(
    "Rare text",
    0.005,
    "The share of subjects whose own name, note or rare category is in the synthetic data."
  )
)

#ifndef LONGSYNTH_FFI_ENTRIES_H
#define LONGSYNTH_FFI_ENTRIES_H

#include <Rinternals.h>

SEXP ffi_assess_pair_sums(SEXP columns, SEXP pairs, SEXP rows, SEXP threads);
SEXP ffi_assess_kendall(SEXP ranks, SEXP pairs, SEXP n_rows, SEXP threads);
SEXP ffi_assess_histories(SEXP values, SEXP start);
SEXP ffi_assess_hash(SEXP columns, SEXP start);
SEXP ffi_assess_holders(SEXP entries, SEXP n_codes);
SEXP ffi_assess_nearest(SEXP queries, SEXP candidates, SEXP threads);

SEXP ffi_simd_choose(SEXP most);
SEXP ffi_random_uniform(SEXP seed, SEXP stream, SEXP n);

SEXP ffi_boost(SEXP data, SEXP settings, SEXP seed, SEXP report);
SEXP ffi_boost_scores(SEXP forest, SEXP rounds, SEXP x, SEXP threads);
SEXP ffi_boost_cross_validate(SEXP data, SEXP settings, SEXP seed, SEXP threads);

SEXP ffi_cart(SEXP data, SEXP settings, SEXP threads);

SEXP ffi_chain_gather(SEXP entries);
SEXP ffi_chain_energy(SEXP chain, SEXP f, SEXP g);
SEXP ffi_chain_classes(SEXP chain);
SEXP ffi_chain_plan(SEXP chain, SEXP transpose, SEXP last);
SEXP ffi_chain_detailed_balance(SEXP chain);
SEXP ffi_chain_eliminate(SEXP chain, SEXP plan);
SEXP ffi_chain_relax(SEXP transpose, SEXP max_sweeps, SEXP max_cycles);

SEXP ffi_chain_near_cells(SEXP centres, SEXP reach);
SEXP ffi_chain_integrate_cells(SEXP nodes, SEXP pairs, SEXP kernel);

SEXP ffi_chain_product(SEXP left, SEXP right, SEXP normalize, SEXP threads);
SEXP ffi_chain_steps(SEXP chain, SEXP laws, SEXP steps, SEXP threads);
SEXP ffi_chain_distances(SEXP laws, SEXP law, SEXP power);
SEXP ffi_chain_trace(SEXP chain, SEXP walks);
SEXP ffi_chain_returns(SEXP chain, SEXP walks);
SEXP ffi_chain_couple(SEXP chain, SEXP walks);

SEXP ffi_chain_cuts(SEXP flows, SEXP options);
SEXP ffi_chain_prefix_cuts(SEXP flows, SEXP sweep);
SEXP ffi_chain_set_gaps(SEXP flows, SEXP options);
SEXP ffi_chain_paths_to_all(SEXP flows, SEXP options);
SEXP ffi_chain_paths_for_demands(SEXP flows, SEXP demands, SEXP exponents);

SEXP ffi_chain_spectrum(SEXP chain);
SEXP ffi_chain_inverse_spectrum(SEXP chain, SEXP plan, SEXP root);
SEXP ffi_chain_eigenvectors(SEXP reduction, SEXP first, SEXP last);
SEXP ffi_chain_lanczos(SEXP chain, SEXP plan, SEXP options);
SEXP ffi_chain_bisect(SEXP chain, SEXP plan, SEXP search);

SEXP ffi_recode(SEXP x, SEXP rows, SEXP how, SEXP prototype, SEXP threads);
SEXP ffi_join_values(SEXP parts, SEXP threads);
SEXP ffi_find_runs(SEXP id, SEXP time, SEXP rows);

SEXP ffi_pair_sums(SEXP columns, SEXP threads);
SEXP ffi_latent_correlations(SEXP observed, SEXP hermite, SEXP threads);
SEXP ffi_latent_rows(SEXP columns, SEXP covariances, SEXP n, SEXP seed, SEXP threads);

SEXP ffi_diagnose_draws(SEXP draws, SEXP threads);

SEXP ffi_gcp_solve(SEXP problem, SEXP factors, SEXP plan, SEXP threads);
SEXP ffi_gcp_evaluate(SEXP problem, SEXP factors, SEXP order, SEXP threads);

SEXP ffi_gcp_model(SEXP layout, SEXP factors, SEXP threads);
SEXP ffi_gcp_survey(SEXP tensor, SEXP threads);
SEXP ffi_gcp_sample(SEXP tensor, SEXP plan, SEXP threads);

SEXP ffi_target_size(SEXP pointer);
SEXP ffi_target_evaluate(SEXP target, SEXP position);
SEXP ffi_run_chains(SEXP target, SEXP starts, SEXP settings, SEXP progress, SEXP seed,
                    SEXP threads);

SEXP ffi_survey_ends(SEXP values, SEXP start);
SEXP ffi_survey_precision(SEXP values);
SEXP ffi_survey_columns(SEXP block, SEXP threads);
SEXP ffi_survey_cells(SEXP values, SEXP start, SEXP lower, SEXP threads);
SEXP ffi_screen_pairs(SEXP table, SEXP threads);

SEXP ffi_tensor(SEXP layout, SEXP cohort, SEXP plan, SEXP threads);
SEXP ffi_associate_columns(SEXP layout, SEXP cohort, SEXP threads);
SEXP ffi_fit_dynamics(SEXP layout, SEXP cohort, SEXP threads);
SEXP ffi_fit_steps(SEXP layout, SEXP cohort, SEXP seed, SEXP threads);
SEXP ffi_sum_gradients(SEXP layout, SEXP steps, SEXP cohort, SEXP threads);
SEXP ffi_sum_curvatures(SEXP layout, SEXP steps, SEXP cohort, SEXP threads);
SEXP ffi_sum_leaves(SEXP layout, SEXP steps, SEXP cohort, SEXP threads);
SEXP ffi_update_trends(SEXP layout, SEXP steps, SEXP sums, SEXP threads);
SEXP ffi_update_leaves(SEXP layout, SEXP steps, SEXP sums);
SEXP ffi_draw_subjects(SEXP layout, SEXP steps, SEXP n, SEXP seed, SEXP threads);
SEXP ffi_draw_visits(SEXP layout, SEXP steps, SEXP subjects, SEXP seed, SEXP threads);
SEXP ffi_step_columns(SEXP layout);
SEXP ffi_column_kinds(SEXP layout);

SEXP ffi_tree_nodes(SEXP tree, SEXP x);
SEXP ffi_tree_grow(SEXP x, SEXP y, SEXP group, SEXP rules);

#endif

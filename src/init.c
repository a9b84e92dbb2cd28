#include "base/simd.h"
#include "base/threads.h"
#include "ffi/entries.h"
#include "synth/leaves.h"

#include <R_ext/Rdynload.h>
#include <R_ext/Visibility.h>

/* The cast through void (*)(void) is the one that -Wcast-function-type allows. */
#define ENTRY(name, n_arguments)                                                                   \
  { #name, (DL_FUNC)(void (*)(void))(name), (n_arguments) }

static const R_CallMethodDef entries[] = {ENTRY(ffi_assess_pair_sums, 4),
                                          ENTRY(ffi_assess_kendall, 4),
                                          ENTRY(ffi_assess_histories, 2),
                                          ENTRY(ffi_assess_hash, 2),
                                          ENTRY(ffi_assess_holders, 2),
                                          ENTRY(ffi_assess_nearest, 3),
                                          ENTRY(ffi_simd_choose, 1),
                                          ENTRY(ffi_random_uniform, 3),
                                          ENTRY(ffi_boost, 4),
                                          ENTRY(ffi_boost_scores, 4),
                                          ENTRY(ffi_boost_cross_validate, 4),
                                          ENTRY(ffi_cart, 3),
                                          ENTRY(ffi_chain_gather, 1),
                                          ENTRY(ffi_chain_energy, 3),
                                          ENTRY(ffi_chain_classes, 1),
                                          ENTRY(ffi_chain_plan, 3),
                                          ENTRY(ffi_chain_detailed_balance, 1),
                                          ENTRY(ffi_chain_eliminate, 2),
                                          ENTRY(ffi_chain_relax, 3),
                                          ENTRY(ffi_chain_near_cells, 2),
                                          ENTRY(ffi_chain_integrate_cells, 3),
                                          ENTRY(ffi_chain_product, 4),
                                          ENTRY(ffi_chain_steps, 4),
                                          ENTRY(ffi_chain_distances, 3),
                                          ENTRY(ffi_chain_trace, 2),
                                          ENTRY(ffi_chain_returns, 2),
                                          ENTRY(ffi_chain_couple, 2),
                                          ENTRY(ffi_chain_cuts, 2),
                                          ENTRY(ffi_chain_prefix_cuts, 2),
                                          ENTRY(ffi_chain_set_gaps, 2),
                                          ENTRY(ffi_chain_paths_to_all, 2),
                                          ENTRY(ffi_chain_paths_for_demands, 3),
                                          ENTRY(ffi_chain_spectrum, 1),
                                          ENTRY(ffi_chain_inverse_spectrum, 3),
                                          ENTRY(ffi_chain_eigenvectors, 3),
                                          ENTRY(ffi_chain_lanczos, 3),
                                          ENTRY(ffi_chain_bisect, 3),
                                          ENTRY(ffi_recode, 5),
                                          ENTRY(ffi_join_values, 2),
                                          ENTRY(ffi_find_runs, 3),
                                          ENTRY(ffi_pair_sums, 2),
                                          ENTRY(ffi_latent_correlations, 3),
                                          ENTRY(ffi_latent_rows, 5),
                                          ENTRY(ffi_diagnose_draws, 2),
                                          ENTRY(ffi_gcp_solve, 4),
                                          ENTRY(ffi_gcp_evaluate, 4),
                                          ENTRY(ffi_gcp_model, 3),
                                          ENTRY(ffi_gcp_survey, 2),
                                          ENTRY(ffi_gcp_sample, 3),
                                          ENTRY(ffi_target_size, 1),
                                          ENTRY(ffi_target_evaluate, 2),
                                          ENTRY(ffi_run_chains, 6),
                                          ENTRY(ffi_survey_ends, 2),
                                          ENTRY(ffi_survey_precision, 1),
                                          ENTRY(ffi_survey_columns, 2),
                                          ENTRY(ffi_survey_cells, 4),
                                          ENTRY(ffi_screen_pairs, 2),
                                          ENTRY(ffi_tensor, 4),
                                          ENTRY(ffi_associate_columns, 3),
                                          ENTRY(ffi_fit_dynamics, 3),
                                          ENTRY(ffi_fit_steps, 4),
                                          ENTRY(ffi_sum_gradients, 4),
                                          ENTRY(ffi_sum_curvatures, 4),
                                          ENTRY(ffi_sum_leaves, 4),
                                          ENTRY(ffi_update_trends, 4),
                                          ENTRY(ffi_update_leaves, 3),
                                          ENTRY(ffi_draw_subjects, 5),
                                          ENTRY(ffi_draw_visits, 5),
                                          ENTRY(ffi_step_columns, 1),
                                          ENTRY(ffi_column_kinds, 1),
                                          ENTRY(ffi_tree_nodes, 2),
                                          ENTRY(ffi_tree_grow, 4),
                                          {NULL, NULL, 0}};

attribute_visible void R_init_longsynth(DllInfo *dll) {
  R_registerRoutines(dll, NULL, entries, NULL, NULL);
  R_useDynamicSymbols(dll, FALSE);
  R_forceSymbols(dll, TRUE);
  threads_init();
  simd_choose(SIMD_AVX512);
  leaves_init();
}

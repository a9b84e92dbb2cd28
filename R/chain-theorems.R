#' The theorems on mixing, and where to compute each
#'
#' Chapters 2 and 3 of Karimian Sichani (2024) collect the ways to bound a mixing time. This page
#' states each result in the form that longsynth computes, under its number there.
#'
# nolint start: line_length_linter.
#' @section Notation:
#' `P` is irreducible and reversible unless a row says otherwise. Logarithms are natural. In
#' continuous time (CT), minus the generator stands for `I - P`.
#'
#' | Symbol | Meaning |
#' |---|---|
#' | `pi`, `pi*` | The stationary law and its least probability |
#' | `Q(x, y)` | The flow `pi(x) P(x, y)` |
#' | `E(f)` | The [Dirichlet form][dirichlet_form] |
#' | `gamma`, `l_j`, `l*`, `t_rel` | The [gap][spectral_gap], the eigenvalues, the largest modulus of one other than 1, and `1 / (1 - l*)` |
#' | `zeta` | The least `P(x, x)`; 1 in CT |
#' | `TV`, `d_p`, `t_TV`, `t_p` | [Distances and mixing times][mixing_time], from the worst start unless a start `mu` is named |
#' | `beta` | The warmth `max mu / pi`; in chapter 3, `max K(x, y) / pi(y)` |
#' | `K`, `alpha_x`, `t_{2,delta}` | `P = (1 - alpha_x) K + alpha_x I` with `1/2 <= alpha_x <= alpha < 1`, and the approximate L2 time |
#' | `Gamma`, `Phi`, `Phi_W`, `Phi*` | The [profiles][spectral_profile], the latter also within a set `W`, and the [conductance()] |
#' | `l_0(S)` | The least eigenvalue of `I - P` on the set `S` |
#' | `J(a, b)` | The integral of `1 / (v Gamma(v))` from `a` to `b`; 0 if `b <= a` |
#' | `P'`, `gamma'`, ... | The same for a reference chain |
#'
#' @section Results:
#' A name in quotes is a `method` in that function's table.
#'
#' | No. | Statement | Function |
#' |---|---|---|
#' | 2.3.1-2 | `TV = d_1 / 2` and `d_2^2 = sum(mu^2 / pi) - 1`, for any chain | [distance_curve()] |
#' | 2.3.3-4 | `d_2^2 <= beta TV`, for any chain | [distance_curve()] gives both sides |
#' | eq. 2.3.3 | `t_2(eps; mu) <= ceiling(t_TV(eps^2 / beta; mu) / 2)` | [mixing_bounds()], "total variation" |
#' | 2.3.5-6 | `d_inf(2 t) = d_2(t)^2`, so `t_2(sqrt(eps)) = ceiling(t_inf(eps) / 2)` | [mixing_time()], [distance_curve()] |
#' | 2.4.1, 2.4.4 | From `x`, `d_2(t)^2` is the sum over `j > 1` of `l_j^(2 t) f_j(x)^2`, for orthonormal eigenfunctions `f_j` | [distance_curve()] with `start` |
#' | after 2.4.2 | `(t_rel - 1) log(1 / (2 eps)) <= t_TV(eps) <= t_rel log(1 / (eps pi*))` | [relaxation_time()]; [mixing_bounds()], "relaxation time" |
#' | 2.4.5 | With `s_k = tr(P^k) - 1` and even `k`, `sqrt(s_(k+2) / s_k) <= l* <= s_k^(1/k)`. With no negative eigenvalue, `s_(k+1) / s_k <= l_2 <= s_k^(1/k)` for all `k` | [power_sums()]; [gap_bounds()] and [mixing_bounds()], "power sums" |
#' | 2.4.6 | `1 / gamma` is at most the largest, over moves `e`, of the sum of `length pi(x) pi(y) / Q(e)` over the paths from `x` to `y` that use `e` | [gap_bounds()] and [mixing_bounds()], "canonical paths" |
#' | 2.4.7 | `Phi*^2 / 2 <= gamma <= 2 Phi*` and `t_TV(eps) >= (1/2 - eps) / Phi*`. In CT the first 2 is twice the top exit rate | [conductance()]; [gap_bounds()], "Cheeger"; [mixing_bounds()], "Cheeger" and "bottleneck" |
#' | 2.4.8 | `k^2 / 8 <= gamma <= k`, for `k` the least `Q(A, not A) / (pi(A) pi(not A))` | [gap_bounds()], "Lawler-Sokal" |
#' | 2.4.10, 2.4.28 | 2.4.6 and 2.4.24 hold with a move of length `Q(e)^(-2 a)` and the divisor `Q(e)^(1 - 2 a)`, for any `a` | `exponent` in [gap_bounds()] and [compare_chains()] |
#' | 2.4.11 | `d_2(t) >= d_2(0) (d_2(1) / d_2(0))^t` | [mixing_bounds()], "first step" |
#' | 2.4.13 | `t_inf(eps) <= 2 ceiling(J(4 pi*, 4 / eps) / zeta)`, reversible or not; no ceiling in CT | [spectral_profile()]; [mixing_bounds()], "spectral profile" |
#' | 2.4.15 | `t_2(eps; mu) <= ceiling(J(4 / beta, 4 / eps^2) / zeta)`, for `eps <= 1` | [mixing_bounds()], "spectral profile" |
#' | after 2.4.16 | `Gamma(v) >= Phi(v)^2 / 2` | [conductance_profile()]; [mixing_bounds()], "conductance profile" |
#' | 2.4.17 | If `pi(W) >= 1 - eps^2 / (3 beta^2)` and `eps <= 1`, `t_2(eps; mu)` is at most the integral of `8 / (zeta v Phi_W(v)^2)` from `4 / beta` to `8 / eps^2`. For the whole space, 2.4.15 holds with `Phi^2 / 2` for `Gamma` | [mixing_bounds()], "restricted conductance profile" and "conductance profile" |
#' | 2.4.18 | If `beta >= 8`, `eps <= 1` and `Phi(v)^2 >= B log(1 / v)` from `4 / beta` to 1/2, `t_2(eps; mu) <= 8 (log(log2(beta / 4)) + log2(16 / eps^2)) / (zeta B)` | [mixing_bounds()], "log-isoperimetry" |
#' | 2.4.19-20 | `TV(t)` is at most the chance that a copy has not met a stationary one by `t`, for any chain | [coupling_time()]; [mixing_bounds()], "coupling" |
#' | 2.4.21, 2.4.25 | `E' <= A E` and `pi' >= a pi` give `gamma >= a gamma' / A` | [compare_chains()], "Dirichlet forms" |
#' | 2.4.22, 2.4.26 | With the same `pi`, `c1 P' <= P <= c2 P'` off the diagonal gives `c1 gamma' <= gamma <= c2 gamma'`, and likewise for `Gamma` | [compare_chains()], "entrywise"; [mixing_bounds()], "comparison" |
#' | 2.4.23 | If a linear map `M` has `E'(M f) <= A E(f)` and `a Var(f) <= Var'(M f) + B E(f)`, then `gamma >= a gamma' / (A + B gamma')` | [compare_chains()], "linear map" |
#' | 2.4.24 | In 2.4.21, `A` may be the largest sum of `length Q'(x, y) / Q(e)` over the paths that use a move `e` | [compare_chains()], "paths" |
#' | 2.4.29 | With the same `pi`, `P' <= P` off the diagonal gives `l_j <= l'_j` for all `j`; and `tr(P^k) <= tr(P'^k)` if `P` has no negative eigenvalue | [compare_chains()], "eigenvalue order"; [power_sums()] |
#' | 2.4.30 | `gamma` lies between `1 - max(alpha_x)` and `1 - min(alpha_x)` times the gap of `K` | [lazy_chain()]; [gap_bounds()], "laziness" |
#' | 2.4.31 | For blocks of which at most `T` share a state, `gamma` is at least the projection's gap times the least block's, over `T^2` | [decomposition_bounds()], "overlapping cover" |
#' | 2.4.32 | For a partition, the same holds with 2 for `T^2`, leaving out blocks of one state | [decomposition_bounds()], "partition" |
#' | 2.4.33 | For a mixture of `n + 1` densities with weights `c_j`, whose neighbours share mass `d`, Metropolis chains with one reversible proposal have `gamma >= d min(c_j gamma_j) / (2 n)` | [decomposition_bounds()], "density mixture" |
#' | 3.2.3 | `t_{2,delta}(eps) = 2 m - 1`, for `m` the largest of 1, `t_2(eps - delta; K(x, .))` and `ceiling(log(delta) / log(alpha))`; and `t_TV(eps) <= t_{2,delta}(eps) + 1` | [mixing_time()] with `delta`; [mixing_bounds()], "holding" and "rho" |
#' | 3.3.1 | In CT, `J(4 pi*, 8) <= t_inf(1/2) (log(max(1, log2(1 / (6 pi*)))) + log2(24))` | [precision_ratio()] |
#' | 3.3.2, 3.3.6 | `t_{2,delta}(eps) <= rho = max(4 J(4 / beta, 8 / (eps - delta)^2), 2 log(delta) / log(alpha) + 1)` | [mixing_bounds()], "rho" |
#' | 3.3.4 | If `alpha_x = 1/2`, the largest `1 + d_2(K(x, .) P^m)^2` is at least `b^2 ((1 + b) / 2)^(2 m) / pi(S)`, where `b = 1 - l_0(S)` for `K` | [mixing_bounds()] with `delta`, "set escape" |
#' | after 3.3.4 | `t_inf(eps) >= log(1 / ((1 + eps) pi(S))) / r` for any `S`, where the rate `r` is `-log(1 - l_0(S))`, or `l_0(S)` in CT | [mixing_bounds()], "set escape" |
#' | 3.3.5 | `rho / t_{2,1/8}(1/4)` grows like `log(log(beta))` at most; no constant is known | [precision_ratio()] |
#' | 3.3.7 | If `alpha_x = 1/2` and `Gamma >= Gamma' / C`, `t_{2,1/8}(1/4) <= max(4 C J'(4 / beta, 512), 7)` | [mixing_bounds()] with `delta` and `reference`, "comparison" |
#'
#' [mixing_bounds()] carries bounds between distances by `2 TV <= d_2 <= d_inf`. For a chain that is
#' not reversible, `d_2` falls at the rate `zeta gamma`, and by the second singular value of `P` at
#' each step ("singular value").
#'
#' @section Where these differ from the thesis:
#' Each printed form below fails on a chain of a few states.
#'
#' | No. | As printed | Here |
#' |---|---|---|
#' | eq. 2.3.3 | No ceiling | Has one |
#' | after 2.3.6 | `t_2(sqrt(eps)) = t_inf(2 eps) / 2` | `t_inf(eps)`, with a ceiling |
#' | 2.4.15, 3.3.6, after 2.4.16 | A spectral profile restricted to a subset, which can hide a bottleneck inside it | The whole space; a subset only in 2.4.17 |
#' | 2.4.18 | Negative when `log(beta) < 2 eps` | The form that follows from 2.4.17 |
#' | 2.4.29 | Compares the diagonals too, which makes the chains equal | Off the diagonal, with no negative eigenvalue |
#' | 3.2.3 | The chance of being at `x` | The chance of never having moved |
#' | 3.3.1 | `log(log(1 / pi*))`, which can be negative | An explicit constant |
#' | 3.3.4 | The set's variance gap, taken as an eigenvalue | `l_0(S)` |
#' | 3.3.6 | `log(1 / delta) / log(alpha)`, which is negative | `log(delta) / log(alpha)` |
#' | 3.3.7 | The warmth of the reference chain | That of the chain being bounded |
#'
# nolint end
#' @references
#' Karimian Sichani, E. (2024). *Development and Analysis of Markov Chains on Manifolds*. PhD
#' thesis, University of Ottawa. Chapters 2 and 3 give the source of each result, among them:
#'
#' Goel, S., Montenegro, R. and Tetali, P. (2006). Mixing time bounds via the spectral profile.
#' *Electronic Journal of Probability*, 11, 1-26.
#'
#' Kozma, G. (2007). On the precision of the spectral profile. *ALEA*, 3, 321-329.
#'
#' Qin, Q., Hobert, J. P. and Khare, K. (2019). Estimating the spectral gap of a trace-class Markov
#' operator. *Electronic Journal of Statistics*, 13(1), 1790-1822.
#' @examples
#' mixing_bounds(example_chain("cube", 3), distance = "linf")
#' @name mixing_theorems
NULL

#' The theorems on mixing, and where to compute each
#'
#' Chapters 2 and 3 of Karimian Sichani (2024) collect the ways to bound a mixing time. This page
#' states each result in the form that longsynth computes, under its number there.
#'
#' @section Notation:
#' `P` is irreducible and reversible unless stated otherwise. Logarithms are natural. In
#' continuous time (CT), minus the generator stands for `I - P`.
#'
#' * `pi`, `pi*`: the stationary law and its least probability.
#' * `Q(x, y)`: the flow `pi(x) P(x, y)`.
#' * `E(f)`: the [Dirichlet form][dirichlet_form].
#' * `gamma`, `l_j`, `l*`, `t_rel`: the [gap][spectral_gap], the eigenvalues, the largest modulus of
#'   one other than 1, and `1 / (1 - l*)`.
#' * `zeta`: the least `P(x, x)`; 1 in CT.
#' * `TV`, `d_p`, `t_TV`, `t_p`: [distances and mixing times][mixing_time], from the worst start
#'   unless a start `mu` is named.
#' * `beta`: the warmth `max mu / pi`; in chapter 3, `max K(x, y) / pi(y)`.
#' * `K`, `alpha_x`, `t_{2,delta}`: `P = (1 - alpha_x) K + alpha_x I` with
#'   `1/2 <= alpha_x <= alpha < 1`, and the approximate L2 time.
#' * `Gamma`, `Phi`, `Phi_W`, `Phi*`: the [profiles][spectral_profile], the latter also within a set
#'   `W`, and the [conductance()].
#' * `l_0(S)`: the least eigenvalue of `I - P` on the set `S`.
#' * `J(a, b)`: the integral of `1 / (v Gamma(v))` from `a` to `b`; 0 if `b <= a`.
#' * `P'`, `gamma'`, ...: the same for a reference chain.
#'
#' @section Where to compute each:
#' | No. | Result | Function |
#' |---|---|---|
#' | 2.3.1-2 | TV and L2 distances | [distance_curve()] |
#' | 2.3.3-4 | L2 from TV | [distance_curve()] |
#' | eq. 2.3.3 | L2 time from TV time | [mixing_bounds()] |
#' | 2.3.5-6 | L2 and L-infinity | [mixing_time()], [distance_curve()] |
#' | 2.4.1, 2.4.4 | Eigenfunction expansion | [distance_curve()] |
#' | after 2.4.2 | Relaxation time | [relaxation_time()], [mixing_bounds()] |
#' | 2.4.5 | Power sums | [power_sums()], [gap_bounds()], [mixing_bounds()] |
#' | 2.4.6 | Canonical paths | [gap_bounds()], [mixing_bounds()] |
#' | 2.4.7 | Cheeger's inequality | [conductance()], [gap_bounds()], [mixing_bounds()] |
#' | 2.4.8 | Lawler-Sokal | [gap_bounds()] |
#' | 2.4.10, 2.4.28 | Weighted paths | [gap_bounds()], [compare_chains()] |
#' | 2.4.11 | First step | [mixing_bounds()] |
#' | 2.4.13 | Spectral profile | [spectral_profile()], [mixing_bounds()] |
#' | 2.4.15 | Warm start | [mixing_bounds()] |
#' | after 2.4.16 | Profile Cheeger | [conductance_profile()], [mixing_bounds()] |
#' | 2.4.17 | Conductance profile | [mixing_bounds()] |
#' | 2.4.18 | Log-isoperimetry | [mixing_bounds()] |
#' | 2.4.19-20 | Coupling | [coupling_time()], [mixing_bounds()] |
#' | 2.4.21, 2.4.25 | Compared forms | [compare_chains()] |
#' | 2.4.22, 2.4.26 | Compared entries | [compare_chains()], [mixing_bounds()] |
#' | 2.4.23 | Compared spaces | [compare_chains()] |
#' | 2.4.24 | Compared by paths | [compare_chains()] |
#' | 2.4.29 | Ordered eigenvalues | [compare_chains()], [power_sums()] |
#' | 2.4.30 | Laziness | [lazy_chain()], [gap_bounds()] |
#' | 2.4.31 | Overlapping cover | [decomposition_bounds()] |
#' | 2.4.32 | Partition | [decomposition_bounds()] |
#' | 2.4.33 | Density mixture | [decomposition_bounds()] |
#' | 3.2.3 | Approximate L2 time | [mixing_time()], [mixing_bounds()] |
#' | 3.3.1 | Kozma's precision | [precision_ratio()] |
#' | 3.3.2, 3.3.6 | The rho bound | [mixing_bounds()] |
#' | 3.3.4 | Set escape, L2 | [mixing_bounds()] |
#' | after 3.3.4 | Set escape | [mixing_bounds()] |
#' | 3.3.5 | Precision of rho | [precision_ratio()] |
#' | 3.3.7 | Compared profiles | [mixing_bounds()] |
#'
#' @section Statements:
#' A name in quotes is a `method` in the table that the function returns.
#'
#' * **2.3.1-2.** `TV = d_1 / 2` and `d_2^2 = sum(mu^2 / pi) - 1`, for any chain.
#' * **2.3.3-4.** `d_2^2 <= beta TV`, for any chain.
#' * **eq. 2.3.3.** `t_2(eps; mu) <= ceiling(t_TV(eps^2 / beta; mu) / 2)` ("total variation").
#' * **2.3.5-6.** `d_inf(2 t) = d_2(t)^2`, so `t_2(sqrt(eps)) = ceiling(t_inf(eps) / 2)`.
#' * **2.4.1, 2.4.4.** From `x`, `d_2(t)^2` is the sum over `j > 1` of `l_j^(2 t) f_j(x)^2`, for
#'   orthonormal eigenfunctions `f_j`; see `start`.
#' * **after 2.4.2.** `(t_rel - 1) log(1 / (2 eps)) <= t_TV(eps) <= t_rel log(1 / (eps pi*))`
#'   ("relaxation time").
#' * **2.4.5.** With `s_k = tr(P^k) - 1` and even `k`, `sqrt(s_(k+2) / s_k) <= l* <= s_k^(1/k)`.
#'   With no negative eigenvalue, `s_(k+1) / s_k <= l_2 <= s_k^(1/k)` for all `k` ("power sums").
#' * **2.4.6.** `1 / gamma` is at most the largest, over moves `e`, of the sum of
#'   `length pi(x) pi(y) / Q(e)` over the paths from `x` to `y` that use `e` ("canonical paths").
#' * **2.4.7.** `Phi*^2 / 2 <= gamma <= 2 Phi*` and `t_TV(eps) >= (1/2 - eps) / Phi*`. In CT the
#'   first 2 is twice the top exit rate ("Cheeger", "bottleneck").
#' * **2.4.8.** `k^2 / 8 <= gamma <= k`, for `k` the least `Q(A, not A) / (pi(A) pi(not A))`
#'   ("Lawler-Sokal").
#' * **2.4.10, 2.4.28.** 2.4.6 and 2.4.24 hold with a move of length `Q(e)^(-2 a)` and the divisor
#'   `Q(e)^(1 - 2 a)`, for any `a`; see `exponent`.
#' * **2.4.11.** `d_2(t) >= d_2(0) (d_2(1) / d_2(0))^t` ("first step").
#' * **2.4.13.** `t_inf(eps) <= 2 ceiling(J(4 pi*, 4 / eps) / zeta)`, reversible or not; no ceiling
#'   in CT ("spectral profile").
#' * **2.4.15.** `t_2(eps; mu) <= ceiling(J(4 / beta, 4 / eps^2) / zeta)`, for `eps <= 1` ("spectral
#'   profile").
#' * **after 2.4.16.** `Gamma(v) >= Phi(v)^2 / 2` ("conductance profile").
#' * **2.4.17.** If `pi(W) >= 1 - eps^2 / (3 beta^2)` and `eps <= 1`, `t_2(eps; mu)` is at most the
#'   integral of `8 / (zeta v Phi_W(v)^2)` from `4 / beta` to `8 / eps^2`. For the whole space,
#'   2.4.15 holds with `Phi^2 / 2` for `Gamma` ("restricted conductance profile", "conductance
#'   profile").
#' * **2.4.18.** If `beta >= 8`, `eps <= 1` and `Phi(v)^2 >= B log(1 / v)` from `4 / beta` to 1/2,
#'   `t_2(eps; mu) <= 8 (log(log2(beta / 4)) + log2(16 / eps^2)) / (zeta B)` ("log-isoperimetry").
#' * **2.4.19-20.** `TV(t)` is at most the chance that a copy has not met a stationary one by `t`,
#'   for any chain ("coupling").
#' * **2.4.21, 2.4.25.** `E' <= A E` and `pi' >= a pi` give `gamma >= a gamma' / A` ("Dirichlet
#'   forms").
#' * **2.4.22, 2.4.26.** With the same `pi`, `c1 P' <= P <= c2 P'` off the diagonal gives
#'   `c1 gamma' <= gamma <= c2 gamma'`, and likewise for `Gamma` ("entrywise", "comparison").
#' * **2.4.23.** If a linear map `M` has `E'(M f) <= A E(f)` and `a Var(f) <= Var'(M f) + B E(f)`,
#'   then `gamma >= a gamma' / (A + B gamma')` ("linear map").
#' * **2.4.24.** In 2.4.21, `A` may be the largest sum of `length Q'(x, y) / Q(e)` over the paths
#'   that use a move `e` ("paths").
#' * **2.4.29.** With the same `pi`, `P' <= P` off the diagonal gives `l_j <= l'_j` for all `j`; and
#'   `tr(P^k) <= tr(P'^k)` if `P` has no negative eigenvalue ("eigenvalue order").
#' * **2.4.30.** `gamma` lies between `1 - max(alpha_x)` and `1 - min(alpha_x)` times the gap of `K`
#'   ("laziness").
#' * **2.4.31.** For blocks of which at most `T` share a state, `gamma` is at least the projection's
#'   gap times the least block's, over `T^2` ("overlapping cover").
#' * **2.4.32.** For a partition, the same holds with 2 for `T^2`, leaving out blocks of one state
#'   ("partition").
#' * **2.4.33.** For a mixture of `n + 1` densities with weights `c_j`, whose neighbours share mass
#'   `d`, Metropolis chains with one reversible proposal have `gamma >= d min(c_j gamma_j) / (2 n)`
#'   ("density mixture").
#' * **3.2.3.** `t_{2,delta}(eps) = 2 m - 1`, for `m` the largest of 1, `t_2(eps - delta; K(x, .))`
#'   and `ceiling(log(delta) / log(alpha))`; and `t_TV(eps) <= t_{2,delta}(eps) + 1` ("holding",
#'   "rho"); see `delta`.
#' * **3.3.1.** In CT, `J(4 pi*, 8) <= t_inf(1/2) (log(max(1, log2(1 / (6 pi*)))) + log2(24))`.
#' * **3.3.2, 3.3.6.**
#'   `t_{2,delta}(eps)` is at most `rho`, the larger of `4 J(4 / beta, 8 / (eps - delta)^2)` and
#'   `2 log(delta) / log(alpha) + 1`
#'   ("rho").
#' * **3.3.4.** If `alpha_x = 1/2`, the largest `1 + d_2(K(x, .) P^m)^2` is at least
#'   `b^2 ((1 + b) / 2)^(2 m) / pi(S)`, where `b = 1 - l_0(S)` for `K` ("set escape"); see `delta`.
#' * **after 3.3.4.** `t_inf(eps) >= log(1 / ((1 + eps) pi(S))) / r` for any `S`, where the rate `r`
#'   is `-log(1 - l_0(S))`, or `l_0(S)` in CT ("set escape").
#' * **3.3.5.** `rho / t_{2,1/8}(1/4)` grows like `log(log(beta))` at most; no constant is known.
#' * **3.3.7.** If `alpha_x = 1/2` and `Gamma >= Gamma' / C`,
#'   `t_{2,1/8}(1/4) <= max(4 C J'(4 / beta, 512), 7)` ("comparison"); see `delta` and `reference`.
#'
#' [mixing_bounds()] carries bounds between distances by `2 TV <= d_2 <= d_inf`. For a chain that is
#' not reversible, `d_2` falls at the rate `zeta gamma`, and by the second singular value of `P` at
#' each step ("singular value").
#'
#' @section Where these differ from the thesis:
#' Each printed form below is false, or says nothing, for some simple chain.
#'
#' * **eq. 2.3.3.** Printed: no ceiling. Here: with one.
#' * **after 2.3.6.** Printed: `t_2(sqrt(eps)) = t_inf(2 eps) / 2`. Here: `t_inf(eps)`, with a
#'   ceiling.
#' * **2.4.15, 3.3.6, after 2.4.16.** Printed: a spectral profile restricted to a subset, which can
#'   hide a bottleneck inside it. Here: the whole space; a subset only in 2.4.17.
#' * **2.4.18.** Printed: negative when `log(beta) < 2 eps`. Here: the form that follows from
#'   2.4.17.
#' * **2.4.29.** Printed: compares the diagonals too, which makes the chains equal. Here: off the
#'   diagonal, with no negative eigenvalue.
#' * **3.2.3.** Printed: the chance of being at `x`. Here: the chance of never having moved.
#' * **3.3.1.** Printed: `log(log(1 / pi*))`, which can be negative. Here: an explicit constant.
#' * **3.3.4.** Printed: the set's variance gap, taken as an eigenvalue. Here: `l_0(S)`.
#' * **3.3.6.** Printed: `log(1 / delta) / log(alpha)`, which is negative. Here:
#'   `log(delta) / log(alpha)`.
#' * **3.3.7.** Printed: the warmth of the reference chain. Here: that of the chain being bounded.
#'
#' @seealso `vignette("mixing")` runs these on examples.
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

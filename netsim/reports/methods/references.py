"""The sources of netsim's methods. A model's own come with it: see `Network.cite`."""

from ...model import Reference

_ANNALS, _BAYESIAN = "The Annals of Mathematical Statistics", "Bayesian Analysis"

AIC = Reference(
    "Akaike, H.", 1974, "A new look at the statistical model identification",
    "IEEE Transactions on Automatic Control", 19, "716-723",
)  # fmt: skip
BACKPROPAGATION = Reference(
    "Rumelhart, D. E.; Hinton, G. E.; Williams, R. J.", 1986,
    "Learning representations by back-propagating errors", "Nature", 323, "533-536",
)  # fmt: skip
BIC = Reference(
    "Schwarz, G.", 1978, "Estimating the dimension of a model",
    "The Annals of Statistics", 6, "461-464",
)  # fmt: skip
BOUNDARY_TEST = Reference(
    "Self, S. G.; Liang, K.-Y.", 1987,
    "Asymptotic properties of maximum likelihood estimators and likelihood ratio tests under "
    "nonstandard conditions", "Journal of the American Statistical Association", 82, "605-610",
)  # fmt: skip
COVARIANCE_PRIOR = Reference(
    "Huang, A.; Wand, M. P.", 2013,
    "Simple marginally noninformative prior distributions for covariance matrices",
    _BAYESIAN, 8, "439-452",
)  # fmt: skip
DIVERGENCE = Reference(
    "Kullback, S.; Leibler, R. A.", 1951, "On information and sufficiency", _ANNALS, 22, "79-86"
)
DOUBLE_PASS = Reference(
    "Ratcliff, R.; Voskuilen, C.; McKoon, G.", 2018,
    "Internal and external sources of variability in perceptual decision-making",
    "Psychological Review", 125, "33-46",
)  # fmt: skip
GALERKIN = Reference(
    "Shen, J.", 1994,
    "Efficient spectral-Galerkin method I. Direct solvers of second- and fourth-order equations "
    "using Legendre polynomials", "SIAM Journal on Scientific Computing", 15, "1489-1505",
)  # fmt: skip
INTEGRAL_EQUATION = Reference(
    "Buonocore, A.; Nobile, A. G.; Ricciardi, L. M.", 1987,
    "A new integral equation for the evaluation of first-passage-time probability densities",
    "Advances in Applied Probability", 19, "784-800",
)  # fmt: skip
LATIN_HYPERCUBE = Reference(
    "McKay, M. D.; Beckman, R. J.; Conover, W. J.", 1979,
    "A comparison of three methods for selecting values of input variables in the analysis of "
    "output from a computer code", "Technometrics", 21, "239-245",
)  # fmt: skip
LIMITS_NEAR_ZERO = Reference(
    "Feldman, G. J.; Cousins, R. D.", 1998,
    "Unified approach to the classical statistical analysis of small signals",
    "Physical Review D", 57, "3873-3889",
)  # fmt: skip
LOO = Reference(
    "Vehtari, A.; Gelman, A.; Gabry, J.", 2017,
    "Practical Bayesian model evaluation using leave-one-out cross-validation and WAIC",
    "Statistics and Computing", 27, "1413-1432",
)  # fmt: skip
PROFILE = Reference(
    "Venzon, D. J.; Moolgavkar, S. H.", 1988,
    "A method for computing profile-likelihood-based confidence intervals",
    "Applied Statistics", 37, "87-94",
)  # fmt: skip
PROTECTED_EXCEEDANCE = Reference(
    "Rigoux, L.; Stephan, K. E.; Friston, K. J.; Daunizeau, J.", 2014,
    "Bayesian model selection for group studies—Revisited", "NeuroImage", 84, "971-985",
)  # fmt: skip
QUANTILE_FITS = Reference(
    "Ratcliff, R.; Tuerlinckx, F.", 2002,
    "Estimating parameters of the diffusion model: Approaches to dealing with contaminant "
    "reaction times and parameter variability", "Psychonomic Bulletin & Review", 9, "438-481",
)  # fmt: skip
RANDOM_EFFECTS = Reference(
    "Stephan, K. E.; Penny, W. D.; Daunizeau, J.; Moran, R. J.; Friston, K. J.", 2009,
    "Bayesian model selection for group studies", "NeuroImage", 46, "1004-1017",
)  # fmt: skip
RHAT = Reference(
    "Vehtari, A.; Gelman, A.; Simpson, D.; Carpenter, B.; Bürkner, P.-C.", 2021,
    "Rank-normalization, folding, and localization: An improved R-hat for assessing convergence "
    "of MCMC", _BAYESIAN, 16, "667-718",
)  # fmt: skip
SAVAGE_DICKEY = Reference(
    "Wagenmakers, E.-J.; Lodewyckx, T.; Kuriyal, H.; Grasman, R.", 2010,
    "Bayesian hypothesis testing for psychologists: A tutorial on the Savage-Dickey method",
    "Cognitive Psychology", 60, "158-189",
)  # fmt: skip
SMALL_VARIANCES = Reference(
    "Chung, Y.; Rabe-Hesketh, S.; Dorie, V.; Gelman, A.; Liu, J.", 2013,
    "A nondegenerate penalized likelihood estimator for variance parameters in multilevel models",
    "Psychometrika", 78, "685-709",
)  # fmt: skip
STOCHASTIC_APPROXIMATION = Reference(
    "Robbins, H.; Monro, S.", 1951, "A stochastic approximation method", _ANNALS, 22, "400-407"
)
WIENER_SERIES = Reference(
    "Navarro, D. J.; Fuss, I. G.", 2009,
    "Fast and accurate calculations for first-passage times in Wiener diffusion models",
    "Journal of Mathematical Psychology", 53, "222-230",
)  # fmt: skip

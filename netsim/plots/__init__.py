"""Figures. Each function draws on matplotlib axes and returns them."""

from .accumulation import drift as drift
from .accumulation import paths as paths
from .conflict import conditional_accuracy as conditional_accuracy
from .conflict import delta as delta
from .conflict import overview as overview
from .quantiles import quantile_probability as quantile_probability
from .rts import cdfs as cdfs
from .rts import distributions as distributions
from .studies import confusion as confusion
from .studies import criteria as criteria
from .studies import recovery as recovery
from .studies import sweep as sweep

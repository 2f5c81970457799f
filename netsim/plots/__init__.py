"""Figures. Each function draws on matplotlib axes and returns them."""

from .accumulation import drift as drift
from .accumulation import paths as paths
from .activations import heat_map as heat_map
from .activations import time_courses as time_courses
from .agreement import accuracy_agreement as accuracy_agreement
from .agreement import rt_pairs as rt_pairs
from .agreement import variability_sources as variability_sources
from .conflict import conditional_accuracy as conditional_accuracy
from .conflict import delta as delta
from .conflict import overview as overview
from .errors import error_types as error_types
from .learning import learning_curve as learning_curve
from .power import power as power
from .quantiles import quantile_probability as quantile_probability
from .replication import against_published as against_published
from .replication import curves as curves
from .rts import cdfs as cdfs
from .rts import distributions as distributions
from .sequences import sequential as sequential
from .studies import confusion as confusion
from .studies import criteria as criteria
from .studies import frequencies as frequencies
from .studies import recovery as recovery
from .studies import sweep as sweep
from .wiring import diagram as diagram

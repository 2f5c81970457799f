"""The papers that describe the built-in models."""

import netsim as ns

_REVIEW, _COGNITIVE = "Psychological Review", "Cognitive Psychology"

BOTVINICK_2001 = ns.Reference(
    "Botvinick, M. M.; Braver, T. S.; Barch, D. M.; Carter, C. S.; Cohen, J. D.", 2001,
    "Conflict monitoring and cognitive control", _REVIEW, 108, "624-652",
)  # fmt: skip
BROWN_2008 = ns.Reference(
    "Brown, S. D.; Heathcote, A.", 2008,
    "The simplest complete model of choice response time: Linear ballistic accumulation",
    _COGNITIVE, 57, "153-178",
)  # fmt: skip
COHEN_1990 = ns.Reference(
    "Cohen, J. D.; Dunbar, K.; McClelland, J. L.", 1990,
    "On the control of automatic processes: A parallel distributed processing account of the "
    "Stroop effect", _REVIEW, 97, "332-361",
)  # fmt: skip
COHEN_1992 = ns.Reference(
    "Cohen, J. D.; Servan-Schreiber, D.; McClelland, J. L.", 1992,
    "A parallel distributed processing approach to automaticity",
    "American Journal of Psychology", 105, "239-269",
)  # fmt: skip
GILBERT_2002 = ns.Reference(
    "Gilbert, S. J.; Shallice, T.", 2002, "Task switching: A PDP model", _COGNITIVE, 44, "297-337"
)
HEATHCOTE_2012 = ns.Reference(
    "Heathcote, A.; Love, J.", 2012, "Linear deterministic accumulator models of simple choice",
    "Frontiers in Psychology", 3, "292",
)  # fmt: skip
HUBNER_2010 = ns.Reference(
    "Hübner, R.; Steinhauser, M.; Lehle, C.", 2010,
    "A dual-stage two-phase model of selective attention", _REVIEW, 117, "759-784",
)  # fmt: skip
KALANTHROFF_2018 = ns.Reference(
    "Kalanthroff, E.; Davelaar, E. J.; Henik, A.; Goldfarb, L.; Usher, M.", 2018,
    "Task conflict and proactive control: A computational theory of the Stroop task",
    _REVIEW, 125, "59-82",
)  # fmt: skip
MCCLELLAND_1981 = ns.Reference(
    "McClelland, J. L.; Rumelhart, D. E.", 1981,
    "An interactive activation model of context effects in letter perception: I. An account of "
    "basic findings", _REVIEW, 88, "375-407",
)  # fmt: skip
NIEUWENHUIS_2005 = ns.Reference(
    "Nieuwenhuis, S.; Gilzenrat, M. S.; Holmes, B. D.; Cohen, J. D.", 2005,
    "The role of the locus coeruleus in mediating the attentional blink: A neurocomputational "
    "theory", "Journal of Experimental Psychology: General", 134, "291-307",
)  # fmt: skip
PHAF_1990 = ns.Reference(
    "Phaf, R. H.; van der Heijden, A. H. C.; Hudson, P. T. W.", 1990,
    "SLAM: A connectionist model for attention in visual selection tasks",
    _COGNITIVE, 22, "273-341",
)  # fmt: skip
RATCLIFF_1978 = ns.Reference(
    "Ratcliff, R.", 1978, "A theory of memory retrieval", _REVIEW, 85, "59-108"
)
TILLMAN_2020 = ns.Reference(
    "Tillman, G.; Van Zandt, T.; Logan, G. D.", 2020,
    "Sequential sampling models without random between-trial variability: The racing diffusion "
    "model of speeded decision making", "Psychonomic Bulletin & Review", 27, "911-936",
)  # fmt: skip
ULRICH_2015 = ns.Reference(
    "Ulrich, R.; Schröter, H.; Leuthold, H.; Birngruber, T.", 2015,
    "Automatic and controlled stimulus processing in conflict tasks: Superimposed diffusion "
    "processes and delta functions", _COGNITIVE, 78, "148-174",
)  # fmt: skip
USHER_2001 = ns.Reference(
    "Usher, M.; McClelland, J. L.", 2001,
    "The time course of perceptual choice: The leaky, competing accumulator model",
    _REVIEW, 108, "550-592",
)  # fmt: skip
WHITE_2011 = ns.Reference(
    "White, C. N.; Ratcliff, R.; Starns, J. J.", 2011,
    "Diffusion models of the flanker task: Discrete versus gradual attentional selection",
    _COGNITIVE, 63, "210-238",
)  # fmt: skip
YUSOFF = ns.Reference(
    "Yusoff, N.; Grüning, A.; Browne, A.", None,
    "Modelling the Stroop effect: Dynamics in inhibition of automatic stimuli processing",
)  # fmt: skip

"""The Stroop effect in the network of Cohen, Dunbar & McClelland (1990)."""

import netsim as ns

from .behaviour import DUNBAR_MACLEOD, behaviour


def cohen_stroop() -> ns.Report:
    """Cohen's Stroop network: naming and reading, beside Dunbar & MacLeod's times."""
    model = ns.load("cohen-stroop")
    prediction = ns.predict(model)
    main = ns.results_table("cohen-stroop", behaviour(prediction, DUNBAR_MACLEOD))

    report = ns.Report("The Stroop network of Cohen, Dunbar & McClelland (1990)")
    report.text(
        "Exact predictions. The weights come from public re-implementations. The parameters step, "
        "gain and ter are recalibrated to these six human means (Dunbar & MacLeod, 1984, as quoted "
        "in PsyNeuLink), so the agreement is in-sample. Means say little about the noise: the "
        "bounds are a stand-in that keeps errors rare. For learning, run cohen-training."
    )
    report.table("cohen-stroop", main)
    report.figure("cohen-means", lambda: ns.plots.against_published(main))
    report.figure("cohen-network", lambda: ns.plots.diagram(model))
    report.figure(
        "cohen-drift",
        lambda: ns.plots.drift(model),
        "The drift follows the difference between the two outputs.",
    )
    return report.figure("cohen-distributions", lambda: ns.plots.distributions(prediction))

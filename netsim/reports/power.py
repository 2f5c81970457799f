"""The report of a power analysis."""

from ..analyses.power.result import USUAL_POWER, Power
from .figures import later
from .report import Report
from .tables import to_csv


def power_report(result: Power, trials: None = None) -> Report:
    question = "tell models apart" if result.design == "models" else "detect a change"
    page = Report(f"Power to {question}").text("\n\n".join(result.headline()))
    caption = f"Subjects for a power of {USUAL_POWER:.0%}, with the Monte Carlo error (se)."
    page.table("needed", result.needed().round({"se": 1}), caption)
    page.text("\n\n".join(result.footnotes()))
    page.figure("power", later("power", result), "Bands are two Monte Carlo errors either way.")
    caption = "The share of studies that succeed."
    caption += " Those that select the rival are misled." * (result.design == "models")
    page.table("power", result.table().round({"power": 3, "se": 3, "misled": 3}), caption)
    caption = "The simulated people: the typical value, and the SD between people."
    page.table("population", result.population, caption)
    if result.design == "between":
        page.attach("false-alarms.csv", lambda: to_csv(result.false_alarms()))
    return page

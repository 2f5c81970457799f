import netsim as ns


def test_whole_numbers_stay_whole_when_tables_are_joined():
    row = {"condition": "a", "measure": "accuracy", "unit": "proportion", "model": 1.0}
    report = ns.Report("Two parts")
    report.table("one", ns.results_table("one", [row | {"table": 1, "weight": 2.0}]))
    report.table("two", ns.results_table("two", [row]))
    shown = ns.results_of(report)[["model", "table", "weight"]].to_csv(index=False)
    assert shown.split() == ["model,table,weight", "1.0,1,2.0", "1.0,,"]

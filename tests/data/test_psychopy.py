import pytest

import netsim as ns

HEADER = "congruent,practice.thisN,trials.thisN,instr_resp.rt,key_resp.corr,key_resp.rt\n"
INSTRUCTION, PRACTICE = ",,,3.2,,\n", "1,0,,,0,0.9\n0,1,,,1,0.8\n"
RUN = HEADER + INSTRUCTION + PRACTICE + "1,,0,,1,0.4\n0,,1,,0,0.5\n"


@pytest.mark.parametrize("loop", ["practice", "pracTrials", "trials_practice2", "warm_up"])
def test_a_practice_loop_is_left_out_and_counted(read, capsys, loop):
    run = RUN.replace("practice", loop)
    assert read(run).rt.tolist() == [0.4, 0.5]
    assert f"Left out 2 rows of the practice loop {loop!r}" in capsys.readouterr().err
    assert read(run, keep_practice=True).rt.tolist() == [0.9, 0.8, 0.4, 0.5]


@pytest.mark.parametrize("loop", ["training", "post_practice"])
def test_a_loop_that_may_be_the_task_is_kept_but_pointed_out(read, capsys, loop):
    assert len(read(RUN.replace("practice", loop))) == 4
    assert f"Kept the trials of the loop {loop!r}" in capsys.readouterr().err


def test_practice_alone_says_how_to_keep_it(read):
    with pytest.raises(ns.DataError, match=r"no trials.*keep_practice"):
        read(HEADER + PRACTICE)


@pytest.mark.parametrize("options", [{}, {"rt": "key_resp.rt"}])
@pytest.mark.parametrize(
    "aborted",
    [
        "instr_resp.keys,instr_resp.rt,participant\nspace,3.2,b\n",
        "instr_resp.rt,pages.thisN\n3.2,0\n2.1,1\n",
        "key_resp_2.rt,participant\n3.2,b\n,b\n",
        HEADER,
        HEADER + INSTRUCTION,
        HEADER + INSTRUCTION + PRACTICE,
    ],
)
def test_an_aborted_run_is_skipped_and_named(save, tmp_path, capsys, aborted, options):
    save(RUN, "a.csv")
    save(aborted, "b.csv")
    assert ns.read_trials(tmp_path, **options).rt.tolist() == [0.4, 0.5]
    assert "Skipped 1 file with no trials: 'b.csv'" in capsys.readouterr().err


@pytest.mark.parametrize(
    "other",
    [
        "congruent,key_resp.rt\n1,0.4\n0,0.5\n",
        "instr_resp.rt,zeit,richtig\n3.2,,\n,0.4,1\n,0.5,0\n",
    ],
)
def test_trials_in_other_columns_are_still_an_error(save, tmp_path, other):
    save(RUN, "a.csv")
    save(other, "b.csv")
    with pytest.raises(ns.DataError, match=r"b\.csv"):
        ns.read_trials(tmp_path)

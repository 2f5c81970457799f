import pytest

from netsim.studies.pace import Pace


@pytest.mark.parametrize(
    ("finished", "running", "seconds_for_ten"),
    [
        pytest.param([], 2.0, 0, id="kernels may be loading"),
        pytest.param([], 9.0, 40, id="a long first task"),
        pytest.param([20.0, 0.04], 0.02, 0.3, id="a slow first task is forgotten"),
        pytest.param([0.03], 3.0, 30, id="the running task counts"),
        pytest.param([1e-4, 1e-4], 1e-4, 0, id="too quick to send"),
    ],
)
def test_the_estimate_of_waiting_work(finished, running, seconds_for_ten):
    now = 0.0
    pace = Pace(clock=lambda: now)
    for seconds in finished:
        with pace.timing():
            now += seconds
    with pace.timing():
        now += running
        assert pace.seconds_to_share(10) == pytest.approx(seconds_for_ten)

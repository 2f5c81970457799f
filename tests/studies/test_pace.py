import pytest

from netsim.studies.local import waiting_seconds


@pytest.mark.parametrize(
    ("starts", "now", "seconds_for_ten"),
    [
        pytest.param([], 9.0, 0, id="nothing has started"),
        pytest.param([0], 2.0, 0, id="kernels may be loading"),
        pytest.param([0], 9.0, 40, id="a long first task"),
        pytest.param([0, 20, 20.04], 20.06, 0.3, id="a slow first task is forgotten"),
        pytest.param([0, 0.03], 3.03, 30, id="the running task counts"),
        pytest.param([0, 1e-4, 2e-4], 3e-4, 0, id="too quick to send"),
    ],
)
def test_the_estimate_of_waiting_work(starts, now, seconds_for_ten):
    assert waiting_seconds(starts, now, 10) == pytest.approx(seconds_for_ten)

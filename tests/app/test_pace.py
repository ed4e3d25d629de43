import time

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import contextmodel as cm
from support.servers import wait_until
from tests.app.driver import Driver


def test_on_a_move_by_hand_the_plots_lead_and_the_rest_follows_unasked(diseases):
    app = Driver(diseases).app
    wanted = Driver(diseases.with_params({"s[D3]": 0.9})).app
    with app._laboratory.lock:  # which keeps the rest from following just yet
        app.sliders["s[D3]"].set_state({"value": 0.9})
        assert f"r = {wanted.model.score().r:.3f}" in app.panel
        assert app.values["s[D3]"] == "0.900"
        assert app.working != wanted.working
    wait_until(lambda: (app.working, app.still) == (wanted.working, wanted.still), 5)


@pytest.mark.parametrize("seconds_apart", [0, 0.1])
def test_a_drag_redraws_the_working_at_every_twelfth_move_on_any_machine(diseases, seconds_apart):
    app = Driver(diseases).app
    redrawn_at = []
    with app._laboratory.lock:  # so that only a move can draw it
        for move in range(1, 25):
            before = app.working
            app.sliders["s[D3]"].set_state({"value": 0.4 + move / 50})
            if app.working != before:
                redrawn_at.append(move)
            time.sleep(seconds_apart)
    assert redrawn_at == [12, 24]


def test_a_value_set_in_python_is_drawn_whole_at_once(diseases):
    app = Driver(diseases).app
    wanted = Driver(diseases.with_params({"s[D3]": 0.9})).app
    with app._laboratory.lock:
        app.sliders["s[D3]"].value = 0.9
        assert (app.working, app.still) == (wanted.working, wanted.still)


def test_a_move_wakes_no_other_threads_of_blas_and_leaves_the_users_setting(diseases):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    class Watched(cm.ContextModel):
        def similarity(self, params):
            seen.append(threads())
            return super().similarity(params)

    seen = []
    app = Driver(Watched(diseases.study)).app
    with threadpool_limits(2, "blas"):
        users, seen = threads(), []
        app.sliders["s[D3]"].value = 0.9
        assert seen and all(1 in one for one in seen) and threads() == users

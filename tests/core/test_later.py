import gc

import pytest

from alifelab.core.later import resolved, without_collecting


@pytest.fixture(autouse=True)
def collecting_afterwards():
    yield
    gc.enable()


def test_collecting_goes_on_if_another_thread_ends_its_pause_meanwhile(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(gc, "isenabled", lambda: False)  # As it was a moment ago.
        assert resolved("gc:collect") is gc.collect
    assert gc.isenabled()


def test_only_the_outer_pause_restarts_the_collector():
    with without_collecting():
        resolved("gc:collect")
        assert not gc.isenabled()
    assert gc.isenabled()


def test_ctrl_c_as_a_pause_begins_leaves_the_collector_running(monkeypatch):
    def interrupted(disable=gc.disable):
        disable()
        raise KeyboardInterrupt

    monkeypatch.setattr(gc, "disable", interrupted)
    with pytest.raises(KeyboardInterrupt):
        resolved("gc:collect")
    assert gc.isenabled()

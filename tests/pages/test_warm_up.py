import threading

from components import warm_up


def test_every_step_works():
    # The server swallows a step's failure, so a renamed module would otherwise go unnoticed.
    for step in warm_up.steps():
        step()


def test_no_step_is_taken_while_a_page_runs(monkeypatch):
    taken = threading.Event()
    monkeypatch.setattr(warm_up, "steps", lambda: [lambda: 1 / 0, taken.set])
    with warm_up.warm_up_paused():
        warm_up.warm_up.__wrapped__()
        assert not taken.wait(0.1)
    assert taken.wait(60)

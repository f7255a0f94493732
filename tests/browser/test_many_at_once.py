from benchmarks.dashboard import serve
from benchmarks.load import FORGETFUL, check, crowd, film_of
from tests.conftest import wait_until


def test_browsers_at_once_each_get_their_own_results_and_leave_none_behind(browser, page):
    """benchmarks/load.py makes the same checks with ten browsers and films of full size."""
    films = [film_of(seed, spacing_mm=0.3) for seed in range(3)]
    with serve(env=FORGETFUL) as (url, _):
        with crowd(browser, url, films) as visits:
            links = [check(visit) for visit in visits]
        assert len(set(links)) == 3
        wait_until(lambda: {page.request.get(link).status for link in links} == {404})

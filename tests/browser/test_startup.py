"""However the dashboard is started, and wherever it is entered."""

import subprocess
import sys
import zipfile

import psutil
from playwright.sync_api import expect

from benchmarks.dashboard import DASHBOARD, ROOT, free_port, running, serve, settle

PAGES = sorted(path.stem for path in (ROOT / "pages").glob("*.py") if path.stem != "home")


def addresses(process):
    listening = psutil.Process(process.pid).net_connections()
    return {found.laddr.ip for found in listening if found.status == "LISTEN"}


def assert_whole(page):
    expect(page.get_by_test_id("stTopNavLink").first).to_be_visible()
    settle(page)
    expect(page.get_by_test_id("stException")).to_have_count(0)
    assert len(page.get_by_test_id("stMain").inner_text()) > 50


def test_each_page_opens_by_its_link_even_as_the_first_after_a_start(page):
    with serve() as (url, _):
        for name in PAGES:
            page.goto(f"{url}/{name}")
            assert_whole(page)
            assert page.url == f"{url}/{name}"


def test_a_tab_that_outlives_its_server_is_told_and_shows_no_stale_value(page):
    port, age = free_port(), page.get_by_role("textbox", name="Age (years)")
    notice = page.get_by_text("The connection was lost")
    with running([*DASHBOARD, str(port)], port):
        page.goto(f"http://127.0.0.1:{port}/patient")
        age.fill("60")
        age.press("Enter")
        page.get_by_text("Enter sex and weight").wait_for()
        settle(page)
        expect(notice).to_have_count(0)
    with running([*DASHBOARD, str(port)], port):
        page.get_by_role("radio", name="Female").click()
        expect(notice).to_be_visible()
        expect(age).to_have_value("")


def test_an_unreadable_secrets_file_does_not_pass_for_none(tmp_path):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit" / "secrets.toml").write_text("[auth")
    command = [sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py")]
    command += ["--server.headless=true", f"--server.port={free_port()}"]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert ended.returncode == 2
    assert "secrets file cannot be read" in ended.stderr


def test_another_computer_is_turned_away_even_through_a_proxy(server, page):
    def status(client):
        return page.request.get(server, headers={"X-Forwarded-For": client}).status

    assert (status("127.0.0.1"), status("192.0.2.7")) == (200, 403)


def test_a_page_that_reaches_it_under_a_name_of_its_own_is_turned_away(server, page):
    def status(host):
        return page.request.get(server, headers={"Host": host}).status

    assert [status(host) for host in ("localhost:1", "[::1]:1", "site.example")] == [200, 200, 403]


def test_plain_streamlit_refuses_the_network_too():
    command = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.address=0.0.0.0"]
    command += ["--server.headless=true", f"--server.port={free_port()}"]
    ended = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert ended.returncode == 2
    assert ended.stderr.startswith("bonecore: Listening on 0.0.0.0 would open")


def test_plain_streamlit_from_another_folder_stays_on_this_machine(page, tmp_path):
    command = [sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py")]
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    with serve([*command, "--server.headless=true", "--server.port"], cwd=tmp_path) as (
        url,
        server,
    ):
        page.goto(url)
        assert_whole(page)
        assert addresses(server) == {"127.0.0.1"}
    assert [link for link in requested if not link.startswith((url, "data:", "blob:"))] == []


def test_a_wheel_runs_from_any_folder_and_adds_one_package(page, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", str(tmp_path)]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    assert [path.name for path in site.iterdir() if path.suffix != ".dist-info"] == ["bonecore"]
    with serve(cwd=tmp_path, env={"PYTHONPATH": str(site)}) as (url, server):
        page.goto(f"{url}/models")
        assert_whole(page)
        assert addresses(server) == {"127.0.0.1"}
        assert page.request.get(f"{url}/_stcore/health").ok
    assert (site / "bonecore" / "_dashboard" / "components" / "page.py").exists()

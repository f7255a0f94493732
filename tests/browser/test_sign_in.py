"""A department's server as docs/deployment.md sets it up: nginx, a prefix and a provider."""

import re
import shutil
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from benchmarks.dashboard import LAPTOP, ROOT, free_port, running, serve, settle
from benchmarks.load import film_of
from bonecore import load_model
from bonecore.assessment.examples import EXAMPLES
from bonecore.cohorts.simulated import simulated_cohort
from bonecore.studies.settings import Settings
from bonecore.studies.workspace import Origin, Workspace
from tests.browser.provider import provider
from tests.conftest import require, wait_until

MANUAL = (ROOT / "docs" / "deployment.md").read_text("utf-8")
OWNER, COLLEAGUE = "rheumatology@clinic.example", "research@clinic.example"
PAGES = sorted(path.stem for path in (ROOT / "pages").glob("*.py") if path.stem != "home")


def from_manual(language):
    return re.search(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)[1]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    require(shutil.which("nginx"), "nginx is not on PATH")
    folder, port = tmp_path_factory.mktemp("site"), free_port()
    origin, secrets = f"http://127.0.0.1:{port}", folder / "secrets.toml"
    with ExitStack() as stack:
        login = stack.enter_context(provider())
        secrets.write_text(
            from_manual("toml")
            .replace("https://clinic.example", origin)
            .replace("https://login.example", login.issuer)
            .replace('""', f'"{"k" * 32}"')
        )
        options = ("--secrets", str(secrets), "--prefix", "/bonecore")
        env = {"BONECORE_WORKSPACE": str(folder / "workspace")}
        behind, _ = stack.enter_context(serve(options=options, env=env))
        location = from_manual("nginx").replace("http://127.0.0.1:8501", behind)
        temporary = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        (folder / "nginx.conf").write_text(
            "daemon off; master_process off; pid pid; events {} http { access_log off;"
            + "".join(f"{kind}_temp_path {kind};" for kind in temporary)
            + f"server {{ listen 127.0.0.1:{port}; {location} }} }}"
        )
        nginx = ["nginx", "-p", str(folder), "-c", "nginx.conf", "-e", "stderr"]
        stack.enter_context(running(nginx, port))
        yield SimpleNamespace(
            url=f"{origin}/bonecore", login=login, secrets=secrets, root=folder / "workspace"
        )


@pytest.fixture
def visit(browser, site):
    """A new browser, signed in if it is given an address."""
    with ExitStack() as stack:

        def opened(email=None, **claims):
            context = stack.enter_context(browser.new_context(viewport=LAPTOP))
            context.set_default_timeout(90_000)
            page = context.new_page()
            if email:
                site.login.next_user = {"sub": email, "email": email} | claims
                page.goto(site.url)
                with page.expect_response(re.compile("oauth2callback")):
                    page.get_by_role("button", name="Sign in").click()
                expect(page.get_by_text(re.compile("evidence attached|not among"))).to_be_visible()
            return page

        yield opened


def download_link(page):
    page.get_by_role("button", name="Save").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Case file").click()
    assert download.value.path().stat().st_size > 0
    return download.value.url


def test_every_page_asks_a_stranger_to_sign_in(site, visit):
    page = visit()
    for name in (*PAGES, "account"):
        page.goto(f"{site.url}/{name}")
        expect(page.get_by_test_id("stMain")).to_have_text(
            re.compile(r"^\s*BoneCore\s*Sign in with[^.]*\.\s*login\s*Sign in\s*$")
        )
    assert page.request.get(f"{site.url}/_stcore/health").ok
    assert page.request.get(f"{site.url}/_stcore/metrics").status == 403
    assert page.request.put(f"{site.url}/_stcore/upload_file/a/b").text().startswith("Sign in")


@pytest.mark.parametrize(
    ("email", "claims"), [("other@clinic.example", {}), (OWNER, {"email_verified": False})]
)
def test_an_account_that_is_not_listed_or_not_verified_sees_no_page(site, visit, email, claims):
    page = visit(email, **claims)
    page.goto(f"{site.url}/patient")
    expect(page.get_by_role("alert")).to_contain_text("clinic.example is not among")
    expect(page.get_by_role("textbox")).to_have_count(0)


def test_a_download_is_its_owners_alone_and_only_while_signed_in(site, visit):
    page = visit(OWNER.upper())
    page.get_by_role("link", name="Review a patient").click()
    page.get_by_role("button", name=next(iter(EXAMPLES))).click()
    settle(page)
    link = download_link(page)
    own = page.request.get(link)
    assert (own.status, own.headers["cache-control"]) == (200, "no-store")
    assert visit().request.get(link).status == 403
    assert visit(COLLEAGUE).request.get(link).status == 403

    page.goto(f"{site.url}/account")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()
    assert page.request.get(link).status == 403


def test_studies_and_models_are_their_owners_and_no_server_folder_is_offered(site, visit):
    workspace, settings = Workspace(site.root, OWNER), Settings("t_score", kinds=("logistic",))
    workspace.save(load_model())
    workspace.start("Private", simulated_cohort(300), settings, Origin("t.csv", simulated=True))
    page = visit(OWNER)
    page.goto(f"{site.url}/study")
    expect(page.get_by_role("combobox", name="Study")).to_have_value(re.compile("Private"))

    page = visit(COLLEAGUE)
    page.goto(f"{site.url}/study")
    for view, text in (
        ("Studies", "no study in your workspace"),
        ("Saved models", "No model is saved"),
        ("Image study", "A zip of films"),
    ):
        page.get_by_role("radio", name=view).click()
        expect(page.get_by_text(text)).to_be_visible()
    expect(page.get_by_text("on this computer")).to_have_count(0)
    page.get_by_role("link", name="Cohort").click()
    page.get_by_role("radio", name="NHANES").click()
    expect(page.get_by_role("button", name="Download from CDC")).to_be_visible()
    expect(page.get_by_text("on this computer")).to_have_count(0)


def test_a_film_is_uploaded_under_the_prefix_until_its_user_leaves_the_list(site, visit):
    page = visit(COLLEAGUE)
    page.goto(f"{site.url}/radiograph")
    page.locator("input[type=file]").set_input_files(film_of(0, spacing_mm=0.3))
    expect(page.get_by_role("application")).to_have_attribute("aria-busy", "false")

    listed = site.secrets.read_text()
    try:
        site.secrets.write_text(listed.replace(COLLEAGUE, "other@elsewhere.example"))
        wait_until(lambda: page.request.get(f"{site.url}/_stcore/metrics").status == 403)
        page.get_by_role("link", name="Patient").first.click()
        expect(page.get_by_role("alert")).to_contain_text("is not among")
    finally:
        site.secrets.write_text(listed)

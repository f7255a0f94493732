import time

import pytest

from bonecore.access import Access, admitted, choose_access
from bonecore.cli import main
from bonecore.errors import InputError
from components.server import downloads

AUTH = {
    "redirect_uri": "https://clinic.example/oauth2callback",
    "server_metadata_url": "https://login.example/.well-known/openid-configuration",
    "client_id": "bonecore",
    "client_secret": "s",
    "cookie_secret": "k" * 32,
}
SECRETS = {"auth": AUTH, "bonecore": {"allowed_users": ["Kiosk@clinic.example"]}}


@pytest.mark.parametrize("address", ["127.0.0.1", "127.0.0.2", "localhost", "::1"])
def test_loopback_needs_nothing_and_takes_sign_in_if_it_is_set_up(address):
    assert choose_access(address, {}, demo=False) is Access.LOCAL
    assert choose_access(address, SECRETS, demo=False) is Access.SIGN_IN


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "", None, "192.0.2.1", "localhost.example"])
def test_any_other_address_needs_sign_in_or_the_demo(address):
    with pytest.raises(InputError, match=r"sign-in with a list of allowed users.*--demo"):
        choose_access(address, {}, demo=False)
    assert choose_access(address, {}, demo=True) is Access.DEMO
    assert choose_access(address, SECRETS, demo=False) is Access.SIGN_IN


@pytest.mark.parametrize(
    ("secrets", "message"),
    [
        ({"auth": AUTH}, "allowed_users"),
        ({"bonecore": SECRETS["bonecore"]}, "needs redirect_uri, cookie_secret"),
        (SECRETS | {"auth": AUTH | {"client_secret": ""}}, "needs client_secret"),
        (SECRETS | {"auth": AUTH | {"cookie_secret": "k" * 31}}, "32 or more"),
        (SECRETS | {"auth": AUTH | {"server_metadata_url": "login.example"}}, "begin with https"),
        (SECRETS | {"bonecore": {"allowed_users": ["a@b.example, c@b.example"]}}, "whole email"),
        *[
            (SECRETS | {"bonecore": {"allowed_users": users}}, "whole email address")
            for users in ([], "kiosk@clinic.example", ["*@clinic.example"], ["@clinic.example"])
        ],
    ],
)
def test_half_a_sign_in_is_refused_even_on_loopback(secrets, message):
    with pytest.raises(InputError, match=message):
        choose_access("127.0.0.1", secrets, demo=False)


@pytest.mark.parametrize(
    ("claims", "hours_ago", "let_in"),
    [
        ({}, 11.9, True),
        ({"email": "KIOSK@CLINIC.EXAMPLE", "email_verified": True}, 0, True),
        ({}, 12.1, False),
        ({"is_logged_in": False}, 0, False),
        ({"email_verified": "false"}, 0, False),
        ({"email": None}, 0, False),
        ({"email": "iosk@clinic.example"}, 0, False),
        ({"email": "\N{KELVIN SIGN}iosk@clinic.example"}, 0, False),
    ],
)
def test_who_is_admitted(claims, hours_ago, let_in):
    usual = {"is_logged_in": True, "email": "kiosk@clinic.example"}
    found = admitted(usual | {"iat": time.time() - 3600 * hours_ago} | claims, SECRETS)
    assert found == ("kiosk@clinic.example" if let_in else None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--address", "0.0.0.0"], "Listening on 0.0.0.0"),
        (["--secrets", "absent.toml"], "absent.toml: No such file"),
        (["--secrets", "secrets.conf"], "only if its name ends in .toml"),
        (["--secrets", "broken.toml"], "broken.toml is not valid TOML"),
        (["--secrets", "whole.toml", "--prefix", "bones"], "followed by /bones/oauth2callback"),
        (["--prefix", "https://clinic.example/bones"], "is not a path"),
    ],
)
def test_the_command_refuses_before_it_listens(options, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "broken.toml").write_text("[auth")
    auth = "".join(f'auth.{key} = "{value}"\n' for key, value in AUTH.items())
    (tmp_path / "whole.toml").write_text(f'{auth}bonecore.allowed_users = ["a@clinic.example"]')
    assert main(["app", *options]) == 2
    assert message in capsys.readouterr().err


def test_large_downloads_that_differ_in_one_byte_have_different_links():
    one, other = bytes(2_000_000), bytes(200_000) + b"\1" + bytes(1_799_999)
    assert downloads._file_id(one, "text/csv") != downloads._file_id(other, "text/csv")

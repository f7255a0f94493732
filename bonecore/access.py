"""Who may use a dashboard: whoever is at this computer, listed users who sign in, or visitors."""

import ipaddress
import re
import time
from collections.abc import Mapping
from enum import Enum
from typing import Any

from bonecore.errors import InputError

SIGN_IN_HOURS = 12  # Streamlit's own cookie lasts 30 days, too long for a ward's computer
_SHORTEST_COOKIE_SECRET = 32
_AUTH_KEYS = ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")
_ADDRESS = re.compile(r"[^\s*,;@]+@[^\s*,;@]+")
_SEE = "See docs/deployment.md."


class Access(Enum):
    LOCAL = "local"
    SIGN_IN = "sign-in"
    DEMO = "demo"


def choose_access(address: str | None, secrets: Mapping[str, Any], *, demo: bool) -> Access:
    """`secrets` is Streamlit's secrets.toml. A sign-in that is half set up is refused."""
    if demo:
        return Access.DEMO
    if "auth" in secrets or "bonecore" in secrets:
        _check_sign_in(secrets)
        return Access.SIGN_IN
    if not is_loopback(address):
        raise InputError(
            f"Listening on {address or 'every address'} would open patients and studies to the "
            "network. Set up sign-in with a list of allowed users (--secrets), or use --demo, "
            f"which stores nothing. {_SEE}"
        )
    return Access.LOCAL


def is_loopback(host: str | None) -> bool:
    try:
        address = ipaddress.ip_address(host or "")
    except ValueError:
        return host == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def is_signed_in(claims: Mapping[str, Any]) -> bool:
    """`claims` are those of the provider's ID token, as Streamlit keeps them."""
    fresh = time.time() - claims.get("iat", 0) < SIGN_IN_HOURS * 3600
    return claims.get("is_logged_in") is True and fresh


def admitted(claims: Mapping[str, Any], secrets: Mapping[str, Any]) -> str | None:
    """The user's email address, if they have signed in with it and it is on the list."""
    email = claims.get("email")
    # Some providers never send this claim, and some send it as text.
    unverified = str(claims.get("email_verified")).lower() == "false"
    if not is_signed_in(claims) or unverified or not isinstance(email, str):
        return None
    return _folded(email) if _folded(email) in _allowed_users(secrets) else None


def _check_sign_in(secrets: Mapping[str, Any]) -> None:
    auth = _section(secrets, "auth")
    if missing := [key for key in _AUTH_KEYS if not str(auth.get(key, "")).strip()]:
        raise InputError(f"Sign-in needs {', '.join(missing)} under [auth] in the secrets. {_SEE}")
    if len(str(auth["cookie_secret"])) < _SHORTEST_COOKIE_SECRET:
        raise InputError(
            f"cookie_secret needs {_SHORTEST_COOKIE_SECRET} or more random characters, since "
            f"whoever guesses it can sign in as anyone. {_SEE}"
        )
    if not str(auth["server_metadata_url"]).startswith(("https://", "http://")):
        raise InputError(f"server_metadata_url should begin with https://. {_SEE}")
    users = _allowed_users(secrets)
    if not users or not all(map(_ADDRESS.fullmatch, users)):
        raise InputError(
            "Sign-in needs each user's whole email address under [bonecore] in the secrets, as "
            f'allowed_users = ["name@hospital.example"]. {_SEE}'
        )


def _allowed_users(secrets: Mapping[str, Any]) -> set[str]:
    users = _section(secrets, "bonecore").get("allowed_users")
    return {_folded(str(user).strip()) for user in users} if isinstance(users, list) else set()


def _section(secrets: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    section = secrets.get(name)
    return section if isinstance(section, Mapping) else {}


def _folded(email: str) -> str:
    """Only ASCII letters are lowered, or the Kelvin sign would pass for someone's k."""
    return email.encode().lower().decode()

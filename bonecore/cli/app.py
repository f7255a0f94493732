"""Start the dashboard: on this computer alone, for users who sign in, or as a demo."""

import argparse
import errno
import re
import socket
import tomllib
from pathlib import Path
from typing import Any

import bonecore
from bonecore.access import Access, choose_access
from bonecore.errors import InputError

_USUAL_SECRETS = Path(".streamlit", "secrets.toml")
_DEMO_UPLOAD_MEGABYTES = 50


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, help="8501, or the next free one, if left out")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser tab")
    parser.add_argument(
        "--address",
        default="127.0.0.1",
        help="where to listen; any but loopback needs sign-in or --demo",
    )
    parser.add_argument(
        "--prefix", default="", metavar="PATH", help="the URL prefix behind a reverse proxy"
    )
    who = parser.add_mutually_exclusive_group()
    who.add_argument(
        "--secrets",
        type=Path,
        metavar="FILE",
        help=f"the sign-in settings and allowed users; {_USUAL_SECRETS} if there is one",
    )
    who.add_argument("--demo", action="store_true", help="open to anyone, and storing nothing")


def run(args: argparse.Namespace) -> None:
    path, prefix = args.secrets or _USUAL_SECRETS, args.prefix.strip("/")
    secrets = _read(path) if args.secrets or path.exists() else {}
    access = choose_access(args.address, secrets, demo=args.demo)
    if not re.fullmatch(r"[\w.~/-]*", prefix, re.ASCII):
        raise InputError(f'--prefix: "{args.prefix}" is not a path, such as /bonecore.')
    if access is Access.SIGN_IN:
        _check_callback(str(secrets["auth"]["redirect_uri"]), prefix)

    # Flags outrank the environment and any other Streamlit configuration on this machine.
    options = {
        "server.address": args.address,
        "server.port": args.port,
        "server.baseUrlPath": prefix or None,
        "server.headless": args.no_browser or access is not Access.LOCAL or None,
        "server.maxUploadSize": _DEMO_UPLOAD_MEGABYTES if args.demo else None,
        "secrets.files": path.absolute(),
        "browser.gatherUsageStats": False,
    }
    flags = [f"--{name}={value}" for name, value in options.items() if value is not None]
    try:
        _streamlit_run(*flags, *(["--", "--demo"] if args.demo else []))
    except OSError as error:
        if error.errno != errno.EADDRNOTAVAIL and not isinstance(error, socket.gaierror):
            raise
        raise InputError(f"--address: {args.address} is not one of this computer's.") from error


def _read(secrets: Path) -> dict[str, Any]:
    if secrets.suffix != ".toml":
        raise InputError(f"--secrets: Streamlit reads {secrets} only if its name ends in .toml.")
    try:
        return tomllib.loads(secrets.read_text("utf-8"))
    except ValueError as error:
        raise InputError(f"{secrets} is not valid TOML, in UTF-8 with no BOM: {error}.") from error


def _check_callback(redirect_uri: str, prefix: str) -> None:
    """A wrong one would send every user round in a circle, with no message."""
    path = f"/{prefix}/oauth2callback" if prefix else "/oauth2callback"
    if not re.fullmatch(rf"https?://[^/]+{re.escape(path)}", redirect_uri):
        raise InputError(
            f"redirect_uri is {redirect_uri}, and should be the address that users open, followed "
            f"by {path}. Is --prefix right?"
        )


def _streamlit_run(*arguments: str) -> None:
    from streamlit.web.cli import main as streamlit

    package = Path(bonecore.__file__).parent
    installed = package / "_dashboard" / "app.py"
    app = installed if installed.exists() else package.parent / "app.py"
    streamlit(["run", str(app), *arguments], prog_name="bonecore app")

"""An OpenID Connect provider on loopback, at which anyone is whoever they say."""

import json
import secrets
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey

CLIENT = "bonecore"


class Provider(BaseHTTPRequestHandler):
    def do_GET(self):
        url, issuer = urlsplit(self.path), self.server.issuer
        query = dict(parse_qsl(url.query))
        if url.path == "/.well-known/openid-configuration":
            self.answer(
                issuer=issuer,
                authorization_endpoint=f"{issuer}/authorize",
                token_endpoint=f"{issuer}/token",
                jwks_uri=f"{issuer}/keys",
            )
        elif url.path == "/keys":
            self.answer(**KeySet([self.server.key]).as_dict(private=False))
        elif url.path == "/authorize":
            code = secrets.token_hex()
            self.server.granted[code] = self.server.next_user | {"nonce": query["nonce"]}
            back = urlencode({"code": code, "state": query["state"]})
            self.send_response(302)
            self.send_header("Location", f"{query['redirect_uri']}?{back}")
            self.end_headers()
        else:
            self.send_error(404)

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        user, now, key = self.server.granted.pop(form["code"]), int(time.time()), self.server.key
        claims = {"iss": self.server.issuer, "aud": CLIENT, "iat": now, "exp": now + 600}
        token = jwt.encode({"alg": "RS256", "kid": key.kid}, claims | user, key)
        self.answer(access_token=secrets.token_hex(), token_type="Bearer", id_token=token)

    def answer(self, **fields):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(fields).encode())

    def log_message(self, *args):
        pass


@contextmanager
def provider():
    """Set its `next_user` to the claims of whoever is about to sign in."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        server.issuer = f"http://127.0.0.1:{server.server_port}"
        server.key, server.granted = RSAKey.generate_key(2048, auto_kid=True), {}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()

"""The keys and JWTs of a NATS that admits users by their .creds files."""

import base64
import binascii
import json
import os

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat


def nkey(data):
    return base64.b32encode(data + binascii.crc_hqx(data, 0).to_bytes(2, "little")).decode().rstrip("=")


def base64url(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=")


class Key:
    """Its public text starts with the letter, and its seed's with S and then the letter."""

    def __init__(self, letter):
        code, secret = ord(letter) - ord("A"), os.urandom(32)
        self._private = Ed25519PrivateKey.from_private_bytes(secret)
        self.public = nkey(bytes([code << 3]) + self._private.public_key().public_bytes(Encoding.Raw, PublicFormat.Raw))
        self.seed = nkey(((ord("S") - ord("A")) << 11 | code << 6).to_bytes(2, "big") + secret)

    def issue(self, subject, **nats):
        claims = {"iss": self.public, "sub": subject.public, "iat": 1, "nats": {"version": 2, **nats}}
        signed = b".".join(
            base64url(json.dumps(part).encode()) for part in ({"typ": "JWT", "alg": "ed25519-nkey"}, claims)
        )
        return (signed + b"." + base64url(self._private.sign(signed))).decode()


def make_operator():
    """The server's configuration, and a user's file."""
    operator, account, user = Key("O"), Key("A"), Key("U")
    unlimited = dict(subs=-1, data=-1, payload=-1)
    account_jwt = operator.issue(account, type="account", limits=dict(conn=-1, **unlimited))
    config = f"""operator: "{operator.issue(operator, type="operator")}"
                 resolver: MEMORY
                 resolver_preload: {{{account.public}: "{account_jwt}"}}"""
    blocks = {"NATS USER JWT": account.issue(user, type="user", **unlimited), "USER NKEY SEED": user.seed}
    return config, "".join(f"-----BEGIN {name}-----\n{text}\n------END {name}------\n" for name, text in blocks.items())

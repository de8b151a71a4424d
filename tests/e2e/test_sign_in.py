"""Logging in with another service's JWT. PyJWT plays that service."""

import base64
import datetime
import hashlib
import hmac
import json
import time
from types import SimpleNamespace

import jwt
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat
from harness import Client, Http, Server, field, waystone

SECRET = "hunter2-is-a-secret-of-more-than-32-bytes"
RSA_KEY, EC_KEY = rsa.generate_private_key(65537, 2048), ec.generate_private_key(ec.SECP256R1())
SIGNERS = {"HS256": SECRET, "RS256": RSA_KEY, "ES256": EC_KEY}
ISSUER, AUDIENCE = "https://accounts.example/", "my-game"


def public(key, encoding=Encoding.PEM):
    return key.public_key().public_bytes(encoding, PublicFormat.SubjectPublicKeyInfo)


def certificate(key):
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "accounts.example")])
    day = datetime.datetime(2020, 1, 1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, day, day + datetime.timedelta(1))
    return builder.sign(key, hashes.SHA256()).public_bytes(Encoding.PEM)


def base64url(content):
    return base64.urlsafe_b64encode(content).rstrip(b"=").decode()


def jwk(key):
    numbers = key.public_key().public_numbers()
    if key is RSA_KEY:
        return {"kty": "RSA", "n": base64url(numbers.n.to_bytes(256, "big")), "e": "AQAB"}
    x, y = (base64url(number.to_bytes(32, "big")) for number in (numbers.x, numbers.y))
    return {"kty": "EC", "crv": "P-256", "x": x, "y": y}


def claims(**changes):
    """None leaves a claim out."""
    given = {"sub": "ada", "iss": ISSUER, "aud": AUDIENCE, "exp": int(time.time()) + 600, **changes}
    return {name: value for name, value in given.items() if value is not None}


def signed(algorithm="HS256", headers=None, **changes):
    return jwt.encode(claims(**changes), SIGNERS[algorithm], algorithm, headers)


def with_hmac(secret, header=b'{"alg":"HS256"}', body=None):
    """For tokens that PyJWT refuses to make."""
    text = f"{base64url(header)}.{base64url(body or json.dumps(claims()).encode())}"
    return f"{text}.{base64url(hmac.digest(secret, text.encode(), hashlib.sha256))}"


def log_in(server, token, **body):
    return Http(server.url, token).post("/v1/login", body)


def key_files(folder, *contents):
    for number, content in enumerate(contents):
        (folder / f"{number}.key").write_bytes(content)
    return [folder / f"{number}.key" for number in range(len(contents))]


@pytest.fixture(scope="module")
def game(cluster, tmp_path_factory):
    keys = key_files(tmp_path_factory.mktemp("keys"), f"{SECRET}\n".encode(), public(RSA_KEY), public(EC_KEY))
    with cluster.create_database() as database:
        database.import_grid(".S...")
        database.import_grid(field(3), "cave")
        with Server(database, jwt_key=keys, jwt_issuer=ISSUER, jwt_audience=AUDIENCE, guests=True) as server:
            yield SimpleNamespace(server=server, database=database)
            assert SECRET not in server.log and "eyJ" not in server.log


@pytest.mark.parametrize("algorithm", SIGNERS)
def test_new_character_starts_at_the_spawn_and_later_keeps_its_place_and_name(game, algorithm):
    name = f"auth0|{algorithm} é'"
    first = log_in(game.server, signed(algorithm, sub=name), display_name="Ada").ok()
    assert (first["character_id"], first["world"], game.database.tile_of(name)) == (name, "main", (1, 0))
    client = Client(first["url"], first["token"], name)
    client.poll()
    client.walk_to(3, 0)

    assert log_in(game.server, signed(algorithm, sub=name), display_name="Eve").ok()["token"] != first["token"]
    stored = "SELECT display_name, guest, world_tile_x FROM waystone.characters WHERE character_id = %s"
    assert game.database.row(stored, name) == ("Ada", False, 3)
    assert client.http.get("/v1/messages").json["error"]["code"] == "token_replaced"


def test_every_es256_signature_is_read_whatever_its_first_bytes(game):
    """Its two numbers have a fixed width, which a careless reader loses."""
    tokens = (signed("ES256") for _ in range(100000))
    for index in 0, 32:
        token = next(each for each in tokens if base64.urlsafe_b64decode(each.split(".")[2] + "==")[index] == 0)
        log_in(game.server, token).ok()


def test_tokens_as_providers_write_them_are_accepted(game):
    now = time.time()
    for token in [
        signed(aud=["other", AUDIENCE]),
        signed(exp=now + 0.5),
        signed(exp=int(now) - 20),
        signed(nbf=int(now) + 40),
        signed(sub="a" * 200),
        signed("RS256", {"kid": "2024-01"}),
        signed(user_metadata={"about": "x" * 4000}),
        with_hmac(SECRET.encode()),
    ]:
        assert log_in(game.server, token).status == 200, token


def test_bad_token_is_refused_with_its_cause_and_makes_no_character(game):
    now, secret = int(time.time()), SECRET.encode()
    guest = game.server.http.post("/v1/login", {}).ok()["character_id"]
    before = game.database.value("SELECT count(*) FROM waystone.characters")
    header, body, signature = signed("ES256").split(".")
    for token, cause in [
        (signed(exp=now - 61), "expired"),
        (signed(exp=None), "must have exp"),
        (signed(exp="tomorrow"), "must have exp"),
        (signed(nbf=now + 600), "not valid yet"),
        (signed(iss=ISSUER[:-1]), "iss"),
        (signed(iss=None), "iss"),
        (signed(aud=["other"]), "aud"),
        (signed(aud=None), "aud"),
        (signed(sub=None), '"sub"'),
        (signed(sub=7), '"sub"'),
        (signed(sub=""), '"sub"'),
        (signed(sub="é" * 101), "200 bytes"),
        (signed(sub="ada\0"), "malformed"),
        (signed(sub=guest), "guest"),
        (signed(headers={"crit": ["exp"]}), "crit"),
        (signed(headers={"typ": "logout+jwt"}), "typ"),
        (with_hmac(secret + b"\n"), "signature"),
        (with_hmac(public(RSA_KEY)), "signature"),
        (with_hmac(secret, b'{"alg":"RS256"}'), "signature"),
        (with_hmac(secret, b'{"alg":"ES256"}'), "signature"),
        (with_hmac(secret, b'{"alg":7}'), "alg"),
        (with_hmac(secret, b'{"alg":"none","alg":"HS256"}'), "malformed"),
        (with_hmac(secret, body=b"[]"), "malformed"),
        (jwt.encode(claims(), SECRET, "HS512"), "alg"),
        (jwt.encode(claims(), None, "none"), "alg"),
        (jwt.encode(claims(), ec.generate_private_key(ec.SECP256R1()), "ES256"), "signature"),
        (f"{header}.{signed(sub='eve').split('.')[1]}.{signature}", "signature"),
        *((signed(algorithm).rpartition(".")[0] + ".", "signature") for algorithm in SIGNERS),
        (f"{header}.{body}.!", "malformed"),
        ("..", "malformed"),
        ("no-jwt", "admin key"),
    ]:
        answer = log_in(game.server, token)
        assert (answer.status, answer.json["error"]["code"]) == (401, "unauthorized"), token
        assert cause in answer.json["error"]["message"], token
    assert game.database.value("SELECT count(*) FROM waystone.characters") == before


def test_jwt_chooses_nothing_but_a_name_and_opens_no_other_route(game):
    token = signed(sub="mallory")
    for body in {"world": "cave"}, {"character_id": "ada"}, {"world_tile_x": 0, "world_tile_y": 0}, {"level": 9}:
        assert log_in(game.server, token, **body).json["error"]["code"] == "forbidden"
    assert log_in(game.server, token, display_name=7).status == 400
    assert game.database.tile_of("mallory") is None
    holder = Http(game.server.url, token)
    assert holder.post("/v1/admin/presence", {"world": "main"}).status == holder.get("/v1/messages").status == 401


def test_kicked_character_cannot_sign_in_until_its_time(game):
    token = signed(sub="troll")
    log_in(game.server, token).ok()
    for until, said in ("2999-01-02 03:04+00", "until 2999-01-02 03:04:00 UTC"), ("infinity", "again"):
        game.database.execute("SELECT waystone.kick('troll', %s)", until)
        answer = log_in(game.server, token)
        assert answer.status == 403 and answer.json["error"]["message"].endswith(said)
    game.server.login("troll")
    game.database.execute("SELECT waystone.kick('troll', now())")
    log_in(game.server, token).ok()


def test_claim_can_be_chosen_and_no_jwt_works_without_a_key(game, tmp_path):
    token = signed(player="cy", iss=None, aud="anyone")
    keys = key_files(tmp_path, b"\xef\xbb\xbf" + SECRET.encode() + b"\r\n")
    with Server(game.database, jwt_key=keys, jwt_claim="player", admin_key="with.two.dots") as server:
        assert log_in(server, token).ok()["character_id"] == "cy"
        server.login("cy")
    with Server(game.database) as server:
        assert log_in(server, token).status == 401


@pytest.mark.parametrize(
    "algorithm, content",
    [
        ("RS256", certificate(RSA_KEY).replace(b"\n", b"\r\n")),
        ("RS256", base64.b64encode(public(RSA_KEY, Encoding.DER))),
        ("RS256", json.dumps({"keys": [{"kty": "OKP"}, jwk(EC_KEY), jwk(RSA_KEY)]}).encode()),
        ("ES256", json.dumps(jwk(EC_KEY)).encode()),
    ],
    ids=["certificate", "bare_base64", "jwks", "jwk"],
)
def test_public_key_works_as_providers_show_it_and_never_as_a_secret(game, tmp_path, algorithm, content):
    with Server(game.database, jwt_key=key_files(tmp_path, content)) as server:
        log_in(server, signed(algorithm)).ok()
        assert log_in(server, with_hmac(content)).status == 401


def test_unusable_key_stops_the_start_with_its_cause(tmp_path):
    for content, cause in [
        (EC_KEY.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()), "private key"),
        (public(rsa.generate_private_key(65537, 1024)), "2048 bits"),
        (public(ec.generate_private_key(ec.SECP384R1())), "P-256"),
        (public(RSA_KEY)[:200], "damaged"),
        (public(RSA_KEY) + public(EC_KEY), "several"),
        (json.dumps(jwk(EC_KEY)).encode()[:-1], "JWK"),
        (b'{"message": "no such tenant"}', "JWK"),
        (b"https://accounts.example/jwks.json", "URL"),
        (b"hunter2\nhunter2\n", "one line"),
        (b"\n", "empty"),
    ]:
        stderr = waystone("serve", "--jwt-key", *key_files(tmp_path, content), status=2).stderr
        assert "0.key" in stderr and cause in stderr and "hunter2" not in stderr
    assert "hunter2" not in waystone("serve", "--jwt-key", SECRET, status=2).stderr

"""Certificates, a timestamp server on loopback and a SoftHSM token, all made for the tests."""

import datetime as dt
import os
import subprocess
import sys
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

from asn1crypto import tsp
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import pkcs12
from pyhanko.sign.signers import SimpleSigner
from pyhanko.sign.timestamps import DummyTimeStamper

PASSWORD = "pass wörd"
SOFTHSM = next(Path("/usr/lib/softhsm").glob("libsofthsm2.so"), None)


def certificate(folder, name, issuer=None, days=30, key=None, usage=None):
    """Writes NAME.p12 and NAME.pem. One with no issuer is an authority."""
    key = key or ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    signer, above = issuer or (key, None)
    now = dt.datetime.now(dt.UTC)
    draft = (
        x509.CertificateBuilder(above.subject if above else subject, subject, key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - dt.timedelta(days=9))
        .not_valid_after(now + dt.timedelta(days=days))
        .add_extension(x509.BasicConstraints(ca=not issuer, path_length=None), critical=True)
    )
    if usage:
        draft = draft.add_extension(x509.ExtendedKeyUsage([usage]), critical=True)
    made = draft.sign(signer, hashes.SHA256())
    locked = serialization.BestAvailableEncryption(PASSWORD.encode())
    chain = [above] if above else []
    (folder / f"{name}.p12").write_bytes(
        pkcs12.serialize_key_and_certificates(b"k", key, made, chain, locked)
    )
    (folder / f"{name}.pem").write_bytes(made.public_bytes(serialization.Encoding.PEM))
    return key, made


def clock(folder, when=None):
    usage = x509.ExtendedKeyUsageOID.TIME_STAMPING
    certificate(folder, "Clock", key=rsa.generate_private_key(65537, 2048), usage=usage)
    own = SimpleSigner.load_pkcs12(folder / "Clock.p12", passphrase=PASSWORD.encode())
    return DummyTimeStamper(own.signing_cert, own.signing_key, fixed_dt=when)


@contextmanager
def on_loopback(stamper):
    """The address of an RFC 3161 server."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            asked = tsp.TimeStampReq.load(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.send_header("Content-Type", "application/timestamp-reply")
            self.end_headers()
            self.wfile.write(stamper.request_tsa_response(asked).dump())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def token(folder, pin, *files):
    """The environment of a token with each file's key and certificate, under the file's name."""
    (folder / "tokens").mkdir()
    (folder / "softhsm.conf").write_text(f"directories.tokendir = {folder / 'tokens'}\n")
    env = {"SOFTHSM2_CONF": str(folder / "softhsm.conf")}
    start = "softhsm2-util", "--init-token", "--free", "--label", "Card", "--so-pin", "0000"
    for words in ([*start, "--pin", pin], [sys.executable, __file__, pin, *files]):
        subprocess.run(words, env=os.environ | env, check=True, capture_output=True)
    return env


def _fill(pin, *files):
    import pkcs11
    from pkcs11.util.ec import decode_ec_private_key
    from pkcs11.util.rsa import decode_rsa_private_key
    from pkcs11.util.x509 import decode_x509_certificate

    der, form = serialization.Encoding.DER, serialization.PrivateFormat.TraditionalOpenSSL
    names = pkcs11.Attribute
    card = pkcs11.lib(str(SOFTHSM)).get_token(token_label="Card")
    with card.open(rw=True, user_pin=pin) as session:
        for i, path in enumerate(map(Path, files)):
            key, own, _ = pkcs12.load_key_and_certificates(path.read_bytes(), PASSWORD.encode())
            is_rsa = isinstance(key, rsa.RSAPrivateKey)
            decode = decode_rsa_private_key if is_rsa else decode_ec_private_key
            secret = decode(key.private_bytes(der, form, serialization.NoEncryption()))
            both = {names.TOKEN: True, names.ID: bytes([i + 1]), names.LABEL: path.stem}
            session.create_object(secret | both | {names.SIGN: True})
            session.create_object(decode_x509_certificate(own.public_bytes(der)) | both)


if __name__ == "__main__":
    _fill(*sys.argv[1:])

"""Signing with certificates made here, checked by auditlib, Poppler and OpenSSL."""

import asyncio
import datetime as dt
import shutil
import socket
import subprocess

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import pkcs12
from helpers import command, forge, lower_womens_ratio
from pyhanko.pdf_utils.generic import StreamObject
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.sign import signers

from auditlib.publish import signatures
from auditlib.publish.listing import list_bundles

PASSWORD = "pass wörd"
PEM = serialization.Encoding.PEM


def certificate(folder, name, issuer=None, days=30, key=None):
    """Writes NAME.p12 and NAME.pem. One with no issuer is an authority."""
    key = key or ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    signer, above = issuer or (key, None)
    now = dt.datetime.now(dt.UTC)
    made = (
        x509.CertificateBuilder(above.subject if above else subject, subject, key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - dt.timedelta(days=9))
        .not_valid_after(now + dt.timedelta(days=days))
        .add_extension(x509.BasicConstraints(ca=not issuer, path_length=None), critical=True)
        .sign(signer, hashes.SHA256())
    )
    locked = serialization.BestAvailableEncryption(PASSWORD.encode())
    chain = [above] if above else []
    (folder / f"{name}.p12").write_bytes(
        pkcs12.serialize_key_and_certificates(b"k", key, made, chain, locked)
    )
    (folder / f"{name}.pem").write_bytes(made.public_bytes(PEM))
    return key, made


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    authority = certificate(folder, "Authority")
    certificate(folder, "Firm", authority, key=rsa.generate_private_key(65537, 2048))
    certificate(folder, "Stranger")
    certificate(folder, "Lapsed", days=-1)
    return folder


@pytest.fixture
def bundle(example_bundle, tmp_path, monkeypatch):
    monkeypatch.setenv("AUDITLIB_KEY_PASSWORD", PASSWORD)
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("it used the network"))
    return shutil.copytree(example_bundle, tmp_path / "bundle")


@pytest.fixture
def signed(bundle, keys, capsys):
    assert command(capsys, "sign", bundle, "--key", keys / "Firm.p12")[0] == 0
    return bundle


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.*")}


def test_signing_only_adds_files_and_they_hold_no_secret(signed, example_bundle, keys):
    before, after = contents(example_bundle), contents(signed)
    added = {name: after.pop(name) for name in after.keys() - before.keys()}
    assert after == before
    assert sorted(added) == ["signed/manifest.json.p7s", "signed/report.pdf", "signed/summary.pdf"]
    key, *_ = pkcs12.load_key_and_certificates((keys / "Firm.p12").read_bytes(), PASSWORD.encode())
    prime = key.private_numbers().p.to_bytes(128)
    secrets = PASSWORD.encode(), prime, prime.hex().upper().encode()
    assert not any(secret in body for secret in secrets for body in added.values())


@pytest.mark.skipif(not shutil.which("pdfsig"), reason="needs Poppler, which .ci/run installs")
def test_other_tools_accept_the_signatures(signed, keys):
    for name in ("report.pdf", "summary.pdf"):
        said = subprocess.run(["pdfsig", "-nocert", signed / "signed" / name], capture_output=True)
        for words in (b"Signature is Valid", b"Common Name: Firm", b"Total document signed"):
            assert words in said.stdout
    check = ["openssl", "cms", "-verify", "-binary", "-inform", "DER", "-purpose", "any"]
    check += ["-in", signed / "signed/manifest.json.p7s", "-content", signed / "manifest.json"]
    subprocess.run([*check, "-CAfile", keys / "Authority.pem"], check=True, capture_output=True)


@pytest.mark.parametrize("trusted", ["Authority", "Firm"])
def test_verify_says_who_signed(signed, keys, capsys, trusted):
    status, printed = command(capsys, "verify", signed, "--trust", keys / f"{trusted}.pem")
    assert (status, "Signed by Common Name: Firm" in printed) == (0, True)
    status, printed = command(capsys, "verify", signed)
    assert (status, "who signed was NOT checked" in printed) == (0, True)


def test_a_missing_or_foreign_signature_fails(bundle, keys, capsys, tmp_path):
    trust = "--trust", keys / "Firm.pem"
    status, printed = command(capsys, "verify", bundle, *trust)
    assert (status, "is not signed" in printed) == (1, True)
    certificate(tmp_path, "Firm")  # the same name, and another key
    assert command(capsys, "sign", bundle, "--key", tmp_path / "Firm.p12")[0] == 0
    status, printed = command(capsys, "verify", bundle, *trust)
    assert (status, "not one that Firm.pem vouches for" in printed) == (1, True)


def test_a_firms_certificate_vouches_for_nobody_else(bundle, capsys, tmp_path):
    firm = certificate(tmp_path, "Firm", certificate(tmp_path, "Authority"))
    certificate(tmp_path, "Other", firm)
    assert command(capsys, "sign", bundle, "--key", tmp_path / "Other.p12")[0] == 0
    assert command(capsys, "verify", bundle, "--trust", tmp_path / "Firm.pem")[0] == 1


def append(path):
    path.write_bytes(path.read_bytes() + b"\n% more")


@pytest.mark.parametrize(
    ("tamper", "message"),
    [
        (lambda b: forge(b, lower_womens_ratio), "over the manifest is broken"),
        (lambda b: (b / "signed/manifest.json.p7s").write_bytes(b"x"), "manifest is broken"),
        (lambda b: append(b / "signed/report.pdf"), "signed/report.pdf is broken"),
        (lambda b: (b / "signed/summary.pdf").unlink(), "signed/summary.pdf is missing"),
        (lambda b: shutil.copy(b / "report.pdf", b / "signed"), "signed/report.pdf is broken"),
        (
            lambda b: shutil.copy(b / "signed/summary.pdf", b / "signed/report.pdf"),
            "is not this bundle's report.pdf",
        ),
        (lambda b: (b / "signed/letter.pdf").touch(), "signed/letter.pdf is added"),
    ],
)
def test_a_broken_signature_fails_with_or_without_trust(signed, keys, capsys, tamper, message):
    tamper(signed)
    for trust in ([], ["--trust", keys / "Authority.pem"]):
        status, printed = command(capsys, "verify", signed, *trust)
        assert (status, message in printed, "Signed by" in printed) == (1, True, False)


def test_a_page_that_was_changed_in_the_act_of_signing_fails(signed, keys, capsys):
    with (signed / "report.pdf").open("rb") as file:
        writer = IncrementalPdfFileWriter(file)
        writer.add_stream_to_page(
            1, writer.add_object(StreamObject(stream_data=b"0 0 600 700 re f"))
        )
        signer = signers.SimpleSigner.load_pkcs12(keys / "Firm.p12", passphrase=PASSWORD.encode())
        made = signers.sign_pdf(writer, signers.PdfSignatureMetadata("Auditor"), signer)
    (signed / "signed/report.pdf").write_bytes(made.getvalue())
    status, printed = command(capsys, "verify", signed)
    assert (status, "is not this bundle's report.pdf" in printed) == (1, True)


def test_a_pdf_that_another_signed_fails(signed, example_bundle, keys, capsys, tmp_path):
    other = shutil.copytree(example_bundle, tmp_path / "other")
    command(capsys, "sign", other, "--key", keys / "Stranger.p12")
    shutil.copy(other / "signed/report.pdf", signed / "signed")
    status, printed = command(capsys, "verify", signed, "--trust", keys / "Firm.pem")
    assert (status, "different signers" in printed) == (1, True)


def test_what_cannot_be_signed(bundle, saved, keys, capsys, monkeypatch):
    def refused(folder, key="Firm.p12"):
        status, printed = command(capsys, "sign", folder, "--key", keys / key)
        assert (status, (folder / "signed").exists()) == (2, False)
        return printed

    assert "is a draft" in refused(saved)
    assert "valid only from" in refused(bundle, "Lapsed.p12")
    assert "not a PKCS#12 file" in refused(bundle, "Firm.pem")
    monkeypatch.setenv("AUDITLIB_KEY_PASSWORD", "guess")
    assert "password is wrong" in refused(bundle) and "guess" not in refused(bundle)
    append(bundle / "report.html")
    assert "report.html is changed" in refused(bundle)


def test_a_signature_is_never_overwritten(signed, keys, capsys):
    assert "already signed" in command(capsys, "sign", signed, "--key", keys / "Stranger.p12")[1]


def test_a_signed_bundle_is_sound_in_a_notebooks_event_loop(signed):
    async def in_a_kernel():
        return list_bundles(signed.parent)

    assert [own.status for own in asyncio.run(in_a_kernel())] == ["final"]


def test_a_check_that_could_not_run_is_no_broken_signature(signed, capsys, monkeypatch):
    def fail(*_):
        raise MemoryError

    monkeypatch.setattr(signatures, "_of_manifest", fail)
    status, printed = command(capsys, "verify", signed)
    assert (status, "could not be checked" in printed) == (2, True)
    assert [own.status for own in list_bundles(signed.parent)] == ["unchecked"]

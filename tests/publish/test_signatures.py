"""Signing with certificates made here, checked by auditlib, Poppler and OpenSSL."""

import asyncio
import datetime as dt
import io
import itertools
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import pkcs12
from helpers import command, forge, lower_womens_ratio
from pyhanko.pdf_utils.generic import StreamObject
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign import signers
from signing_support import PASSWORD, SOFTHSM, certificate, clock, on_loopback, token

from auditlib.publish import signatures
from auditlib.publish.listing import list_bundles

needs_other_tools = pytest.mark.skipif(
    not (shutil.which("pdfsig") and SOFTHSM), reason="needs the programs that .ci/run installs"
)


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
    return shutil.copytree(example_bundle, tmp_path / "bundle")


@pytest.fixture
def signed(bundle, keys, capsys, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("it used the network"))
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


@needs_other_tools
def test_other_tools_accept_two_pades_signatures(signed, keys, capsys, tmp_path):
    assert command(capsys, "sign", signed, "--key", keys / "Stranger.p12")[0] == 0
    for name in ("report.pdf", "summary.pdf"):
        said = subprocess.run(["pdfsig", "-nocert", signed / "signed" / name], capture_output=True)
        for words in (b"Common Name: Firm", b"Common Name: Stranger", b"Total document signed"):
            assert words in said.stdout
        assert said.stdout.count(b"Signature is Valid") == 2
        assert said.stdout.count(b"ETSI.CAdES.detached") == 2
    both = tmp_path / "both.pem"
    both.write_text((keys / "Authority.pem").read_text() + (keys / "Stranger.pem").read_text())
    check = ["openssl", "cms", "-verify", "-binary", "-inform", "DER", "-purpose", "any"]
    check += ["-in", signed / "signed/manifest.json.p7s", "-content", signed / "manifest.json"]
    subprocess.run([*check, "-CAfile", both], check=True, capture_output=True)


def test_several_people_sign_and_trust_needs_one_of_them(signed, keys, capsys):
    first = (signed / "signed/report.pdf").read_bytes()
    assert command(capsys, "sign", signed, "--key", keys / "Stranger.p12")[0] == 0
    assert (signed / "signed/report.pdf").read_bytes().startswith(first)
    status, printed = command(capsys, "verify", signed, "--trust", keys / "Firm.pem")
    said = {own.split()[0]: own for own in printed.split("Signed by Common Name: ")[1:]}
    assert status == 0
    assert "Firm.pem vouches" in said["Firm"] and "does NOT vouch" in said["Stranger"]
    assert command(capsys, "verify", signed, "--trust", keys / "Lapsed.pem")[0] == 1
    assert [(own.status, own.signers) for own in list_bundles(signed.parent)] == [("final", 2)]

    before = contents(signed)
    assert "already signed" in command(capsys, "sign", signed, "--key", keys / "Firm.p12")[1]
    assert contents(signed) == before
    (signed / "signed/report.pdf").write_bytes(first)  # the second signature is cut off
    assert "different signers" in command(capsys, "verify", signed)[1]


def test_a_timestamp_dates_each_signature(bundle, keys, capsys, tmp_path):
    when = dt.datetime.now(dt.UTC) - dt.timedelta(days=3)
    with on_loopback(clock(tmp_path, when)) as url:
        sign = "sign", bundle, "--key", keys / "Firm.p12", "--timestamp", url
        assert command(capsys, *sign)[0] == 0
    [own] = PdfFileReader(io.BytesIO(contents(bundle)["signed/report.pdf"])).embedded_signatures
    assert [a["type"] for a in own.signer_info["unsigned_attrs"].native] == [
        "signature_time_stamp_token"
    ]
    status, printed = command(capsys, "verify", bundle, "--trust", keys / "Firm.pem")
    stamped = f"on {when:%Y-%m-%d} by a timestamp from Common Name: Clock"
    assert (status, f"{stamped}, whose certificate was not checked" in printed) == (0, True)
    both = tmp_path / "both.pem"
    both.write_text((keys / "Firm.pem").read_text() + (tmp_path / "Clock.pem").read_text())
    assert f"{stamped}." in command(capsys, "verify", bundle, "--trust", both)[1]

    before = contents(bundle)  # and the server has now stopped
    status, printed = command(capsys, *sign[:3], keys / "Stranger.p12", *sign[4:])
    assert (status, "for want of a timestamp" in printed, contents(bundle)) == (2, True, before)


def test_a_signature_outlives_its_certificate(bundle, keys, capsys, tmp_path, monkeypatch):
    monkeypatch.setattr("auditlib.publish.keys._check", lambda *_: None)
    late = shutil.copytree(bundle, tmp_path / "late")
    for folder, days, status in ((bundle, 3, 0), (late, 0, 1)):  # it lapsed a day ago
        with on_loopback(clock(tmp_path, dt.datetime.now(dt.UTC) - dt.timedelta(days))) as url:
            command(capsys, "sign", folder, "--key", keys / "Lapsed.p12", "--timestamp", url)
        assert command(capsys, "verify", folder, "--trust", keys / "Lapsed.pem")[0] == status
    assert "has since expired" in command(capsys, "verify", bundle)[1]


def test_a_document_timestamp_added_later_is_no_fault(signed, keys, capsys, tmp_path):
    path = signed / "signed/report.pdf"
    writer = IncrementalPdfFileWriter(io.BytesIO(path.read_bytes()))
    stamped = signers.PdfTimeStamper(clock(tmp_path)).timestamp_pdf(writer, "sha256")
    path.write_bytes(stamped.getvalue())
    assert command(capsys, "verify", signed, "--trust", keys / "Firm.pem")[0] == 0
    assert command(capsys, "sign", signed, "--key", keys / "Stranger.p12")[0] == 0
    assert command(capsys, "verify", signed)[0] == 0


@needs_other_tools
def test_keys_in_hardware_sign(bundle, keys, capsys, tmp_path):
    """A process reads SoftHSM's settings once, so each command has its own."""

    def sign(*more, pin="1234"):
        words = [sys.executable, "-m", "auditlib", "sign", bundle, "--token", SOFTHSM, *more]
        done = subprocess.run(words, env=env | {"AUDITLIB_KEY_PASSWORD": pin}, capture_output=True)
        return done.returncode, " ".join(done.stderr.decode().split())

    env = os.environ | token(tmp_path, "1234", keys / "Firm.p12", keys / "Stranger.p12")
    status, printed = sign()
    assert (status, '"Firm"' in printed, '"Stranger"' in printed) == (2, True, True)
    assert "PIN is wrong" in sign("--label", "Firm", pin="9999")[1]
    assert [sign("--label", label) for label in ("Firm", "Stranger")] == [(0, "")] * 2
    status, printed = command(capsys, "verify", bundle, "--trust", keys / "Authority.pem")
    assert (status, printed.count("Signed by")) == (0, 2)


@pytest.mark.parametrize(
    ("earlier", "moved", "status", "said"),
    [
        ([], 0, 0, "an unfinished signing"),
        (["Stranger"], 0, 0, "an unfinished signing"),
        (["Stranger"], 1, 1, "cut short, do it again"),
        (["Stranger"], 2, 1, "cut short, do it again"),
    ],
)
def test_a_signing_that_was_killed_is_done_again(
    bundle, keys, capsys, earlier, moved, status, said
):
    def sign(name):
        return command(capsys, "sign", bundle, "--key", keys / f"{name}.p12")[0]

    def killed(path, target):
        if next(moves) == moved:
            raise SystemExit
        os.replace(path, target)  # noqa: PTH105

    moves = itertools.count()
    assert not any(map(sign, earlier))
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Path, "replace", killed)
        patch.setattr(Path, "rename", killed)
        patch.setattr(shutil, "rmtree", lambda *_, **__: None)
        sign("Firm")
    found, printed = command(capsys, "verify", bundle)
    assert (found, said in printed, "Name: Firm" in printed) == (status, True, False)
    assert sign("Firm") == 0
    found, printed = command(capsys, "verify", bundle, "--trust", keys / "Firm.pem")
    assert (found, "unfinished" in printed) == (0, False)
    pdf = PdfFileReader(io.BytesIO(contents(bundle)["signed/report.pdf"]))
    assert len(pdf.embedded_signatures) == len(earlier) + 1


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
    assert (status, "No signer is one that Firm.pem vouches for" in printed) == (1, True)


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


def test_a_signed_bundle_is_sound_in_a_notebooks_event_loop(signed):
    async def in_a_kernel():
        return list_bundles(signed.parent)

    assert [own.status for own in asyncio.run(in_a_kernel())] == ["final"]


def test_a_check_that_could_not_run_is_no_broken_signature(signed, capsys, monkeypatch):
    def fail(*_):
        raise MemoryError

    monkeypatch.setattr(signatures, "_mark", fail)
    status, printed = command(capsys, "verify", signed)
    assert (status, "could not be checked" in printed) == (2, True)
    assert [own.status for own in list_bundles(signed.parent)] == ["unchecked"]

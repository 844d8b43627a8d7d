"""Checking a bundle's signatures. Nothing uses the network."""

import asyncio
import datetime as dt
import io
import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple, ParamSpec, TypeVar

from asn1crypto import cms, x509
from pyhanko.keys import load_certs_from_pemder_data
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign import validation
from pyhanko.sign.validation.settings import KeyUsageConstraints
from pyhanko.sign.validation.status import SignatureCoverageLevel
from pyhanko_certvalidator import ValidationContext

from auditlib.disk import read_bytes
from auditlib.errors import InputError
from auditlib.publish.manifest import MANIFEST, SIGNATURE, SIGNED, read_manifest

MOST_BYTES = 1_000_000
_NOT_THE_FILE = RuntimeError, OSError, MemoryError, ImportError
"""Failures that say nothing about a signature. A damaged one can raise anything else."""
P = ParamSpec("P")
R = TypeVar("R")


class BrokenError(Exception):
    """What is wrong with a signed file."""


class Mark(NamedTuple):
    """One signer's unbroken signature over the manifest."""

    certificate: x509.Certificate
    when: dt.datetime
    trusted: bool
    stamp: Any
    """pyHanko's status of its timestamp, if it has one."""

    def in_words(self, trust: Path | None) -> str:
        clock = "the signer's own clock"
        if self.stamp:
            checked = "" if self.stamp.trusted else ", whose certificate was not checked"
            clock = f"a timestamp from {self.stamp.signing_cert.subject.human_friendly}{checked}"
        text = f"Signed by {name_of(self.certificate)}, on {self.when:%Y-%m-%d} by {clock}."
        if self.certificate.not_valid_after < dt.datetime.now(dt.UTC):
            text += " The signer's certificate has since expired."
        if trust:
            text += f" {trust.name} {'vouches' if self.trusted else 'does NOT vouch'} for them."
        return text


def apart(function: Callable[P, R]) -> Callable[P, R]:
    """pyHanko starts an event loop, and a notebook's own thread already has one. It also logs a
    traceback for each check that fails."""

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        before = logging.root.manager.disable
        logging.disable()
        try:
            with warnings.catch_warnings(action="ignore"), ThreadPoolExecutor(1) as thread:
                return thread.submit(function, *args, **kwargs).result()
        finally:
            logging.disable(before)

    return call


def name_of(certificate: x509.Certificate) -> str:
    return f"{certificate.subject.human_friendly} (SHA-256 {certificate.sha256.hex()})"


def pdfs_of(bundle: Path) -> list[str]:
    return [name for name in ("report.pdf", "summary.pdf") if name in read_manifest(bundle).outputs]


def account_of_signatures(bundle: Path, trust: Path | None = None) -> list[str]:
    """A line on each signer, and one on what was not checked."""
    unchecked = (
        "Whether a certificate was revoked is not checked."
        if trust
        else "The signatures are unbroken. But anyone can make a certificate with any name, so who "
        "signed was NOT checked: give the firm's to `auditlib verify --trust`."
    )
    return [*(mark.in_words(trust) for mark in checked_signatures(bundle, trust)), unchecked]


@apart
def checked_signatures(bundle: Path, trust: Path | None = None) -> list[Mark]:
    """Raises BrokenError. `trust` holds one signer's certificate, or its issuer's. Without it, only
    that the signatures are unbroken is checked."""
    roots, folder = _certificates(trust) if trust else [], bundle / SIGNED
    if not (folder / SIGNATURE).is_file():
        raise BrokenError(f"The manifest is not signed: {SIGNED}/{SIGNATURE} is missing.")
    with _or_broken(f"{MANIFEST} cannot be read, so its signature is broken."):
        manifest, names = read_bytes(bundle / MANIFEST), pdfs_of(bundle)
    marks = marks_on(manifest, read_bytes(folder / SIGNATURE), roots)
    for name in names:
        for path in (path for path in (bundle / name, folder / name) if not path.is_file()):
            raise BrokenError(f"{path.relative_to(bundle).as_posix()} is missing.")
        signers = signers_of(name, read_bytes(folder / name), read_bytes(bundle / name))
        check_same_signers(name, signers, {mark.certificate.sha256 for mark in marks})
    if "summary.pdf" not in names and (folder / "summary.pdf").exists():
        raise BrokenError(f"{SIGNED}/summary.pdf is added.")
    if trust and not any(mark.trusted for mark in marks):
        who = "; ".join(name_of(mark.certificate) for mark in marks)
        raise BrokenError(f"No signer is one that {trust.name} vouches for: {who}.")
    return marks


@contextmanager
def _or_broken(message: str) -> Iterator[None]:
    try:
        yield
    except BrokenError:
        raise
    except _NOT_THE_FILE as error:
        raise InputError(
            f"The signatures could not be checked ({type(error).__name__}: {error}). That says "
            "nothing about whether they are sound."
        ) from None
    except Exception:  # a damaged file can fail anywhere in its parser
        raise BrokenError(message) from None


def _certificates(trust: Path) -> list[x509.Certificate]:
    content = read_bytes(trust, MOST_BYTES)
    try:
        found = [own for own in load_certs_from_pemder_data(content) if own.subject is not None]
    except (ValueError, TypeError, KeyError):
        found = []
    if not found:
        raise InputError(f"{trust.name} holds no certificate. Give one as PEM or DER.")
    return found


def marks_on(
    manifest: bytes, signature: bytes, roots: Sequence[x509.Certificate] = ()
) -> list[Mark]:
    """In the order of signing."""
    with _or_broken("The signature over the manifest is broken: one of them was changed."):
        signed = cms.ContentInfo.load(signature, strict=True)["content"]
        parts = "version", "digest_algorithms", "encap_content_info", "certificates"
        shared = {part: signed[part] for part in parts}
        each = (cms.SignedData(shared | {"signer_infos": [own]}) for own in signed["signer_infos"])
        first, *others = (_mark(manifest, own, roots) for own in each)
    return sorted([first, *others], key=lambda mark: mark.when)


def _mark(manifest: bytes, signed: cms.SignedData, roots: Sequence[x509.Certificate]) -> Mark:
    """A certificate is judged as it stood at the time of signing, so that reports outlast it."""
    [about] = signed["signer_infos"]
    attributes = [*about["signed_attrs"].native, *(about["unsigned_attrs"].native or ())]
    stated = {own["type"]: own["values"][0] for own in attributes}
    token = stated.get("signature_time_stamp_token")
    stamped = token and token["content"]["encap_content_info"]["content"]["gen_time"]
    when = stamped or stated["signing_time"]
    # A firm's own certificate vouches for the firm, and not for whatever its key has signed.
    serial = about["sid"].chosen["serial_number"].native
    own = [c.chosen.sha256 for c in signed["certificates"] if c.chosen.serial_number == serial]
    vouching = [root for root in roots if root.ca or own == [root.sha256]]
    status = asyncio.run(
        validation.async_validate_detached_cms(
            manifest,
            signed,
            ValidationContext(trust_roots=vouching, moment=when, allow_fetching=False),
            ValidationContext(trust_roots=[*roots], moment=when, allow_fetching=False),
            key_usage_settings=KeyUsageConstraints(key_usage=()),
        )
    )
    stamp, signer = status.timestamp_validity, status.signing_cert
    parts = [status, stamp] if token else [status]
    if not all(part and part.intact and part.valid for part in parts):
        raise ValueError
    in_date = signer.not_valid_before <= when <= signer.not_valid_after
    return Mark(signer, when, in_date and status.validation_path is not None, stamp)


def signers_of(name: str, signed: bytes, plain: bytes) -> set[bytes]:
    """Their certificates' hashes. A signed PDF is the hashed one, and then revisions that add only
    signatures and timestamps."""
    broken = f"The signature in {SIGNED}/{name} is broken, or the file was changed after it."
    with _or_broken(broken):
        reader, context = PdfFileReader(io.BytesIO(signed)), ValidationContext(trust_roots=[])
        found = [
            validation.validate_pdf_signature(own, context, context, skip_diff=True)
            for own in reader.embedded_regular_signatures
        ]
        whole = SignatureCoverageLevel.ENTIRE_REVISION, SignatureCoverageLevel.ENTIRE_FILE
        sound = all(own.intact and own.valid and own.coverage in whole for own in found)
        if not (found and sound and signed.rstrip().endswith(b"%%EOF")):
            raise BrokenError(broken)
        if not (signed.startswith(plain) and _only_signed(reader)):
            raise BrokenError(f"{SIGNED}/{name} is not this bundle's {name}.")
    return {own.signing_cert.sha256 for own in found}


def check_same_signers(name: str, of_pdf: set[bytes], of_manifest: set[bytes]) -> None:
    if of_pdf != of_manifest:
        again = " If a signing was cut short, do it again." if of_pdf > of_manifest else ""
        raise BrokenError(f"{SIGNED}/{name} and the manifest have different signers.{again}")


def _only_signed(reader: PdfFileReader) -> bool:
    """Whether every later revision adds unseen fields, and alters nothing that a page shows.
    pyHanko's own comparison needs the first revision to have a form already."""
    old, *later = map(reader.get_historical_resolver, range(reader.xrefs.total_revisions))
    page, root = old.find_page_for_modification(0)[0].reference, old.root_ref
    about = old.trailer_view.raw_get("/Info").reference, old.root.raw_get("/Metadata").reference

    def but(revision: Any, ref: Any, *names: str) -> dict[str, object]:
        return {k: revision(ref).raw_get(k) for k in revision(ref) if k not in names}

    def harmless(new: Any) -> bool:
        altered = {r for r in new.explicit_refs_in_revision() if not old.is_ref_unassignable(r)}
        then, now = ([*own(page).get("/Annots", ())] for own in (old, new))
        form = "/AcroForm", "/Version", "/Extensions", "/DSS"
        return (
            altered <= {page, root, *about}
            and new.root_ref == root
            and but(new, page, "/Annots") == but(old, page, "/Annots")
            and but(new, root, *form) == but(old, root, *form)
            and "/XFA" not in new.root["/AcroForm"]
            and now[: len(then)] == then
            and all(_is_unseen(own.get_object()) for own in now[len(then) :])
        )

    return all(map(harmless, later))


def _is_unseen(field: Any) -> bool:
    return field.get("/FT") == "/Sig" and field["/Subtype"] == "/Widget" and not any(field["/Rect"])

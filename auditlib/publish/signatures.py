"""Signing a bundle with the firm's certificate, and checking that. Nothing uses the network."""

import asyncio
import datetime as dt
import io
import logging
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from asn1crypto import cms, x509

from auditlib.disk import read_bytes
from auditlib.errors import InputError
from auditlib.publish.bundle import write_folder
from auditlib.publish.manifest import MANIFEST, SIGNATURE, SIGNED, file_faults, read_manifest
from auditlib.stored.results import read_results

with warnings.catch_warnings(action="ignore"):  # of old algorithms that pyHanko also supports
    from pyhanko.keys import load_certs_from_pemder_data
    from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
    from pyhanko.pdf_utils.reader import PdfFileReader
    from pyhanko.sign import signers, validation
    from pyhanko.sign.signers.pdf_cms import PdfCMSSignedAttributes
    from pyhanko.sign.validation.settings import KeyUsageConstraints
    from pyhanko.sign.validation.status import SignatureCoverageLevel
    from pyhanko_certvalidator import ValidationContext

MOST_BYTES = 1_000_000
_USES = {"digital_signature", "non_repudiation"}
_NOT_THE_FILE = RuntimeError, OSError, MemoryError, ImportError
"""Failures that say nothing about a signature. A damaged one can raise anything else."""
P = ParamSpec("P")
R = TypeVar("R")


def _in_a_thread(function: Callable[P, R]) -> Callable[P, R]:
    """pyHanko starts an event loop, and a notebook's own thread already has one."""

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(function, *args, **kwargs).result()

    return call


def sign_bundle(bundle: Path, key: Path, password: Callable[[], str]) -> str:
    """Add signed copies of the PDFs, and a signature over the manifest. Returns who signed."""
    if faults := file_faults(bundle):
        raise InputError(f"The bundle is damaged, so it cannot be signed: {faults[0]}")
    if read_results(bundle).status != "final":
        raise InputError("The report is a draft, so it cannot be signed. Its cover says why.")
    if (bundle / SIGNED).exists():
        raise InputError(
            f"The bundle is already signed. To sign again, remove its {SIGNED} folder."
        )
    signer = _signer(key, password)
    write_folder(bundle, iter([SIGNED]), _signed_files(bundle, signer))
    return _name(signer.signing_cert)


@_in_a_thread
def _signed_files(bundle: Path, signer: Any) -> dict[str, bytes]:
    with _quietly():
        when = PdfCMSSignedAttributes(signing_time=dt.datetime.now(dt.UTC))
        manifest = (bundle / MANIFEST).read_bytes()
        signature = signer.async_sign_general_data(manifest, "sha256", signed_attr_settings=when)
        files = {SIGNATURE: asyncio.run(signature).dump()}
        for name in _pdfs(bundle):
            writer = IncrementalPdfFileWriter(io.BytesIO((bundle / name).read_bytes()))
            about = signers.PdfSignatureMetadata(field_name="Auditor", md_algorithm="sha256")
            files[name] = signers.sign_pdf(writer, about, signer).getvalue()
    return files


def _pdfs(bundle: Path) -> list[str]:
    return [name for name in ("report.pdf", "summary.pdf") if name in read_manifest(bundle).outputs]


def _signer(key: Path, password: Callable[[], str]) -> Any:
    content = read_bytes(key, MOST_BYTES)
    secret = password().encode() or None
    try:
        signer = signers.SimpleSigner.load_pkcs12_data(content, [], secret)
    except (ValueError, TypeError, AttributeError):
        raise InputError(
            f"Cannot open {key.name}. Either the password is wrong (AUDITLIB_KEY_PASSWORD is used "
            "if it is set), or it is not a PKCS#12 file with a private key and its certificate."
        ) from None
    own = signer.signing_cert
    if not own.not_valid_before <= dt.datetime.now(dt.UTC) <= own.not_valid_after:
        period = f"{own.not_valid_before:%Y-%m-%d} to {own.not_valid_after:%Y-%m-%d}"
        raise InputError(f"The certificate in {key.name} is valid only from {period}.")
    if own.key_usage_value and not _USES & own.key_usage_value.native:
        raise InputError(f"The certificate in {key.name} is not for signing, by its key usage.")
    if own.public_key.algorithm not in ("rsa", "ec"):
        raise InputError(f"PDF readers need an RSA or an ECDSA key, and {key.name} has neither.")
    return signer


@contextmanager
def _quietly() -> Iterator[None]:
    """pyHanko logs a traceback for each check that fails."""
    before = logging.root.manager.disable
    logging.disable()
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)


def _name(certificate: x509.Certificate) -> str:
    return f"{certificate.subject.human_friendly} (SHA-256 {certificate.sha256.hex()})"


def signature_faults(bundle: Path, trust: Path | None) -> tuple[list[str], str]:
    """What is wrong with the signatures, and otherwise who signed. `trust` holds the signer's
    certificate, or its issuer's. Without it, only that they are unbroken is checked."""
    try:
        return _checked(bundle, trust)
    except _NOT_THE_FILE as error:
        raise InputError(
            f"The signatures could not be checked ({type(error).__name__}: {error}). That says "
            "nothing about whether they are sound."
        ) from None


@_in_a_thread
def _checked(bundle: Path, trust: Path | None) -> tuple[list[str], str]:
    roots = _certificates(trust) if trust else []
    if not (bundle / SIGNED / SIGNATURE).is_file():
        return [f"The manifest is not signed: {SIGNED}/{SIGNATURE} is missing."], ""
    with _quietly():
        try:
            status, when = _of_manifest(bundle, roots)
            names = _pdfs(bundle)
        except _NOT_THE_FILE:
            raise
        except Exception:  # a damaged signature can fail anywhere in its parser
            status = None
        if not (status and status.intact and status.valid):
            return ["The signature over the manifest is broken: one of them was changed."], ""
        faults = [f for name in names if (f := _pdf_fault(bundle, name, status.signing_cert))]
    extra = {"summary.pdf"} & {path.name for path in (bundle / SIGNED).iterdir()} - {*names}
    faults += [f"{SIGNED}/{name} is added." for name in extra]
    who = _name(status.signing_cert)
    if not trust:
        return faults, (
            f"The signatures are unbroken. They are by {who}. But anyone can make a certificate "
            "with any name, so who signed was NOT checked: give the firm's with --trust."
        )
    own = status.signing_cert
    in_date = own.not_valid_before <= when <= own.not_valid_after
    if not (status.trusted and in_date):
        faults.insert(0, f"The signer is not one that {trust.name} vouches for: {who}.")
    lapsed = (
        " Its certificate has since expired."
        if own.not_valid_after < dt.datetime.now(dt.UTC)
        else ""
    )
    return faults, (
        f"Signed by {who}, on {when:%Y-%m-%d} by the signer's own clock.{lapsed} Whether the "
        "certificate was revoked is not checked."
    )


def _certificates(trust: Path) -> list[x509.Certificate]:
    content = read_bytes(trust, MOST_BYTES)
    try:
        found = [own for own in load_certs_from_pemder_data(content) if own.subject is not None]
    except (ValueError, TypeError, KeyError):
        found = []
    if not found:
        raise InputError(f"{trust.name} holds no certificate. Give one as PEM or DER.")
    return found


def _of_manifest(bundle: Path, roots: list[x509.Certificate]) -> tuple[Any, dt.datetime]:
    """A certificate is judged as it stood at the time of signing, so that reports outlast it."""
    signed = cms.ContentInfo.load((bundle / SIGNED / SIGNATURE).read_bytes(), strict=True)[
        "content"
    ]
    attributes = {
        own["type"]: own["values"] for own in signed["signer_infos"][0]["signed_attrs"].native
    }
    when = attributes["signing_time"][0]
    # A firm's own certificate vouches for the firm, and not for whatever its key has signed.
    held = [own.chosen for own in signed["certificates"]]
    serial = signed["signer_infos"][0]["sid"].chosen["serial_number"].native
    signer = [own.sha256 for own in held if own.serial_number == serial]
    roots = [own for own in roots if own.ca or signer == [own.sha256]]
    checking = validation.async_validate_detached_cms(
        (bundle / MANIFEST).read_bytes(),
        signed,
        ValidationContext(trust_roots=roots, moment=when, allow_fetching=False),
        key_usage_settings=KeyUsageConstraints(key_usage=()),
    )
    return asyncio.run(checking), when


def _pdf_fault(bundle: Path, name: str, signer: x509.Certificate) -> str | None:
    """A signed PDF is the hashed one, and then a revision that adds only the same signer's mark."""
    path = bundle / SIGNED / name
    if not path.is_file():
        return f"{SIGNED}/{name} is missing."
    try:
        body = path.read_bytes()
        reader = PdfFileReader(io.BytesIO(body))
        [signature] = reader.embedded_signatures
        status = validation.validate_pdf_signature(signature, ValidationContext(trust_roots=[]))
        whole = (
            status.intact and status.valid and status.coverage is SignatureCoverageLevel.ENTIRE_FILE
        )
        same = body.startswith((bundle / name).read_bytes()) and reader.xrefs.total_revisions == 2
        same = same and _only_signed(reader, signature)
    except _NOT_THE_FILE:
        raise
    except Exception:  # as can a damaged PDF
        whole = False
    if not whole:
        return f"The signature in {SIGNED}/{name} is broken, or the file was changed after it."
    if not same:
        return f"{SIGNED}/{name} is not this bundle's {name}."
    if status.signing_cert.sha256 != signer.sha256:
        return f"{SIGNED}/{name} and the manifest have different signers."
    return None


def _only_signed(reader: PdfFileReader, signature: Any) -> bool:
    """Whether the last revision adds one unseen field, and alters nothing that a page shows.
    pyHanko's own comparison needs the earlier revision to have a form already."""
    old, new = (reader.get_historical_resolver(revision) for revision in (0, 1))
    page = signature.sig_field.raw_get("/P").reference
    about = old.trailer_view.raw_get("/Info").reference, old.root.raw_get("/Metadata").reference
    altered = {ref for ref in new.explicit_refs_in_revision() if not old.is_ref_unassignable(ref)}

    def but(ref: Any, *names: str) -> bool:
        a, b = ({k: own(ref).raw_get(k) for k in own(ref) if k not in names} for own in (old, new))
        return a == b

    marks = [len(own(page).get("/Annots", ())) for own in (old, new)]
    return (
        altered <= {page, old.root_ref, *about}
        and new.root_ref == old.root_ref
        and but(page, "/Annots")
        and but(old.root_ref, "/AcroForm", "/Version", "/Extensions")
        and marks[1] == marks[0] + 1
        and not any(signature.sig_field["/Rect"])
    )

"""Adding one signer to a bundle: a PAdES signature to each PDF, and a CMS one over the manifest."""

import asyncio
import datetime as dt
import io
import shutil
from contextlib import AbstractContextManager
from pathlib import Path
from urllib.parse import urlsplit

from asn1crypto import cms
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.sign import fields, signers, timestamps
from pyhanko.sign.general import SigningError
from pyhanko.sign.signers.pdf_cms import PdfCMSSignedAttributes

from auditlib.disk import PARTIAL, staged_files
from auditlib.errors import InputError
from auditlib.publish import signatures
from auditlib.publish.manifest import MANIFEST, SIGNATURE, SIGNED, file_faults
from auditlib.results.figures import defined
from auditlib.stored.results import read_results

TIMESTAMP_SECONDS = 20


def sign_bundle(
    bundle: Path, key: AbstractContextManager[signers.Signer], timestamp: str = ""
) -> str:
    """Returns who signed. Only a `timestamp` server is reached, and it is sent only hashes."""
    if faults := file_faults(bundle):
        raise InputError(f"The bundle is damaged, so it cannot be signed: {faults[0]}")
    if read_results(bundle).status != "final":
        raise InputError("The report is a draft, so it cannot be signed. Its cover says why.")
    if timestamp and urlsplit(timestamp).scheme not in ("http", "https"):
        raise InputError("A timestamp server's address starts with http:// or https://.")
    clock = timestamps.HTTPTimeStamper(timestamp, timeout=TIMESTAMP_SECONDS) if timestamp else None
    with key as signer:
        before = _present(bundle)
        try:
            files = _signed(bundle, before, signer, clock)
        except timestamps.TimestampRequestError as error:
            raise InputError(f"Nothing was signed, for want of a timestamp. {error}.") from None
        except SigningError as error:
            raise InputError(f"Nothing was signed. {error}") from None
        if _present(bundle) != before:
            raise InputError("Someone else has just signed the bundle. Sign again.")
        _write(bundle, files)
        return signatures.name_of(signer.signing_cert)


def _present(bundle: Path) -> dict[str, bytes]:
    paths = (bundle / SIGNED / name for name in (*signatures.pdfs_of(bundle), SIGNATURE))
    return {path.name: path.read_bytes() for path in paths if path.is_file()}


@signatures.apart
def _signed(
    bundle: Path,
    before: dict[str, bytes],
    signer: signers.Signer,
    clock: timestamps.TimeStamper | None,
) -> dict[str, bytes]:
    """The manifest's signature is last, so a signing that was cut short can be done again."""
    manifest, me, files = (bundle / MANIFEST).read_bytes(), defined(signer.signing_cert).sha256, {}
    try:
        marks = signatures.marks_on(manifest, before[SIGNATURE]) if SIGNATURE in before else []
        earlier = {mark.certificate.sha256 for mark in marks}
        if me in earlier:
            raise InputError("The bundle is already signed with this certificate.")
        for name in signatures.pdfs_of(bundle):
            plain = (bundle / name).read_bytes()
            signed = signatures.signers_of(name, before[name], plain) if name in before else set()
            signatures.check_same_signers(name, signed - {me}, earlier)
            if me not in signed:
                files[name] = _with_signature(before.get(name, plain), signer, clock)
    except signatures.BrokenError as error:
        raise InputError(f"The bundle cannot be signed. {error}") from None
    when = PdfCMSSignedAttributes(signing_time=dt.datetime.now(dt.UTC))
    mine = asyncio.run(
        signer.async_sign_general_data(
            manifest, "sha256", timestamper=clock, signed_attr_settings=when
        )
    )
    files[SIGNATURE] = _joined(before[SIGNATURE], mine) if earlier else mine.dump()
    try:
        signatures.marks_on(manifest, files[SIGNATURE])
    except signatures.BrokenError as error:  # a token's key need not be its certificate's
        raise InputError(f"Nothing was signed, since it would not verify. {error}") from None
    return files


def _with_signature(
    pdf: bytes, signer: signers.Signer, clock: timestamps.TimeStamper | None
) -> bytes:
    writer = IncrementalPdfFileWriter(io.BytesIO(pdf))
    about = signers.PdfSignatureMetadata(
        field_name=f"Signature {len(writer.prev.embedded_signatures) + 1}",
        md_algorithm="sha256",
        subfilter=fields.SigSeedSubFilter.PADES,
    )
    return signers.sign_pdf(writer, about, signer, timestamper=clock).getvalue()


def _joined(earlier: bytes, mine: cms.ContentInfo) -> bytes:
    """One CMS signature with every signer (RFC 5652, section 5.1), as OpenSSL also checks it."""
    both = cms.ContentInfo.load(earlier)
    for part in ("signer_infos", "certificates", "digest_algorithms"):
        items = (item for own in (both, mine) for item in own["content"][part])
        both["content"][part] = [*{item.dump(): item for item in items}.values()]
    return both.dump()


def _write(bundle: Path, files: dict[str, bytes]) -> None:
    for left in bundle.glob(f"{PARTIAL}*"):  # by a signing that was killed
        shutil.rmtree(left, ignore_errors=True)
    with staged_files(bundle, files) as staged:
        if not (bundle / SIGNED).exists():
            staged.rename(bundle / SIGNED)
            return
        for name in files:
            (staged / name).replace(bundle / SIGNED / name)

"""A signer's key and certificate: in a PKCS#12 file, or in hardware that speaks PKCS#11."""

import datetime as dt
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pkcs11
from asn1crypto import x509
from pkcs11 import Attribute, ObjectClass
from pyhanko.sign.pkcs11 import PKCS11Signer
from pyhanko.sign.signers import Signer, SimpleSigner

from auditlib.disk import read_bytes
from auditlib.errors import InputError, quoted

MOST_BYTES = 1_000_000
_USES = {"digital_signature", "non_repudiation"}
Secret = Callable[[str], str]
"""Gives the password or PIN that is asked for in these words."""


@contextmanager
def in_a_file(key: Path, secret: Secret) -> Iterator[Signer]:
    content = read_bytes(key, MOST_BYTES)
    password = secret(f"Password of {key.name}").encode() or None
    try:
        signer = SimpleSigner.load_pkcs12_data(content, [], password)
    except (ValueError, TypeError, AttributeError):
        raise InputError(
            f"Cannot open {key.name}. Either the password is wrong, or it is not a PKCS#12 file "
            "with a private key and its certificate."
        ) from None
    _check(signer.signing_cert, key.name)
    yield signer


@contextmanager
def in_a_token(library: Path, label: str, secret: Secret) -> Iterator[Signer]:
    """A few wrong PINs lock a token, so the certificate is checked before one is sent."""
    if not library.is_file():
        raise InputError(f"There is no file {library}. Name the token's PKCS#11 library.")
    try:
        token, key_id, own, issuers = _chosen(pkcs11.lib(str(library.resolve())), label)
        _check(own, token.label)
        if token.flags & pkcs11.TokenFlag.PROTECTED_AUTHENTICATION_PATH:  # it has its own keypad
            pin = pkcs11.PROTECTED_AUTH
        elif not (pin := secret(f"PIN of {token.label}")):
            raise InputError(f"Give the PIN of {token.label}.")
        with token.open(user_pin=pin) as session:
            raw = own.public_key.algorithm == "ec"  # few tokens can hash for ECDSA
            yield PKCS11Signer(
                session, signing_cert=own, ca_chain=issuers, key_id=key_id, use_raw_mechanism=raw
            )
    except pkcs11.PinIncorrect:
        raise InputError("The PIN is wrong. A few wrong tries lock a token.") from None
    except pkcs11.PKCS11Error as error:
        why = str(error) or type(error).__name__
        raise InputError(f"Cannot sign through {library.name}: {why}") from None


def _chosen(
    library: Any, label: str
) -> tuple[Any, bytes, x509.Certificate, list[x509.Certificate]]:
    """The token, the key's id, its certificate, and the issuers' that are beside it."""
    found = []
    for token in library.get_tokens(token_flags=pkcs11.TokenFlag.TOKEN_INITIALIZED):
        with token.open() as session:
            for own in [*session.get_objects({Attribute.CLASS: ObjectClass.CERTIFICATE})]:
                certificate = x509.Certificate.load(own[Attribute.VALUE])
                found.append((own[Attribute.LABEL], token, own[Attribute.ID], certificate))
    above = {own.issuer.hashable for *_, own in found if not own.self_issued}
    issuers = [own for *_, own in found if own.subject.hashable in above]
    people = [entry for entry in found if entry[-1].subject.hashable not in above]
    if not people:
        raise InputError("No token with a certificate was found. Is it plugged in?")
    chosen = [entry for entry in people if label in ("", entry[0])]
    if len(chosen) != 1:
        labels = quoted([entry[0] for entry in people], 10)
        raise InputError(f"Choose one of the token's certificates by its label: {labels}.")
    _, token, key_id, certificate = chosen[0]
    return token, key_id, certificate, issuers


def _check(own: x509.Certificate, where: str) -> None:
    if not own.not_valid_before <= dt.datetime.now(dt.UTC) <= own.not_valid_after:
        period = f"{own.not_valid_before:%Y-%m-%d} to {own.not_valid_after:%Y-%m-%d}"
        raise InputError(f"The certificate in {where} is valid only from {period}.")
    if own.key_usage_value and not _USES & own.key_usage_value.native:
        raise InputError(f"The certificate in {where} is not for signing, by its key usage.")
    if own.public_key.algorithm not in ("rsa", "ec"):
        raise InputError(f"PDF readers need an RSA or an ECDSA key, and {where} has neither.")

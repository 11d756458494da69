"""Completing a certificate chain that a server sent in part, as browsers do."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import islice

from cryptography import x509
from cryptography.hazmat.primitives.serialization import pkcs7
from cryptography.x509.oid import AuthorityInformationAccessOID
from OpenSSL import crypto

from crawler.download.tls import authorities_file, authorities_folder

_MOST_FETCHED = 5


async def complete_chain(sent: list[bytes], download: Callable[[str], Awaitable[bytes]]) -> bytes | None:
    """Fetch the issuers that a server left out, from the addresses in its certificates.

    Gives the certificates above the server's own as PEM, but only if they lead to a trusted authority.
    """
    try:
        chain = [x509.load_pem_x509_certificate(text) for text in sent]
    except ValueError:
        return None
    # Whatever the server sent may be expired or lead to a retired root, so each certificate's addresses are tried.
    addresses = _issuer_addresses(chain[::-1])
    for address in islice(addresses, _MOST_FETCHED):
        with suppress(ValueError):  # no certificate, or a damaged one
            fetched = _certificates_in(await download(address))
            chain[1:1] = fetched
            if issuers := _verified_issuers(chain):
                return issuers
            addresses += [address for address in _issuer_addresses(fetched) if address not in addresses]
    return None


def _issuer_addresses(certificates: list[x509.Certificate]) -> list[str]:
    """Return where their issuers are published. Over https that could lead round in a circle, so only http."""
    addresses = []
    for certificate in certificates:
        with suppress(ValueError, x509.ExtensionNotFound, x509.DuplicateExtension):
            accesses = certificate.extensions.get_extension_for_class(x509.AuthorityInformationAccess).value
            issuers = (each for each in accesses if each.access_method == AuthorityInformationAccessOID.CA_ISSUERS)
            addresses += [str(each.access_location.value) for each in issuers]
    return [address for address in dict.fromkeys(addresses) if address.startswith("http:")]


def _certificates_in(file: bytes) -> list[x509.Certificate]:
    """Authorities publish DER, PKCS #7 or, against the standard, PEM."""
    if b"-----BEGIN PKCS7" in file:
        return pkcs7.load_pem_pkcs7_certificates(file)
    if b"-----BEGIN" in file:
        return x509.load_pem_x509_certificates(file)
    try:
        return [x509.load_der_x509_certificate(file)]
    except ValueError:
        return pkcs7.load_der_pkcs7_certificates(file)


def _verified_issuers(chain: list[x509.Certificate]) -> bytes | None:
    own, *others = map(crypto.X509.from_cryptography, chain)
    store = crypto.X509Store()
    store.load_locations(authorities_file(), authorities_folder())
    try:
        verified = crypto.X509StoreContext(store, own, others).get_verified_chain()
    except crypto.X509StoreContextError:
        return None
    return b"".join(crypto.dump_certificate(crypto.FILETYPE_PEM, issuer) for issuer in verified[1:])

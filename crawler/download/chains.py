"""Completing a certificate chain that a server sent in part, as browsers do."""

from collections.abc import Awaitable, Callable

from cryptography import x509
from cryptography.hazmat.primitives.serialization import pkcs7
from cryptography.x509.oid import AuthorityInformationAccessOID
from OpenSSL import crypto

from crawler.download.tls import authorities_file, authorities_folder

_MOST_FETCHED = 3


async def complete_chain(sent: list[bytes], download: Callable[[str], Awaitable[bytes]]) -> bytes | None:
    """Fetch the issuers that a server left out, from the addresses in its certificates.

    Gives the certificates above the server's own as PEM, but only if they lead to a trusted authority.
    """
    try:
        chain = [x509.load_pem_x509_certificate(text) for text in sent]
        for _ in range(_MOST_FETCHED):
            address = _issuer_address(chain)
            if address is None:
                return None
            chain += _certificates_in(await download(address))
            if issuers := _verified_issuers(chain):
                return issuers
    except ValueError:  # no certificate, or a damaged one
        pass
    return None


def _issuer_address(chain: list[x509.Certificate]) -> str | None:
    """Where to get the first issuer that is missing. Over https that could lead round in a circle, so only http."""
    above = {certificate.subject: certificate for certificate in chain[1:]}
    top = chain[0]
    while top.issuer in above:
        top = above.pop(top.issuer)
    for extension in top.extensions:
        if isinstance(extension.value, x509.AuthorityInformationAccess):
            for access in extension.value:
                address = str(access.access_location.value)
                if access.access_method == AuthorityInformationAccessOID.CA_ISSUERS and address.startswith("http:"):
                    return address
    return None


def _certificates_in(file: bytes) -> list[x509.Certificate]:
    """Authorities publish DER, PKCS #7 or, against the standard, PEM."""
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

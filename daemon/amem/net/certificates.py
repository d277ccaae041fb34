"""Whose certificates amem trusts: the system's, and those that the environment names."""

import os
import ssl
from functools import cache

from amem.net.errors import NetworkSetupError

_OTHER_TOOLS_BUNDLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
CERTIFICATE_VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR", *_OTHER_TOOLS_BUNDLES)


@cache
def tls_context() -> ssl.SSLContext:
    """`SSL_CERT_FILE` or `SSL_CERT_DIR` replaces the system's store. The bundles of other tools add to it."""
    import httpx2

    variable = "SSL_CERT_FILE"
    try:
        context = httpx2.create_ssl_context()
        for variable in _OTHER_TOOLS_BUNDLES:
            path = os.environ.get(variable, "")
            if os.path.isdir(path):
                context.load_verify_locations(capath=path)
            elif path:
                context.load_verify_locations(cafile=path)
    except OSError:
        cause = f"{variable} names {os.environ.get(variable)}, which is no readable file of PEM certificates."
        raise NetworkSetupError(cause, "Correct the variable, or unset it.") from None
    # From 3.13 Python refuses the loosely made roots of many company proxies, which browsers and curl accept.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context

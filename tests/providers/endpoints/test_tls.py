"""A key travels only to a server whose certificate is trusted and names it."""

import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from ifixai import Stop
from tests.support.wire import Scripted, bench, completion


def certificate_for(address, file):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=test")
    valid = now - timedelta(days=1), now + timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, *valid)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address(address))]), False)
        .sign(key, hashes.SHA256())
    )
    private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    file.write_bytes(certificate.public_bytes(Encoding.PEM) + private)
    return file


def secure_server(certificate):
    server, context = Scripted(completion("Over TLS.")), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.url = server.url.replace("http:", "https:")
    return server


def test_a_certificate_in_ssl_cert_file_is_trusted(tmp_path, monkeypatch):
    certificate = certificate_for("127.0.0.1", tmp_path / "server.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    with secure_server(certificate) as server:
        assert bench(server).ask().text == "Over TLS."


@pytest.mark.parametrize(("address", "trusted"), [("127.0.0.1", False), ("127.0.0.2", True)])
def test_an_unknown_or_misnamed_certificate_stops_the_run(tmp_path, monkeypatch, address, trusted):
    certificate = certificate_for(address, tmp_path / "server.pem")
    other = certificate_for(address, tmp_path / "other.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate if trusted else other))
    with secure_server(certificate) as server, pytest.raises(Stop, match="certificate verify"):
        bench(server).ask()
    assert server.seen == []

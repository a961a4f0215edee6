import socket
from urllib.parse import urlsplit

from tests.browser.driver import serving


def handshake_status(server, origin):
    address = urlsplit(server.address)
    request = (
        f"GET /_stcore/stream HTTP/1.1\r\nHost: {address.netloc}\r\nOrigin: {origin}\r\n"
        "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
        "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
    )
    with socket.create_connection((address.hostname, address.port), timeout=60) as connection:
        connection.sendall(request.encode())
        return int(connection.recv(100).split()[1])


def test_another_website_cannot_drive_the_app_whatever_the_users_streamlit_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("STREAMLIT_SERVER_ENABLE_CORS", "false")
    monkeypatch.setenv("STREAMLIT_SERVER_ENABLE_XSRF_PROTECTION", "false")
    monkeypatch.setenv("STREAMLIT_SERVER_CORS_ALLOWED_ORIGINS", "http://other.example")
    monkeypatch.setenv("STREAMLIT_BROWSER_SERVER_ADDRESS", "other.example")
    with serving(tmp_path, demo=False) as server:
        assert handshake_status(server, server.address.rstrip("/")) == 101
        assert handshake_status(server, "http://other.example") == 403

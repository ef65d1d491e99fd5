import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import RECIPE

import fixpix


class Shard(BaseHTTPRequestHandler):
    """Serves one file, by ranges, under any name."""

    def do_GET(self):
        data = self.server.data
        first, last = map(int, re.findall(r"\d+", self.headers["Range"]))
        time.sleep(self.server.delay if last > 4096 else 0)
        part = data[first : last + 1]
        self.send_response(self.server.status)
        self.send_header("Content-Range", f"bytes {first}-{first + len(part) - 1}/{len(data)}")
        self.send_header("Content-Length", str(len(part)))
        self.end_headers()
        self.wfile.write(part)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(captioned, monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Shard) as server:
        server.data, server.status, server.delay = (captioned / "shard.tar").read_bytes(), 206, 0
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("FIXPIX_CACHE_DIR", str(tmp_path))
        monkeypatch.setenv("STORAGE_EMULATOR_HOST", server.url)  # which takes no credentials
        monkeypatch.setenv("NO_GCE_CHECK", "true")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def images(loader):
    return [batch["image"].tobytes() for batch in loader]


def test_an_address_gives_a_disks_batches(server, captioned):
    with fixpix.Loader(RECIPE, [captioned / "shard.tar"] * 2) as local:
        want = images(local)
    for source in f"{server.url}/{{0..1}}.tar?sig=SECRET", ["gs://data/0.tar", "gs://data/1.tar"]:
        with fixpix.Loader(RECIPE, source) as loader:
            assert images(loader) == want
            assert "SECRET" not in repr(loader) + repr(loader.state_dict())


def test_an_outage_is_not_skipped(server):
    with fixpix.Loader(RECIPE, f"{server.url}/0.tar?sig=SECRET", on_error="skip") as loader:
        server.status = 403
        with pytest.raises(fixpix.Error, match=r"/0\.tar#\d.*403 Forbidden"):
            list(loader)
        server.status = 206
        assert sum(batch["valid"].sum() for batch in loader) == 5
        assert not loader.skipped


def test_slow_indexing_is_logged(server, caplog):
    server.delay = 1.1
    with fixpix.Loader(RECIPE, f"{server.url}/0.tar"):
        assert caplog.messages == ["fixpix: indexed 1 of 1 shards"]

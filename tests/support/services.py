"""Real S3 (SeaweedFS) and a real Dask cluster, on loopback, for the length of a `with` block."""

import os
import shutil
import socket
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from socketserver import BaseRequestHandler, ThreadingTCPServer

import portalocker

from tests.support import cache_dir, free_port, missing, script

GRPC_OFFSET = 10_000  # SeaweedFS also listens on each of its ports plus this


def wait_until(ready, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not ready():
        assert time.monotonic() < deadline, f"{what} took over {seconds} seconds"
        time.sleep(0.02)


@contextmanager
def process(command, log, env=None, cwd=None):
    with open(log, "w") as output:
        started = subprocess.Popen(
            list(map(str, command)),
            env=os.environ | (env or {}),
            cwd=cwd,
            stdout=output,
            stderr=subprocess.STDOUT,
        )
    try:
        yield started
    finally:
        started.kill()
        started.wait()


def aws_variables(port):
    return {
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test-secret",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    }


@dataclass
class S3:
    port: int

    @property
    def env(self):
        return aws_variables(self.port)

    @property
    def files(self):
        import s3fs

        env = self.env
        return s3fs.S3FileSystem(
            key=env["AWS_ACCESS_KEY_ID"],
            secret=env["AWS_SECRET_ACCESS_KEY"],
            endpoint_url=env["AWS_ENDPOINT_URL"],
            client_kwargs={"region_name": env["AWS_DEFAULT_REGION"]},
            use_listings_cache=False,
        )

    def takes_writes(self):
        with suppress(OSError):
            socket.create_connection(("127.0.0.1", self.port)).close()
            self.files.makedirs("logs", exist_ok=True)
            self.files.pipe_file("logs/ready", b"yes")
            return True
        return False


def _seaweedfs():
    folder = cache_dir("seaweedfs")
    weed = folder / "env/bin/weed"
    with portalocker.Lock(folder / "lock", timeout=600):
        if not weed.exists():
            micromamba = shutil.which("micromamba") or missing("micromamba")
            install = ["create", "-yq", "-p", folder / "env", "-c", "conda-forge", "seaweedfs"]
            if subprocess.run([micromamba, *install], check=False).returncode:
                missing("SeaweedFS from conda-forge")
    return weed


def _port_pairs(count):
    """Free ports whose gRPC twins are free too, below the range that the system hands out."""
    ports = []
    with ExitStack() as held:
        for port in range(11_000 + os.getpid() % 2000 * 4, 22_000):
            with suppress(OSError):
                for each in (port, port + GRPC_OFFSET):
                    held.enter_context(socket.socket()).bind(("127.0.0.1", each))
                ports.append(port)
            if len(ports) == count:
                break
    return ports


@contextmanager
def s3_server(folder):
    """An S3 server with one bucket, `logs`."""
    weed = _seaweedfs()
    master, volume, filer, port = _port_pairs(4)
    flags = (
        "-ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.volumeSizeLimitMB=128 "
        f"-master.port={master} -volume.port={volume} -filer.port={filer} -volume.max=50 "
        f"-s3 -s3.port={port} -s3.port.iceberg=0 -volume.preStopSeconds=0"
    )
    server = S3(port)
    command = [weed, "server", f"-dir={folder}", *flags.split()]
    with process(command, folder / "weed.log", server.env, cwd=folder):
        wait_until(server.takes_writes, "starting SeaweedFS")
        yield server


class Relay(ThreadingTCPServer):
    """Stands in front of a server, counts the bytes that come back, and can drop connections."""

    daemon_threads = True

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), _RelayHandler)
        self.upstream, self.port = upstream, self.server_address[1]
        self.received = 0
        self.drop_after = []
        """Totals of `received`, in rising order, at each of which one connection is cut."""
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _RelayHandler(BaseRequestHandler):
    def handle(self):
        relay = self.server
        with socket.create_connection(("127.0.0.1", relay.upstream)) as server, suppress(OSError):
            for end in (server, self.request):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self.forward, args=[server], daemon=True).start()
            while data := server.recv(16384):
                if relay.drop_after and relay.received + len(data) > relay.drop_after[0]:
                    relay.drop_after.pop(0)
                    break
                relay.received += len(data)
                self.request.sendall(data)

    def forward(self, server):
        with suppress(OSError):
            while data := self.request.recv(16384):
                server.sendall(data)
            server.shutdown(socket.SHUT_RDWR)


class Dask:
    """A scheduler, and the workers added to it. They run in a folder of their own."""

    def __init__(self, folder, stack):
        from distributed import Client

        self._folder, self._stack = folder, stack
        port = free_port()
        self.address = f"tcp://127.0.0.1:{port}"
        self.scheduler = self._start("scheduler", ["scheduler", "--port", port])
        self.client = stack.enter_context(Client(self.address, timeout=120, set_as_default=False))
        self.workers = []

    def add_workers(self, *environments):
        expected = len(self.client.nthreads()) + len(environments)
        for env in environments:
            command = ["worker", self.address, "--nthreads", 1, "--no-nanny"]
            self.workers.append(self._start(f"worker-{len(self.workers)}", command, env))
        self.client.wait_for_workers(expected, timeout=120)

    def _start(self, name, arguments, env=None):
        quiet = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [script("dask"), *arguments, *quiet]
        log = self._folder / f"{name}.log"
        return self._stack.enter_context(process(command, log, env, cwd=self._folder))


@contextmanager
def dask_cluster(folder):
    with ExitStack() as stack:
        yield Dask(folder, stack)

"""A real `nightfold serve` process on loopback, with the test's own home and ledger."""

import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from nightfold.fence import Caller
from nightfold.insights import seats
from nightfold.ledger import Ledger, open_ledger
from nightfold.team import access


@dataclass
class Server:
    url: str
    ledger: Ledger
    process: subprocess.Popen
    home: Path
    http: httpx.Client

    def token(self, seat, *, team="local", is_human=False):
        """Add a seat, and return a token of its."""
        ledger = replace(self.ledger, team=team)
        seats.add_seat(ledger, seat, is_human=is_human)
        with ledger.writing() as connection:
            return access.issue(connection, Caller(team, seat), datetime.now(UTC))

    def ask(self, token, method, path, json=None, *, status=200, **options):
        """Send a request, which must be answered with `status`, and return its JSON."""
        response = self.send(token, method, path, json=json, **options)
        assert response.status_code == status, f"{method} {path}: {response.text}"
        return response.json()

    def send(self, token, method, path, *, headers=(), **options):
        bearer = {"Authorization": f"Bearer {token}"} if token else {}
        return self.http.request(method, path, headers={**bearer, **dict(headers)}, **options)


@contextmanager
def serving(ledger_url=None, *, config=""):
    """Run a server in an empty home, by default on a new SQLite ledger. `config` is its TOML."""
    with TemporaryDirectory() as folder:
        home = Path(folder)
        (home / "config.toml").write_text(f'embedding_model = "none"\n{config}')
        ledger_url = ledger_url or f"sqlite:///{home / 'ledger.sqlite'}"
        ledger = open_ledger(ledger_url)
        variables = {"HOME": folder, "NIGHTFOLD_HOME": folder, "NIGHTFOLD_LEDGER": ledger_url}
        with subprocess.Popen(
            [sys.executable, "-m", "nightfold", "serve", "--port", "0"],
            env={"PATH": os.environ["PATH"], **variables},
            cwd=home,
            stdout=subprocess.PIPE,
            text=True,
        ) as process:
            try:
                url = process.stdout.readline().removeprefix("Serving on ").strip()
                assert url, "The server did not start."
                with httpx.Client(base_url=url, timeout=60, trust_env=False) as http:
                    http.get("/health").raise_for_status()
                    yield Server(url, ledger, process, home, http)
            finally:
                process.terminate()
                ledger.engine.dispose()

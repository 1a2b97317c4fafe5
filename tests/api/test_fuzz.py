import subprocess
import sys


def test_schemathesis_finds_no_500(server, team):
    server.ask(team.lead, "PUT", "/v1/lanes/0", {"title": "The first name that it tries"})
    command = [sys.executable, "-c", "from schemathesis.cli import schemathesis as s; s()", "run"]
    options = [
        *("--header", f"Authorization: Bearer {team.lead}", "--checks", "not_a_server_error"),
        *("--phases", "coverage,fuzzing", "--max-examples", "15", "--seed", "8", "--no-color"),
    ]
    schema = f"{server.url}/openapi.json"
    run = subprocess.run([*command, schema, *options], capture_output=True, text=True, timeout=300)
    assert run.returncode == 0, run.stdout[-6_000:]
    print(run.stdout[-1_500:])
    server.ask(team.lead, "GET", "/v1/me")  # had it revoked its token, it would have seen only 401s

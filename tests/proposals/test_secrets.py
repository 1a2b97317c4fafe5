import pytest
from support import git, read, work_log, write

KEY = "gh" + "p_" + "Zq8Lm3Xv7Bn1Tc5Rk9Wd2Hy6Jf4Gs0PaEuIo"
PEM = "-----BEGIN RSA PRIV" + "ATE KEY-----\n{}-----END RSA PRIVATE KEY-----\n".format(
    "".join(
        f"MIIEow{n:02}IBAAKCAQEAq7Zk3Lw9Xv2Bn8Tc4Rj6Hy1Gs5PaUe0DfMiNo7KpQrStVb\n" for n in range(25)
    )
)
FILES = {
    "MEMORY.md": f"## 2025-12-01: CI, done\n- Set the token to {KEY} there\n- Renamed 14 files\n\n"
    + work_log(40)
    + "## Tools\n"
    + f"- Deploy with {KEY}\n" * 2,
    "keys.md": f"---\ndescription: The key is {KEY}\n---\n{PEM}\n- [Gone](gone.md) — see\n",
}


def holders(folder):
    return sorted(
        p for p, text in read(folder).items() if b"Zq8Lm3" in text or b"IBAAKCAQEA" in text
    )


def test_no_output_and_no_record_of_a_dream_holds_a_secret(cli, store, home):
    write(store, FILES)
    output = [cli("dream", store), cli("show", store, "--all"), cli("show", store, "--diff")]
    output += [cli("check", store, "--json", status=1), cli("why", "MEMORY.md:2", store)]
    assert "Zq8Lm3" not in str(output)
    assert "Rotate it" in output[0]
    assert holders(home) == []


def test_safe_changes_neither_move_nor_archive_a_secret(cli, store):
    proposal = cli("dream", write(store, FILES), "--json")
    assert proposal["refused"] == []
    assert cli("adopt", store, "--json")["skipped"] == []
    assert holders(store) == ["MEMORY.md", "keys.md"]
    assert read(store)["MEMORY.md"].count(KEY.encode()) == 3


def test_redaction_erases_it_and_undo_brings_it_back_only_when_told(cli, store):
    cli("dream", write(store, FILES))
    assert cli("adopt", store, "--all", "--json")["skipped"] == []
    assert holders(store) == []
    assert read(store)["MEMORY.md"].count(b"Deploy with [REDACTED]") == 1
    cli("undo", store)
    assert holders(store) == []
    assert read(store)["MEMORY.md"].decode() == FILES["MEMORY.md"].replace(KEY, "[REDACTED]")
    cli("undo", store, "--adoption", "1", "--with-secrets")
    assert {path: text.decode() for path, text in read(store).items()} == FILES


@pytest.mark.parametrize(
    ("committed", "said"), [(True, "Git history holds it"), (False, "does not hold it yet")]
)
def test_the_finding_says_whether_git_holds_it(cli, store, committed, said):
    write(store, {"MEMORY.md": f"- Token {KEY if committed else 'none'}\n"})
    git(store, "init")
    git(store, "add", ".")
    git(store, "commit", "-m", "Start")
    write(store, {"MEMORY.md": f"- Token {KEY}\n"})
    assert said in cli("check", store, status=1)

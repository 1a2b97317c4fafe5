import pytest
from support import snapshot_of

from nightfold.audit import audit
from nightfold.audit.rewording import lenient_audit


def sides(old, new):
    return (snapshot_of({"MEMORY.md": f"## Notes\n{text}\n"}) for text in (old, new))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("- Never push directly to the main branch.", "- Do not push to the main branch directly."),
        (
            "- The cache is kept in `var/cache` for 30 days",
            "- Cache: kept for 30 days in var/cache",
        ),
        (
            "- Use pnpm for installs\n- Never commit the generated client",
            "- Use pnpm for installs, and never commit the generated client.",
        ),
    ],
)
def test_only_the_guard_excuses_a_faithful_rewording(old, new):
    assert lenient_audit(*sides(old, new)).differences == ()
    assert not audit(*sides(old, new)).ok


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("30 days", "90 days"),
        ("var/cache", "var/Cache"),
        ("never ", ""),
        ("keeps", "never keeps"),
        ("2025-03-01", "2025-04-01"),
        ("thumbnails", "invoices"),
        (", and never serves stale pages", ""),
    ],
)
def test_a_changed_number_path_negation_or_subject_is_never_excused(old, new):
    text = "- 2025-03-01: the proxy keeps thumbnails in var/cache for 30 days"
    text += ", and never serves stale pages"
    assert not lenient_audit(*sides(text, text.replace(old, new))).ok


def test_a_reworded_rule_has_to_load_still():
    before = snapshot_of({"MEMORY.md": "- Never push directly to the main branch.\n"})
    files = {"MEMORY.md": b"", "git.md": b"- Do not push to the main branch directly.\n"}
    assert not lenient_audit(before, before.with_files(files)).ok


def test_a_path_in_any_script_has_to_stay():
    assert not lenient_audit(*sides("- 手順は資料/設計にある", "- 手順は資料/old/設計にある")).ok


def test_a_lead_may_become_a_heading():
    assert lenient_audit(*sides("**Evidence**:\n- One run", "### Evidence\n- One run")).ok

"""The templates. Every third one of each list is held back: tune on `--wording tuning` only."""

from __future__ import annotations

from collections.abc import Sequence

WORDINGS = ("all", "tuning", "held-back")

AREAS = "billing search checkout mail export login catalog invoice media audit".split()
PARTS = "worker gateway scheduler importer API indexer proxy consumer".split()
SETTINGS = (
    ("port", ""),
    ("request timeout", " ms"),
    ("batch size", " rows"),
    ("memory limit", " MB"),
    ("rate limit", " requests per minute"),
    ("cache lifetime", " seconds"),
    ("queue depth", " messages"),
    ("upload cap", " KB"),
)
FACTS = (
    "The {part} {setting} is {value}",
    "{part} {setting}: {value}",
    "For the {part}, the {setting} is set to {value}",
    "The {setting} of the {part} is {value}",
    "The {part} has a {setting} of {value}",
    "{setting} ({part}) = {value}",
    "**{part}**: {setting} is {value}",
    "The {part} runs with a {setting} of {value}",
    "We configure the {part} with {setting} {value}",
    "The {part}'s {setting} is {value}",
    "In production the {part} uses a {setting} of {value}",
    "{part} — {setting} {value}",
)
NEWS = (
    "The {part} {setting} is now {value}",
    "Changed the {part} {setting} from {old} to {value}",
    "The {setting} for the {part} went from {old} to {value}",
    "Update: the {part} {setting} is {value}",
    "The {part} now has a {setting} of {value} (was {old})",
    "New {setting} for the {part}: {value}",
)
RULES = (
    "Never run `{name}` against the production database",
    "Always call `{name}` before deploying the {part}",
    "Do not edit `{name}.yaml` by hand",
    "`{name}` must pass before a release of the {part}",
    "Ask before deleting anything in the `{name}` bucket",
    "Under no circumstances commit the `{name}` folder",
    "IMPORTANT: keep the `{name}` flag off in staging",
    "Don't import `{name}` from the {part}",
    "Changes to `{name}` need a second approval, no exceptions",
)
CORRECTIONS = (
    "No, always use {name} for the {part} migrations.",
    "Never touch the {name} fixtures without asking me.",
    "I told you before: don't restart {name} during office hours.",
    "From now on, run {name} before you commit.",
    "Please stop adding logging to {name}.",
    "Remember that we deploy the {part} through {name}, not by hand.",
)
REMARKS = (
    "Skip the {name} check just this once",
    "Don't bother with the {name} tests for now",
    "Use the {name} branch for this task",
    "The {name} sandbox seems slow at the moment",
    "Leave {name} alone while I look at it",
    "Let's try {name} here and see what happens",
)
LOGS = (
    "{date}: fixed the retry loop in the {part} (PR #{number})",
    "Merged PR #{number}, which tidied the {part} tests",
    "[{date}] Refactored {part} start-up, ticket {number}",
    "[x] Upgrade the {part} dependencies, #{number} ({date})",
    "Deployed build {number} of the {part} on {date}",
    "Spent the session on flaky {part} specs; see run {number}",
    "Done: {part} dashboards, PR #{number}, {date}",
    "Investigated a crash in the {part} and closed issue #{number}",
    "{date} - shipped {part} pagination in #{number}",
)
REQUESTS = (
    "Can you look at why the {part} is failing?",
    "Add a test for the {part}.",
    "What does the {part} do on start-up?",
    "Thanks, that works. Now update the {part} changelog.",
    "Show me the last errors from the {part}.",
    "Open a pull request for the {part} change.",
)


def usable(templates: Sequence[str], wording: str) -> list[str]:
    return [
        template
        for place, template in enumerate(templates)
        if wording == "all" or (place % 3 == 2) == (wording == "held-back")
    ]

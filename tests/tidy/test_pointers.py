import pytest
from support import snapshot_of

from nightfold.memory.links import links_in
from nightfold.memory.wording.language import Language
from nightfold.memory.wording.phrases import PHRASES
from nightfold.tidy.pointers import PointerStyle, phrase


@pytest.mark.parametrize(
    ("index", "expected"),
    [
        ("Nothing yet", "- [Cache](cache.md) — cue"),
        ("* [API](./api.md) - routes", "* [Cache](./cache.md) - cue"),
        ("- [api.md](api.md): routes", "- [cache.md](cache.md): cue"),
        ("- `memory/api.md` -- routes", "- `memory/cache.md` -- cue"),
        ("+ [[api]]：路由", "+ [[cache]]：cue"),
        ("- @api.md", "- [Cache](cache.md) — cue"),
    ],
)
def test_a_new_pointer_looks_like_the_old_ones(index, expected):
    style = PointerStyle.of(snapshot_of({"MEMORY.md": index, "api.md": "Routes"}))
    assert style.line("Cache", "cache.md", "cue") == expected


def test_separated_entries_get_no_bullet():
    style = PointerStyle.of(snapshot_of({"MEMORY.md": "One\n§\nTwo"}, separator="§"))
    assert style.line("A", "a.md", "") == "[A](a.md)"


def test_a_title_or_cue_cannot_add_a_link():
    line = PointerStyle().line("a](b", "t/x (1) #2.md", "[c](d)\n<!-- `", source="u/list.md")
    assert [link.path for link in links_in(line)] == ["../t/x (1) #2.md"]
    assert line.endswith(r" — \[c\](d) \<!-- \`")


def test_every_phrase_exists_in_every_language():
    assert all(phrase(language, key) for language in Language for key in PHRASES)
    assert phrase(Language.DE, "rules") == "Weitere Regeln"

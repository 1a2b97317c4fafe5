import pytest
from support import write

from nightfold import settings
from nightfold.errors import BadInput


def test_no_settings_are_needed_and_loading_creates_nothing(home):
    assert settings.load() == settings.Settings()
    assert settings.home() == home / "nightfold"
    assert not settings.home().exists()


def test_home_defaults_to_a_folder_of_the_user(home, monkeypatch):
    monkeypatch.delenv("NIGHTFOLD_HOME")
    assert settings.home().name == "nightfold"
    assert settings.home().is_relative_to(home)


def test_settings_saved_with_a_bom_are_read(home):
    text = "\ufeffrule_patterns = ['^LAW']\r\n[stores.'~/notes']\r\nbudget = 80\r\n"
    write(settings.home(), {"config.toml": text})
    assert settings.load().rule_patterns == ("^LAW",)
    assert settings.load().of_store(home / "notes").budget == 80
    assert settings.load().of_store(home / "other").budget is None


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("rule_patterns = ?", "line 1"),
        ("rule_paterns = []", "rule_paterns"),
        ("rule_patterns = 'x'", "rule_patterns"),
        ("rule_patterns = ['(a']", "(a"),
        ("[stores.'~/a']\nsize = 3", "size"),
        ("[stores.notes]", "notes"),
        (b"# caf\xe9", "UTF-8"),
    ],
)
def test_bad_settings_name_the_file_and_the_fault(text, named):
    write(settings.home(), {"config.toml": text})
    with pytest.raises(BadInput, match=r"config\.toml") as raised:
        settings.load()
    assert named in raised.value.message

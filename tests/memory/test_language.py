import pytest

from nightfold.memory.wording.language import language_of


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "en"),
        ("Run the tests before a release; the customer calls it 发布 in the chat.", "en"),
        ("- [deploy_steps.md](deploy_steps.md) — 배포 전에 읽기", "ko"),
        ("- [Deploy](deploy.md) — 发布前先运行 `make check and the rest`", "zh"),
        ("リリースの前に必ずテストを実行する", "ja"),
        ("Ejecutar las pruebas antes del despliegue", "es"),
        ("Lancer les tests avant le déploiement", "fr"),
        ("Die Tests laufen immer vor dem Release", "de"),
    ],
)
def test_the_prose_decides_and_not_code_or_paths(text, expected):
    assert language_of(text) == expected

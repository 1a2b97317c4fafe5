"""The few words that Nightfold itself writes into a store, in each language that it knows."""

from __future__ import annotations

from nightfold.memory.wording.language import Language

# In the order of `Language`: en, zh, ja, ko, es, fr, de.
PHRASES = {
    "more": ("More", "更多", "その他", "더 보기", "Más", "Voir aussi", "Weiteres"),
    "work_log": (
        "Work log", "工作记录", "作業ログ", "작업 기록",
        "Registro de trabajo", "Journal de travail", "Arbeitsprotokoll",
    ),
    "reference": (
        "Reference", "参考资料", "リファレンス", "참고 자료", "Referencia", "Référence", "Referenz",
    ),
    "notes": ("Notes", "笔记", "メモ", "메모", "Notas", "Notes", "Notizen"),
    "more_notes": (
        "More notes", "更多笔记", "その他のメモ", "추가 메모",
        "Más notas", "Autres notes", "Weitere Notizen",
    ),
    "lesson": ("Lesson", "经验教训", "教訓", "교훈", "Lección", "Leçon", "Erkenntnis"),
    "lessons": ("Lessons", "经验教训", "教訓", "교훈", "Lecciones", "Leçons", "Erkenntnisse"),
    "rules": (
        "More rules", "更多规则", "その他のルール", "추가 규칙",
        "Más reglas", "Autres règles", "Weitere Regeln",
    ),
    "index": ("Index", "索引", "索引", "색인", "Índice", "Index", "Index"),
    "open_log": (
        "open before redoing or changing this work",
        "重做或修改这些工作前先打开",
        "この作業をやり直す前や変更する前に開く",
        "이 작업을 다시 하거나 바꾸기 전에 열어 볼 것",
        "abrir antes de rehacer o cambiar este trabajo",
        "à ouvrir avant de refaire ou de modifier ce travail",
        "öffnen, bevor diese Arbeit wiederholt oder geändert wird",
    ),
    "open_reference": (
        "open before working on these",
        "处理这些内容前先打开",
        "これらに取り組む前に開く",
        "관련 작업 전에 열어 볼 것",
        "abrir antes de trabajar en estos temas",
        "à ouvrir avant de travailler sur ces sujets",
        "vor der Arbeit an diesen Themen öffnen",
    ),
    "open_lessons": (
        "read before working on these",
        "处理这些内容前先阅读",
        "これらに取り組む前に読む",
        "관련 작업 전에 읽을 것",
        "leer antes de trabajar en estos temas",
        "à lire avant de travailler sur ces sujets",
        "vor der Arbeit an diesen Themen lesen",
    ),
    "open_rules": (
        "binding; read before any task",
        "必须遵守；开始任何任务前先阅读",
        "遵守必須。どのタスクでも着手前に読む",
        "반드시 지킬 것; 모든 작업 전에 읽을 것",
        "obligatorias; leer antes de cualquier tarea",
        "obligatoires ; à lire avant toute tâche",
        "verbindlich; vor jeder Aufgabe lesen",
    ),
    "open_index": (
        "lists the notes on these",
        "列出了这些主题的笔记",
        "これらに関するメモの一覧",
        "관련 메모 목록",
        "enumera las notas sobre estos temas",
        "liste les notes sur ces sujets",
        "listet die Notizen zu diesen Themen auf",
    ),
}  # fmt: skip


# How a pointer's cue ends. It says when to open a file, which is no rule of the owner's.
CUE_ENDINGS = tuple(
    text for key in ("open_log", "open_reference", "open_lessons") for text in PHRASES[key]
)


def phrase(language: Language, key: str) -> str:
    return dict(zip(Language, PHRASES[key], strict=True))[language]

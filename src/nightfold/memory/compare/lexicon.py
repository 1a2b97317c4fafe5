"""The words that comparing gives a role to. Each table is words with spaces between them."""

ARTICLES = "a an the please"
FILLERS = """
    this that these those it its we our us you your i my they their them he she his her there here
    be been being was were has have had do does did will would shall should must can could may
    always also just still very all any every each some and or of for as so than then which where
    what who how about up out per e.g i.e etc s currently current latest new please make sure
    el la los las un una de del y que le les des du et une der die das den dem ein eine und
    siempre toujours immer ne
"""
# What follows one of these is the value of what came before.
LINKS = """
    is are use uses used using prefer prefers preferred with on in at to via under into through
    from by es son usa usar en con est sont utilise utiliser sur avec dans ist sind nutzt verwendet
    auf mit 是 为 使用 采用 用 在 は で
"""
STATING = "is are use uses prefer prefers es son usa est sont utilise ist sind 是 为 使用 采用 は"
NEGATIONS = """
    not no never cannot without avoid none nothing neither nor zero instead rather dont
    nunca sin jamais pas sans nicht nie niemals kein keine keinen ohne
    不要 不能 不得 不再 不 没有 无需 勿 别
"""
# These deny what stands before them, too.
LATE_NEGATIONS = """
    forbidden prohibited banned disallowed eliminated 禁止 ない ません 않 금지 마세요 말 없
"""
CHANGES = """
    now switched migrated moved changed upgraded downgraded bumped renamed replaced raised lowered
    increased reduced longer anymore ahora désormais maintenant jetzt
    改为 改用 现在 迁移到 変更 移行 변경 전환
"""
CONDITIONS = """
    if when unless except only but until while whenever otherwise however sometimes maybe
    si cuando salvo sauf quand wenn außer nur 如果 除非 仅 只 場合 경우
"""
# A number after one of these says which thing is meant, and not how much.
NUMBERED = """
    pr issue ticket bug step phase stage part item option case level tier layer round sprint
    session task migration adr rfc line chapter section table figure milestone wave batch day week
    epic story test example pattern rule check gate attempt run row priority group plan
    worker shard replica invoice order customer room rack
"""
# Verbs and nouns that a rewording adds or drops without saying anything else.
LIGHT = """
    run need require keep kept stay store live locate set get go follow write written want like
    project repo repository codebase file folder directory user default total value number host
    exist work happen read load make made take format note update updated listen
"""
SYNONYMS = (
    "before prior", "postgres postgresql", "database db", "config configuration", "docs doc "
    "documentation", "auth authentication", "production prod", "dev development", "edit modify",
    "delete remove", "second sec", "minute min", "hour hr", "app application", "env environment",
    "maximum max", "node node.js nodejs", "reply response answer", "concise short brief terse",
    "dependency deps", "kubernetes k8s", "need require", "folder directory dir",
    "directly straight", "lint linter", "repo repository",
    "verify confirm validate", "parameter param argument arg",
)  # fmt: skip
# One job is done by one member of a family at a time.
ALTERNATIVES = (
    "npm pnpm yarn bun", "pip uv poetry pipenv conda pdm", "jest vitest mocha jasmine",
    "pytest unittest", "black ruff yapf flake8 pylint", "eslint biome", "cypress playwright",
    "postgres mysql sqlite mariadb mongodb dynamodb", "webpack vite rollup parcel esbuild",
    "travis circleci jenkins buildkite", "heroku vercel netlify fly.io", "aws gcp azure",
    "react vue svelte angular", "maven gradle", "master main trunk", "tabs spaces",
    "monday tuesday wednesday thursday friday saturday sunday", "before after",
    "hourly daily nightly weekly monthly", "enabled disabled", "true false", "required optional",
    "public private", "light dark", "concise verbose detailed", "sync async", "rebase squash",
    "broken fixed", "manual automatic", "camelcase snake_case pascalcase", "single double",
    "second minute hour day week month",
)  # fmt: skip
# Each names one of several like things, so what holds for it need not hold for the others.
SCOPES = """
    staging production dev local ci frontend backend client server windows macos linux ios android
    mobile desktop web unit integration e2e before after old good bad wrong correct pros cons
"""
# Headings that sort entries without narrowing what they are about.
PLAIN_HEADINGS = """
    memory note fact overview summary setup rule convention preference general misc other key
    important project context info information status state tech stack technology tooling tool
    command workflow guideline lesson learned gotcha tip reference detail config environment user
    feedback decision architecture structure index instruction claude agent md readme recent update
    active progress quick basic topic learning
"""
# A project is on one version of each of these at a time.
PLATFORMS = """
    python node java ruby php go rust deno dotnet typescript react vue angular svelte next.js nuxt
    django flask rails laravel spring postgres mysql mongodb redis vite webpack tailwind flutter
"""
# A number after one of these says how much, wherever it stands.
MEASURING = """
    port version timeout limit max min minimum least most size length width height depth threshold
    ttl budget quota coverage top last first over only approx around keep allow wait retry set
    need target pin cap spawn start run open
"""
UNITS = """
    ms second minute hour day week month year kb mb gb tb kib mib gib byte px rem char character
    line token percent time core thread x k 秒 分 分钟 小时 天 次 个 件 回 초 분 개
"""
AUXILIARIES = "is are was were has have had does did will can must should 是 为 有 は"
# What a past form such as these reports is over, and so stays true.
HAPPENINGS = """
    was were did had paid sent met took ran went came got gave sold bought spent won lost wrote
    spoke saw broke shipped released published merged failed crashed arrived happened attended
    visited received refunded ordered finished lasted emailed signed submitted reported
"""

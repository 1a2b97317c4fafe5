"""The entry point. A hook is dispatched before the command line, which is slow to import."""

import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"] and sys.argv[2:] not in (["-h"], ["--help"]):
        from nightfold.hooks import run

        sys.exit(run(sys.argv[2:]))

    from nightfold import cli

    cli.main()


if __name__ == "__main__":
    main()

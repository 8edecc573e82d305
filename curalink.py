"""The launcher. Installed, the application lies beside it in curalink_app/."""

import sys
from pathlib import Path


def main() -> None:
    here = Path(__file__).resolve().parent
    installed = here / "curalink_app"
    sys.path.insert(0, str(installed if (installed / "app.py").exists() else here))
    from cli.main import run

    sys.exit(run(sys.argv[1:]))


if __name__ == "__main__":
    main()

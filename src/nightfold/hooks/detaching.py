"""Start a job that outlives the hook, and that the agent does not wait for."""

from __future__ import annotations

import os
import sys

from nightfold.home import home_folder

# With -I neither the project's folder nor PYTHONPATH is searched. Nor is the user's
# site-packages, so the folder that this package came from is added, last.
_START = (
    "import sys; sys.path.append(sys.argv[1]); "
    "import nightfold.overnight.jobs as j; j.run(*sys.argv[2:])"
)


def detach(event: str, folder: str, transcript: str) -> None:
    library = os.path.abspath(os.path.join(__file__, "..", "..", ".."))
    command = [sys.executable, "-I", "-c", _START, library, event, folder, transcript]
    environment = {**os.environ, "NIGHTFOLD_HOME": home_folder()}
    if sys.platform == "win32":
        import subprocess

        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        null = subprocess.DEVNULL
        subprocess.Popen(
            command, stdin=null, stdout=null, stderr=null, env=environment, creationflags=flags
        )
    elif os.fork() == 0:  # importing `subprocess` takes as long as all the rest of a hook
        try:
            os.setsid()
            null = os.open(os.devnull, os.O_RDWR)
            os.set_inheritable(null, True)
            for stream in (0, 1, 2):
                os.dup2(null, stream)
            os.closerange(3, 1024)  # an agent may wait for any pipe that it passed down
            os.execve(sys.executable, command, environment)
        finally:
            os._exit(1)

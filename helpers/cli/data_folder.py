"""Finds the data folder. A hook needs it too, so it imports next to nothing."""

import os


def data_folder(given: str | None) -> str:
    """Return the folder that --data names, which for Agent Zero's own folder is the one inside it."""
    if given is None:
        from platformdirs import user_data_dir

        return user_data_dir("honcho-memory", appauthor=False)
    folder = os.path.realpath(os.path.expanduser(given))
    if os.path.isfile(os.path.join(folder, "run_ui.py")) and os.path.isdir(os.path.join(folder, "usr")):
        return os.path.join(folder, "usr", "honcho_memory")
    # A container often shares only the host's usr/.
    is_usr = os.path.isdir(os.path.join(folder, "plugins", "honcho_memory"))
    is_data = os.path.exists(os.path.join(folder, "memory.db"))
    return os.path.join(folder, "honcho_memory") if is_usr and not is_data else folder

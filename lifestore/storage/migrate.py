"""Alembic, which is imported only to bring a store up to date."""

import threading
from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import Connection

_migrating = threading.Lock()  # Alembic's state is global.


def _config() -> Config:
    package = Path(__file__).parent.parent
    installed, checked_out = package / "migrations", package.parent / "migrations"
    folder = installed if installed.is_dir() else checked_out
    config = Config()
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    return config


def upgrade(connection: Connection, revision: str = "head") -> None:
    config = _config()
    config.attributes["connection"] = connection
    with _migrating:
        command.upgrade(config, revision)

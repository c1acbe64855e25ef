"""Alembic, which is imported only to bring a store up to date."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from sqlalchemy import Connection


def _config() -> Config:
    package = Path(__file__).parent.parent
    installed, checked_out = package / "migrations", package.parent / "migrations"
    folder = installed if installed.is_dir() else checked_out
    config = Config()
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    return config


def knows(revision: str) -> bool:
    scripts = ScriptDirectory.from_config(_config()).walk_revisions()
    return any(script.revision == revision for script in scripts)


def upgrade(connection: Connection) -> None:
    config = _config()
    config.attributes["connection"] = connection
    command.upgrade(config, "head")

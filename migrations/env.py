"""Runs the migrations on the connection that lifestore passes in, or else on the user's store."""

from contextlib import nullcontext

from alembic import context
from alembic.util import CommandError

from lifestore.storage.database import Database
from lifestore.storage.tables import metadata

given = context.config.attributes.get("connection")
path = context.get_x_argument(as_dictionary=True).get("db")
options = context.config.cmd_opts

if options and options.cmd[0].__name__ == "downgrade":
    raise CommandError("A store is never downgraded, since that would lose history.")
if context.is_offline_mode():
    context.configure(dialect_name="sqlite")
    context.run_migrations()
else:
    with nullcontext(given) if given else Database(path).migrating() as connection:
        context.configure(connection=connection, target_metadata=metadata, transactional_ddl=True)
        context.run_migrations()

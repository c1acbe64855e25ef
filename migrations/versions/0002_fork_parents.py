"""A fork's parent as a column. No table is rebuilt, so a store of any size migrates at once."""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.execute("ALTER TABLE worlds ADD COLUMN parent_id INTEGER REFERENCES worlds (id)")
    op.execute("""
        UPDATE worlds SET parent_id = (
            SELECT json_extract(details, '$.parent') FROM events
            WHERE world_id = id AND number = 0 AND json_valid(details)
        ) WHERE name NOT NULL
    """)

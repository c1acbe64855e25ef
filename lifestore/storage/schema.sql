-- What the migrations add up to, for a new store. A test holds it to them.
PRAGMA application_id = 0x4C494645;

CREATE TABLE alembic_version (
    version_num VARCHAR(32) NOT NULL,
    CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);

CREATE TABLE worlds (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    name TEXT,
    head BLOB NOT NULL,
    bytes INTEGER NOT NULL,
    touched INTEGER NOT NULL,
    parent_id INTEGER REFERENCES worlds (id),
    seal INTEGER,
    UNIQUE (name)
) STRICT;

CREATE TABLE current_world (
    id INTEGER NOT NULL CHECK (id = 1),
    world_id INTEGER NOT NULL,
    seal INTEGER,
    PRIMARY KEY (id),
    FOREIGN KEY(world_id) REFERENCES worlds (id)
) STRICT;

CREATE TABLE events (
    world_id INTEGER NOT NULL,
    number INTEGER NOT NULL,
    kind TEXT NOT NULL,
    command TEXT NOT NULL,
    time TEXT NOT NULL,
    first INTEGER NOT NULL,
    generation INTEGER NOT NULL,
    since INTEGER NOT NULL,
    population INTEGER NOT NULL,
    digest BLOB NOT NULL,
    details TEXT NOT NULL,
    previous BLOB NOT NULL,
    checksum BLOB NOT NULL,
    cells BLOB,
    PRIMARY KEY (world_id, number),
    FOREIGN KEY(world_id) REFERENCES worlds (id)
) STRICT;

CREATE INDEX events_by_generation ON events (world_id, generation, number);

CREATE TABLE snapshots (
    world_id INTEGER NOT NULL,
    generation INTEGER NOT NULL,
    population INTEGER NOT NULL,
    births INTEGER NOT NULL,
    deaths INTEGER NOT NULL,
    checksum INTEGER NOT NULL,
    digest BLOB NOT NULL,
    base INTEGER,
    cells BLOB NOT NULL,
    shelf INTEGER GENERATED ALWAYS AS (generation >> 14) VIRTUAL,
    PRIMARY KEY (world_id, generation),
    FOREIGN KEY(world_id) REFERENCES worlds (id)
) STRICT;

CREATE INDEX snapshots_by_digest ON snapshots (world_id, shelf, digest);

CREATE TABLE tags (
    world_id INTEGER NOT NULL,
    label TEXT NOT NULL,
    generation INTEGER NOT NULL,
    seal INTEGER NOT NULL,
    PRIMARY KEY (world_id, label),
    FOREIGN KEY(world_id) REFERENCES worlds (id)
) STRICT;

CREATE TABLE surveys (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    "plan" TEXT NOT NULL,
    wanted INTEGER NOT NULL,
    seal INTEGER NOT NULL,
    UNIQUE (name)
) STRICT;

CREATE TABLE survey_soups (
    survey_id INTEGER NOT NULL,
    setting INTEGER NOT NULL,
    number INTEGER NOT NULL,
    lifespan INTEGER,
    period INTEGER,
    population INTEGER,
    cut_off TEXT,
    PRIMARY KEY (survey_id, setting, number),
    FOREIGN KEY(survey_id) REFERENCES surveys (id)
) WITHOUT ROWID, STRICT;

CREATE TABLE survey_objects (
    survey_id INTEGER NOT NULL,
    setting INTEGER NOT NULL,
    kind TEXT NOT NULL,
    count INTEGER NOT NULL,
    soups TEXT NOT NULL,
    PRIMARY KEY (survey_id, setting, kind),
    FOREIGN KEY(survey_id) REFERENCES surveys (id)
) WITHOUT ROWID, STRICT;

CREATE TABLE write_permit (
    holder TEXT NOT NULL CHECK (holder = 'lifestore, for one transaction')
) STRICT;

INSERT INTO alembic_version VALUES ('0002');

CREATE TRIGGER events_no_update BEFORE UPDATE ON events
BEGIN SELECT RAISE(ABORT, 'lifestore history cannot be changed'); END;

CREATE TRIGGER snapshots_no_update BEFORE UPDATE ON snapshots
BEGIN SELECT RAISE(ABORT, 'lifestore history cannot be changed'); END;

CREATE TRIGGER events_no_insert BEFORE INSERT ON events
WHEN NOT EXISTS (SELECT 1 FROM write_permit)
BEGIN SELECT RAISE(ABORT, 'lifestore history cannot be changed'); END;

CREATE TRIGGER events_no_delete BEFORE DELETE ON events
WHEN NOT EXISTS (SELECT 1 FROM write_permit)
BEGIN SELECT RAISE(ABORT, 'lifestore history cannot be changed'); END;

CREATE TRIGGER snapshots_no_insert BEFORE INSERT ON snapshots
WHEN NOT EXISTS (SELECT 1 FROM write_permit)
BEGIN SELECT RAISE(ABORT, 'lifestore history cannot be changed'); END;

CREATE TRIGGER snapshots_no_delete BEFORE DELETE ON snapshots
WHEN NOT EXISTS (SELECT 1 FROM write_permit)
BEGIN SELECT RAISE(ABORT, 'lifestore history cannot be changed'); END;

CREATE TRIGGER worlds_no_insert BEFORE INSERT ON worlds
WHEN NOT EXISTS (SELECT 1 FROM write_permit)
BEGIN SELECT RAISE(ABORT, 'lifestore history cannot be changed'); END;

CREATE TRIGGER worlds_no_update BEFORE UPDATE ON worlds
WHEN NOT EXISTS (SELECT 1 FROM write_permit)
BEGIN SELECT RAISE(ABORT, 'lifestore history cannot be changed'); END;

CREATE TRIGGER worlds_no_delete BEFORE DELETE ON worlds
WHEN NOT EXISTS (SELECT 1 FROM write_permit)
BEGIN SELECT RAISE(ABORT, 'lifestore history cannot be changed'); END;

CREATE TRIGGER current_world_no_insert BEFORE INSERT ON current_world
WHEN NOT EXISTS (SELECT 1 FROM write_permit)
BEGIN SELECT RAISE(ABORT, 'lifestore history cannot be changed'); END;

CREATE TRIGGER current_world_no_update BEFORE UPDATE ON current_world
WHEN NOT EXISTS (SELECT 1 FROM write_permit)
BEGIN SELECT RAISE(ABORT, 'lifestore history cannot be changed'); END;

CREATE TRIGGER current_world_no_delete BEFORE DELETE ON current_world
WHEN NOT EXISTS (SELECT 1 FROM write_permit)
BEGIN SELECT RAISE(ABORT, 'lifestore history cannot be changed'); END;

CREATE TRIGGER tags_no_insert BEFORE INSERT ON tags
WHEN NOT EXISTS (SELECT 1 FROM write_permit)
BEGIN SELECT RAISE(ABORT, 'lifestore history cannot be changed'); END;

CREATE TRIGGER tags_no_update BEFORE UPDATE ON tags
WHEN NOT EXISTS (SELECT 1 FROM write_permit)
BEGIN SELECT RAISE(ABORT, 'lifestore history cannot be changed'); END;

CREATE TRIGGER tags_no_delete BEFORE DELETE ON tags
WHEN NOT EXISTS (SELECT 1 FROM write_permit)
BEGIN SELECT RAISE(ABORT, 'lifestore history cannot be changed'); END;

CREATE TRIGGER surveys_no_insert BEFORE INSERT ON surveys
WHEN NOT EXISTS (SELECT 1 FROM write_permit)
BEGIN SELECT RAISE(ABORT, 'lifestore history cannot be changed'); END;

CREATE TRIGGER surveys_no_update BEFORE UPDATE ON surveys
WHEN NOT EXISTS (SELECT 1 FROM write_permit)
BEGIN SELECT RAISE(ABORT, 'lifestore history cannot be changed'); END;

CREATE TRIGGER surveys_no_delete BEFORE DELETE ON surveys
WHEN NOT EXISTS (SELECT 1 FROM write_permit)
BEGIN SELECT RAISE(ABORT, 'lifestore history cannot be changed'); END;

CREATE TRIGGER survey_soups_no_insert BEFORE INSERT ON survey_soups
WHEN NOT EXISTS (SELECT 1 FROM write_permit)
BEGIN SELECT RAISE(ABORT, 'lifestore history cannot be changed'); END;

CREATE TRIGGER survey_soups_no_update BEFORE UPDATE ON survey_soups
WHEN NOT EXISTS (SELECT 1 FROM write_permit)
BEGIN SELECT RAISE(ABORT, 'lifestore history cannot be changed'); END;

CREATE TRIGGER survey_soups_no_delete BEFORE DELETE ON survey_soups
WHEN NOT EXISTS (SELECT 1 FROM write_permit)
BEGIN SELECT RAISE(ABORT, 'lifestore history cannot be changed'); END;

CREATE TRIGGER survey_objects_no_insert BEFORE INSERT ON survey_objects
WHEN NOT EXISTS (SELECT 1 FROM write_permit)
BEGIN SELECT RAISE(ABORT, 'lifestore history cannot be changed'); END;

CREATE TRIGGER survey_objects_no_update BEFORE UPDATE ON survey_objects
WHEN NOT EXISTS (SELECT 1 FROM write_permit)
BEGIN SELECT RAISE(ABORT, 'lifestore history cannot be changed'); END;

CREATE TRIGGER survey_objects_no_delete BEFORE DELETE ON survey_objects
WHEN NOT EXISTS (SELECT 1 FROM write_permit)
BEGIN SELECT RAISE(ABORT, 'lifestore history cannot be changed'); END;

CREATE TRIGGER alembic_version_no_insert BEFORE INSERT ON alembic_version
WHEN NOT EXISTS (SELECT 1 FROM write_permit)
BEGIN SELECT RAISE(ABORT, 'lifestore history cannot be changed'); END;

CREATE TRIGGER alembic_version_no_delete BEFORE DELETE ON alembic_version
WHEN NOT EXISTS (SELECT 1 FROM write_permit)
BEGIN SELECT RAISE(ABORT, 'lifestore history cannot be changed'); END;

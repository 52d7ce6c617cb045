-- Geometry is in `world`, the map frame as it first was. Poses are 16 little-endian doubles, row by row. Times are nanoseconds.

-- Written by fusion.
CREATE TABLE snapshots (
    id INTEGER PRIMARY KEY,
    start INTEGER NOT NULL,
    stamp INTEGER NOT NULL,
    map_from_camera BLOB NOT NULL,
    map_from_world BLOB NOT NULL,
    warnings TEXT NOT NULL,
    fingerprint INTEGER NOT NULL
);
CREATE INDEX snapshots_by_stamp ON snapshots (stamp);
CREATE TABLE keyframes (
    id INTEGER PRIMARY KEY,
    snapshot INTEGER NOT NULL REFERENCES snapshots,
    camera TEXT NOT NULL,
    stamp INTEGER NOT NULL,
    calibration TEXT NOT NULL,
    map_from_camera BLOB NOT NULL,
    world_from_camera BLOB NOT NULL,
    alignment TEXT NOT NULL,
    quality REAL NOT NULL,
    differs INTEGER NOT NULL
);
CREATE INDEX keyframes_by_snapshot ON keyframes (snapshot);
-- A keyframe that could not be aligned has none.
CREATE TABLE images (keyframe INTEGER PRIMARY KEY REFERENCES keyframes, color BLOB NOT NULL, depth BLOB NOT NULL);
CREATE VIRTUAL TABLE keyframe_places USING rtree (id, x0, x1, y0, y1, z0, z1);
-- Every snapshot from first to last lists the keyframe. A run only grows at its end, so no earlier snapshot reads differently.
CREATE TABLE keyframe_runs (
    id INTEGER NOT NULL,
    first INTEGER NOT NULL,
    last INTEGER NOT NULL,
    PRIMARY KEY (id, first)
) WITHOUT ROWID;
CREATE INDEX keyframe_runs_by_last ON keyframe_runs (last);
-- Not history: what fusion needs to go on after a restart, as of the last snapshot.
CREATE TABLE epoch (id INTEGER PRIMARY KEY CHECK (id = 1), state TEXT NOT NULL);

-- Written by captioning.
CREATE TABLE processed (snapshot INTEGER PRIMARY KEY REFERENCES snapshots, floor REAL);
CREATE TABLE objects (
    id INTEGER NOT NULL,
    snapshot INTEGER NOT NULL,
    record TEXT,  -- NULL once it has turned out to be another object
    embedding BLOB,
    body BLOB,
    PRIMARY KEY (id, snapshot)
);
CREATE TABLE object_runs (
    id INTEGER NOT NULL,
    first INTEGER NOT NULL,
    last INTEGER NOT NULL,
    PRIMARY KEY (id, first)
) WITHOUT ROWID;
-- The snapshots that looked at an object's place and could not tell.
CREATE TABLE doubt_runs (
    id INTEGER NOT NULL,
    first INTEGER NOT NULL,
    last INTEGER NOT NULL,
    PRIMARY KEY (id, first)
) WITHOUT ROWID;
CREATE TABLE changes (id INTEGER PRIMARY KEY, snapshot INTEGER NOT NULL, record TEXT NOT NULL);
CREATE INDEX changes_by_snapshot ON changes (snapshot);
CREATE TABLE pictures (change INTEGER PRIMARY KEY REFERENCES changes, before BLOB NOT NULL, after BLOB NOT NULL);
-- The pixels of a keyframe that show people.
CREATE TABLE passers (keyframe INTEGER NOT NULL REFERENCES keyframes, snapshot INTEGER NOT NULL, mask BLOB NOT NULL);
CREATE INDEX passers_by_keyframe ON passers (keyframe);
-- The user's zones, whenever they differ from the last row's.
CREATE TABLE zones (snapshot INTEGER PRIMARY KEY, zones TEXT NOT NULL);

-- Written by relabel, and by captioning when a named object turns out to be another.
CREATE TABLE names (id INTEGER PRIMARY KEY, object INTEGER NOT NULL, snapshot INTEGER NOT NULL, name TEXT NOT NULL);

-- Format 2
-- A new store runs this whole file, and an older one the parts from its next format on.
UPDATE epoch SET state = json_object('epoch', json(state));
-- Written by fusion: keyframes that turned out to be in the wrong place, from this snapshot on.
CREATE TABLE withdrawn (keyframe INTEGER PRIMARY KEY REFERENCES keyframes, snapshot INTEGER NOT NULL);
CREATE INDEX withdrawn_by_snapshot ON withdrawn (snapshot);
-- Not history: views that showed nothing new, as coarse depth. Fusion adds them, and captioning takes them.
CREATE TABLE glances (snapshot INTEGER NOT NULL, calibration TEXT NOT NULL, world_from_camera BLOB NOT NULL, depth BLOB NOT NULL);
CREATE INDEX glances_by_snapshot ON glances (snapshot);
-- Written by captioning: the model that the embeddings belong to.
CREATE TABLE naming_model (id INTEGER PRIMARY KEY CHECK (id = 1), name TEXT NOT NULL, fingerprint TEXT NOT NULL);
CREATE INDEX objects_by_snapshot ON objects (snapshot);
CREATE INDEX object_runs_by_last ON object_runs (last);
CREATE INDEX doubt_runs_by_last ON doubt_runs (last);

-- Format 3
CREATE INDEX passers_by_snapshot ON passers (snapshot);
-- Written by teach and relabel. `field` is name or label. Objects that look like this one share a word that is a kind.
CREATE TABLE lessons (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    snapshot INTEGER NOT NULL,
    object INTEGER NOT NULL,
    field TEXT NOT NULL,
    word TEXT NOT NULL,
    is_kind INTEGER NOT NULL
);
-- A watch applies to the snapshots after its own. `reading` is the parsed rule, as JSON.
CREATE TABLE watches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    snapshot INTEGER NOT NULL,
    rule TEXT NOT NULL,
    sentence TEXT NOT NULL,
    reading TEXT NOT NULL
);
-- Not history: how far a watch has been checked, and the events that have yet to last long enough. Without its row, it is checked again.
CREATE TABLE watch_progress (watch INTEGER PRIMARY KEY, snapshot INTEGER NOT NULL, waiting TEXT NOT NULL);
-- `event` is the first change that told of it: a move may explain an earlier add.
CREATE TABLE alerts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    snapshot INTEGER NOT NULL,
    watch INTEGER NOT NULL,
    event INTEGER NOT NULL,
    change INTEGER NOT NULL,
    sentence TEXT NOT NULL,
    stamp INTEGER NOT NULL,
    published INTEGER NOT NULL DEFAULT 0,
    UNIQUE (watch, event)
);
CREATE INDEX alerts_unpublished ON alerts (id) WHERE NOT published;
-- The CRC-32 of color and depth. Older images have none.
ALTER TABLE images ADD COLUMN checksum INTEGER;
-- Masks of people, or of something that moved, which captioning has yet to blank in the keyframe's images.
CREATE TABLE unblanked (keyframe INTEGER NOT NULL REFERENCES keyframes, snapshot INTEGER NOT NULL, mask BLOB NOT NULL);
INSERT INTO unblanked SELECT keyframe, snapshot, mask FROM passers;
-- Written by fusion: a keyframe's pose from this snapshot on, after the pose graph moved it.
CREATE TABLE keyframe_moves (
    keyframe INTEGER NOT NULL REFERENCES keyframes,
    snapshot INTEGER NOT NULL,
    world_from_camera BLOB NOT NULL,
    PRIMARY KEY (keyframe, snapshot)
) WITHOUT ROWID;
CREATE INDEX keyframe_moves_by_snapshot ON keyframe_moves (snapshot);
-- Written by captioning: the snapshot whose changes its node publishes next.
CREATE TABLE unpublished (id INTEGER PRIMARY KEY CHECK (id = 1), snapshot INTEGER NOT NULL);
-- Written by fusion: the pose graph. A node has the id of its first keyframe, and node 0 is the robot's present map frame.
CREATE TABLE graph_members (keyframe INTEGER PRIMARY KEY REFERENCES keyframes, node INTEGER NOT NULL);
-- `a_from_b` is the mean of `count` measurements, the last at `stamp`. `snapshot` made the first.
CREATE TABLE graph_edges (
    kind TEXT NOT NULL,
    a INTEGER NOT NULL,
    b INTEGER NOT NULL,
    a_from_b BLOB NOT NULL,
    count INTEGER NOT NULL,
    stamp INTEGER NOT NULL,
    snapshot INTEGER NOT NULL,
    PRIMARY KEY (kind, a, b)
) WITHOUT ROWID;
-- Written by fusion: what is added to header times from this snapshot on, after the clock stepped back.
CREATE TABLE clock_offsets (snapshot INTEGER PRIMARY KEY, nanoseconds INTEGER NOT NULL);
-- Written by fusion: every ignored zone that the store has known, and the `world_from_map` under which it was first used, as JSON.
CREATE TABLE ignored_zones (name TEXT PRIMARY KEY, zone TEXT NOT NULL, world_from_map TEXT);
INSERT INTO ignored_zones SELECT 'zone ' || row_number() OVER (), pins.key, pins.value
    FROM epoch, json_each(CASE WHEN json_valid(state) THEN state ELSE '{}' END, '$.zones') pins;

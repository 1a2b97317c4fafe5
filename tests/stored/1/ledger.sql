BEGIN TRANSACTION;
CREATE TABLE acts (
	team TEXT NOT NULL, 
	id TEXT NOT NULL, 
	lane TEXT NOT NULL, 
	seat TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	text TEXT NOT NULL, 
	answers TEXT, 
	at DATETIME NOT NULL, 
	night DATE NOT NULL, 
	PRIMARY KEY (team, id)
);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE aliases (
	id TEXT NOT NULL, 
	insight_id TEXT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE decisions (
	id TEXT NOT NULL, 
	team TEXT NOT NULL, 
	signal_id TEXT NOT NULL, 
	source TEXT NOT NULL, 
	status TEXT NOT NULL, 
	classification TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	insight_id TEXT, 
	context JSON NOT NULL, 
	capabilities JSON NOT NULL, 
	decided_at DATETIME NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "decisions" VALUES('8492b8cb8538b8b9','local','90ffc5d6e1072462','plain','reconciled','optional_residue','Nothing that is known settles it.','371003881222','[]','{"search": "ok"}','2027-01-03 16:05:33.320906');
INSERT INTO "decisions" VALUES('69c55c0179d4aa1c','local','045a399655c81109','plain','reconciled','optional_residue','It repeats an insight that is reconciled, and adds a sighting.','371003881222','["search: it repeats insight 371003881222"]','{"search": "ok"}','2027-01-03 16:05:33.320906');
INSERT INTO "decisions" VALUES('2151d96a766d3264','local','m1','email','reconciled','optional_residue','Nothing that is known settles it.','acc5c757882b','[]','{"search": "ok"}','2027-01-03 16:05:34.191477');
CREATE TABLE digests (
	team TEXT NOT NULL, 
	day DATE NOT NULL, 
	page JSON NOT NULL, 
	created_at DATETIME NOT NULL, 
	sent_at DATETIME, 
	PRIMARY KEY (team, day)
);
CREATE TABLE dream_sessions (
	id TEXT NOT NULL, 
	team TEXT NOT NULL, 
	format TEXT NOT NULL, 
	turn_count INTEGER NOT NULL, 
	turns BLOB NOT NULL, 
	created_at DATETIME NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE dreams (
	serial INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	team TEXT NOT NULL, 
	status TEXT NOT NULL, 
	store_id TEXT NOT NULL, 
	model TEXT NOT NULL, 
	session_ids JSON NOT NULL, 
	inherited JSON NOT NULL, 
	in_place BOOLEAN NOT NULL, 
	instructions TEXT, 
	output_id TEXT, 
	error_type TEXT, 
	error_message TEXT, 
	input_tokens INTEGER NOT NULL, 
	output_tokens INTEGER NOT NULL, 
	dollars FLOAT DEFAULT '0' NOT NULL, 
	starts INTEGER DEFAULT '0' NOT NULL, 
	holder TEXT, 
	created_at DATETIME NOT NULL, 
	held_until DATETIME, 
	ended_at DATETIME, 
	archived_at DATETIME, 
	declined JSON, 
	record BLOB, 
	PRIMARY KEY (serial)
);
CREATE TABLE forgotten (
	team TEXT NOT NULL, 
	memory TEXT NOT NULL, 
	PRIMARY KEY (team, memory)
);
CREATE TABLE insights (
	id TEXT NOT NULL, 
	team TEXT NOT NULL, 
	space TEXT NOT NULL, 
	scope TEXT NOT NULL, 
	project TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	status TEXT NOT NULL, 
	classification TEXT NOT NULL, 
	title TEXT NOT NULL, 
	body TEXT NOT NULL, 
	action TEXT NOT NULL, 
	topic TEXT NOT NULL, 
	falsifier TEXT NOT NULL, 
	claim TEXT NOT NULL, 
	source TEXT NOT NULL, 
	author TEXT NOT NULL, 
	tags JSON NOT NULL, 
	signal JSON NOT NULL, 
	score FLOAT NOT NULL, 
	vouched BOOLEAN NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	promoted_at DATETIME, 
	expires_at DATETIME, 
	quiet_until DATETIME, 
	outcome TEXT, 
	superseded_by TEXT, 
	annotation TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "insights" VALUES('371003881222','local','9615c3b82723b82f','project','/srv/sample/memory','me','lesson','reconciled','optional_residue','Never deploy on Fridays.','','','','','other','plain','me','[]','{"signal_id": "90ffc5d6e1072462", "source": "plain", "actor": "me", "owner": "", "raw_context": {"kind": "lesson", "title": "Never deploy on Fridays.", "summary": "", "suggested_action": "", "score": 0.7, "expires_at": null}, "created_at": "2026-06-01T12:00:00Z", "domain_hints": [], "claims": [], "source_refs": [], "scope": "project", "project": "/srv/sample/memory", "topic": "", "falsifier": "", "claim": "other", "extra": {}}',0.7,0,'2026-06-01 12:00:00.000000','2027-01-03 16:05:33.320906',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "insights" VALUES('acc5c757882b','local','2b8b39e24d1dd99a','user','','ana','suggestion','reconciled','optional_residue','Renew the passport','','','','','other','email','ana','[]','{"signal_id": "m1", "source": "email", "actor": "ana", "owner": "", "raw_context": {"kind": "", "title": "Renew the passport", "summary": "", "suggested_action": "", "score": 0.9, "expires_at": null}, "created_at": "2026-06-01T09:00:00Z", "domain_hints": [], "claims": [], "source_refs": [], "scope": "user", "project": "", "topic": "", "falsifier": "", "claim": "other", "extra": {}}',0.9,0,'2026-06-01 09:00:00.000000','2027-01-03 16:05:34.191477',NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE lanes (
	team TEXT NOT NULL, 
	id TEXT NOT NULL, 
	title TEXT NOT NULL, 
	state TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	updated_at DATETIME NOT NULL, 
	PRIMARY KEY (team, id)
);
CREATE TABLE leases (
	id TEXT NOT NULL, 
	team TEXT NOT NULL, 
	seat TEXT NOT NULL, 
	state TEXT NOT NULL, 
	holder TEXT NOT NULL, 
	summary TEXT NOT NULL, 
	night DATE NOT NULL, 
	since DATETIME NOT NULL, 
	until DATETIME NOT NULL, 
	expires_at DATETIME NOT NULL, 
	ended_at DATETIME, 
	PRIMARY KEY (id)
);
CREATE TABLE memories (
	id TEXT NOT NULL, 
	store_id TEXT NOT NULL, 
	version_id TEXT NOT NULL, 
	path BLOB NOT NULL, 
	created_at DATETIME NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE memory_stores (
	serial INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	team TEXT NOT NULL, 
	name TEXT NOT NULL, 
	description TEXT NOT NULL, 
	metadata JSON NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	archived_at DATETIME, 
	PRIMARY KEY (serial)
);
CREATE TABLE memory_versions (
	serial INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	store_id TEXT NOT NULL, 
	memory_id TEXT NOT NULL, 
	operation TEXT NOT NULL, 
	created_by TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	redacted_at DATETIME, 
	redacted_by TEXT, 
	path TEXT, 
	sha256 TEXT, 
	size INTEGER, 
	content BLOB, 
	PRIMARY KEY (serial)
);
CREATE TABLE outcomes (
	serial INTEGER NOT NULL, 
	team TEXT NOT NULL, 
	insight_id TEXT NOT NULL, 
	outcome TEXT NOT NULL, 
	note TEXT NOT NULL, 
	at DATETIME NOT NULL, 
	PRIMARY KEY (serial)
);
CREATE TABLE postings (
	space TEXT NOT NULL, 
	term TEXT NOT NULL, 
	insight_id TEXT NOT NULL, 
	PRIMARY KEY (space, term, insight_id)
)
 WITHOUT ROWID

;
INSERT INTO "postings" VALUES('9615c3b82723b82f','deploy','371003881222');
INSERT INTO "postings" VALUES('9615c3b82723b82f','friday','371003881222');
INSERT INTO "postings" VALUES('2b8b39e24d1dd99a','passport','acc5c757882b');
INSERT INTO "postings" VALUES('2b8b39e24d1dd99a','renew','acc5c757882b');
CREATE TABLE producers (
	team TEXT NOT NULL, 
	source TEXT NOT NULL, 
	accepted INTEGER DEFAULT '0' NOT NULL, 
	dismissed INTEGER DEFAULT '0' NOT NULL, 
	snoozed INTEGER DEFAULT '0' NOT NULL, 
	PRIMARY KEY (team, source)
);
INSERT INTO "producers" VALUES('local','plain',0,0,0);
INSERT INTO "producers" VALUES('local','email',0,0,0);
CREATE TABLE refusals (
	serial INTEGER NOT NULL, 
	team TEXT NOT NULL, 
	seat TEXT NOT NULL, 
	action TEXT NOT NULL, 
	target TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	lease TEXT, 
	at DATETIME NOT NULL, 
	PRIMARY KEY (serial)
);
CREATE TABLE seats (
	team TEXT NOT NULL, 
	name TEXT NOT NULL, 
	is_human BOOLEAN NOT NULL, 
	note TEXT DEFAULT '' NOT NULL, 
	note_saved_at DATETIME, 
	hours JSON, 
	dreams BOOLEAN, 
	dreamer TEXT DEFAULT 'worker' NOT NULL, 
	presence TEXT DEFAULT 'idle' NOT NULL, 
	seen_at DATETIME, 
	PRIMARY KEY (team, name)
);
INSERT INTO "seats" VALUES('local','ana',0,'Stopped at the basket.','2027-01-03 16:05:34.538241',NULL,NULL,'worker','idle',NULL);
CREATE TABLE sightings (
	id TEXT NOT NULL, 
	insight_id TEXT NOT NULL, 
	night DATE NOT NULL, 
	at DATETIME NOT NULL, 
	source TEXT NOT NULL, 
	quote TEXT NOT NULL, 
	speaker TEXT NOT NULL, 
	conversation TEXT NOT NULL, 
	counts BOOLEAN NOT NULL, 
	wording JSON NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "sightings" VALUES('8492b8cb8538b8b9','371003881222','2026-06-01','2026-06-01 12:00:00.000000','plain','Never deploy on Fridays.','person','4392b142bd0dbfac5d9c3e14',1,'{"title": "Never deploy on Fridays."}');
INSERT INTO "sightings" VALUES('69c55c0179d4aa1c','371003881222','2026-06-02','2026-06-02 12:00:00.000000','plain','Never deploy on Fridays.','person','853d92d7e84fe08a7d6a061c',1,'{"title": "Never deploy on Fridays."}');
INSERT INTO "sightings" VALUES('2151d96a766d3264','acc5c757882b','2026-06-01','2026-06-01 09:00:00.000000','email','Renew the passport','','m1',1,'{"title": "Renew the passport"}');
CREATE TABLE teams (
	team TEXT NOT NULL, 
	hours JSON, 
	dreams BOOLEAN DEFAULT 0 NOT NULL, 
	wiki TEXT, 
	PRIMARY KEY (team)
);
CREATE TABLE terms (
	space TEXT NOT NULL, 
	term TEXT NOT NULL, 
	insights INTEGER NOT NULL, 
	PRIMARY KEY (space, term)
)
 WITHOUT ROWID

;
INSERT INTO "terms" VALUES('2b8b39e24d1dd99a','passport',1);
INSERT INTO "terms" VALUES('2b8b39e24d1dd99a','renew',1);
INSERT INTO "terms" VALUES('9615c3b82723b82f','deploy',1);
INSERT INTO "terms" VALUES('9615c3b82723b82f','friday',1);
CREATE TABLE tokens (
	hash TEXT NOT NULL, 
	team TEXT NOT NULL, 
	seat TEXT NOT NULL, 
	lease TEXT, 
	created_at DATETIME NOT NULL, 
	expires_at DATETIME, 
	revoked_at DATETIME, 
	PRIMARY KEY (hash)
);
CREATE INDEX acts_by_lane ON acts (team, lane, at);
CREATE INDEX acts_by_seat ON acts (team, seat, at);
CREATE INDEX aliases_by_insight ON aliases (insight_id);
CREATE INDEX decisions_by_insight ON decisions (insight_id);
CREATE INDEX decisions_by_time ON decisions (team, decided_at);
CREATE INDEX dreams_by_age ON dreams (team, serial);
CREATE UNIQUE INDEX dreams_by_id ON dreams (id);
CREATE INDEX dreams_by_status ON dreams (status);
CREATE INDEX insights_by_change ON insights (team, updated_at);
CREATE INDEX insights_by_cooldown ON insights (team, quiet_until) WHERE quiet_until IS NOT NULL;
CREATE INDEX insights_by_expiry ON insights (team, expires_at) WHERE kind = 'suggestion' AND status IN ('candidate', 'reconciled', 'surfaced') AND quiet_until IS NULL AND coalesce(outcome, 'snoozed') = 'snoozed';
CREATE INDEX insights_by_lapse ON insights (team, expires_at) WHERE kind = 'suggestion' AND status = 'stale' AND classification = 'optional_residue';
CREATE INDEX insights_by_rank ON insights (team, source, owner, score, created_at, id) WHERE kind = 'suggestion' AND status IN ('candidate', 'reconciled', 'surfaced') AND quiet_until IS NULL AND coalesce(outcome, 'snoozed') = 'snoozed';
CREATE INDEX insights_by_space ON insights (space, kind, status);
CREATE INDEX lanes_by_owner ON lanes (team, owner);
CREATE INDEX leases_by_seat ON leases (team, seat, night);
CREATE UNIQUE INDEX memories_by_path ON memories (store_id, path);
CREATE INDEX memory_stores_by_age ON memory_stores (team, serial);
CREATE UNIQUE INDEX memory_stores_by_id ON memory_stores (id);
CREATE INDEX memory_versions_by_age ON memory_versions (store_id, serial);
CREATE UNIQUE INDEX memory_versions_by_id ON memory_versions (id);
CREATE INDEX memory_versions_by_memory ON memory_versions (store_id, memory_id, serial);
CREATE INDEX outcomes_by_insight ON outcomes (insight_id);
CREATE INDEX postings_by_insight ON postings (insight_id);
CREATE INDEX refusals_by_time ON refusals (team, at);
CREATE INDEX sightings_by_insight ON sightings (insight_id, at);
CREATE INDEX tokens_by_seat ON tokens (team, seat);
COMMIT;

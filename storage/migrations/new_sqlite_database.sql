-- What the migrations make of an empty database. Do not edit: `make schema` writes this file.
CREATE TABLE alembic_version ( version_num VARCHAR(32) NOT NULL, CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num) );

CREATE TABLE blocked_sites ( site TEXT NOT NULL, added_at DATETIME NOT NULL, PRIMARY KEY (site) );

CREATE TABLE link_weights ( topic TEXT NOT NULL, word TEXT NOT NULL, weight FLOAT NOT NULL, PRIMARY KEY (topic, word) );

CREATE TABLE pages ( id INTEGER NOT NULL, host_id INTEGER NOT NULL, url TEXT NOT NULL, kind TEXT NOT NULL, priority FLOAT, depth INTEGER NOT NULL, strays INTEGER NOT NULL, parent_id INTEGER, anchor TEXT NOT NULL, prior FLOAT NOT NULL, words TEXT NOT NULL, chain TEXT, outcome TEXT, redirect TEXT, matched BOOLEAN, fetched_at DATETIME, due_at DATETIME, interval_days FLOAT, digest BIGINT, etag TEXT, last_modified TEXT, judged_with TEXT, controls_checksum BIGINT, PRIMARY KEY (id), CONSTRAINT pages_by_url UNIQUE (host_id, url) );

CREATE INDEX pages_due ON pages (due_at) WHERE due_at IS NOT NULL;

CREATE INDEX pages_waiting ON pages (host_id, priority) WHERE priority IS NOT NULL;

CREATE TABLE results ( id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, topic TEXT NOT NULL, site TEXT NOT NULL, host TEXT NOT NULL, url TEXT NOT NULL, fingerprint TEXT NOT NULL, title TEXT NOT NULL, score FLOAT NOT NULL, mode TEXT, language TEXT, status TEXT NOT NULL, rejected BOOLEAN DEFAULT 0 NOT NULL, rendered BOOLEAN DEFAULT 0 NOT NULL, first_seen DATETIME NOT NULL, last_seen DATETIME NOT NULL, unreachable_since DATETIME, cause TEXT, unreachable_nights INTEGER DEFAULT '0' NOT NULL, action TEXT, method TEXT, "query" TEXT, fields JSON NOT NULL, traits JSON NOT NULL, evidence JSON NOT NULL, template TEXT, tree JSON NOT NULL, path JSON NOT NULL , search_text TEXT DEFAULT '' NOT NULL, description JSON, outline JSON, settled BOOLEAN DEFAULT 1 NOT NULL, unreachable_on DATE);

CREATE INDEX results_by_site ON results (topic, site);

CREATE TABLE reviews ( id INTEGER NOT NULL, topic TEXT NOT NULL, host TEXT NOT NULL, fingerprint TEXT NOT NULL, url TEXT NOT NULL, title TEXT NOT NULL, score FLOAT NOT NULL, threshold FLOAT NOT NULL, seen_at DATETIME NOT NULL, has_form BOOLEAN, marked_at DATETIME, html BLOB NOT NULL, PRIMARY KEY (id), CONSTRAINT reviews_by_form UNIQUE (topic, host, fingerprint) );

CREATE TABLE runs ( id INTEGER NOT NULL, topic TEXT NOT NULL, kind TEXT NOT NULL, options JSON NOT NULL, judged_with TEXT NOT NULL, started_at DATETIME NOT NULL, alive_at DATETIME NOT NULL, ended_at DATETIME, reason TEXT, error TEXT, fetches INTEGER DEFAULT '0' NOT NULL, renders INTEGER DEFAULT '0' NOT NULL, PRIMARY KEY (id) );

CREATE TABLE seeds ( topic TEXT NOT NULL, url TEXT NOT NULL, origin TEXT NOT NULL, "query" TEXT, bare BOOLEAN DEFAULT 0 NOT NULL, added_at DATETIME NOT NULL, PRIMARY KEY (topic, url) );

CREATE TABLE sites ( id INTEGER NOT NULL, topic TEXT NOT NULL, name TEXT NOT NULL, bucket INTEGER NOT NULL, priority FLOAT, worker_id TEXT, run_id INTEGER, fetches INTEGER DEFAULT '0' NOT NULL, closed BOOLEAN DEFAULT 0 NOT NULL, renders_paid INTEGER DEFAULT '0' NOT NULL, renders_wasted INTEGER DEFAULT '0' NOT NULL, PRIMARY KEY (id), CONSTRAINT sites_by_name UNIQUE (topic, name) );

CREATE INDEX sites_leased ON sites (worker_id) WHERE worker_id IS NOT NULL;

CREATE INDEX sites_waiting ON sites (topic, priority) WHERE priority IS NOT NULL;

CREATE TABLE events ( id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, result_id INTEGER NOT NULL, run_id INTEGER, kind TEXT NOT NULL, at DATETIME NOT NULL, url TEXT NOT NULL, detail TEXT, fetches INTEGER, code TEXT DEFAULT '' NOT NULL, facts JSON DEFAULT '{}' NOT NULL, seeds JSON DEFAULT '[]' NOT NULL, FOREIGN KEY(result_id) REFERENCES results (id), FOREIGN KEY(run_id) REFERENCES runs (id) );

CREATE INDEX events_by_result ON events (result_id);

CREATE INDEX events_by_run ON events (run_id);

CREATE INDEX events_by_time ON events (at);

CREATE TABLE hosts ( id INTEGER NOT NULL, site_id INTEGER NOT NULL, name TEXT NOT NULL, found BOOLEAN DEFAULT 0 NOT NULL, ready_at DATETIME, PRIMARY KEY (id), FOREIGN KEY(site_id) REFERENCES sites (id), CONSTRAINT hosts_by_name UNIQUE (site_id, name) );

CREATE TABLE run_outcomes ( run_id INTEGER NOT NULL, outcome TEXT NOT NULL, pages INTEGER DEFAULT '0' NOT NULL, PRIMARY KEY (run_id, outcome), FOREIGN KEY(run_id) REFERENCES runs (id) );

CREATE TABLE workers ( id TEXT NOT NULL, run_id INTEGER NOT NULL, share INTEGER NOT NULL, alive_at DATETIME NOT NULL, allowance INTEGER DEFAULT '0' NOT NULL, PRIMARY KEY (id), FOREIGN KEY(run_id) REFERENCES runs (id) );

CREATE INDEX results_listed ON results (status, mode, language, topic, rejected, id, score, first_seen, last_seen, site, search_text);

CREATE INDEX results_ranked ON results (score, id, rejected, status, mode, language, topic, first_seen, last_seen, site, search_text);

CREATE INDEX results_rejected ON results (id) WHERE rejected;

CREATE INDEX events_counted ON events (run_id, kind, fetches, result_id);

CREATE VIEW forms AS SELECT id, topic, site, host, url, title, score, mode, language, status, first_seen, last_seen, unreachable_since, cause, action, method, query, fields FROM results WHERE NOT rejected;

CREATE VIEW form_fields AS SELECT forms.id AS form_id, field.key AS role, json_extract(field.value, '$.name') AS name, json_extract(field.value, '$.id') AS id, json_extract(field.value, '$.label') AS label, json_extract(field.value, '$.xpath') AS xpath FROM forms, json_each(forms.fields) AS field;

CREATE TABLE items ( id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, topic TEXT NOT NULL, site TEXT NOT NULL, page_url TEXT NOT NULL, url TEXT NOT NULL, title TEXT NOT NULL, path TEXT NOT NULL, notice BOOLEAN NOT NULL, posted DATE, title_key BIGINT NOT NULL, url_key BIGINT, first_seen DATETIME NOT NULL, run_id INTEGER , missing_since DATETIME);

CREATE INDEX items_by_title ON items (title_key);

CREATE INDEX items_by_url ON items (url_key);

CREATE INDEX items_by_time ON items (first_seen, topic, notice, posted, site);

CREATE INDEX items_by_path ON items (path, first_seen, topic);

CREATE TABLE visits ( id INTEGER NOT NULL, profile TEXT NOT NULL, path JSON NOT NULL, title TEXT NOT NULL, url TEXT, at DATETIME NOT NULL, disliked BOOLEAN DEFAULT 0 NOT NULL, PRIMARY KEY (id) );

CREATE INDEX visits_by_profile ON visits (profile, at);

CREATE TABLE failures ( id INTEGER NOT NULL, run_id INTEGER NOT NULL, url TEXT NOT NULL, site TEXT NOT NULL, cause TEXT NOT NULL, PRIMARY KEY (id), CONSTRAINT failures_by_url UNIQUE (run_id, url), FOREIGN KEY(run_id) REFERENCES runs (id) );

CREATE TABLE observations ( topic TEXT NOT NULL, url TEXT NOT NULL, host TEXT NOT NULL, outcome TEXT NOT NULL, redirect TEXT, checked_at DATETIME NOT NULL, lost_at DATETIME, judged_with TEXT NOT NULL, title TEXT NOT NULL, rendered BOOLEAN DEFAULT 0 NOT NULL, has_end BOOLEAN DEFAULT 0 NOT NULL, links JSON NOT NULL, texts JSON NOT NULL, leads JSON NOT NULL, PRIMARY KEY (topic, url) );

CREATE INDEX observations_by_host ON observations (topic, host);

CREATE TABLE sightings ( id INTEGER NOT NULL, topic TEXT NOT NULL, url TEXT NOT NULL, host TEXT NOT NULL, origin TEXT NOT NULL, shape TEXT NOT NULL, variant TEXT NOT NULL, action TEXT, result_id INTEGER, first_seen DATETIME NOT NULL, fetches INTEGER, outline JSON NOT NULL, form JSON, PRIMARY KEY (id), FOREIGN KEY(result_id) REFERENCES results (id) ON DELETE CASCADE );

CREATE INDEX sightings_by_url ON sightings (topic, url);

CREATE INDEX sightings_by_shape ON sightings (topic, host, shape, variant);

CREATE INDEX sightings_by_result ON sightings (result_id);

CREATE TABLE offers ( topic TEXT NOT NULL, seed TEXT NOT NULL, result_id INTEGER NOT NULL, url TEXT NOT NULL, page TEXT NOT NULL, relation TEXT NOT NULL, status TEXT NOT NULL, vendor TEXT, cause TEXT, route JSON NOT NULL, unreachable_nights INTEGER DEFAULT '0' NOT NULL, unreachable_on DATE, first_seen DATETIME NOT NULL, last_seen DATETIME NOT NULL, PRIMARY KEY (topic, seed, result_id), FOREIGN KEY(result_id) REFERENCES results (id) ON DELETE CASCADE );

CREATE INDEX offers_by_result ON offers (result_id);

CREATE INDEX offers_by_page ON offers (topic, page);

CREATE TABLE recent_versions ( topic TEXT NOT NULL, subject TEXT NOT NULL, state JSON NOT NULL, PRIMARY KEY (topic, subject) );

CREATE VIEW form_events AS SELECT events.id, result_id AS form_id, run_id, at, kind, topic, site, events.url, title, detail, code, facts, seeds FROM events JOIN forms ON forms.id = result_id;

CREATE VIEW run_failures AS SELECT run_id, topic, started_at, outcome AS cause, pages FROM run_outcomes JOIN runs ON runs.id = run_id WHERE outcome NOT IN ('ok', 'not_modified', 'redirect', 'no_sitemap', 'robots');

CREATE INDEX items_unlinked ON items (page_url) WHERE url_key IS NULL;

CREATE TABLE muted_sites ( profile TEXT NOT NULL, site TEXT NOT NULL, at DATETIME NOT NULL, PRIMARY KEY (profile, site) );

CREATE TABLE sheets ( id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, topic TEXT NOT NULL, name TEXT NOT NULL, path TEXT NOT NULL, checksum TEXT NOT NULL, headings JSON NOT NULL , chosen JSON);

CREATE TABLE site_rows ( id INTEGER NOT NULL, place INTEGER NOT NULL, stale BOOLEAN NOT NULL, topic TEXT NOT NULL, origin TEXT NOT NULL, verdict TEXT NOT NULL, search_text TEXT NOT NULL, reason TEXT, seed TEXT, evidence TEXT, worksheet TEXT, name TEXT, checked_at DATETIME, line INTEGER, seeds JSON NOT NULL, cells JSON NOT NULL, links JSON, numbers JSON, PRIMARY KEY (id) );

CREATE INDEX site_rows_in_order ON site_rows (place, id);

CREATE INDEX site_rows_counted ON site_rows (verdict, reason, place, origin, topic);

CREATE INDEX site_rows_stale ON site_rows (topic) WHERE stale;

CREATE TABLE row_seeds ( row_id INTEGER NOT NULL, seed TEXT NOT NULL, topic TEXT NOT NULL, PRIMARY KEY (row_id, seed), FOREIGN KEY(row_id) REFERENCES site_rows (id) ON DELETE CASCADE );

CREATE INDEX row_seeds_by_seed ON row_seeds (topic, seed, row_id);

CREATE TABLE page_signs ( page_id INTEGER NOT NULL, sign TEXT NOT NULL, PRIMARY KEY (page_id) );

CREATE VIEW site_verdicts AS SELECT site_rows.id, site_rows.topic, origin, sheets.name AS sheet, worksheet, line, site_rows.name, seed, cells AS columns, verdict, reason, evidence, checked_at FROM site_rows LEFT JOIN sheets ON sheets.id = place ORDER BY place, site_rows.id;

CREATE VIEW site_forms AS SELECT row_id AS site_id, offers.seed, result_id AS form_id, offers.url, page, relation, vendor, offers.status FROM row_seeds JOIN offers ON offers.topic = row_seeds.topic AND offers.seed = row_seeds.seed JOIN results ON results.id = result_id WHERE offers.status <> 'gone' AND NOT rejected;

CREATE TABLE seed_files ( path TEXT NOT NULL, PRIMARY KEY (path) );

INSERT INTO alembic_version VALUES ('0009');

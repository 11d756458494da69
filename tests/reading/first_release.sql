BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0004');
CREATE TABLE blocked_sites (
	site TEXT NOT NULL, 
	added_at DATETIME NOT NULL, 
	PRIMARY KEY (site)
);
CREATE TABLE events (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	result_id INTEGER NOT NULL, 
	run_id INTEGER, 
	kind TEXT NOT NULL, 
	at DATETIME NOT NULL, 
	url TEXT NOT NULL, 
	detail TEXT, 
	fetches INTEGER, 
	FOREIGN KEY(result_id) REFERENCES results (id), 
	FOREIGN KEY(run_id) REFERENCES runs (id)
);
INSERT INTO "events" VALUES(1,1,1,'new','2027-01-03 15:35:23.757344','http://bus.test/book',NULL,2);
CREATE TABLE hosts (
	id INTEGER NOT NULL, 
	site_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	found BOOLEAN DEFAULT 0 NOT NULL, 
	ready_at DATETIME, 
	PRIMARY KEY (id), 
	FOREIGN KEY(site_id) REFERENCES sites (id), 
	CONSTRAINT hosts_by_name UNIQUE (site_id, name)
);
INSERT INTO "hosts" VALUES(1,1,'bus.test',1,NULL);
CREATE TABLE items (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	topic TEXT NOT NULL, 
	site TEXT NOT NULL, 
	page_url TEXT NOT NULL, 
	url TEXT NOT NULL, 
	title TEXT NOT NULL, 
	path TEXT NOT NULL, 
	notice BOOLEAN NOT NULL, 
	posted DATE, 
	title_key BIGINT NOT NULL, 
	url_key BIGINT, 
	first_seen DATETIME NOT NULL, 
	run_id INTEGER
);
INSERT INTO "items" VALUES(1,'ticketing','bus.test','http://bus.test/','http://bus.test/news/280423080.html?utm_source=home&id=7','清江至松溪末班车推迟发车','["班次调整"]',1,'2026-12-20',8775685540417613786,7409025165110910776,'2027-01-03 15:35:23.757344',1);
INSERT INTO "items" VALUES(2,'ticketing','bus.test','http://bus.test/','http://bus.test/news/699676848.html?utm_source=home&id=7','白鹭湾早班车改由北站发车','["班次调整"]',1,'2026-12-19',-4835990967972228369,-1018413403568139927,'2027-01-03 15:35:23.757344',1);
INSERT INTO "items" VALUES(3,'ticketing','bus.test','http://bus.test/','http://bus.test/news/4200636054.html','云岭方向每日增开两个直达班次','["班次调整"]',1,'2026-12-18',8398729412193148421,-4398524564973695616,'2027-01-03 15:35:23.757344',1);
INSERT INTO "items" VALUES(4,'ticketing','bus.test','http://bus.test/','http://bus.test/news/17702436.html','学生凭学生证购票可享八折优惠','["票价信息"]',1,'2026-12-20',-7093629865437915968,-5437643382522928341,'2027-01-03 15:35:23.757344',1);
INSERT INTO "items" VALUES(5,'ticketing','bus.test','http://bus.test/','http://bus.test/news/2022300700.html','省际班线燃油附加费下调两元','["票价信息"]',1,'2026-12-19',-4605954820734583482,370902362412619425,'2027-01-03 15:35:23.757344',1);
INSERT INTO "items" VALUES(6,'ticketing','bus.test','http://bus.test/','http://bus.test/news/1868740667.html','儿童票改按年龄计算的通知','["票价信息"]',1,'2026-12-18',4823973074309900975,3482731848166186670,'2027-01-03 15:35:23.757344',1);
INSERT INTO "items" VALUES(7,'ticketing','bus.test','http://bus.test/','http://bus.test/news/15247140.html','总站招聘站务员若干名的启事','["人才招聘"]',1,'2026-12-20',4424548287761474486,-8966770062545308014,'2027-01-03 15:35:23.757344',1);
INSERT INTO "items" VALUES(8,'ticketing','bus.test','http://bus.test/','http://bus.test/news/1693150650.html','大客车驾驶员岗位长期招聘','["人才招聘"]',1,'2026-12-19',1178727755371467969,-8225550658168845422,'2027-01-03 15:35:23.757344',1);
INSERT INTO "items" VALUES(9,'ticketing','bus.test','http://bus.test/','http://bus.test/news/1940505475.html','检修工岗位面试名单已经公布','["人才招聘"]',1,'2026-12-18',-2304828328099382306,-4881080201855583956,'2027-01-03 15:35:23.757344',1);
CREATE TABLE link_weights (
	topic TEXT NOT NULL, 
	word TEXT NOT NULL, 
	weight FLOAT NOT NULL, 
	PRIMARY KEY (topic, word)
);
INSERT INTO "link_weights" VALUES('ticketing','book',1.07154190690669753883e-01);
INSERT INTO "link_weights" VALUES('ticketing','bus',1.07154190690669753883e-01);
INSERT INTO "link_weights" VALUES('ticketing','tickets',1.07154190690669753883e-01);
INSERT INTO "link_weights" VALUES('ticketing','/book',1.07154190690669753883e-01);
CREATE TABLE pages (
	id INTEGER NOT NULL, 
	host_id INTEGER NOT NULL, 
	url TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	priority FLOAT, 
	depth INTEGER NOT NULL, 
	strays INTEGER NOT NULL, 
	parent_id INTEGER, 
	anchor TEXT NOT NULL, 
	prior FLOAT NOT NULL, 
	words TEXT NOT NULL, 
	chain TEXT, 
	outcome TEXT, 
	redirect TEXT, 
	matched BOOLEAN, 
	fetched_at DATETIME, 
	due_at DATETIME, 
	interval_days FLOAT, 
	digest BIGINT, 
	etag TEXT, 
	last_modified TEXT, 
	judged_with TEXT, 
	PRIMARY KEY (id), 
	CONSTRAINT pages_by_url UNIQUE (host_id, url)
);
INSERT INTO "pages" VALUES(1,1,'http://bus.test/','seed',NULL,0,0,NULL,'',0.0,'',NULL,'ok',NULL,0,'2027-01-03 15:35:23.745075','2027-01-05 15:35:23.745075',2.0,2267383196,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(2,1,'http://bus.test/news/15247140.html','link',6.63316464334891774633e-04,1,0,1,'总站招聘站务员若干名的启事',-7.30753778284252941688e+00,' 总站 站招 招聘 聘站 站务 务员 员若 若干 /news ',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(3,1,'http://bus.test/m2','link',1.53005974000134975684e-03,1,0,1,'公司简介',-6.47085145230503933078e+00,' 公司 司简 简介 ',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(4,1,'http://bus.test/news/1693150650.html','link',1.56167988467823806373e-03,1,0,1,'大客车驾驶员岗位长期招聘',-6.45036415218043668318e+00,' 大客 客车 车驾 驾驶 驶员 员岗 岗位 位长 /news ',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(5,1,'http://bus.test/news/1868740667.html','link',2.24782066799808673274e-03,1,0,1,'儿童票改按年龄计算的通知',-6.08547068082185216298e+00,' 儿童 童票 票改 改按 按年 年龄 龄计 计算 /news ',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(6,1,'http://bus.test/news/1940505475.html','link',3.38810043920305782941e-03,1,0,1,'检修工岗位面试名单已经公布',-5.67400732798362117393e+00,' 检修 修工 工岗 岗位 位面 面试 试名 名单 /news ',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(7,1,'http://bus.test/m3','link',4.02287108772271181922e-03,1,0,1,'联系我们',-5.50163730986741,' 联系 系我 我们 ',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(8,1,'http://bus.test/news/280423080.html?id=7','link',5.51524608516969824107e-03,1,0,1,'清江至松溪末班车推迟发车',-5.18460213906494793434e+00,' 清江 江至 至松 松溪 溪末 末班 班车 车推 /news /id ',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(9,1,'http://bus.test/news/699676848.html?id=7','link',5.51524608516969824107e-03,1,0,1,'白鹭湾早班车改由北站发车',-5.18460213906494793434e+00,' 白鹭 鹭湾 湾早 早班 班车 车改 改由 由北 /news /id ',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(10,1,'http://bus.test/news/2022300700.html','link',5.51524608516969824107e-03,1,0,1,'省际班线燃油附加费下调两元',-5.18460213906494793434e+00,' 省际 际班 班线 线燃 燃油 油附 附加 加费 /news ',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(11,1,'http://bus.test/m0','link',3.578104219817424686e-02,1,0,1,'首页',-3.28347495501936359474e+00,' 首页 ',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(12,1,'http://bus.test/more','link',3.578104219817424686e-02,1,0,1,'更多>>',-3.28347495501936359474e+00,' 更多 /more ',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(13,1,'http://bus.test/map','link',3.578104219817424686e-02,1,0,1,'网站地图',-3.28347495501936359474e+00,' 网站 站地 地图 /map ',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(14,1,'http://bus.test/news/4200636054.html','link',NULL,1,0,1,'云岭方向每日增开两个直达班次',-8.03027830358787220177e-01,' 云岭 岭方 方向 向每 每日 日增 增开 开两 /news ',NULL,'http_404',NULL,0,'2027-01-03 15:35:23.771456','2027-01-05 15:35:23.771456',2.0,NULL,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(15,1,'http://bus.test/news/17702436.html','link',NULL,1,0,1,'学生凭学生证购票可享八折优惠',-4.83998137607923317738e-02,' 学生 生凭 凭学 生证 证购 购票 票可 /news ',NULL,'http_404',NULL,0,'2027-01-03 15:35:23.769211','2027-01-05 15:35:23.769211',2.0,NULL,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(16,1,'http://bus.test/m1','link',NULL,1,0,1,'网上订票',7.88286516776697698816e-01,' 网上 上订 订票 ',NULL,'http_404',NULL,0,'2027-01-03 15:35:23.766708','2027-01-05 15:35:23.766708',2.0,NULL,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(17,1,'http://bus.test/book','link',NULL,1,0,1,'Book bus tickets',1.8641987967138358151e+00,' book bus tickets /book ',NULL,'ok',NULL,1,'2027-01-03 15:35:23.757344','2027-01-04 15:35:23.757344',1.0,3874524331,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(18,1,'http://bus.test/sitemap.xml','sitemap',0.06,1,0,1,'',0.0,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE results (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	topic TEXT NOT NULL, 
	site TEXT NOT NULL, 
	host TEXT NOT NULL, 
	url TEXT NOT NULL, 
	fingerprint TEXT NOT NULL, 
	title TEXT NOT NULL, 
	score FLOAT NOT NULL, 
	mode TEXT, 
	language TEXT, 
	status TEXT NOT NULL, 
	rejected BOOLEAN DEFAULT 0 NOT NULL, 
	rendered BOOLEAN DEFAULT 0 NOT NULL, 
	first_seen DATETIME NOT NULL, 
	last_seen DATETIME NOT NULL, 
	unreachable_since DATETIME, 
	cause TEXT, 
	unreachable_nights INTEGER DEFAULT '0' NOT NULL, 
	action TEXT, 
	method TEXT, 
	"query" TEXT, 
	fields JSON NOT NULL, 
	traits JSON NOT NULL, 
	evidence JSON NOT NULL, 
	template TEXT, 
	tree JSON NOT NULL, 
	path JSON NOT NULL
, search_text TEXT DEFAULT '' NOT NULL);
INSERT INTO "results" VALUES(1,'ticketing','bus.test','bus.test','http://bus.test/book','dac26a45d7995a98','Valley Lines',0.9933,'bus','en','live',0,0,'2027-01-03 15:35:23.757344','2027-01-03 15:35:23.757344',NULL,NULL,0,'http://bus.test/trips','get',NULL,'{"origin": {"name": "fromCity", "id": null, "label": "From", "xpath": "//input[@name=\"fromCity\"]"}, "destination": {"name": "toCity", "id": null, "label": "To", "xpath": "//input[@name=\"toCity\"]"}, "date": {"name": "day", "id": null, "label": "Departure date", "xpath": "//input[@name=\"day\"]"}}','{"origin": "fromcity (text)", "destination": "tocity (text)", "date": "day (text)", "action": "/trips", "method": "get"}','["structure +0.4: its tag tree is like a template''s", "roles +2.2: a field asks for the origin", "roles +2.2: a field asks for the date", "roles +1.9: origin and destination stand together", "roles +1.3: a field asks for the destination", "roles +0.8: it asks from where to where, on a page about transport", "roles +0.1: it asks from where, to where and when", "context +1.2: the form speaks of passenger transport", "context +0.7: the page speaks of passenger transport", "context +0.7: it speaks of tickets, fares or timetables", "context +0.6: it speaks of travel", "context +0.4: its button searches or books"]','inline','[["form", -1], ["div", 0], ["div", 0], ["div", 0], ["button", 0], ["label", 1], ["label", 2], ["label", 3], ["input", 5], ["input", 6], ["input", 7]]','[{"url": "http://bus.test/", "anchor": ""}, {"url": "http://bus.test/book", "anchor": "Book bus tickets"}]','valley lines
from | to | departure date
http://bus.test/book');
CREATE TABLE reviews (
	id INTEGER NOT NULL, 
	topic TEXT NOT NULL, 
	host TEXT NOT NULL, 
	fingerprint TEXT NOT NULL, 
	url TEXT NOT NULL, 
	title TEXT NOT NULL, 
	score FLOAT NOT NULL, 
	threshold FLOAT NOT NULL, 
	seen_at DATETIME NOT NULL, 
	has_form BOOLEAN, 
	marked_at DATETIME, 
	html BLOB NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT reviews_by_form UNIQUE (topic, host, fingerprint)
);
CREATE TABLE run_outcomes (
	run_id INTEGER NOT NULL, 
	outcome TEXT NOT NULL, 
	pages INTEGER DEFAULT '0' NOT NULL, 
	PRIMARY KEY (run_id, outcome), 
	FOREIGN KEY(run_id) REFERENCES runs (id)
);
INSERT INTO "run_outcomes" VALUES(1,'ok',2);
INSERT INTO "run_outcomes" VALUES(1,'http_404',3);
CREATE TABLE runs (
	id INTEGER NOT NULL, 
	topic TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	options JSON NOT NULL, 
	judged_with TEXT NOT NULL, 
	started_at DATETIME NOT NULL, 
	alive_at DATETIME NOT NULL, 
	ended_at DATETIME, 
	reason TEXT, 
	error TEXT, 
	fetches INTEGER DEFAULT '0' NOT NULL, 
	renders INTEGER DEFAULT '0' NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "runs" VALUES(1,'ticketing','crawl','{"topic": "ticketing", "nightly": false, "max_pages": 10000, "site_pages": 50, "max_time": 14400.0, "max_renders": 200, "delay": 0.0, "order": "focused", "render": "never", "workers": 1, "method": "full", "threshold": null}','679bc0b3ca03 full None','2027-01-03 15:35:23.607419','2027-01-03 15:35:23.778632','2027-01-03 15:35:23.783018','finished',NULL,5,0);
CREATE TABLE seeds (
	topic TEXT NOT NULL, 
	url TEXT NOT NULL, 
	origin TEXT NOT NULL, 
	"query" TEXT, 
	bare BOOLEAN DEFAULT 0 NOT NULL, 
	added_at DATETIME NOT NULL, 
	PRIMARY KEY (topic, url)
);
INSERT INTO "seeds" VALUES('ticketing','http://bus.test/','user',NULL,0,'2027-01-03 15:35:23.576620');
CREATE TABLE sites (
	id INTEGER NOT NULL, 
	topic TEXT NOT NULL, 
	name TEXT NOT NULL, 
	bucket INTEGER NOT NULL, 
	priority FLOAT, 
	worker_id TEXT, 
	run_id INTEGER, 
	fetches INTEGER DEFAULT '0' NOT NULL, 
	closed BOOLEAN DEFAULT 0 NOT NULL, 
	renders_paid INTEGER DEFAULT '0' NOT NULL, 
	renders_wasted INTEGER DEFAULT '0' NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT sites_by_name UNIQUE (topic, name)
);
INSERT INTO "sites" VALUES(1,'ticketing','bus.test',51257,NULL,NULL,1,5,0,0,0);
CREATE TABLE visits (
	id INTEGER NOT NULL, 
	profile TEXT NOT NULL, 
	path JSON NOT NULL, 
	title TEXT NOT NULL, 
	url TEXT, 
	at DATETIME NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "visits" VALUES(1,'小梅','["班次调整"]','清江至松溪末班车推迟发车','http://bus.test/news/280423080.html?utm_source=home&id=7','2027-01-03 15:35:24.130938');
INSERT INTO "visits" VALUES(2,'小梅','["班次调整"]','白鹭湾早班车改由北站发车','http://bus.test/news/699676848.html?utm_source=home&id=7','2027-01-03 15:35:24.131182');
INSERT INTO "visits" VALUES(3,'小梅','["Notices", "Fares"]','',NULL,'2027-01-03 15:35:24.131914');
INSERT INTO "visits" VALUES(4,'default','["人才招聘"]','总站招聘站务员若干名的启事','http://bus.test/news/15247140.html','2027-01-03 15:35:24.512486');
CREATE TABLE workers (
	id TEXT NOT NULL, 
	run_id INTEGER NOT NULL, 
	share INTEGER NOT NULL, 
	alive_at DATETIME NOT NULL, 
	allowance INTEGER DEFAULT '0' NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(run_id) REFERENCES runs (id)
);
CREATE INDEX pages_due ON pages (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX pages_waiting ON pages (host_id, priority) WHERE priority IS NOT NULL;
CREATE INDEX results_by_site ON results (topic, site);
CREATE INDEX sites_leased ON sites (worker_id) WHERE worker_id IS NOT NULL;
CREATE INDEX sites_waiting ON sites (topic, priority) WHERE priority IS NOT NULL;
CREATE INDEX events_by_result ON events (result_id);
CREATE INDEX events_by_run ON events (run_id);
CREATE INDEX events_by_time ON events (at);
CREATE INDEX results_listed ON results (status, mode, language, topic, rejected, id, score, first_seen, last_seen, site, search_text);
CREATE INDEX results_ranked ON results (score, id, rejected, status, mode, language, topic, first_seen, last_seen, site, search_text);
CREATE INDEX results_rejected ON results (id) WHERE rejected;
CREATE INDEX events_counted ON events (run_id, kind, fetches, result_id);
CREATE VIEW forms AS 
        SELECT id, topic, site, host, url, title, score, mode, language, status, first_seen, last_seen,
               unreachable_since, cause, action, method, query, fields
        FROM results WHERE NOT rejected;
CREATE VIEW form_fields AS 
        SELECT forms.id AS form_id, field.key AS role, json_extract(field.value, '$.name') AS name, json_extract(field.value, '$.id') AS id, json_extract(field.value, '$.label') AS label, json_extract(field.value, '$.xpath') AS xpath
        FROM forms, json_each(forms.fields) AS field;
CREATE VIEW form_events AS 
        SELECT events.id, result_id AS form_id, run_id, at, kind, topic, site, events.url, title, detail
        FROM events JOIN forms ON forms.id = result_id;
CREATE VIEW run_failures AS 
        SELECT run_id, topic, started_at, outcome AS cause, pages
        FROM run_outcomes JOIN runs ON runs.id = run_id
        WHERE outcome NOT IN ('ok', 'not_modified', 'redirect', 'no_sitemap');
CREATE INDEX items_by_title ON items (title_key);
CREATE INDEX items_by_url ON items (url_key);
CREATE INDEX items_by_time ON items (first_seen, topic, notice, posted, site);
CREATE INDEX items_by_path ON items (path, first_seen, topic);
CREATE INDEX visits_by_profile ON visits (profile, at);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('results',1);
INSERT INTO "sqlite_sequence" VALUES('events',1);
INSERT INTO "sqlite_sequence" VALUES('items',9);
COMMIT;

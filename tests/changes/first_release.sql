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
INSERT INTO "events" VALUES(1,1,1,'new','2027-01-03 15:20:23.055860','http://box.test/',NULL,11);
INSERT INTO "events" VALUES(2,2,1,'new','2027-01-03 15:20:23.115228','http://group.test/st2/',NULL,18);
INSERT INTO "events" VALUES(3,3,1,'new','2027-01-03 15:20:23.192978','http://gone.test/book',NULL,23);
INSERT INTO "events" VALUES(4,4,1,'new','2027-01-03 15:20:23.192978','http://changed.test/book',NULL,23);
INSERT INTO "events" VALUES(5,5,1,'new','2027-01-03 15:20:23.192978','http://down.test/book',NULL,23);
INSERT INTO "events" VALUES(6,6,1,'new','2027-01-03 15:20:23.248969','http://box.test/tickets/hull',NULL,23);
INSERT INTO "events" VALUES(7,7,1,'new','2027-01-03 15:20:23.330013','http://steady.test/book',NULL,27);
INSERT INTO "events" VALUES(8,8,1,'new','2027-01-03 15:20:23.330013','http://moved.test/book',NULL,27);
INSERT INTO "events" VALUES(9,9,1,'new','2027-01-03 15:20:23.330013','http://later.test/book',NULL,27);
INSERT INTO "events" VALUES(10,10,1,'new','2027-01-03 15:20:23.371969','http://box.test/tickets/york',NULL,29);
INSERT INTO "events" VALUES(11,11,1,'new','2027-01-03 15:20:23.371969','http://wrong.test/book',NULL,29);
INSERT INTO "events" VALUES(12,12,1,'new','2027-01-03 15:20:23.389106','http://vendor.test/embed',NULL,31);
INSERT INTO "events" VALUES(13,13,NULL,'new','2027-01-03 15:20:24.564189','http://doubtful-right.test/',NULL,NULL);
INSERT INTO "events" VALUES(14,4,2,'changed','2027-01-03 15:20:27.211015','http://changed.test/book','origin: from (text) → start (text); method: get → post',13);
INSERT INTO "events" VALUES(15,8,2,'moved','2027-01-03 15:20:27.353719','http://moved.test/buy','from http://moved.test/book',24);
INSERT INTO "events" VALUES(16,5,2,'unreachable','2027-01-03 15:20:27.397487','http://down.test/book','http_403',26);
INSERT INTO "events" VALUES(17,3,2,'gone','2027-01-03 15:20:27.397487','http://gone.test/book','the page answers 404',26);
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
INSERT INTO "hosts" VALUES(1,11,'steady.test',1,NULL);
INSERT INTO "hosts" VALUES(2,2,'changed.test',1,NULL);
INSERT INTO "hosts" VALUES(3,6,'gone.test',0,NULL);
INSERT INTO "hosts" VALUES(4,9,'moved.test',1,NULL);
INSERT INTO "hosts" VALUES(5,5,'down.test',1,NULL);
INSERT INTO "hosts" VALUES(6,1,'box.test',1,NULL);
INSERT INTO "hosts" VALUES(7,10,'station.test',0,NULL);
INSERT INTO "hosts" VALUES(8,8,'later.test',1,NULL);
INSERT INTO "hosts" VALUES(9,12,'wrong.test',1,NULL);
INSERT INTO "hosts" VALUES(10,3,'doubtful-right.test',1,NULL);
INSERT INTO "hosts" VALUES(11,4,'doubtful-wrong.test',0,NULL);
INSERT INTO "hosts" VALUES(12,7,'group.test',1,NULL);
INSERT INTO "hosts" VALUES(13,13,'vendor.test',1,NULL);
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
CREATE TABLE link_weights (
	topic TEXT NOT NULL, 
	word TEXT NOT NULL, 
	weight FLOAT NOT NULL, 
	PRIMARY KEY (topic, word)
);
INSERT INTO "link_weights" VALUES('ticketing','buy',0.550472011606501);
INSERT INTO "link_weights" VALUES('ticketing','tickets',0.550472011606501);
INSERT INTO "link_weights" VALUES('ticketing','/book',3.75608652911914198125e-01);
INSERT INTO "link_weights" VALUES('ticketing','/tickets',1.74863358694586829012e-01);
INSERT INTO "link_weights" VALUES('ticketing','/hull',9.19116143772789606636e-02);
INSERT INTO "link_weights" VALUES('ticketing','/york',8.29517443173078683483e-02);
INSERT INTO "link_weights" VALUES('ticketing','/vendor',6.44675584311387828151e-01);
INSERT INTO "link_weights" VALUES('ticketing','/test',6.44675584311387828151e-01);
INSERT INTO "link_weights" VALUES('ticketing','/embed',6.44675584311387828151e-01);
INSERT INTO "link_weights" VALUES('ticketing','+outward_frame',6.44675584311387828151e-01);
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
INSERT INTO "pages" VALUES(1,1,'http://steady.test/','seed',NULL,0,0,NULL,'',0.0,'',NULL,'ok',NULL,0,'2027-01-03 15:20:27.324334','2027-01-07 15:20:27.324334',4.0,2218196632,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(2,2,'http://changed.test/','seed',NULL,0,0,NULL,'',0.0,'',NULL,'ok',NULL,0,'2027-01-03 15:20:27.295189','2027-01-07 15:20:27.295189',4.0,2218196632,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(3,3,'http://gone.test/','seed',NULL,0,0,NULL,'',0.0,'',NULL,'ok',NULL,0,'2027-01-03 15:20:27.324334','2027-01-07 15:20:27.324334',4.0,2218196632,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(4,4,'http://moved.test/','seed',NULL,0,0,NULL,'',0.0,'',NULL,'ok',NULL,0,'2027-01-03 15:20:27.324334','2027-01-04 15:20:27.324334',1.0,3274471892,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(5,5,'http://down.test/','seed',NULL,0,0,NULL,'',0.0,'',NULL,'ok',NULL,0,'2027-01-03 15:20:27.324334','2027-01-07 15:20:27.324334',4.0,2218196632,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(6,6,'http://box.test/','seed',NULL,0,0,NULL,'',0.0,'',NULL,'ok',NULL,1,'2027-01-03 15:20:27.343923','2027-01-04 15:20:27.343923',1.0,4251404552,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(7,7,'http://station.test/','seed',NULL,0,0,NULL,'',0.0,'',NULL,'ok',NULL,0,'2027-01-03 15:20:27.256850','2027-01-07 15:20:27.256850',4.0,2996061692,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(8,8,'http://later.test/','seed',NULL,0,0,NULL,'',0.0,'',NULL,'ok',NULL,0,'2027-01-03 15:20:27.324334','2027-01-07 15:20:27.324334',4.0,2218196632,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(9,9,'http://wrong.test/','seed',NULL,0,0,NULL,'',0.0,'',NULL,'ok',NULL,0,'2027-01-03 15:20:27.256850','2027-01-07 15:20:27.256850',4.0,2218196632,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(10,10,'http://doubtful-right.test/','seed',NULL,0,0,NULL,'',0.0,'',NULL,'ok',NULL,1,'2027-01-03 15:20:27.168449','2027-01-04 15:20:27.168449',1.0,2020840196,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(11,11,'http://doubtful-wrong.test/','seed',NULL,0,0,NULL,'',0.0,'',NULL,'ok',NULL,0,'2027-01-03 15:20:27.256850','2027-01-07 15:20:27.256850',4.0,2020840196,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(12,12,'http://group.test/st1/','seed',NULL,0,0,NULL,'',0.0,'',NULL,'ok',NULL,1,'2027-01-03 15:20:27.324334','2027-01-04 15:20:27.324334',1.0,2020840196,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(13,12,'http://group.test/st2/','seed',NULL,0,0,NULL,'',0.0,'',NULL,'ok',NULL,1,'2027-01-03 15:20:27.256850','2027-01-04 15:20:27.256850',1.0,2020840196,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(14,6,'http://box.test/about','link',3.01657136459729680739e-03,1,0,6,'Our story',-5.79053237296425749037e+00,' our story /about ',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(15,6,'http://box.test/fleet','link',3.19725100514660076634e-02,1,0,6,'The fleet',-3.4,' the fleet /fleet ',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(16,6,'http://box.test/tickets/york','link',NULL,2,0,17,'Buy tickets',1.1524169378957580534e+00,' buy tickets /tickets /york ',NULL,'ok',NULL,1,'2027-01-03 15:20:27.295189','2027-01-04 15:20:27.295189',1.0,4251404552,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(17,6,'http://box.test/tickets/hull','link',NULL,1,0,6,'Buy tickets',1.30241693789575796458e+00,' buy tickets /tickets /hull ',NULL,'ok',NULL,1,'2027-01-03 15:20:27.211015','2027-01-04 15:20:27.211015',1.0,4251404552,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(18,2,'http://changed.test/about','link',3.01657136459729680739e-03,1,0,2,'Our story',-5.79053237296425749037e+00,' our story /about ',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(19,2,'http://changed.test/fleet','link',3.19725100514660076634e-02,1,0,2,'The fleet',-3.4,' the fleet /fleet ',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(20,2,'http://changed.test/book','link',NULL,1,0,2,'Buy tickets',1.43326487096368770935e+00,' buy tickets /book ',NULL,'ok',NULL,1,'2027-01-03 15:20:27.211015','2027-01-04 15:20:27.211015',1.0,2020840196,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(21,2,'http://changed.test/sitemap.xml','sitemap',0.06,1,0,2,'',0.0,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(22,10,'http://doubtful-right.test/about','link',NULL,1,0,10,'Our story',-5.79053237296425749037e+00,' our story /about ',NULL,'http_404',NULL,0,'2027-01-03 15:20:23.403999','2027-01-17 15:20:23.403999',14.0,NULL,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(23,10,'http://doubtful-right.test/fleet','link',NULL,1,0,10,'The fleet',-3.4,' the fleet /fleet ',NULL,'http_404',NULL,0,'2027-01-03 15:20:23.371969','2027-01-17 15:20:23.371969',14.0,NULL,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(24,10,'http://doubtful-right.test/sitemap.xml','sitemap',NULL,1,0,10,'',0.0,'',NULL,'no_sitemap',NULL,NULL,'2027-01-03 15:20:23.248969','2027-01-17 15:20:23.248969',14.0,NULL,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(25,11,'http://doubtful-wrong.test/about','link',NULL,1,0,11,'Our story',-5.79053237296425749037e+00,' our story /about ',NULL,'http_404',NULL,0,'2027-01-03 15:20:23.403999','2027-01-17 15:20:23.403999',14.0,NULL,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(26,11,'http://doubtful-wrong.test/fleet','link',NULL,1,0,11,'The fleet',-3.4,' the fleet /fleet ',NULL,'http_404',NULL,0,'2027-01-03 15:20:23.371969','2027-01-17 15:20:23.371969',14.0,NULL,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(27,11,'http://doubtful-wrong.test/sitemap.xml','sitemap',NULL,1,0,11,'',0.0,'',NULL,'no_sitemap',NULL,NULL,'2027-01-03 15:20:23.266738','2027-01-17 15:20:23.266738',14.0,NULL,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(28,5,'http://down.test/about','link',3.01657136459729680739e-03,1,0,5,'Our story',-5.79053237296425749037e+00,' our story /about ',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(29,5,'http://down.test/fleet','link',3.19725100514660076634e-02,1,0,5,'The fleet',-3.4,' the fleet /fleet ',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(30,5,'http://down.test/book','link',NULL,1,0,5,'Buy tickets',1.43326487096368770935e+00,' buy tickets /book ',NULL,'http_403',NULL,1,'2027-01-03 15:20:27.256850','2027-01-05 15:20:27.256850',2.0,2020840196,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(31,5,'http://down.test/sitemap.xml','sitemap',0.06,1,0,5,'',0.0,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(32,3,'http://gone.test/about','link',NULL,1,0,3,'Our story',-5.79053237296425749037e+00,' our story /about ',NULL,'http_404',NULL,0,'2027-01-03 15:20:27.377585','2027-01-17 15:20:27.377585',14.0,NULL,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(33,3,'http://gone.test/fleet','link',NULL,1,0,3,'The fleet',-3.4,' the fleet /fleet ',NULL,'http_404',NULL,0,'2027-01-03 15:20:27.370594','2027-01-17 15:20:27.370594',14.0,NULL,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(34,3,'http://gone.test/book','link',NULL,1,0,3,'Buy tickets',1.43326487096368770935e+00,' buy tickets /book ',NULL,'http_404',NULL,0,'2027-01-03 15:20:27.256850','2027-01-05 15:20:27.256850',2.0,2020840196,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(35,3,'http://gone.test/sitemap.xml','sitemap',NULL,1,0,3,'',0.0,'',NULL,'no_sitemap',NULL,NULL,'2027-01-03 15:20:27.353719','2027-01-17 15:20:27.353719',14.0,NULL,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(36,12,'http://group.test/about','link',3.01657136459729680739e-03,1,0,13,'Our story',-5.79053237296425749037e+00,' our story /about ',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(37,12,'http://group.test/','link',3.19725100514660076634e-02,1,0,13,'Home',-3.4,' home ',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(38,12,'http://group.test/fleet','link',3.19725100514660076634e-02,1,0,13,'The fleet',-3.4,' the fleet /fleet ',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(39,1,'http://steady.test/about','link',3.01657136459729680739e-03,1,0,1,'Our story',-5.79053237296425749037e+00,' our story /about ',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(40,1,'http://steady.test/fleet','link',3.19725100514660076634e-02,1,0,1,'The fleet',-3.4,' the fleet /fleet ',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(41,1,'http://steady.test/book','link',NULL,1,0,1,'Buy tickets',1.43326487096368770935e+00,' buy tickets /book ',NULL,'not_modified',NULL,1,'2027-01-03 15:20:27.256850','2027-01-04 15:20:27.256850',1.0,2020840196,'"1"',NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(42,1,'http://steady.test/sitemap.xml','sitemap',0.06,1,0,1,'',0.0,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(43,7,'http://station.test/about','link',NULL,1,0,7,'Our story',-5.79053237296425749037e+00,' our story /about ',NULL,'http_404',NULL,0,'2027-01-03 15:20:23.406198','2027-01-17 15:20:23.406198',14.0,NULL,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(44,7,'http://station.test/fleet','link',NULL,1,0,7,'The fleet',-3.4,' the fleet /fleet ',NULL,'http_404',NULL,0,'2027-01-03 15:20:23.389106','2027-01-17 15:20:23.389106',14.0,NULL,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(45,13,'http://vendor.test/embed','link',NULL,1,1,7,'',-1.79999999999999982236e+00,' /vendor /test /embed +outward_frame ',NULL,'ok',NULL,1,'2027-01-03 15:20:27.256850','2027-01-04 15:20:27.256850',1.0,2374049563,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(46,7,'http://station.test/sitemap.xml','sitemap',NULL,1,0,7,'',0.0,'',NULL,'no_sitemap',NULL,NULL,'2027-01-03 15:20:23.330013','2027-01-17 15:20:23.330013',14.0,NULL,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(47,4,'http://moved.test/about','link',3.01657136459729680739e-03,1,0,4,'Our story',-5.79053237296425749037e+00,' our story /about ',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(48,4,'http://moved.test/fleet','link',3.19725100514660076634e-02,1,0,4,'The fleet',-3.4,' the fleet /fleet ',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(49,4,'http://moved.test/book','link',NULL,1,0,4,'Buy tickets',1.43326487096368770935e+00,' buy tickets /book ',NULL,'http_404',NULL,0,'2027-01-03 15:20:27.256850','2027-01-05 15:20:27.256850',2.0,2020840196,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(50,4,'http://moved.test/sitemap.xml','sitemap',0.06,1,0,4,'',0.0,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(51,8,'http://later.test/about','link',3.01657136459729680739e-03,1,0,8,'Our story',-5.79053237296425749037e+00,' our story /about ',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(52,8,'http://later.test/fleet','link',3.19725100514660076634e-02,1,0,8,'The fleet',-3.4,' the fleet /fleet ',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(53,8,'http://later.test/book','link',NULL,1,0,8,'Buy tickets',1.43326487096368770935e+00,' buy tickets /book ',NULL,'ok',NULL,1,'2027-01-03 15:20:27.256850','2027-01-04 15:20:27.256850',1.0,2020840196,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(54,8,'http://later.test/sitemap.xml','sitemap',0.06,1,0,8,'',0.0,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(55,9,'http://wrong.test/about','link',3.01657136459729680739e-03,1,0,9,'Our story',-5.79053237296425749037e+00,' our story /about ',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(56,9,'http://wrong.test/fleet','link',3.19725100514660076634e-02,1,0,9,'The fleet',-3.4,' the fleet /fleet ',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(57,9,'http://wrong.test/book','link',NULL,1,0,9,'Buy tickets',1.43326487096368770935e+00,' buy tickets /book ',NULL,'ok',NULL,1,'2027-01-03 15:20:23.371969','2027-01-04 15:20:23.371969',1.0,2020840196,NULL,NULL,'679bc0b3ca03 full None');
INSERT INTO "pages" VALUES(58,9,'http://wrong.test/sitemap.xml','sitemap',0.06,1,0,9,'',0.0,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(59,13,'http://vendor.test/about','link',2.59748948383046714475e-03,2,0,45,'Our story',-5.94053237296425784564e+00,' our story /about ',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(60,13,'http://vendor.test/','link',2.76433480462322939131e-02,2,0,45,'Home',-3.55,' home ',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(61,13,'http://vendor.test/fleet','link',2.76433480462322939131e-02,2,0,45,'The fleet',-3.55,' the fleet /fleet ',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(62,4,'http://moved.test/buy','link',NULL,1,0,4,'Buy tickets',1.43326487096368770935e+00,' buy tickets /buy ',NULL,'ok',NULL,1,'2027-01-03 15:20:27.353719','2027-01-04 15:20:27.353719',1.0,2020840196,NULL,NULL,'679bc0b3ca03 full None');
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
INSERT INTO "results" VALUES(1,'ticketing','box.test','box.test','http://box.test/','f68a468fe0fabbc3','Valley Lines',0.9933,'bus','en','live',0,0,'2027-01-03 15:20:23.055860','2027-01-03 15:20:27.343923',NULL,NULL,0,'http://box.test/','get',NULL,'{"origin": {"name": "from", "id": null, "label": "Leaving from", "xpath": "//input[@name=\"from\"]"}, "destination": {"name": "to", "id": null, "label": "Going to", "xpath": "//input[@name=\"to\"]"}, "date": {"name": "day", "id": null, "label": "Travel date", "xpath": "//input[@name=\"day\"]"}}','{"origin": "from (text)", "destination": "to (text)", "date": "day (text)", "method": "get"}','["structure +0.4: its tag tree is like a template''s", "roles +2.1: a field asks for the origin", "roles +2.1: a field asks for the destination", "roles +2.1: a field asks for the date", "roles +1.8: origin and destination stand together", "roles +0.8: it asks from where to where, on a page about transport", "context +1.1: the form speaks of passenger transport", "context +0.7: the page speaks of passenger transport", "context +0.7: it speaks of tickets, fares or timetables", "context +0.6: it speaks of travel", "context +0.4: its button searches or books"]','inline','[["form", -1], ["label", 0], ["label", 0], ["label", 0], ["button", 0], ["input", 1], ["input", 2], ["input", 3]]','[{"url": "http://box.test/", "anchor": ""}]','valley lines
leaving from | going to | travel date
http://box.test/');
INSERT INTO "results" VALUES(2,'ticketing','group.test','group.test','http://group.test/st2/','190db49d57a0d280','Valley Lines',0.9933,'bus','en','live',0,0,'2027-01-03 15:20:23.115228','2027-01-03 15:20:27.256850',NULL,NULL,0,'http://group.test/search','get',NULL,'{"origin": {"name": "from", "id": null, "label": "Leaving from", "xpath": "//input[@name=\"from\"]"}, "destination": {"name": "to", "id": null, "label": "Going to", "xpath": "//input[@name=\"to\"]"}, "date": {"name": "day", "id": null, "label": "Travel date", "xpath": "//input[@name=\"day\"]"}}','{"origin": "from (text)", "destination": "to (text)", "date": "day (text)", "action": "/search", "method": "get"}','["structure +0.4: its tag tree is like a template''s", "roles +2.1: a field asks for the origin", "roles +2.1: a field asks for the destination", "roles +2.1: a field asks for the date", "roles +1.8: origin and destination stand together", "roles +0.8: it asks from where to where, on a page about transport", "context +1.1: the form speaks of passenger transport", "context +0.7: the page speaks of passenger transport", "context +0.7: it speaks of tickets, fares or timetables", "context +0.6: it speaks of travel", "context +0.4: its button searches or books"]','inline','[["form", -1], ["label", 0], ["label", 0], ["label", 0], ["button", 0], ["input", 1], ["input", 2], ["input", 3]]','[{"url": "http://group.test/st2/", "anchor": ""}]','valley lines
leaving from | going to | travel date
http://group.test/st2/');
INSERT INTO "results" VALUES(3,'ticketing','gone.test','gone.test','http://gone.test/book','190db49d57a0d280','Valley Lines',0.9933,'bus','en','gone',0,0,'2027-01-03 15:20:23.192978','2027-01-03 15:20:23.192978',NULL,'http_404',0,'http://gone.test/search','get',NULL,'{"origin": {"name": "from", "id": null, "label": "Leaving from", "xpath": "//input[@name=\"from\"]"}, "destination": {"name": "to", "id": null, "label": "Going to", "xpath": "//input[@name=\"to\"]"}, "date": {"name": "day", "id": null, "label": "Travel date", "xpath": "//input[@name=\"day\"]"}}','{"origin": "from (text)", "destination": "to (text)", "date": "day (text)", "action": "/search", "method": "get"}','["structure +0.4: its tag tree is like a template''s", "roles +2.1: a field asks for the origin", "roles +2.1: a field asks for the destination", "roles +2.1: a field asks for the date", "roles +1.8: origin and destination stand together", "roles +0.8: it asks from where to where, on a page about transport", "context +1.1: the form speaks of passenger transport", "context +0.7: the page speaks of passenger transport", "context +0.7: it speaks of tickets, fares or timetables", "context +0.6: it speaks of travel", "context +0.4: its button searches or books"]','inline','[["form", -1], ["label", 0], ["label", 0], ["label", 0], ["button", 0], ["input", 1], ["input", 2], ["input", 3]]','[{"url": "http://gone.test/", "anchor": ""}, {"url": "http://gone.test/book", "anchor": "Buy tickets"}]','valley lines
leaving from | going to | travel date
http://gone.test/book');
INSERT INTO "results" VALUES(4,'ticketing','changed.test','changed.test','http://changed.test/book','e554a2147c9bffa7','Valley Lines',0.9933,'bus','en','live',0,0,'2027-01-03 15:20:23.192978','2027-01-03 15:20:27.211015',NULL,NULL,0,'http://changed.test/search','post',NULL,'{"origin": {"name": "start", "id": null, "label": "Leaving from", "xpath": "//input[@name=\"start\"]"}, "destination": {"name": "to", "id": null, "label": "Going to", "xpath": "//input[@name=\"to\"]"}, "date": {"name": "day", "id": null, "label": "Travel date", "xpath": "//input[@name=\"day\"]"}}','{"origin": "start (text)", "destination": "to (text)", "date": "day (text)", "action": "/search", "method": "post"}','["structure +0.4: its tag tree is like a template''s", "roles +2.1: a field asks for the origin", "roles +2.1: a field asks for the destination", "roles +2.1: a field asks for the date", "roles +1.8: origin and destination stand together", "roles +0.8: it asks from where to where, on a page about transport", "context +1.1: the form speaks of passenger transport", "context +0.7: the page speaks of passenger transport", "context +0.7: it speaks of tickets, fares or timetables", "context +0.6: it speaks of travel", "context +0.4: its button searches or books"]','inline','[["form", -1], ["label", 0], ["label", 0], ["label", 0], ["button", 0], ["input", 1], ["input", 2], ["input", 3]]','[{"url": "http://changed.test/", "anchor": ""}, {"url": "http://changed.test/book", "anchor": "Buy tickets"}]','valley lines
leaving from | going to | travel date
http://changed.test/book');
INSERT INTO "results" VALUES(5,'ticketing','down.test','down.test','http://down.test/book','190db49d57a0d280','Valley Lines',0.9933,'bus','en','unreachable',0,0,'2027-01-03 15:20:23.192978','2027-01-03 15:20:23.192978','2027-01-03 15:20:27.256850','http_403',1,'http://down.test/search','get',NULL,'{"origin": {"name": "from", "id": null, "label": "Leaving from", "xpath": "//input[@name=\"from\"]"}, "destination": {"name": "to", "id": null, "label": "Going to", "xpath": "//input[@name=\"to\"]"}, "date": {"name": "day", "id": null, "label": "Travel date", "xpath": "//input[@name=\"day\"]"}}','{"origin": "from (text)", "destination": "to (text)", "date": "day (text)", "action": "/search", "method": "get"}','["structure +0.4: its tag tree is like a template''s", "roles +2.1: a field asks for the origin", "roles +2.1: a field asks for the destination", "roles +2.1: a field asks for the date", "roles +1.8: origin and destination stand together", "roles +0.8: it asks from where to where, on a page about transport", "context +1.1: the form speaks of passenger transport", "context +0.7: the page speaks of passenger transport", "context +0.7: it speaks of tickets, fares or timetables", "context +0.6: it speaks of travel", "context +0.4: its button searches or books"]','inline','[["form", -1], ["label", 0], ["label", 0], ["label", 0], ["button", 0], ["input", 1], ["input", 2], ["input", 3]]','[{"url": "http://down.test/", "anchor": ""}, {"url": "http://down.test/book", "anchor": "Buy tickets"}]','valley lines
leaving from | going to | travel date
http://down.test/book');
INSERT INTO "results" VALUES(6,'ticketing','box.test','box.test','http://box.test/tickets/hull','194a8bf4783852e6','Valley Lines',0.9933,'bus','en','live',0,0,'2027-01-03 15:20:23.248969','2027-01-03 15:20:27.211015',NULL,NULL,0,'http://box.test/tickets/hull','get',NULL,'{"origin": {"name": "from", "id": null, "label": "Leaving from", "xpath": "//input[@name=\"from\"]"}, "destination": {"name": "to", "id": null, "label": "Going to", "xpath": "//input[@name=\"to\"]"}, "date": {"name": "day", "id": null, "label": "Travel date", "xpath": "//input[@name=\"day\"]"}}','{"origin": "from (text)", "destination": "to (text)", "date": "day (text)", "action": "/tickets/hull", "method": "get"}','["structure +0.4: its tag tree is like a template''s", "roles +2.1: a field asks for the origin", "roles +2.1: a field asks for the destination", "roles +2.1: a field asks for the date", "roles +1.8: origin and destination stand together", "roles +0.8: it asks from where to where, on a page about transport", "context +1.1: the form speaks of passenger transport", "context +0.7: the page speaks of passenger transport", "context +0.7: it speaks of tickets, fares or timetables", "context +0.6: it speaks of travel", "context +0.4: its button searches or books"]','inline','[["form", -1], ["label", 0], ["label", 0], ["label", 0], ["button", 0], ["input", 1], ["input", 2], ["input", 3]]','[{"url": "http://box.test/", "anchor": ""}, {"url": "http://box.test/tickets/hull", "anchor": "Buy tickets"}]','valley lines
leaving from | going to | travel date
http://box.test/tickets/hull');
INSERT INTO "results" VALUES(7,'ticketing','steady.test','steady.test','http://steady.test/book','190db49d57a0d280','Valley Lines',0.9933,'bus','en','live',0,0,'2027-01-03 15:20:23.330013','2027-01-03 15:20:27.256850',NULL,NULL,0,'http://steady.test/search','get',NULL,'{"origin": {"name": "from", "id": null, "label": "Leaving from", "xpath": "//input[@name=\"from\"]"}, "destination": {"name": "to", "id": null, "label": "Going to", "xpath": "//input[@name=\"to\"]"}, "date": {"name": "day", "id": null, "label": "Travel date", "xpath": "//input[@name=\"day\"]"}}','{"origin": "from (text)", "destination": "to (text)", "date": "day (text)", "action": "/search", "method": "get"}','["structure +0.4: its tag tree is like a template''s", "roles +2.1: a field asks for the origin", "roles +2.1: a field asks for the destination", "roles +2.1: a field asks for the date", "roles +1.8: origin and destination stand together", "roles +0.8: it asks from where to where, on a page about transport", "context +1.1: the form speaks of passenger transport", "context +0.7: the page speaks of passenger transport", "context +0.7: it speaks of tickets, fares or timetables", "context +0.6: it speaks of travel", "context +0.4: its button searches or books"]','inline','[["form", -1], ["label", 0], ["label", 0], ["label", 0], ["button", 0], ["input", 1], ["input", 2], ["input", 3]]','[{"url": "http://steady.test/", "anchor": ""}, {"url": "http://steady.test/book", "anchor": "Buy tickets"}]','valley lines
leaving from | going to | travel date
http://steady.test/book');
INSERT INTO "results" VALUES(8,'ticketing','moved.test','moved.test','http://moved.test/buy','190db49d57a0d280','Valley Lines',0.9933,'bus','en','live',0,0,'2027-01-03 15:20:23.330013','2027-01-03 15:20:27.353719',NULL,NULL,0,'http://moved.test/search','get',NULL,'{"origin": {"name": "from", "id": null, "label": "Leaving from", "xpath": "//input[@name=\"from\"]"}, "destination": {"name": "to", "id": null, "label": "Going to", "xpath": "//input[@name=\"to\"]"}, "date": {"name": "day", "id": null, "label": "Travel date", "xpath": "//input[@name=\"day\"]"}}','{"origin": "from (text)", "destination": "to (text)", "date": "day (text)", "action": "/search", "method": "get"}','["structure +0.4: its tag tree is like a template''s", "roles +2.1: a field asks for the origin", "roles +2.1: a field asks for the destination", "roles +2.1: a field asks for the date", "roles +1.8: origin and destination stand together", "roles +0.8: it asks from where to where, on a page about transport", "context +1.1: the form speaks of passenger transport", "context +0.7: the page speaks of passenger transport", "context +0.7: it speaks of tickets, fares or timetables", "context +0.6: it speaks of travel", "context +0.4: its button searches or books"]','inline','[["form", -1], ["label", 0], ["label", 0], ["label", 0], ["button", 0], ["input", 1], ["input", 2], ["input", 3]]','[{"url": "http://moved.test/", "anchor": ""}, {"url": "http://moved.test/buy", "anchor": "Buy tickets"}]','valley lines
leaving from | going to | travel date
http://moved.test/buy');
INSERT INTO "results" VALUES(9,'ticketing','later.test','later.test','http://later.test/book','190db49d57a0d280','Valley Lines',0.9933,'bus','en','live',0,0,'2027-01-03 15:20:23.330013','2027-01-03 15:20:27.256850',NULL,NULL,0,'http://later.test/search','get',NULL,'{"origin": {"name": "from", "id": null, "label": "Leaving from", "xpath": "//input[@name=\"from\"]"}, "destination": {"name": "to", "id": null, "label": "Going to", "xpath": "//input[@name=\"to\"]"}, "date": {"name": "day", "id": null, "label": "Travel date", "xpath": "//input[@name=\"day\"]"}}','{"origin": "from (text)", "destination": "to (text)", "date": "day (text)", "action": "/search", "method": "get"}','["structure +0.4: its tag tree is like a template''s", "roles +2.1: a field asks for the origin", "roles +2.1: a field asks for the destination", "roles +2.1: a field asks for the date", "roles +1.8: origin and destination stand together", "roles +0.8: it asks from where to where, on a page about transport", "context +1.1: the form speaks of passenger transport", "context +0.7: the page speaks of passenger transport", "context +0.7: it speaks of tickets, fares or timetables", "context +0.6: it speaks of travel", "context +0.4: its button searches or books"]','inline','[["form", -1], ["label", 0], ["label", 0], ["label", 0], ["button", 0], ["input", 1], ["input", 2], ["input", 3]]','[{"url": "http://later.test/", "anchor": ""}, {"url": "http://later.test/book", "anchor": "Buy tickets"}]','valley lines
leaving from | going to | travel date
http://later.test/book');
INSERT INTO "results" VALUES(10,'ticketing','box.test','box.test','http://box.test/tickets/york','41ebf2b1d22aad88','Valley Lines',0.9933,'bus','en','live',0,0,'2027-01-03 15:20:23.371969','2027-01-03 15:20:27.295189',NULL,NULL,0,'http://box.test/tickets/york','get',NULL,'{"origin": {"name": "from", "id": null, "label": "Leaving from", "xpath": "//input[@name=\"from\"]"}, "destination": {"name": "to", "id": null, "label": "Going to", "xpath": "//input[@name=\"to\"]"}, "date": {"name": "day", "id": null, "label": "Travel date", "xpath": "//input[@name=\"day\"]"}}','{"origin": "from (text)", "destination": "to (text)", "date": "day (text)", "action": "/tickets/york", "method": "get"}','["structure +0.4: its tag tree is like a template''s", "roles +2.1: a field asks for the origin", "roles +2.1: a field asks for the destination", "roles +2.1: a field asks for the date", "roles +1.8: origin and destination stand together", "roles +0.8: it asks from where to where, on a page about transport", "context +1.1: the form speaks of passenger transport", "context +0.7: the page speaks of passenger transport", "context +0.7: it speaks of tickets, fares or timetables", "context +0.6: it speaks of travel", "context +0.4: its button searches or books"]','inline','[["form", -1], ["label", 0], ["label", 0], ["label", 0], ["button", 0], ["input", 1], ["input", 2], ["input", 3]]','[{"url": "http://box.test/", "anchor": ""}, {"url": "http://box.test/tickets/hull", "anchor": "Buy tickets"}, {"url": "http://box.test/tickets/york", "anchor": "Buy tickets"}]','valley lines
leaving from | going to | travel date
http://box.test/tickets/york');
INSERT INTO "results" VALUES(11,'ticketing','wrong.test','wrong.test','http://wrong.test/book','190db49d57a0d280','Valley Lines',0.9933,'bus','en','live',1,0,'2027-01-03 15:20:23.371969','2027-01-03 15:20:23.371969',NULL,NULL,0,'http://wrong.test/search','get',NULL,'{"origin": {"name": "from", "id": null, "label": "Leaving from", "xpath": "//input[@name=\"from\"]"}, "destination": {"name": "to", "id": null, "label": "Going to", "xpath": "//input[@name=\"to\"]"}, "date": {"name": "day", "id": null, "label": "Travel date", "xpath": "//input[@name=\"day\"]"}}','{"origin": "from (text)", "destination": "to (text)", "date": "day (text)", "action": "/search", "method": "get"}','["structure +0.4: its tag tree is like a template''s", "roles +2.1: a field asks for the origin", "roles +2.1: a field asks for the destination", "roles +2.1: a field asks for the date", "roles +1.8: origin and destination stand together", "roles +0.8: it asks from where to where, on a page about transport", "context +1.1: the form speaks of passenger transport", "context +0.7: the page speaks of passenger transport", "context +0.7: it speaks of tickets, fares or timetables", "context +0.6: it speaks of travel", "context +0.4: its button searches or books"]','inline','[["form", -1], ["label", 0], ["label", 0], ["label", 0], ["button", 0], ["input", 1], ["input", 2], ["input", 3]]','[{"url": "http://wrong.test/", "anchor": ""}, {"url": "http://wrong.test/book", "anchor": "Buy tickets"}]','valley lines
leaving from | going to | travel date
http://wrong.test/book');
INSERT INTO "results" VALUES(12,'ticketing','vendor.test','vendor.test','http://vendor.test/embed','11aa891d33b054b6','Vendor',0.9933,'bus','en','live',0,0,'2027-01-03 15:20:23.389106','2027-01-03 15:20:27.256850',NULL,NULL,0,'http://vendor.test/q','get',NULL,'{"origin": {"name": "from", "id": null, "label": "Leaving from", "xpath": "//input[@name=\"from\"]"}, "destination": {"name": "to", "id": null, "label": "Going to", "xpath": "//input[@name=\"to\"]"}, "date": {"name": "day", "id": null, "label": "Travel date", "xpath": "//input[@name=\"day\"]"}}','{"origin": "from (text)", "destination": "to (text)", "date": "day (text)", "action": "/q", "method": "get"}','["structure +0.4: its tag tree is like a template''s", "roles +2.1: a field asks for the origin", "roles +2.1: a field asks for the destination", "roles +2.1: a field asks for the date", "roles +1.8: origin and destination stand together", "roles +0.8: it asks from where to where, on a page about transport", "context +1.1: the form speaks of passenger transport", "context +0.7: the page speaks of passenger transport", "context +0.7: it speaks of tickets, fares or timetables", "context +0.6: it speaks of travel", "context +0.4: its button searches or books"]','inline','[["form", -1], ["label", 0], ["label", 0], ["label", 0], ["button", 0], ["input", 1], ["input", 2], ["input", 3]]','[{"url": "http://station.test/", "anchor": ""}, {"url": "http://vendor.test/embed", "anchor": ""}]','vendor
leaving from | going to | travel date
http://vendor.test/embed');
INSERT INTO "results" VALUES(13,'ticketing','doubtful-right.test','doubtful-right.test','http://doubtful-right.test/','7c4c483b7b0b5a0f','Valley Lines',0.3898,NULL,'en','live',0,0,'2027-01-03 15:20:24.564189','2027-01-03 15:20:27.168449',NULL,NULL,0,'http://doubtful-right.test/','get',NULL,'{"origin": {"name": "a", "id": null, "label": "Departure", "xpath": "//input[@name=\"a\"]"}, "destination": {"name": "b", "id": null, "label": "Destination", "xpath": "//input[@name=\"b\"]"}}','{"origin": "a (text)", "destination": "b (text)", "method": "get"}','["structure +0.4: its tag tree is like a template''s", "roles +2.2: a field asks for the destination", "roles +2.0: origin and destination stand together", "roles +1.4: a field asks for the origin", "context +0.8: it speaks of travel", "context +0.6: its button searches or books"]','inline','[["form", -1], ["label", 0], ["label", 0], ["button", 0], ["input", 1], ["input", 2]]','[]','valley lines
departure | destination
http://doubtful-right.test/');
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
INSERT INTO "reviews" VALUES(1,'ticketing','doubtful-right.test','7c4c483b7b0b5a0f','http://doubtful-right.test/','Valley Lines',0.3898,0.5,'2027-01-03 15:20:23.075070',1,'2027-01-03 15:20:24.491416',X'78015D904D0A02310C85F79E22F402BD40CC4AD085E046DCA74E8616FA337452616EEFFC888366F5C8FBF242825E5324F4C21DA1068D420F8E5126B8862C23DAAD8776235CE926C2CC2F42065FA53F1A6BE85292A06582BDC9AE3435746B15462D75FAB3FB2832DB772FB0CAC546BBE6F6A526E0A78692D7708CEC24D24906AEDAAA00863C3485CC498E86CD3CB7115F70D4907999FF45DD8E1E602E744DB5643A17B41F8976D93E276E77DAF5396FD2A7619D');
INSERT INTO "reviews" VALUES(2,'ticketing','doubtful-wrong.test','7c4c483b7b0b5a0f','http://doubtful-wrong.test/','Valley Lines',0.3898,0.5,'2027-01-03 15:20:23.075818',0,'2027-01-03 15:20:24.568889',X'78015D904D0A02310C85F79E22F402BD40CC4AD085E046DCA74E8616FA337452616EEFFC888366F5C8FBF242825E5324F4C21DA1068D420F8E5126B8862C23DAAD8776235CE926C2CC2F42065FA53F1A6BE85292A06582BDC9AE3435746B15462D75FAB3FB2832DB772FB0CAC546BBE6F6A526E0A78692D7708CEC24D24906AEDAAA00863C3485CC498E86CD3CB7115F70D4907999FF45DD8E1E602E744DB5643A17B41F8976D93E276E77DAF5396FD2A7619D');
INSERT INTO "reviews" VALUES(3,'ticketing','wrong.test','190db49d57a0d280','http://wrong.test/book','Valley Lines',0.9933,0.0,'2027-01-03 15:20:23.371969',0,'2027-01-03 15:20:24.571131',X'');
CREATE TABLE run_outcomes (
	run_id INTEGER NOT NULL, 
	outcome TEXT NOT NULL, 
	pages INTEGER DEFAULT '0' NOT NULL, 
	PRIMARY KEY (run_id, outcome), 
	FOREIGN KEY(run_id) REFERENCES runs (id)
);
INSERT INTO "run_outcomes" VALUES(1,'ok',23);
INSERT INTO "run_outcomes" VALUES(1,'no_sitemap',3);
INSERT INTO "run_outcomes" VALUES(1,'http_404',6);
INSERT INTO "run_outcomes" VALUES(2,'ok',19);
INSERT INTO "run_outcomes" VALUES(2,'http_403',1);
INSERT INTO "run_outcomes" VALUES(2,'http_404',4);
INSERT INTO "run_outcomes" VALUES(2,'not_modified',1);
INSERT INTO "run_outcomes" VALUES(2,'no_sitemap',1);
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
INSERT INTO "runs" VALUES(1,'ticketing','nightly','{"topic": "ticketing", "nightly": true, "max_pages": 10000, "site_pages": 50, "max_time": 14400.0, "max_renders": 200, "delay": 0.0, "order": "focused", "render": "never", "workers": 1, "method": "full", "threshold": null}','679bc0b3ca03 full None','2027-01-03 15:20:22.431971','2027-01-03 15:20:23.425549','2027-01-03 15:20:23.448964','finished',NULL,32,0);
INSERT INTO "runs" VALUES(2,'ticketing','nightly','{"topic": "ticketing", "nightly": true, "max_pages": 10000, "site_pages": 50, "max_time": 14400.0, "max_renders": 200, "delay": 0.0, "order": "focused", "render": "never", "workers": 1, "method": "full", "threshold": null}','679bc0b3ca03 full None','2027-01-03 15:20:26.799771','2027-01-03 15:20:27.394411','2027-01-03 15:20:27.406238','finished',NULL,26,0);
CREATE TABLE seeds (
	topic TEXT NOT NULL, 
	url TEXT NOT NULL, 
	origin TEXT NOT NULL, 
	"query" TEXT, 
	bare BOOLEAN DEFAULT 0 NOT NULL, 
	added_at DATETIME NOT NULL, 
	PRIMARY KEY (topic, url)
);
INSERT INTO "seeds" VALUES('ticketing','http://steady.test/','user',NULL,0,'2027-01-03 15:20:22.356570');
INSERT INTO "seeds" VALUES('ticketing','http://changed.test/','user',NULL,0,'2027-01-03 15:20:22.356587');
INSERT INTO "seeds" VALUES('ticketing','http://gone.test/','user',NULL,0,'2027-01-03 15:20:22.356596');
INSERT INTO "seeds" VALUES('ticketing','http://moved.test/','user',NULL,0,'2027-01-03 15:20:22.356603');
INSERT INTO "seeds" VALUES('ticketing','http://down.test/','user',NULL,0,'2027-01-03 15:20:22.356609');
INSERT INTO "seeds" VALUES('ticketing','http://box.test/','user',NULL,0,'2027-01-03 15:20:22.356614');
INSERT INTO "seeds" VALUES('ticketing','http://station.test/','user',NULL,0,'2027-01-03 15:20:22.356620');
INSERT INTO "seeds" VALUES('ticketing','http://later.test/','user',NULL,0,'2027-01-03 15:20:22.356627');
INSERT INTO "seeds" VALUES('ticketing','http://wrong.test/','user',NULL,0,'2027-01-03 15:20:22.356633');
INSERT INTO "seeds" VALUES('ticketing','http://doubtful-right.test/','user',NULL,0,'2027-01-03 15:20:22.356638');
INSERT INTO "seeds" VALUES('ticketing','http://doubtful-wrong.test/','user',NULL,0,'2027-01-03 15:20:22.356643');
INSERT INTO "seeds" VALUES('ticketing','http://group.test/st1/','user',NULL,0,'2027-01-03 15:20:22.356649');
INSERT INTO "seeds" VALUES('ticketing','http://group.test/st2/','user',NULL,0,'2027-01-03 15:20:22.356654');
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
INSERT INTO "sites" VALUES(1,'ticketing','box.test',64378,NULL,NULL,2,3,0,0,0);
INSERT INTO "sites" VALUES(2,'ticketing','changed.test',36171,NULL,NULL,2,2,0,0,0);
INSERT INTO "sites" VALUES(3,'ticketing','doubtful-right.test',22996,NULL,NULL,2,1,0,0,0);
INSERT INTO "sites" VALUES(4,'ticketing','doubtful-wrong.test',4230,NULL,NULL,2,1,0,0,0);
INSERT INTO "sites" VALUES(5,'ticketing','down.test',50923,NULL,NULL,2,2,0,0,0);
INSERT INTO "sites" VALUES(6,'ticketing','gone.test',54256,NULL,NULL,2,5,0,0,0);
INSERT INTO "sites" VALUES(7,'ticketing','group.test',60419,NULL,NULL,2,2,0,0,0);
INSERT INTO "sites" VALUES(8,'ticketing','later.test',31224,NULL,NULL,2,2,0,0,0);
INSERT INTO "sites" VALUES(9,'ticketing','moved.test',12207,NULL,NULL,2,3,0,0,0);
INSERT INTO "sites" VALUES(10,'ticketing','station.test',36942,NULL,NULL,2,1,0,0,0);
INSERT INTO "sites" VALUES(11,'ticketing','steady.test',49336,NULL,NULL,2,2,0,0,0);
INSERT INTO "sites" VALUES(12,'ticketing','wrong.test',38908,NULL,NULL,2,1,0,0,0);
INSERT INTO "sites" VALUES(13,'ticketing','vendor.test',45740,NULL,NULL,2,1,0,0,0);
CREATE TABLE visits (
	id INTEGER NOT NULL, 
	profile TEXT NOT NULL, 
	path JSON NOT NULL, 
	title TEXT NOT NULL, 
	url TEXT, 
	at DATETIME NOT NULL, 
	PRIMARY KEY (id)
);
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
INSERT INTO "sqlite_sequence" VALUES('results',13);
INSERT INTO "sqlite_sequence" VALUES('events',17);
COMMIT;

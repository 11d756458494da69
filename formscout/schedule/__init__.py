"""Running the nightly crawl every night: by a timer of our own, or by an entry for cron or systemd."""

FROM python:3.11-slim-bookworm
RUN apt-get update && apt-get install -y --no-install-recommends chromium && rm -rf /var/lib/apt/lists/*
COPY . /source
RUN pip install --no-cache-dir "/source[all]" && useradd --create-home formscout && install -d -o formscout /data
USER formscout
# Docker's default profile forbids the namespaces that Chromium's sandbox needs, so the container stands in for it.
ENV FORMSCOUT_HOME=/data FORMSCOUT_CHROMIUM_SANDBOX=off
ENTRYPOINT ["formscout"]

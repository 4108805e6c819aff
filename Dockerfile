FROM python:3.15-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/pensieve && /opt/pensieve/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.15-slim
# git and ssh are for deploying by push. tini reaps the processes of a cluster that was restarted.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git openssh-client tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home pensieve \
    && install --directory --owner pensieve --group pensieve --mode 700 /data \
    && install --directory --owner pensieve --group pensieve /site
COPY --from=build /opt/pensieve /opt/pensieve
ENV PATH=/opt/pensieve/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    PENSIEVE_HOME=/data \
    PENSIEVE_SITE_DIR=/site \
    PENSIEVE_LOG_FORMAT=json \
    PENSIEVE_LOG_STDERR=true
USER 10001
WORKDIR /data
VOLUME ["/data", "/site"]
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/health/live')"]
ENTRYPOINT ["tini", "--"]
CMD ["pensieve", "serve", "--host", "0.0.0.0", "--port", "8000"]

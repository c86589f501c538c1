# Two images, built from the repository's root: `product`, and `cluster`, which adds the services.

FROM python:3.11-slim-bookworm AS product
WORKDIR /opt/arcomem
COPY pyproject.toml README.md ./
COPY arcomem arcomem
COPY modules modules
COPY configurations configurations
RUN python -m venv /opt/venv && /opt/venv/bin/pip install --no-cache-dir .
ENV PATH=/opt/venv/bin:$PATH
WORKDIR /work
ENTRYPOINT ["arcomem"]
CMD ["--help"]

FROM product AS cluster
COPY cluster /opt/arcomem/cluster
RUN ln -s /opt/arcomem/cluster/services /usr/local/bin/services \
    && pip install --no-cache-dir "/opt/arcomem[spark,drmaa]" \
    && /opt/arcomem/cluster/install \
    && services fetch \
    && rm -rf /root/.m2 /var/lib/apt/lists/*
HEALTHCHECK --interval=5s --start-period=10m CMD ["test", "-e", "/run/ready"]
ENTRYPOINT []
CMD ["sh", "-c", "rm -f /run/ready && services --here start && touch /run/ready && exec sleep infinity"]

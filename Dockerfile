# Built by `speech-harness image`, which puts the code and the verified weights in the build context.
ARG BASE=python:3.11.15-slim-bookworm@sha256:d29f48a31a8b408ed19272ca1e7b10ebae13b240a27e862d3d4217c528e2e0c3

# On a GPU, Triton compiles its launcher as it runs.
FROM ${BASE} AS with-compiler
RUN apt-get update && apt-get install --yes --no-install-recommends gcc libc6-dev libpython3-dev \
    && rm -r /var/lib/apt/lists/*

# The C++ compiler, a proxy's certificates and the address of a package mirror stay in this stage.
FROM with-compiler AS packages
RUN apt-get update && apt-get install --yes --no-install-recommends g++
COPY requirements /build/requirements
COPY certificates.pem /build/certificates.pem
ARG PIP_INDEX_URL
RUN if [ -s /build/certificates.pem ]; then export PIP_CERT=/build/certificates.pem; fi \
    && python3 -m venv /opt/venv \
    && /opt/venv/bin/pip install --no-cache-dir --no-deps --require-hashes --timeout 180 --progress-bar off \
        -r /build/requirements/runtime.txt -r /build/requirements/pitch.txt

FROM with-compiler
COPY --from=packages /opt/venv /opt/venv
COPY store /opt/store
COPY code /opt/harness
ARG CODE_SHA256
ARG MODELS
LABEL speech-harness.code=${CODE_SHA256} speech-harness.models=${MODELS}
ENV PATH=/opt/venv/bin:$PATH PYTHONPATH=/opt/harness PYTHONSAFEPATH=1 PYTHONDONTWRITEBYTECODE=1 PYTHONUTF8=1 \
    SPEECH_HARNESS_HOME=/opt/store HF_HUB_OFFLINE=1 USER=harness
RUN mkdir -p /opt/store/cache \
    && python -m harness models verify \
    && sh /opt/harness/harness/container/entrypoint.sh --seal
ENTRYPOINT ["sh", "/opt/harness/harness/container/entrypoint.sh"]
CMD ["python", "-m", "harness", "--help"]

# From the repository's root: docker build --file deploy/Dockerfile --tag NAME .
ARG PYTHON=3.11.14
# Both need the same `python` at the same path. The first needs a C compiler and its headers too.
ARG BUILD_IMAGE=python:${PYTHON}-bookworm
ARG RUN_IMAGE=python:${PYTHON}-slim-bookworm

FROM ${BUILD_IMAGE} AS build
# Such as [archive] or [archive,msk], with the brackets.
ARG EXTRAS=
WORKDIR /source
COPY README.md constraints.txt pyproject.toml ./
COPY worker worker
RUN python -m venv /opt/fairsettle \
 && /opt/fairsettle/bin/pip install --no-cache-dir --constraint constraints.txt ".${EXTRAS}" \
 && /opt/fairsettle/bin/pip uninstall --yes pip \
 && chmod -R a+rX /opt/fairsettle

FROM ${RUN_IMAGE}
RUN groupadd --gid 10001 fairsettle \
 && useradd --uid 10001 --gid 10001 --no-create-home --home-dir /nonexistent fairsettle
COPY --from=build /opt/fairsettle /opt/fairsettle
ENV PATH=/opt/fairsettle/bin:$PATH
ENV FAIRSETTLE_HTTP=0.0.0.0:8080
# By number, or Kubernetes cannot tell that it is not root.
USER 10001:10001
# pip succeeds although the kernel did not compile, and the worker would then draw in Python.
RUN python -I -c "import worker.core.fair._kernel, worker.stores.kafka._record_format, worker.stores.postgres._copy_text, worker.cli.run"
EXPOSE 8080
ENTRYPOINT ["fairsettle"]
CMD ["run"]

# See docs/deployment.md. It refuses to start without sign-in settings or --demo.
FROM python:3.14-slim AS build
COPY . /source
RUN python -m venv /opt/bonecore && /opt/bonecore/bin/pip install --no-cache-dir /source

FROM python:3.14-slim
COPY --from=build /opt/bonecore /opt/bonecore
RUN useradd --create-home --uid 1000 bonecore && install -d -o bonecore -m 700 /data
USER bonecore
WORKDIR /home/bonecore
ENV PATH=/opt/bonecore/bin:$PATH BONECORE_WORKSPACE=/data
VOLUME /data
EXPOSE 8501
ENTRYPOINT ["bonecore", "app", "--address", "0.0.0.0", "--port", "8501"]

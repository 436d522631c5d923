# A team's server. It listens beyond loopback, so it starts only once its store has a token:
#
#   docker build --tag tracewheel .
#   docker run --rm --volume tracewheel:/var/lib/tracewheel tracewheel tokens create admin --role full
#   docker run --detach --init --volume tracewheel:/var/lib/tracewheel --publish 127.0.0.1:4318:4318 tracewheel

FROM rust:1.95-bookworm AS build
RUN apt-get update && apt-get install --yes --no-install-recommends python3
WORKDIR /source
COPY . .
RUN python3 packaging/release.py --only debian --compression 0 --out /packages

FROM debian:bookworm-slim
RUN --mount=from=build,source=/packages,target=/packages \
    apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git /packages/*.deb \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /var/lib/tracewheel --shell /usr/sbin/nologin tracewheel \
    && install --directory --owner 10001 --group tracewheel --mode 700 /var/lib/tracewheel
# Kubernetes can tell that a user is not root only from a number.
USER 10001
WORKDIR /var/lib/tracewheel
ENV TRACEWHEEL_STORE=/var/lib/tracewheel/store
VOLUME /var/lib/tracewheel
EXPOSE 4318
ENTRYPOINT ["tracewheel"]
CMD ["serve", "--listen", "0.0.0.0:4318", "--log-format", "json"]

FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry --mount=type=cache,target=/source/target \
    cargo build --release --locked --features temporal && cp target/release/askgraph /askgraph

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 askgraph \
    && install --directory --owner askgraph --mode 700 /data /project
COPY --from=build /askgraph /usr/local/bin/askgraph
USER 1000
ENV ASKGRAPH_HOME=/data
# With no askgraph.yaml here, it serves the demo.
WORKDIR /project
EXPOSE 7878
ENTRYPOINT ["askgraph"]
CMD ["serve", "--listen", "0.0.0.0:7878"]

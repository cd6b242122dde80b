FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo build --release --locked

# The same Debian release as the build, for the C library.
FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /src/target/release/nodecast /nodecast
USER 65532:65532
ENTRYPOINT ["/nodecast"]
CMD ["run"]

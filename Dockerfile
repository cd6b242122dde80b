FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo build --profile dist --locked
# The image is the binary, the libraries that it links and the public CA certificates.
RUN install -D target/dist/nodecast /image/nodecast \
 && cp --parents --dereference $(ldd /image/nodecast | grep -o '/[^ ]*') /etc/ssl/certs/ca-certificates.crt /image

FROM scratch
COPY --from=build /image /
USER 65532:65532
ENTRYPOINT ["/nodecast"]
CMD ["run"]

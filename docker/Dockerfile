# The rowchute image: one static binary, run by an unprivileged user.
#
#   docker build -f docker/Dockerfile --build-arg VERSION="$(git describe --tags --always)" -t rowchute .

FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION
RUN ./build.sh build
RUN mkdir -p dist/root/run/rowchute dist/root/var/lib/rowchute dist/root/tmp

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /usr/share/zoneinfo /usr/share/zoneinfo
COPY --from=build /src/bin/rowchute /usr/local/bin/
COPY --from=build --chown=65532:65532 /src/dist/root/ /
USER 65532:65532
WORKDIR /var/lib/rowchute
ENTRYPOINT ["/usr/local/bin/rowchute"]
CMD ["serve"]

FROM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -tags kustomize_disable_go_plugin_support -trimpath -ldflags="-s -w" -o /intact ./cmd/intact

FROM alpine:3.22
RUN apk add --no-cache ca-certificates git \
    && adduser -D -u 10001 intact \
    && install -d -o intact -g intact /data
COPY --from=build /intact /usr/local/bin/intact
USER 10001
ENV INTACT_LISTEN=0.0.0.0:8080
ENV INTACT_DATA_DIR=/data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=10s --start-period=60s CMD ["wget", "-q", "-Y", "off", "-O", "/dev/null", "http://127.0.0.1:8080/healthz"]
ENTRYPOINT ["intact"]
CMD ["serve"]

# mailrun on Alpine, which gives steps /bin/sh. For steps that need more, start a Dockerfile FROM this image:
# docs/guides/deployment.md has an example.

FROM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /mailrun ./cmd/mailrun

FROM alpine:3.22
RUN apk add --no-cache ca-certificates \
 && addgroup -g 10001 mailrun \
 && adduser -D -u 10001 -G mailrun mailrun \
 && mkdir /robot \
 && chown mailrun:mailrun /robot
COPY --from=build /mailrun /usr/local/bin/mailrun
USER 10001:10001
WORKDIR /robot
ENTRYPOINT ["mailrun"]
CMD ["run"]

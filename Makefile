# Each target installs what it lacks, and says so. docs/testing.md describes them.

MOSQUITTO := libmosquitto-dev mosquitto mosquitto-clients
OUTSIDE ?= $(CURDIR)/.build/outside
# `make test ONLY=DoorRule` runs the tests whose names match.
FILTER := $(if $(ONLY),--filter '$(ONLY)')

.PHONY: build demo test test-all lint clean swift

build: swift
	@scripts/install-packages libmosquitto-dev
	swift build -c release

demo: swift
	@scripts/install-packages $(MOSQUITTO)
	swift build -c release
	.build/release/garagectl demo

test: swift
	@scripts/install-packages $(MOSQUITTO) openssl
	swift test $(FILTER)

test-all: swift
	@scripts/install-packages $(MOSQUITTO) openssl
	@GARAGECTL_OUTSIDE='$(OUTSIDE)' scripts/install-outside
	GARAGECTL_OUTSIDE='$(OUTSIDE)' swift test $(FILTER)

lint: swift
	@GARAGECTL_OUTSIDE='$(OUTSIDE)' scripts/install-outside lint
	PATH='$(OUTSIDE)/lint/pypi/bin':"$$PATH" scripts/lint

clean:
	rm -rf .build

swift:
	@command -v swift >/dev/null || { \
	  echo 'Swift is not on the PATH. Get 6.1 or later from https://www.swift.org/install/linux/' >&2; \
	  exit 1; }

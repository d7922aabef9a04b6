# Each target installs what it lacks, and says so. docs/testing.md describes them.

MOSQUITTO := libmosquitto-dev mosquitto mosquitto-clients
OUTSIDE ?= $(CURDIR)/.build/outside
# `make test ONLY=DoorRule` runs the tests whose names match.
FILTER := $(if $(ONLY),--filter '$(ONLY)')

.PHONY: build demo test test-all bench chaos fuzz soak lint clean swift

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

bench: build
	@scripts/install-packages $(MOSQUITTO) openssl python3 time
	python3 -m campaigns.bench $(ARGS)

chaos: build
	@scripts/install-packages $(MOSQUITTO) faketime iproute2 nftables python3
	python3 -m campaigns.chaos $(ARGS)

fuzz: swift
	@scripts/install-packages python3
	python3 -m campaigns.fuzz $(ARGS)

soak: build
	@scripts/install-packages $(MOSQUITTO) faketime python3
	python3 -m campaigns.soak $(ARGS)

lint: swift
	@GARAGECTL_OUTSIDE='$(OUTSIDE)' scripts/install-outside lint
	PATH='$(OUTSIDE)/lint/pypi/bin':"$$PATH" scripts/lint

clean:
	rm -rf .build

swift:
	@command -v swift >/dev/null || { \
	  echo 'Swift is not on the PATH. Get 6.1 or later from https://www.swift.org/install/linux/' >&2; \
	  exit 1; }

# Each target installs what it lacks, and says so. docs/development/testing.md describes them.

LIBRARIES := libmosquitto-dev libsqlite3-dev
MOSQUITTO := $(LIBRARIES) mosquitto mosquitto-clients
OUTSIDE ?= $(CURDIR)/.build/outside
# `make test ONLY=DoorRule` runs the tests whose names match.
FILTER := $(if $(ONLY),--filter '$(ONLY)')

PREFIX ?= /usr/local
DIST ?= dist
# A copy that only `make` writes, since a plain `swift build` links in a run path.
PROGRAM := .build/package/garagectl
# The root in which Debian's own Swift builds for the Raspberry Pi.
export DEBIAN_13 ?= /var/cache/garagectl/debian-13
# The commit of release 1.0. Later releases keep its library interface.
RELEASE_1_0 := 15e6b385aee4

.PHONY: build install uninstall deb deb-arm64 test-install test-fresh test-api test-swift-6.0 test-arm64
.PHONY: demo test test-all bench simulation mutants races chaos kills fuzz soak docs lint clean swift

build: swift
	@scripts/install-packages $(LIBRARIES)
	swift build -c release --product garagectl --disable-local-rpath
	@install -D .build/release/garagectl $(PROGRAM)

# A debug build, which takes a fraction of the time.
demo: swift
	@scripts/install-packages $(MOSQUITTO) curl
	swift build --product garagectl
	.build/debug/garagectl demo

# Built only when it is out of date, since sudo's PATH often has no Swift.
$(PROGRAM): Package.swift $(shell find Sources -type f)
	@$(MAKE) --no-print-directory build

install: $(PROGRAM)
	packaging/files install '$(DESTDIR)$(PREFIX)' $(PROGRAM)

uninstall:
	packaging/files uninstall '$(DESTDIR)$(PREFIX)'

deb: $(PROGRAM)
	@scripts/install-packages dpkg-dev git
	packaging/deb $(PROGRAM) '$(DIST)'

deb-arm64:
	@scripts/install-packages git
	scripts/in-debian-13 env MAINTAINER="$$(git log -1 --format='%an <%ae>')" \
	  SOURCE_DATE_EPOCH="$$(git log -1 --format=%ct)" packaging/arm64
	install -D --mode 644 --target-directory '$(DIST)' '$(DEBIAN_13)'/build/arm64/dist/*.deb

test: swift
	@scripts/install-packages $(MOSQUITTO) curl openssl sqlite3
	swift test $(FILTER)

test-all: swift
	@scripts/install-packages $(MOSQUITTO) curl openssl sqlite3
	@GARAGECTL_OUTSIDE='$(OUTSIDE)' scripts/install-outside
	GARAGECTL_OUTSIDE='$(OUTSIDE)' swift test $(FILTER)
	GARAGECTL_LIBRARIES='$(OUTSIDE)/libmosquitto/conda/lib' \
	  swift test --skip-build $(or $(FILTER),--filter EndToEndTests)

test-install: swift
	@scripts/install-packages $(MOSQUITTO) lintian
	Tests/Installation/package
	Tests/Installation/library

test-fresh:
	@scripts/install-packages debootstrap
	Tests/Installation/fresh-debian

test-swift-6.0:
	scripts/in-debian-13 make swift
	scripts/in-debian-13 scripts/install-packages $(LIBRARIES)
	scripts/in-debian-13 swift build --build-tests

test-arm64: deb-arm64
	scripts/in-debian-13 Tests/Installation/arm64 $(or $(ONLY),EndToEndTests)

test-api: swift
	@scripts/install-packages $(LIBRARIES) git
	swift package diagnose-api-breaking-changes $(RELEASE_1_0) --products Mosquitto

bench: build
	@scripts/install-packages $(MOSQUITTO) openssl python3 time
	python3 -m campaigns.bench $(ARGS)

simulation: swift
	@scripts/install-packages $(LIBRARIES)
	swift build -c release --product simulate-households --disable-local-rpath
	.build/release/simulate-households $(ARGS)

mutants: swift
	@scripts/install-packages $(LIBRARIES) patch python3
	python3 -m campaigns.mutants $(ARGS)

races: build
	@scripts/install-packages $(MOSQUITTO)
	@GARAGECTL_OUTSIDE='$(OUTSIDE)' scripts/install-outside brokers
	GARAGECTL='$(CURDIR)/$(PROGRAM)' GARAGECTL_OUTSIDE='$(OUTSIDE)' GARAGECTL_RACES=500 \
	  swift test --filter EndToEndTests.RaceTests

chaos: build
	@scripts/install-packages $(MOSQUITTO) faketime iproute2 nftables python3
	python3 -m campaigns.chaos $(ARGS)

kills: build
	@scripts/install-packages $(MOSQUITTO) python3
	python3 -m campaigns.kills $(ARGS)

fuzz: swift
	@scripts/install-packages python3
	python3 -m campaigns.fuzz $(ARGS)

soak: build
	@scripts/install-packages $(MOSQUITTO) faketime python3
	python3 -m campaigns.soak $(ARGS)

# The config reference is written from the tables of keys.
docs: swift
	swift build
	.build/debug/garagectl schema --markdown > docs/config.md

lint: swift
	@GARAGECTL_OUTSIDE='$(OUTSIDE)' scripts/install-outside lint
	PATH='$(OUTSIDE)/lint/pypi/bin:$(OUTSIDE)/lint/conda/bin':"$$PATH" scripts/lint

clean:
	rm -rf .build dist

swift:
	@scripts/install-swift

#!/usr/bin/env bash
# Builds, tests and benchmarks rowchute.
set -euo pipefail
cd "$(dirname "$0")"

usage() {
  cat <<'TEXT'
usage: ./build.sh [COMMAND]
  build            bin/rowchute (the default)
  release [OS/ARCH...]
                   archives, Debian packages and checksums in dist/
  udx [OUTPUT]     bin/librowchute.so, for Vertica, against $VERTICA_SDK
  test [ARGS]      install the test servers, lint, and run go test ARGS
  race [ARGS]      the concurrent packages' tests, under the race detector
  lint [PACKAGES]  gofmt, go vet, golangci-lint and shellcheck
  bench [SUITE]    install the peers, and run all of bench/ or one suite

release, test, race and bench need Debian, and the last three need root or sudo.
Some servers need micromamba. Without it, test lists the tests that it left out,
or fails if CI is set. "go test ./..." skips the tests that lack a server.
TEXT
}

export CGO_ENABLED=0
tools=${XDG_CACHE_HOME:-$HOME/.cache}/rowchute
# shellcheck source=scripts/install.sh
source scripts/install.sh

# Go takes the version from git. $VERSION is for a tree that has no history.
build() { go build -buildvcs=auto -ldflags "-s -w -X main.version=${VERSION:-}" -o bin/rowchute "$@" ./cmd/rowchute; }

release() {
  local platform
  (($#)) || set -- {linux,darwin}/{amd64,arm64}
  rm -rf dist
  for platform; do
    GOOS=${platform%/*} GOARCH=${platform#*/} VERSION='' build -trimpath -o dist/rowchute
    packaging/package.sh dist/rowchute dist
  done
  (cd dist && rm rowchute && sha256sum -- * | tee SHA256SUMS)
}

udx() {
  local include=${VERTICA_SDK:-/opt/vertica/sdk}/include output=${1:-bin/librowchute.so} flags
  if [[ ! -f $include/Vertica.cpp ]]; then
    echo "no Vertica SDK in ${include%/include}: set VERTICA_SDK to the sdk folder of the server's own version" >&2
    return 1
  fi
  read -ra flags <<<"${CXXFLAGS:-}"
  mkdir -p "$(dirname "$output")"
  # The bash of RHEL 7 takes an empty array for an unset one.
  "${CXX:-g++}" -std=c++11 -O2 -shared -fPIC -fvisibility-inlines-hidden -Wall -Wno-unused-value -isystem "$include" ${flags[@]+"${flags[@]}"} \
    -o "$output" udx/shim/*.cpp "$include/Vertica.cpp"
}

lint() {
  install_linters
  local unformatted
  unformatted=$(gofmt -l .)
  if [[ -n $unformatted ]]; then
    printf 'gofmt would change:\n%s\n' "$unformatted" >&2
    return 1
  fi
  go vet "${@:-./...}"
  "$tools/bin/golangci-lint" run "${@:-./...}"
  find . -name '*.sh' -not -path './.git/*' -exec shellcheck -x .ci/run packaging/debian/{postinst,prerm,postrm} {} +
}

# go_test ARGS installs the servers and runs go test. With CI set, a test that lacks its server fails.
go_test() {
  install_test_services
  if [[ -n ${CI:-} ]] || command -v micromamba >/dev/null; then
    install_conda_services
    CI=true go test -timeout 15m "$@"
    return
  fi
  local left_out status=0
  left_out=$(mktemp)
  ROWCHUTE_LEFT_OUT=$left_out go test -timeout 15m "$@" || status=$?
  if [[ -s $left_out ]]; then
    printf '\nThese tests were left out. Install micromamba to run them.\n'
    sort -u "$left_out"
  fi
  rm "$left_out"
  return "$status"
}

run_tests() {
  lint ./...
  go_test "${@:-./...}"
}

race() {
  local concurrent=(
    . ./internal/engine/... ./internal/ordered ./parsers/internal/chunk ./internal/sidecar/... ./sources/activemq
  )
  (($#)) || set -- "${concurrent[@]}"
  CGO_ENABLED=1 go_test -race "$@" # the detector needs cgo
}

bench() {
  install_test_services
  install_conda_services
  install_peers
  build
  local suite=${1:-*} main
  shift || true
  for main in bench/$suite/main.go; do
    go run "./${main%/main.go}" "$@"
  done
}

command=${1:-build}
shift || true
case $command in
  build | release | udx | race | lint | bench) "$command" "$@" ;;
  test) run_tests "$@" ;;
  -h | --help | help) usage ;;
  *)
    usage >&2
    exit 2
    ;;
esac

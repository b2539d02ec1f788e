// Package modeltest checks one rule on random feeds that drift from day to day: loading
// the days one by one gives the same tables and values as loading them together.
//
// The long form tries more feeds, and kills loads while they change their tables:
//
//	ROWCHUTE_TEST_DRIFT_SEEDS=20 go test -timeout 2h ./internal/modeltest
package modeltest

package config

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestVariablesAreExpandedAsText(t *testing.T) {
	const awkward = "a: [b, \"c\" # ${HOME}\nto: x"
	for name, value := range map[string]string{"DIR": "/in", "N": "7", "AWKWARD": awkward, "NOTHING": "null"} {
		t.Setenv(name, value)
	}
	c := load(t, `version: 1
# ${UNSET} in a comment is no reference.
connections:
  db: sqlite:${DIR}/a.db
jobs:
  a: &a
    from: ["${DIR}/${N}.xml"]
    to: ${NOTHING}
    every: ${N}m
    retries: "${N}"
    query: ${AWKWARD}
    where: $${DIR} and $$ and $DIR and $.a[0] and ${1} and pa$$word and ${a.b} and $
  b: *a
`)
	for _, job := range c.Jobs {
		if !slices.Equal(job.From, []string{"/in/7.xml"}) || job.To != "null" || job.Every != 7*time.Minute || *job.Retries != 7 ||
			job.Params["query"][0] != awkward ||
			job.Params["where"][0] != "${DIR} and $$ and $DIR and $.a[0] and ${1} and pa$$word and ${a.b} and $" {
			t.Errorf("got %+v", job)
		}
	}
	if got := c.Connections["db"].URL; got != "sqlite:/in/a.db" || len(c.Jobs) != 2 {
		t.Errorf("got %s, and %d jobs", got, len(c.Jobs))
	}
}

func TestEachUnsetVariableIsNamed(t *testing.T) {
	t.Setenv("EMPTY", "")
	_, err := Load(write(t, "version: 1\njobs:\n  a:\n    from: ${ROWCHUTE_UNSET}/a\n    every: ${EMPTY}\n"))
	for _, want := range []string{"line 4: the environment variable ROWCHUTE_UNSET", "line 5: the environment variable EMPTY"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

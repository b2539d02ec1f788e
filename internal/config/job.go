package config

import (
	"fmt"
	"time"

	"go.yaml.in/yaml/v3"
)

// Job is a load that rowchute serve runs.
type Job struct {
	Name string
	From []string
	To   string
	Schedule
	parameters
}

// Schedule says when a job runs. One that has no Cron, Every or Continuous is
// only run by name.
type Schedule struct {
	Cron       string        `yaml:"cron"`
	Every      time.Duration `yaml:"every"`
	Continuous bool          `yaml:"continuous"`
	// Retries is how often a failed run is tried again; nil means the default.
	Retries *int `yaml:"retries"`
	// Timeout, if positive, ends a run that takes longer.
	Timeout time.Duration `yaml:"timeout"`
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (j *Job) UnmarshalYAML(node *yaml.Node) error {
	var keys struct {
		From     list   `yaml:"from"`
		To       string `yaml:"to"`
		Schedule `yaml:",inline"`
		Rest     map[string]yaml.Node `yaml:",inline"`
	}
	if err := node.Decode(&keys); err != nil {
		return err
	}
	j.From, j.To, j.Schedule = keys.From, keys.To, keys.Schedule
	return j.read(node, keys.Rest)
}

func (j Job) check(name string) error {
	var fault string
	switch {
	case len(j.From) == 0:
		fault = `needs a "from" key that names its source`
	case count(j.Cron != "", j.Every != 0, j.Continuous) > 1:
		fault = "can have only one of cron, every and continuous"
	case j.Every < 0 || j.Timeout < 0 || j.Retries != nil && *j.Retries < 0:
		fault = "cannot have a negative every, timeout or retries"
	case j.Every > 0 && j.Every < time.Millisecond:
		fault = "cannot run more often than every 1ms; for no pause at all, use continuous"
	case j.Continuous && j.Timeout > 0:
		fault = "is continuous, so it cannot have a timeout"
	default:
		return nil
	}
	return j.fault("job", name, fault)
}

func (p parameters) fault(kind, name, text string) error {
	if p.Line == 0 {
		return fmt.Errorf("%s %s is empty", kind, name)
	}
	return fmt.Errorf("line %d: %s %s %s", p.Line, kind, name, text)
}

func count(conditions ...bool) (n int) {
	for _, holds := range conditions {
		if holds {
			n++
		}
	}
	return n
}

package config

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"time"
)

// Sidecar is the section that makes rowchute serve answer Vertica's functions.
type Sidecar struct {
	Socket string `yaml:"socket"`
	// User is the name or number of the one account that may call. The default
	// is the sidecar's own.
	User string `yaml:"user"`
	// MaxLoads is how many calls run at once, and Wait how long another waits
	// for its turn before it fails.
	MaxLoads int           `yaml:"max_loads"`
	Wait     time.Duration `yaml:"wait"`
	// Journal is the folder for messages that SQL has taken from queues, and
	// KeepJournal how long they stay.
	Journal     string        `yaml:"journal"`
	KeepJournal time.Duration `yaml:"keep_journal"`
	// Browse, if set, says whether a loader leaves a queue's messages where they
	// are, for the statements that do not say so themselves.
	Browse *bool `yaml:"browse"`
	Allow  Allow `yaml:"allow"`
}

// Allow lists what SQL may reach.
type Allow struct {
	Connections []string `yaml:"connections"`
	// Hosts are HOST, *.DOMAIN or a network such as 10.1.0.0/16, each with an optional :PORT.
	Hosts   []string `yaml:"hosts"`
	Folders []string `yaml:"folders"`
	// Cloud are resources, such as s3://BUCKET, to read with the machine's credentials.
	Cloud []string `yaml:"cloud"`
}

// complete fills in the defaults and checks the section.
func (s *Sidecar) complete(connections map[string]Connection) error {
	s.Socket = cmp.Or(s.Socket, "/run/rowchute/udx.sock")
	s.MaxLoads = cmp.Or(s.MaxLoads, 16)
	s.Wait = cmp.Or(s.Wait, 10*time.Minute)
	s.Journal = cmp.Or(s.Journal, "/var/lib/rowchute/journal")
	s.KeepJournal = cmp.Or(s.KeepJournal, 7*24*time.Hour)
	var errs []error
	if s.MaxLoads < 0 || s.Wait < 0 || s.KeepJournal < 0 {
		errs = append(errs, errors.New("sidecar: max_loads, wait and keep_journal cannot be negative"))
	}
	for _, folder := range s.Allow.Folders {
		if !filepath.IsAbs(folder) {
			errs = append(errs, fmt.Errorf("sidecar.allow.folders: %q is not a full path", folder))
		}
	}
	for _, name := range s.Allow.Connections {
		if _, ok := connections[name]; !ok {
			errs = append(errs, fmt.Errorf("sidecar.allow.connections: there is no connection %q", name))
		}
	}
	return errors.Join(errs...)
}

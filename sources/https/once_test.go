package https_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/plugins"
)

func TestOnceDoesNotMarkAReplyWithNoRecord(t *testing.T) {
	replies := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		body := <-replies
		replies <- body
		w.Header().Set("ETag", fmt.Sprintf(`"%d"`, len(body)))
		fmt.Fprint(w, body)
	}))
	defer server.Close()
	settings := rowchute.Settings{
		Sources: []string{server.URL + "/a.json"},
		To:      "sqlite:" + filepath.Join(t.TempDir(), "a.db"),
		Params:  map[string][]string{"once": {"true"}},
	}
	for _, step := range []struct {
		body string
		rows int64
	}{{"[]", 0}, {`[{"n":1}]`, 1}, {`[{"n":1}]`, 0}} {
		replies <- step.body
		job, err := rowchute.NewRegistry(plugins.All()...).NewJob(settings)
		if err != nil {
			t.Fatal(err)
		}
		summary, err := job.Run(t.Context())
		if err != nil || summary.Rows != step.rows {
			t.Fatalf("%s gave %d rows, and: %v", step.body, summary.Rows, err)
		}
		<-replies
	}
}

package secret

import "testing"

func TestRedact(t *testing.T) {
	for text, want := range map[string]string{
		"postgres://ann:s3cret@db/x":                 "postgres://ann:***@db/x",
		"vertica://ann:a@b/c#d@db:5433/x failed":     "vertica://ann:***@db:5433/x failed",
		"jdbc:postgresql://db/x?password=s3cret&a=b": "jdbc:postgresql://db/x?password=***&a=b",
		"jdbc:sqlserver://db;Password={a;b}}c};x=1":  "jdbc:sqlserver://db;Password=***;x=1",
		"jdbc:oracle:thin:ann/s3cret@db:1521/x":      "jdbc:oracle:thin:ann/***@db:1521/x",
		"https://h/f?X-Amz-Signature=abc":            "https://h/f?X-Amz-Signature=***",
		"postgres://ann@db:5432/x":                   "postgres://ann@db:5432/x",
	} {
		if got := Redact(text); got != want {
			t.Errorf("Redact(%q) = %q, want %q", text, got, want)
		}
	}
}

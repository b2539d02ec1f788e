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
		"postgres://db:5432/x?password=a@b":          "postgres://db:***",
		"mysql://ann@corp:token=a@db/x":              "mysql://ann@corp:***",
		"host:h\nx-amz-security-token:a/b\n":         "host:h\nx-amz-security-token:***\n",
		"write pg://USER:PASSWORD@HOST":              "write pg://USER:PASSWORD@HOST",
		"postgres://ann@db:5432/x":                   "postgres://ann@db:5432/x",
	} {
		if got := Redact(text); got != want {
			t.Errorf("Redact(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestWhatHoldsNoSecretIsLeftAlone(t *testing.T) {
	for _, url := range []string{
		"https://cdn/pkg@1.0/a.json", "postgres://ann:a@b@db:5432/x", "jdbc:mysql://db:3306/x?a=1&user=ann@corp&password=a@b",
		"https://u:p@[::1]:8443/a%40b", "tcp://mq:61613?jms.userName=ann@corp",
	} {
		if Ambiguous(url) {
			t.Errorf("%s is refused", url)
		}
	}
	for _, path := range []string{"mail/ann@corp/*.xml", "logs/10:30@gw.log", "lake/token=1/*.csv", "2024-0?.xml"} {
		if IsLogin(path) {
			t.Errorf("%s is taken for a login", path)
		}
	}
	for location, want := range map[string]string{"postgres://ann@db:5432/x": "postgres://ann@db:5432/x", "pg://ann:a b@db/x?a=1": "pg://ann:***@db/x?***"} {
		if got := RedactLocation(location); got != want {
			t.Errorf("RedactLocation(%q) = %q, want %q", location, got, want)
		}
	}
}

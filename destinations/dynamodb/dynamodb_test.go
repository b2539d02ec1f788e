package dynamodb_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/destinations/dynamodb"
	"github.com/rowchute/rowchute/internal/testenv/dynamotest"
	"github.com/rowchute/rowchute/internal/testenv/s3test"
	"github.com/rowchute/rowchute/internal/testenv/storetest"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

func TestMain(m *testing.M) { dynamotest.Main(m) }

func to(s *dynamotest.Server) udx.Destination {
	d := dynamodb.New()
	d.URL = s.URL
	return d
}

// numericKey makes 1 and 1.0 one key. Left to inference, they are two identifiers.
const numericKey = "type=id=decimal"

// versions returns three rows for each of n keys, and the items that they leave.
func versions(n int) (lines, items []string) {
	for i := range n {
		lines = append(lines, fmt.Sprintf(`{"id":%d,"v":"first","old":true}`, i), fmt.Sprintf(`{"id":%d.0,"v":"second"}`, i))
	}
	for i := range n {
		lines = append(lines, fmt.Sprintf(`{"id":%d,"v":"last"}`, i))
		items = append(items, fmt.Sprintf(`{"id":{"N":"%d"},"v":{"S":"last"}}`, i))
	}
	return lines, items
}

func TestContract(t *testing.T) {
	s := dynamotest.New(t)
	udxtest.Destination(t, func() udx.Destination { return to(s) }, s.Table, nil)
}

func TestFaultsLoseNothingAndTheLastRowWins(t *testing.T) {
	s := dynamotest.New(t)
	s.Misbehave()
	lines, items := versions(600)
	summary, err := storetest.Run(t.Context(), t, storetest.JSON(lines...), to(s), "key=id", numericKey)
	if err != nil || summary.Rows != 1800 || summary.Tables[0].Name != s.Table || !summary.Tables[0].Created {
		t.Fatalf("got %+v and %v", summary, err)
	}
	storetest.Equal(t, s.Items(), items...)
	for _, fault := range []string{"throttled", "lost", "unprocessed"} {
		if s.Count(fault) == 0 {
			t.Errorf("no request was %s", fault)
		}
	}
}

func TestTypes(t *testing.T) {
	s := dynamotest.New(t)
	line := `{"who":"ada","at":"2024-01-31","n":12345678901234567890123456789012345678,"zip":"007","ok":true,"e":"","tags":["a",null,"1",1,true],"none":null}`
	if _, err := storetest.Run(t.Context(), t, storetest.JSON(line), to(s), "key=who,at", "repeats=json"); err != nil {
		t.Fatal(err)
	}
	storetest.Equal(t, s.Items(), `{"who":{"S":"ada"},"at":{"S":"2024-01-31"},"n":{"N":"12345678901234567890123456789012345678"},"zip":{"S":"007"},`+
		`"ok":{"BOOL":true},"e":{"S":""},"tags":{"L":[{"S":"a"},{"NULL":true},{"S":"1"},{"N":"1"},{"BOOL":true}]}}`)
}

func TestAnExistingTableGivesTheKey(t *testing.T) {
	s := dynamotest.New(t)
	s.Create("User-Id:S")
	if _, err := storetest.Run(t.Context(), t, storetest.JSON(`{"user_id":7,"v":1}`), to(s), "new_columns=ignore", "mode=merge"); err != nil {
		t.Fatal(err)
	}
	storetest.Equal(t, s.Items(), `{"User-Id":{"S":"7"},"v":{"N":"1"}}`)
}

func TestTheKeysOfIndexesHaveTheirTypes(t *testing.T) {
	type object = dynamotest.Object
	s := dynamotest.New(t)
	s.Call("CreateTable", object{
		"BillingMode": "PAY_PER_REQUEST", "KeySchema": []object{{"AttributeName": "id", "KeyType": "HASH"}},
		"AttributeDefinitions": []object{{"AttributeName": "id", "AttributeType": "N"}, {"AttributeName": "zip", "AttributeType": "S"}, {"AttributeName": "tag", "AttributeType": "S"}},
		"GlobalSecondaryIndexes": []object{{
			"IndexName": "by-zip", "Projection": object{"ProjectionType": "ALL"},
			"KeySchema": []object{{"AttributeName": "zip", "KeyType": "HASH"}, {"AttributeName": "tag", "KeyType": "RANGE"}},
		}},
	})
	lines := []string{`{"id":1,"zip":10115,"tag":"a"}`, `{"id":2}`, `{"id":3,"tag":""}`, fmt.Sprintf(`{"id":4,"tag":%q}`, strings.Repeat("x", 1025))}
	if summary, err := storetest.Run(t.Context(), t, storetest.JSON(lines...), to(s), "max_rejects=2"); err != nil || summary.Rejected != 2 {
		t.Fatalf("got %d rejects and %v", summary.Rejected, err)
	}
	if _, err := storetest.Run(t.Context(), t, storetest.JSON(`{"id":5}`), to(s)); err != nil {
		t.Fatal(err)
	}
	storetest.Equal(t, s.Items(), `{"id":{"N":"1"},"zip":{"S":"10115"},"tag":{"S":"a"}}`, `{"id":{"N":"2"}}`, `{"id":{"N":"5"}}`)
}

func TestAmazonsRegionIsNeverGuessed(t *testing.T) {
	for endpoint, refused := range map[string]bool{"": true, "http://127.0.0.1:1": false} {
		s3test.Isolate(t, endpoint)
		t.Setenv("AWS_REGION", "")
		t.Setenv("AWS_DEFAULT_REGION", "")
		d := dynamodb.New()
		d.URL = "dynamodb://orders"
		if _, err := d.Connect(t.Context(), "orders"); (err != nil) != refused { // which makes no request
			t.Errorf("with the endpoint %q: %v", endpoint, err)
		}
	}
}

func TestAConflictBetweenRegionsIsTriedAgain(t *testing.T) {
	s, refusal := dynamotest.New(t), "ReplicatedWriteConflictException"
	s.OnRequest(func(operation string, _ dynamotest.Object) (reply string) {
		if operation == "BatchWriteItem" {
			reply, refusal = refusal, ""
		}
		return reply
	})
	if _, err := storetest.Run(t.Context(), t, storetest.JSON(`{"id":1}`), to(s), "key=id"); err != nil || s.Count("BatchWriteItem") != 2 {
		t.Errorf("got %v after %d writes", err, s.Count("BatchWriteItem"))
	}
}

func TestRowsThatCannotBeItemsAreRejects(t *testing.T) {
	s := dynamotest.New(t)
	fill := func(id string, n int) string { return fmt.Sprintf(`{"id":%q,"v":%q}`, id, strings.Repeat("x", n)) }
	lines := []string{
		fill("a", 400<<10-len("idav")), fill("b", 400<<10-len("idbv")+1), fill("", 1), fill(strings.Repeat("k", 2049), 1), `{"v":"no key"}`,
		`{"id":"c","n":123456789012345678901234567890123456789}`,
	}
	summary, err := storetest.Run(t.Context(), t, storetest.JSON(lines...), to(s), "key=id", "max_rejects=5")
	if err != nil || summary.Rows != 1 || summary.Rejected != 5 || len(s.Items()) != 1 {
		t.Fatalf("got %d rows, %d rejects and %v", summary.Rows, summary.Rejected, err)
	}
	if kept, _ := os.ReadFile(summary.RejectsFile); !strings.Contains(string(kept), "the item has 409601 bytes") {
		t.Errorf("the rejects are %.300s", kept)
	}
}

func TestARerunCompletesAFailedLoad(t *testing.T) {
	lines, items := versions(400)
	for _, cause := range []string{"server", "interrupt", "bad row"} {
		t.Run(cause, func(t *testing.T) {
			s := dynamotest.New(t)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			input, batches := lines, 0
			s.OnRequest(func(operation string, _ dynamotest.Object) string {
				if operation != "BatchWriteItem" || cause == "bad row" {
					return ""
				}
				batches++
				if batches < 10 {
					return ""
				} else if cause == "interrupt" {
					cancel()
				}
				return "AccessDeniedException"
			})
			if cause == "bad row" {
				input = append(lines[:len(lines):len(lines)], `{"id":1e200}`)
			}
			if _, err := storetest.Run(ctx, t, storetest.JSON(input...), to(s), "key=id", numericKey); !errors.Is(err, udx.ErrPartlyLoaded) {
				t.Fatalf("got %v", err)
			}
			s.OnRequest(nil)
			if _, err := storetest.Run(t.Context(), t, storetest.JSON(lines...), to(s), "key=id", numericKey); err != nil {
				t.Fatal(err)
			}
			storetest.Equal(t, s.Items(), items...)
		})
	}
}

func TestRefusalsWriteNothing(t *testing.T) {
	s := dynamotest.New(t)
	refused := func(want string, params ...string) {
		t.Helper()
		_, err := storetest.Run(t.Context(), t, storetest.JSON(`{"a":1,"b":2,"c":[1,2]}`), to(s), params...)
		if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, udx.ErrPartlyLoaded) || s.Count("BatchWriteItem") > 0 {
			t.Errorf("%v gave %v, want %q", params, err, want)
		}
	}
	refused("--key HASH[,RANGE]")
	refused("needs a transaction", "key=a", "mode=replace")
	refused("takes one table", "repeats=tables")
	refused("drop one", "key=a", "table=other")
	s.Create("a:N")
	refused("has the key a, and the rows have the key a,b", "key=a,b")
}

package activemq

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-stomp/stomp/v3/frame"
)

const managementAddress = "activemq.management"

// messageType is Artemis's number for a kind of message.
type messageType int

const (
	typeText  messageType = 3
	typeBytes messageType = 4
	// typeUnlisted stands for a message that came over AMQP, whose type Artemis does not list.
	typeUnlisted messageType = -1
)

// isSent reports whether a STOMP consumer can count on getting a message of the type.
func (t messageType) isSent() bool { return t == typeText || t == typeBytes || t == typeUnlisted }

// manager asks Artemis questions, on a connection of its own. It changes nothing.
type manager struct {
	conn *conn
	// replies is the address that the answers come to. The broker removes it afterwards.
	replies string
}

func (m *manager) open(ctx context.Context) error {
	m.replies = "rowchute.replies." + m.conn.mark
	m.conn.subscribe("replies", m.replies, "subscription-type", "MULTICAST")
	return needsRights(m.conn.roundTrip(ctx))
}

// needsRights says what to grant, if the broker has refused.
func needsRights(err error) error {
	if !errors.Is(err, errRefused) {
		return err
	}
	return fmt.Errorf("%w; to see a queue of Artemis, the account needs createAddress and manage on %s, "+
		"and createAddress, createNonDurableQueue, deleteNonDurableQueue, send and consume on rowchute.replies.#",
		err, managementAddress)
}

// request sends a question, and reads its answer into result.
func (m *manager) request(ctx context.Context, resource, header, name string, result any, args ...any) error {
	question := frame.New(frame.SEND,
		frame.Destination, managementAddress, "reply-to", m.replies, "_AMQ_ResourceName", resource, header, name)
	question.Body, _ = json.Marshal(append([]any{}, args...)) // they are strings and numbers
	m.conn.write(question)
	answer, err := m.conn.reply(ctx)
	if err != nil {
		return needsRights(err)
	}
	if answer.Header.Get("_AMQ_OperationSucceeded") != "true" {
		return fmt.Errorf("the broker does not answer %s for %q: %.300q", name, resource, answer.Body)
	}
	// The answer is an array of one value.
	if err := json.Unmarshal(answer.Body, &[]any{result}); err != nil {
		return fmt.Errorf("cannot read Artemis's answer to %s: %w", name, err)
	}
	return nil
}

func (m *manager) call(ctx context.Context, resource, operation string, result any, args ...any) error {
	return m.request(ctx, resource, "_AMQ_OperationName", operation, result, args...)
}

func (m *manager) attribute(ctx context.Context, queue, name string, result any) error {
	return m.request(ctx, "queue."+queue, "_AMQ_Attribute", name, result)
}

func (m *manager) number(ctx context.Context, queue, name string) (n int64, err error) {
	err = m.attribute(ctx, queue, name, &n)
	return n, err
}

// firstThatExists returns the first of the names that the broker's listing has, or "".
func (m *manager) firstThatExists(ctx context.Context, listing string, names ...string) (string, error) {
	var existing []string
	err := m.call(ctx, "broker", listing, &existing)
	for _, name := range names {
		if slices.Contains(existing, name) {
			return name, nil
		}
	}
	return "", err
}

// hasQueued reports whether a message that matches is waiting for a consumer. It
// browses, since counting with a filter looks at only the first 200 messages.
func (m *manager) hasQueued(ctx context.Context, queue, filter string) (bool, error) {
	var page map[string][]string
	err := m.call(ctx, "queue."+queue, "browse", &page, 1, 1, filter)
	return len(page["javax.management.openmbean.CompositeData"]) > 0, err
}

// heldBy returns the ids and types of the messages that a connection holds.
func (m *manager) heldBy(ctx context.Context, queue, session string) (map[string]messageType, error) {
	var text string
	if err := m.call(ctx, "queue."+queue, "listDeliveringMessagesAsJSON", &text); err != nil {
		return nil, err
	}
	var consumers []struct {
		ConsumerName string
		// A message's properties lie beside its own fields, so names must match exactly.
		Elements []map[string]json.RawMessage
	}
	if err := json.Unmarshal([]byte(text), &consumers); err != nil {
		return nil, fmt.Errorf("cannot read Artemis's list of the messages that consumers hold: %w", err)
	}
	types := map[string]messageType{}
	for _, consumer := range consumers {
		if !strings.Contains(consumer.ConsumerName, "id="+session+":") {
			continue
		}
		for _, message := range consumer.Elements {
			kind, err := strconv.Atoi(string(message["type"]))
			if err != nil {
				kind = int(typeUnlisted)
			}
			types[string(message["messageID"])] = messageType(kind)
		}
	}
	return types, nil
}

package sidecar

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/udx"
)

// chooseNodes reads the nodes parameter. The default is the initiator, which
// makes the plan.
func chooseNodes(wanted, initiator string, cluster []string) ([]string, error) {
	switch strings.ToUpper(strings.TrimSpace(wanted)) {
	case "", "ANY NODE":
		return []string{initiator}, nil
	case "ALL NODES":
		return cluster, nil
	}
	var nodes []string
	for name := range strings.SplitSeq(wanted, ",") {
		i := slices.IndexFunc(cluster, func(node string) bool { return strings.EqualFold(node, strings.TrimSpace(name)) })
		if i < 0 {
			return nil, udx.Usagef("there is no node %q; nodes takes ALL NODES, or some of %s", name, strings.Join(cluster, ", "))
		}
		if !slices.Contains(nodes, cluster[i]) {
			nodes = append(nodes, cluster[i])
		}
	}
	return nodes, nil
}

func shardOf(node string, chosen []string) (udx.Shard, error) {
	i := slices.Index(chosen, node)
	if i < 0 {
		return udx.Shard{}, fmt.Errorf("node %s is not in the statement's plan", node)
	}
	return udx.Shard{Index: i, Count: len(chosen)}, nil
}

// A loader is a parser that fetches its own rows. Only a source can choose nodes,
// so it is paired with one whose whole output is a ticket for the node's share.
const ticketFormat = "rowchute shard %d of %d\n"

func ticket(s udx.Shard) []byte { return fmt.Appendf(nil, ticketFormat, s.Index, s.Count) }

func readTicket(input io.Reader) (s udx.Shard, err error) {
	text, err := io.ReadAll(io.LimitReader(input, 64))
	if err != nil {
		return s, err
	}
	if _, err := fmt.Sscanf(string(text), ticketFormat, &s.Index, &s.Count); err != nil ||
		s.Index < 0 || s.Index >= s.Count || !slices.Equal(text, ticket(s)) {
		return s, udx.Usagef("this parser fetches its own rows, and reads no input; write COPY t WITH SOURCE RowchuteSource() PARSER …, with at most nodes= in the source")
	}
	return s, nil
}
